package instrument

import (
	"fmt"
	"slices"

	"github.com/cldbg/cldbg/clc/analysis"
	"github.com/cldbg/cldbg/clc/types"
	values "github.com/cldbg/cldbg/clc/value"
	"github.com/cldbg/cldbg/diag"
)

// A race word only says that an access conflicts with some earlier one. Further runs
// watch the grain and find which. Where they find none, the word may have been misled.

// race is one access of a race, and once it is known, the other.
type race struct {
	site, other *site
	detail      detail
	otherItem   uint64

	untried []detail // the site's first failures whose other access is yet to be sought
}

// unproven reports whether a failure may only be a conflict of a work-item with itself.
func unproven(failure detail) bool { return failure.b&accessUnproven != 0 }

// witness is one failure of a race's site.
type witness struct {
	race   *race
	detail detail
}

// witnesses returns the failures that the next run watches: of each race, up to the first that is sure to be real.
func (s *Summary) witnesses() (next []witness) {
	for _, r := range s.races {
		for _, d := range r.untried {
			next = append(next, witness{r, d})
			if !unproven(d) {
				break
			}
		}
	}
	return next[:min(len(next), maxExplained)]
}

// Unexplained reports whether a run with Settings.Explain may find the other access of some race.
func (s *Summary) Unexplained() bool { return len(s.witnesses()) > 0 }

// Explain reads the output of that run.
func (s *Summary) Explain(out Reader) error {
	partners, err := out.words(outPartners, 2*maxExplained)
	if err != nil {
		return err
	}
	for i, w := range s.witnesses() {
		r := w.race
		if r.other != nil {
			continue
		}
		r.untried = r.untried[1:]
		if partners.pair(2*i) == 0 {
			if unproven(w.detail) {
				s.acquit(r, w.detail.item)
			}
			continue
		}
		found, sites := ^partners.pair(2*i), s.program.sites
		id, item := uint32(found), found>>32
		if int(id) >= len(sites) || sites[id].kind != diag.DataRace || item >= s.program.plan.Launch.Items() {
			return ErrRecords
		}
		r.detail, r.other, r.otherItem, r.untried = w.detail, sites[id], item, nil
	}
	return nil
}

// acquit takes a work-item from a race, and with its last witness the race from the summary.
func (s *Summary) acquit(r *race, item uint64) {
	t := s.tallies[r.site]
	t.count--
	t.first = slices.DeleteFunc(t.first, func(first uint64) bool { return first == item })
	if left := t.logged(); len(left) > 0 {
		r.detail = left[0]
		if t.count == uint64(len(t.first)) {
			t.last = slices.Max(t.first)
		}
		return
	}
	delete(s.tallies, r.site)
	s.races = slices.DeleteFunc(s.races, func(other *race) bool { return other == r })
	if t.count > 0 {
		s.limits |= limitWitnesses
	}
}

func (p *Program) racer(item uint64, s *site) uint64 {
	l := p.plan.Launch
	id := l.WorkItem(item)
	lane := linear(id.Local, l.Local)
	if isAsyncCopy(s.node) {
		lane = l.GroupSize()
	}
	return linear(id.Group, l.Groups())<<p.laneBits() | lane
}

func linear(id, size [3]uint64) uint64 { return (id[2]*size[1]+id[1])*size[0] + id[0] }

// watch returns what cldbg_explain needs to find the other access.
func (p *Program) watch(w witness) []uint64 {
	at := values.DecodePointer(w.detail.a)
	o := p.object(uint64(at.Object))
	s := p.shadows[o.ID]
	grain := s.words + uint64(at.Offset)/uint64(max(s.raceGrain, 1))*p.grainWords()
	if o.Space == types.Local {
		grain |= 1 << 63
	}
	return []uint64{grain, p.racer(w.detail.item, w.race.site), w.detail.b, w.detail.operands[0]}
}

func (p *Program) describeRace(r *race) (diag.Kind, description) {
	at := values.DecodePointer(r.detail.a)
	o := p.object(uint64(at.Object))
	name, l := elementName(o, at.Offset), p.plan.Launch
	if o.Arg >= 0 && o.Type.Kind == types.Image {
		name = p.pixelName(o, uint64(at.Offset))
	}
	who := func(s *site, item uint64) string {
		if isAsyncCopy(s.node) {
			return "an asynchronous copy"
		}
		return "work-item " + diag.FormatID(l.WorkItem(item).Global, l.Dims)
	}
	does := map[int]string{accessRead: "reads", accessWrite: "writes", accessAtomic: "atomically accesses"}
	first := fmt.Sprintf("%s %s %s", who(r.site, r.detail.item), does[r.site.access], name)
	kind := diag.DataRace
	if isAsyncCopy(r.site.node) || r.other != nil && isAsyncCopy(r.other.node) {
		kind = diag.AsyncCopy
	}
	if r.other == nil {
		return kind, description{message: first + ", in a race with an access that further runs did not repeat", related: []diag.Note{o.declaredHere()}}
	}
	second := fmt.Sprintf("%s %s it", who(r.other, r.otherItem), does[r.other.access])
	return kind, description{
		message: fmt.Sprintf("%s and %s, %s", first, second, p.whyUnordered(r, kind, o)),
		related: []diag.Note{{Pos: r.other.pos, Message: second + " here"}},
	}
}

func (p *Program) whyUnordered(r *race, kind diag.Kind, o *Object) string {
	l := p.plan.Launch
	apart := l.WorkItem(r.otherItem).Group != l.WorkItem(r.detail.item).Group
	atomics, scope := r.site.access == accessAtomic && r.other.access == accessAtomic, min(r.site.scope, r.other.scope)
	switch {
	case atomics && (scope < analysis.GroupScope || scope == analysis.GroupScope && apart):
		return "beyond the reach of " + scope.String()
	case atomics:
		return "with an atomic of another size"
	case apart:
		return "in another group, which no barrier can order"
	case kind == diag.AsyncCopy:
		return "with no barrier or wait_group_events between them"
	case !p.table.facts.Calls(analysis.Barrier):
		return "with no barrier between them"
	case o.Type != nil && o.Type.Kind == types.Image:
		return "with no barrier on image memory between them"
	}
	return fmt.Sprintf("with no barrier on %s memory between them", o.Space)
}
