package explain

// Two versions of a kernel do not take the same steps, so they cannot be walked together. Instead each value
// and each decision is keyed by its place, in terms that both versions share: the matched statement, with the
// matched calls and the iterations of the matched loops around it. What only one version does is not compared;
// it is blamed once a shared statement reads what it stored.

import (
	"context"
	"hash/maphash"
	"math"
	"slices"
	"strings"

	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/record"
	"github.com/cldbg/cldbg/replay"
	"github.com/cldbg/cldbg/session/internal/inspect"
	"github.com/cldbg/cldbg/session/internal/versions"
)

// mostFacts bounds what is kept of one work-item of the old version.
const mostFacts = 1 << 20

// A fact is a value that a matched statement made, or the way that a matched branch went.
type fact struct {
	product                // of a decision, only the moment
	next    inspect.Moment // of a decision
	decides bool
	taken   bool
}

type factKey struct {
	place   uint64
	subject string // the new name of what is stored to
	repeat  int
}

// versionDiffer compares work-items of two versions of a kernel.
type versionDiffer struct {
	*differ
	match *versions.Match
	seed  maphash.Seed
	arms  map[*record.Point]map[*record.Point]bool
}

// compare returns the first difference in one work-item, in the order of the new version, or nil.
func (d *versionDiffer) compare(sides [2]*side) (found *Difference, err error) {
	old := map[factKey]fact{}
	err = d.eachFact(0, sides[0], func(key factKey, f fact) bool {
		old[key] = f
		return len(old) < mostFacts
	})
	if err != nil {
		return nil, err
	}
	err = d.eachFact(1, sides[1], func(key factKey, y fact) bool {
		if x, both := old[key]; both {
			found = d.differenceOf(sides, x, y)
		}
		return found == nil
	})
	if found == nil || err != nil {
		d.tooLong = d.tooLong || len(old) == mostFacts
		return nil, err
	}
	return d.blame(sides, found)
}

func (d *versionDiffer) differenceOf(sides [2]*side, x, y fact) *Difference {
	switch {
	case x.decides && x.taken != y.taken:
		return &Difference{Moment: x.moment, Other: y.moment, Control: true, Next: [2]inspect.Moment{x.next, y.next}}
	case x.decides, x.value.Len() != y.value.Len(), (x.value.Type.Kind == types.Pointer) != (y.value.Type.Kind == types.Pointer):
		return nil
	}
	return d.valueDifference(sides[0], sides[1], x.product, y.product)
}

// eachFact walks one version's work-item, for as long as visit returns true.
func (d *versionDiffer) eachFact(version int, s *side, visit func(factKey, fact) bool) error {
	var places []uint64 // by depth, of each frame's statement; 0 if the other version lacks it
	var place record.Place
	repeats, revisits := map[factKey]int{}, d.runs[0].HasGoto() || d.runs[1].HasGoto()
	emit := func(at uint64, subject string, f fact) bool {
		if at == 0 || subject == "" {
			return true
		}
		key := factKey{place: at, subject: subject}
		repeats[key]++
		key.repeat = repeats[key]
		return visit(key, f)
	}
	for !s.at.Ended {
		place = s.at.AppendPlace(place[:0])
		places = append(places[:len(s.at.Frames)-1], d.placeKey(version, place))
		if !revisits {
			clear(repeats)
		}
		if err := s.advance(d.ctx); err != nil {
			return err
		}
		for _, p := range s.made {
			at := places[min(p.depth, len(places))-1]
			if p.passedAt != nil {
				at = d.extend(places[p.depth-2], version, p.passedAt)
			}
			if !emit(at, d.subjectOf(version, p), fact{product: p}) {
				return nil
			}
		}
		if f, decided := d.decision(version, s); decided && !emit(places[len(s.at.Frames)-1], "?", f) {
			return nil
		}
	}
	return nil
}

// placeKey sums up a place in the old version's terms. It is 0 if any part of it is in one version alone.
func (d *versionDiffer) placeKey(version int, place record.Place) uint64 {
	key, points := uint64(1), d.runs[version].Runner.Table.Points
	for i := 0; i < len(place) && key != 0; i++ {
		point := points[place[i]]
		key = d.extend(key, version, point)
		if point.Kind == record.LoopPoint && key != 0 {
			i++
			key = maphash.Comparable(d.seed, [2]uint64{key, uint64(place[i])})
		}
	}
	return key
}

func (d *versionDiffer) extend(key uint64, version int, point *record.Point) uint64 {
	partner := d.match.Partner(point)
	if key == 0 || partner == nil {
		return 0
	}
	return maphash.Comparable(d.seed, [2]uint64{key, uint64([2]int{point.ID, partner.ID}[version])})
}

func (d *versionDiffer) subjectOf(version int, p product) string {
	if p.to.Object == nil {
		return "return"
	}
	return d.newName(version, p.to.Object)
}

func (d *versionDiffer) newName(version int, o *record.Object) string {
	if version == 0 {
		return d.match.NewName(o)
	}
	return o.Name
}

// decision returns the way that a side's latest step went, if that was an if or a loop's test.
func (d *versionDiffer) decision(version int, s *side) (f fact, decided bool) {
	point := s.from.Point
	if _, isSwitch := point.Node.(*ir.Switch); !point.Branch || isSwitch || s.at.Ended || s.at.Top().Serial != s.from.Serial {
		return f, false
	}
	if d.arms[point] == nil {
		d.arms[point] = versions.Arm(d.runs[version].Runner.Table, point)
	}
	f = fact{decides: true, taken: d.arms[point][s.at.Point()], next: s.Moment(s.history.Item, s.at)}
	f.moment = s.branch()
	return f, len(d.arms[point]) > 0
}

