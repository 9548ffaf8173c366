package check

import (
	"fmt"
	"slices"

	"github.com/cldbg/cldbg/clc/analysis"
	"github.com/cldbg/cldbg/clc/builtin"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/findings"
	"github.com/cldbg/cldbg/instrument/lower"
	"github.com/cldbg/cldbg/launch"
	"github.com/cldbg/cldbg/record"
)

// A race word only says that an access conflicts with some earlier one. Further runs
// watch the grain and find which. Where they find none, the word may have been misled.

// maxWatched is how many failures one run can find the rival of.
const maxWatched = 64

// barrierBits is the width of a barrier's number in an answer. The rest is a site's.
const barrierBits = 12

// race is one access of a race, and once it is known, the other.
type race struct {
	site, rival *record.Site
	failure     record.Failure
	rivalItem   uint64
	barrier     *ir.Builtin      // the last that their group passed between the two, or nil
	untried     []record.Failure // the site's first failures whose rival is yet to be sought
}

// witness is one failure of a race's site.
type witness struct {
	race *race
	record.Failure
}

// isUnproven reports whether a failure may only be a conflict of a work-item with itself.
func (w witness) isUnproven() bool { return record.Access(w.B)&unproven != 0 }

// rivals is the record.Inquiry into one summary's races.
type rivals struct {
	check    *raceCheck
	answers  int    // where they are in the output
	limit    uint32 // for races that were given up
	summary  *record.Summary
	races    []*race
	barriers []*ir.Builtin // by number; 0 is none
}

func seekRivals(r *raceCheck) {
	answers := r.Runtime.Output("RIVALS", 2*maxWatched)
	limit := r.Runtime.Limit("WITNESSES", "some accesses that may race: the first were found to be in order, and the rest were not looked into")
	barriers := []*ir.Builtin{nil}
	r.Runtime.Define("BARRIER_BITS", barrierBits)
	r.On.Met.Do(func(m lower.Met) {
		if call, ok := m.Node.(*ir.Builtin); ok && call.Class == builtin.Barrier && r.Detailed() && len(barriers) < 1<<barrierBits {
			r.C.Line("cldbg_pass_barrier(c, %d);", len(barriers))
			barriers = append(barriers, call)
		}
	})
	r.Readers = append(r.Readers, func(s *record.Summary, _ record.Words) {
		q := &rivals{check: r, answers: answers, limit: limit, summary: s, barriers: barriers}
		for _, site := range r.Sites {
			if t := s.Tallies[site]; t != nil && site.Kind == diag.DataRace && len(t.Logged()) > 0 {
				q.races = append(q.races, &race{site: site, failure: t.Logged()[0], untried: t.Logged()})
			}
		}
		s.Inquiry = q
		q.publish()
	})
}

// witnesses returns the failures that the next run watches: of each race, up to the first that is sure to be real.
func (q *rivals) witnesses() (next []witness) {
	for _, r := range q.races {
		for _, f := range r.untried {
			next = append(next, witness{r, f})
			if !next[len(next)-1].isUnproven() {
				break
			}
		}
	}
	return next[:min(len(next), maxWatched)]
}

// List returns what cldbg_explain needs of each witness.
func (q *rivals) List() (list []uint64) {
	c := q.check
	for _, w := range q.witnesses() {
		o, offset := c.Pointee(w.A)
		grain, lane := c.Objects.Shadows[o.ID].Words+uint64(offset)/uint64(c.memories[o.ID].grain)*c.grainWords, c.Launch.LaneOf(w.Item)
		if o.Space == types.Local {
			grain |= 1 << 63
		}
		if isAsyncCopy(w.race.site.Node) {
			lane = c.Launch.GroupSizeAt(w.Item)
		}
		list = append(list, grain, c.Launch.GroupOf(w.Item)<<c.Runtime.LaneBits()|lane, w.B, w.Operands[0])
	}
	return list
}

// Read takes the complement of a barrier, a site and a work-item for each witness, or zeros.
func (q *rivals) Read(out record.Reader) error {
	answers, err := out.Words(q.answers, 2*maxWatched)
	if err != nil {
		return err
	}
	for i, w := range q.witnesses() {
		r, sites := w.race, q.check.Sites
		if r.rival != nil {
			continue
		}
		r.untried = r.untried[1:]
		const siteBits = 32 - barrierBits
		answer, item := ^answers.At(2*i), uint64(^answers.At(2*i+1))
		switch barrier, id := int(answer>>siteBits), int(answer%(1<<siteBits)); {
		case answers.Pair(2*i) == 0:
			if w.isUnproven() {
				q.acquit(r, w.Item)
			}
		case id >= len(sites) || sites[id].Kind != diag.DataRace || item >= q.check.Launch.Items() || barrier >= len(q.barriers):
			return record.ErrRecords
		default:
			r.failure, r.rival, r.rivalItem, r.barrier, r.untried = w.Failure, sites[id], item, q.barriers[barrier], nil
		}
	}
	q.publish()
	return nil
}