// blame adds what the two statements of a difference read. If some of that differs already, it goes back to the statements that stored it.
func (d *versionDiffer) blame(sides [2]*side, found *Difference) (*Difference, error) {
	for {
		pairs, err := d.readByBoth(sides, found)
		if err != nil {
			return nil, err
		}
		var earlier *Difference
		for i := 0; i < len(pairs) && earlier == nil; i++ {
			if earlier, err = d.storesOf(sides, pairs[i], found.Inputs[i]); err != nil {
				return nil, err
			}
		}
		switch {
		case earlier == nil:
			return found, nil
		case earlier.Moment.Item.Linear != sides[0].history.Item || earlier.Unmatched:
			return earlier, nil
		}
		found = earlier
	}
}

// readByBoth pairs what the two statements of a difference read, and sets its Inputs.
func (d *versionDiffer) readByBoth(sides [2]*side, found *Difference) (pairs [][2]operand, err error) {
	var read [2][]operand
	for version, moment := range [2]inspect.Moment{found.Moment, found.Other} {
		if read[version], err = sides[version].operands(d.ctx, moment.Step); err != nil {
			return nil, err
		}
	}
	for _, x := range read[0] {
		alike := func(y operand) bool {
			if x.where.Object == nil || y.where.Object == nil {
				return x.name == y.name
			}
			return d.newName(0, x.where.Object) == y.where.Object.Name
		}
		i := slices.IndexFunc(read[1], func(y operand) bool { return alike(y) && sameElement(x, y) })
		if i < 0 {
			i = slices.IndexFunc(read[1], alike)
		}
		if i >= 0 {
			pairs, found.Inputs = append(pairs, [2]operand{x, read[1][i]}), append(found.Inputs, operandPair(sides[0], sides[1], x, read[1][i]))
			read[1] = slices.Delete(read[1], i, i+1)
		}
	}
	return pairs, nil
}

func sameElement(x, y operand) bool {
	return x.where.Object == nil || strings.TrimPrefix(x.name, x.where.Object.Name) == strings.TrimPrefix(y.name, y.where.Object.Name)
}

// storesOf returns the difference between the stores that gave an operand its two values, or nil if those agree.
func (d *versionDiffer) storesOf(sides [2]*side, read [2]operand, values Pair) (*Difference, error) {
	x, y := read[0], read[1]
	if agree, _ := d.tolerance.Values(y.value.Value, x.value.Value); agree || x.where.Object == nil || !sameElement(x, y) {
		return nil, nil
	}
	var stores [2]*replay.Record
	for version, o := range read {
		store, err := sides[version].history.LastWrite(d.ctx, o.where.Extents()[0], o.at)
		if err != nil {
			return nil, err
		}
		if store != nil && store.Shared {
			return d.differ.compare(store.Item)
		}
		stores[version] = store
	}
	return d.betweenStores([2]*inspect.History{sides[0].history, sides[1].history}, stores, values), nil
}

// betweenStores returns the difference that two stores make. One may be nil.
func (d *versionDiffer) betweenStores(histories [2]*inspect.History, stores [2]*replay.Record, values Pair) *Difference {
	var moments [2]inspect.Moment
	var points [2]*record.Point
	for version, store := range stores {
		moments[version].Item = d.runs[version].Launch.WorkItem(histories[version].Item)
		if store != nil && store.Kind != record.Declare {
			moments[version] = d.runs[version].Moment(histories[version].Item, store.Before)
			points[version] = statementOf(store.Before)
		}
	}
	if points == [2]*record.Point{} {
		return nil
	}
	matched := points[0] != nil && points[1] != nil && d.match.Partner(points[0]) == points[1]
	return &Difference{Moment: moments[0], Other: moments[1], Pair: values, Unmatched: !matched}
}

// finalStores returns the difference between the last stores to an output's element, which no matched statement has shown.
func (d *versionDiffer) finalStores(output *outputDifference) (*Difference, error) {
	var histories [2]*inspect.History
	var stores [2]*replay.Record
	items := [2]uint64{}
	for version, writers := range output.writers {
		if writers.Count() == 0 {
			writers = output.writers[1-version]
		}
		items[version], _ = writers.Prev(math.MaxUint64)
		h := d.runs[version].History(items[version])
		end, err := h.At(d.ctx, math.MaxUint64)
		if err != nil {
			return nil, err
		}
		span := output.spans[version]
		histories[version] = h
		if stores[version], err = h.LastWrite(d.ctx, replay.Extent{Object: span.Object, Offset: span.Offset, Size: span.Size}, end); err != nil {
			return nil, err
		}
	}
	found := d.betweenStores(histories, stores, output.Pair)
	if found == nil || items[0] != items[1] || stores[0] == nil || stores[1] == nil {
		return found, nil
	}
	sides, err := newSides(d.ctx, d.runs, [2]uint64{items[0], items[0]})
	if err != nil {
		return nil, err
	}
	return d.blame(sides, found)
}

// statementOf returns the step that the event at a state belongs to. While parameters are set, that is the caller's.
func statementOf(at *replay.State) *record.Point {
	if at.Point() == nil && len(at.Frames) > 1 {
		return at.Frames[len(at.Frames)-2].Point
	}
	return at.Point()
}

func newSides(ctx context.Context, runs [2]*inspect.Run, items [2]uint64) (sides [2]*side, err error) {
	for i, run := range runs {
		if sides[i], err = newSide(ctx, run, items[i]); err != nil {
			break
		}
	}
	return sides, err
}