// acquit takes a work-item from a race, and with its last witness the race from the summary.
func (q *rivals) acquit(r *race, item uint64) {
	t := q.summary.Tallies[r.site]
	t.Count--
	t.First = slices.DeleteFunc(t.First, func(first uint64) bool { return first == item })
	if left := t.Logged(); len(left) > 0 {
		r.failure = left[0]
		if t.Count == uint64(len(t.First)) {
			t.Last = slices.Max(t.First)
		}
		return
	}
	delete(q.summary.Tallies, r.site)
	q.races = slices.DeleteFunc(q.races, func(other *race) bool { return other == r })
	if t.Count > 0 {
		q.summary.Limits |= q.limit
	}
}

// publish puts what is known so far into the summary.
func (q *rivals) publish() {
	q.summary.Reach = record.OwnItem
	for _, r := range q.races {
		t, d := q.summary.Tallies[r.site], r.describe(q.check.Legend)
		t.Explained, t.Witness = &d, r.failure.Item
		if d.Raced.Space != types.Local {
			q.summary.Reach = record.WholeLaunch
		}
	}
}

func (r *race) describe(l *record.Legend) record.Description {
	o, offset := l.Pointee(r.failure.A)
	name, d := findings.Element(o, offset), record.Description{Raced: o, Rival: r.rival}
	if o.Arg >= 0 && o.Type.Kind == types.Image {
		name = pixelName(o, coordinatesOf(l.Launch.Args[o.Arg], o.Type.Shape, uint64(offset)))
	}
	act := func(s *record.Site, item uint64) string {
		who := "work-item " + diag.FormatID(l.Launch.WorkItem(item).Global, l.Launch.Dims)
		if isAsyncCopy(s.Node) {
			who, d.Kind = "an asynchronous copy", diag.AsyncCopy
		}
		return who + map[record.Access]string{record.Reads: " reads ", record.Writes: " writes ", record.Atomically: " atomically accesses "}[s.Access]
	}
	d.Element = name
	first := act(r.site, r.failure.Item) + name
	if r.rival == nil {
		d.Message, d.Related = first+", in a race with an access that further runs did not repeat", findings.Declared(o.Name, o.Pos)
		return d
	}
	second := act(r.rival, r.rivalItem) + "it"
	d.Message, d.Related = fmt.Sprintf("%s and %s, %s", first, second, r.whyUnordered(l, d)), []diag.Note{{Pos: r.rival.Pos, Message: second + " here"}}
	if d.Kind != diag.AsyncCopy {
		d.Related = append(d.Related, r.cause(l, fenceFlagOf(o))...)
	}
	return d
}

// cause returns the notes on what seems meant to order the race, but does not.
func (r *race) cause(l *record.Legend, flag fenceFlag) []diag.Note {
	if r.barrier != nil {
		return []diag.Note{blameBarrier(r.barrier, flag)}
	}
	if r.site.Access == record.Atomically && r.rival.Access == record.Atomically {
		return nil
	}
	h := handover{l.Table.Facts, flag, analysis.GroupScope}
	if r.isAcrossGroups(l) {
		h.scope = analysis.DeviceScope
	}
	return h.missingFences(r.rival.Node, r.site.Node)
}

func (r *race) isAcrossGroups(l *record.Legend) bool {
	return l.Launch.GroupOf(r.rivalItem) != l.Launch.GroupOf(r.failure.Item)
}

func coordinatesOf(arg launch.Arg, shape types.ImageShape, index uint64) (at []int32) {
	image := arg.Image
	sizes := []uint64{image.Width, image.Height, image.Depth}[:shape.Dims]
	if shape.Layered {
		sizes = append(sizes, image.Layers)
	}
	for _, size := range sizes {
		at, index = append(at, int32(index%size)), index/size
	}
	return at
}

func (r *race) whyUnordered(l *record.Legend, d record.Description) string {
	apart := r.isAcrossGroups(l)
	switch {
	case r.site.Access == record.Atomically && r.rival.Access == record.Atomically:
		if scope := min(scopeOf(r.site.Node), scopeOf(r.rival.Node)); scope < analysis.GroupScope || scope == analysis.GroupScope && apart {
			return "beyond the reach of " + scope.String()
		}
		return "with an atomic of another size"
	case apart:
		return "in another group, which no barrier can order"
	case d.Kind == diag.AsyncCopy:
		return "with no barrier or wait_group_events between them"
	case !l.Table.Facts.Calls(builtin.Barrier):
		return "with no barrier between them"
	case d.Raced.ID != 0 && d.Raced.Type.Kind == types.Image:
		return "with no barrier on image memory between them"
	}
	return fmt.Sprintf("with no barrier on %s memory between them", d.Raced.Space)
}
