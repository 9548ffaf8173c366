package audit

import (
	"fmt"
	"maps"
	"slices"

	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/history"
	"github.com/cldbg/cldbg/launch/span"
)

// maxRivals bounds the earlier accesses of one lane that an access is compared with byte by byte.
const maxRivals = 256

// An access is a command's reading, or its writing, of one region.
type access struct {
	*event
	region  history.Region
	hull    span.Span // of what it may touch
	writes  bool
	binding *history.Binding // of a launch
}

func accessesOf(e *event) (all []access) {
	if e.Launch != nil {
		all = make([]access, 0, 2*len(e.Launch.Args))
	}
	if e.From != nil {
		all = append(all, access{event: e, region: *e.From, hull: e.From.Hull()})
	}
	if e.To != nil {
		all = append(all, access{event: e, region: *e.To, hull: e.To.Hull(), writes: true})
	}
	if e.Launch == nil {
		return all
	}
	for i, b := range e.Launch.Args {
		for _, side := range []access{{hull: b.MayRead}, {hull: b.MayWrite, writes: true}} {
			if side.hull.Len() > 0 && b.Len() > 0 {
				hull := span.Span{Start: b.At(side.hull.Start), End: b.At(side.hull.End-1) + 1}
				all = append(all, access{e, b.Region, hull, side.writes, &e.Launch.Args[i]})
			}
		}
	}
	return all
}

// bytes returns those that are known to be touched.
func (x access) bytes() span.Set {
	if x.binding == nil {
		return x.region.Set()
	}
	switch use, _ := x.use(*x.binding); {
	case x.writes:
		return x.region.Place(use.Written)
	case use.Sampled:
		return x.region.Set()
	default:
		return x.region.Place(use.Read)
	}
}

// isOpaque reports whether no byte will ever be known to be touched.
func (x access) isOpaque() bool { return x.binding != nil && x.measure == nil && x.uses == nil }

func (x access) mayClash(y access) bool { return (x.writes || y.writes) && x.hull.Overlaps(y.hull) }

// clash returns the bytes that two accesses share, if one of them writes.
func (x access) clash(y access) span.Set {
	if !x.mayClash(y) {
		return nil
	}
	mine := x.bytes().Intersect(span.Set{y.hull})
	if len(mine) == 0 {
		return nil
	}
	return mine.Intersect(y.bytes())
}

func (x access) verb() string {
	switch {
	case x.Kind == history.Map && x.writes:
		return "lets the host write"
	case x.writes:
		return "writes"
	}
	return "reads"
}

// describe says what the access does to some bytes of a memory.
func (x access) describe(m *memory, bytes span.Set) string {
	what := fmt.Sprintf("%s of %s", bytes, m)
	if m.creation == nil {
		what = fmt.Sprintf("%d bytes of %s", bytes.Len(), m)
	}
	if x.binding != nil && x.binding.Name != "" {
		what += ", through " + x.binding.Name
	}
	return fmt.Sprintf("%s %s %s", x.Title(), x.verb(), what)
}

// conflicts returns the races of a command with earlier ones, and its uses of mapped memory.
func (a *Auditor) conflicts(e *event) (faults []history.Fault) {
	accesses := accessesOf(e)
	if e.Kind == history.Unmap {
		a.unmap(e.Ends)
	}
	if e.Order.Gated {
		return nil // the host may order it in ways that the history does not show
	}
	for _, x := range accesses {
		m := a.memory(x.region.Allocation)
		if len(faults) == 0 {
			faults = slices.Concat(m.race(x), m.useWhileMapped(x))
		}
	}
	for _, x := range accesses {
		m := a.memory(x.region.Allocation)
		if m.creation != nil && m.creation.Created.SVM && m.creation.Created.Exposed {
			continue // fine-grained memory needs no map, and may be shared through atomics
		}
		m.accesses[e.Order.Lane] = appendAccess(m.accesses[e.Order.Lane], x)
		if e.Kind == history.Map {
			m.mappings, a.mapped[e.Index] = append(m.mappings, x), m
		}
	}
	return faults
}

// appendAccess adds to those of a lane. It makes room by dropping the opaque ones, which pile up if the host
// never waits: only the last has a use, in telling where its lane has got to.
func appendAccess(list []access, x access) []access {
	if len(list) == cap(list) {
		list = slices.DeleteFunc(list, access.isOpaque)
		list = slices.Grow(list, len(list)) // so that this is seldom done
	}
	return append(list, x)
}

func (a *Auditor) unmap(index int) {
	if m := a.mapped[index]; m != nil {
		m.mappings = slices.DeleteFunc(m.mappings, func(x access) bool { return x.Index == index })
		delete(a.mapped, index)
	}
}

func (m *memory) race(x access) []history.Fault {
	lanes := slices.AppendSeq(make([]int, 0, 4), maps.Keys(m.accesses))
	slices.Sort(lanes)
	for _, lane := range lanes {
		list := m.accesses[lane]
		for len(list) > 0 && x.Order.Seen.Has(list[0].Order.Stamp) {
			list[0], list = access{}, list[1:]
		}
		m.accesses[lane] = list
		if len(list) == 0 {
			delete(m.accesses, lane)
		}
		rivals := 0
		for _, y := range slices.Backward(list) {
			if x.Order.Follows(y.Order.Stamp) || rivals == maxRivals {
				break
			}
			if x.mayClash(y) {
				rivals++
			}
			if shared := x.clash(y); len(shared) > 0 {
				return []history.Fault{m.raceFault(x, y, shared)}
			}
		}
	}
	return nil
}

func (m *memory) raceFault(x, y access, shared span.Set) history.Fault {
	where := fmt.Sprintf("on queue %d, and %s %s them on queue %d; no event orders the two", x.Queue, y.Title(), y.verb(), y.Queue)
	if x.Queue == y.Queue {
		where = fmt.Sprintf("and %s %s them; their queue is out of order, and no event or barrier orders the two", y.Title(), y.verb())
	}
	fault := history.Fault{
		Kind: diag.HostRace, Severity: diag.SeverityError, Message: x.describe(m, shared) + ", " + where,
		Subject: fmt.Sprint(y.Call, y.Site), Notes: []history.Note{{Site: y.Site, What: y.Title() + " was enqueued"}},
	}
	if m.creation != nil {
		fault.Notes = append(fault.Notes, m.note())
	}
	if y.Launch != nil {
		fault.Kernel, fault.Launch, fault.Subject = y.Launch.Kernel, y.Launch.Number, y.Launch.Kernel
	}
	return fault
}

func (m *memory) useWhileMapped(x access) []history.Fault {
	// Mapped shared virtual memory serves transfers as the host's own.
	if len(m.mappings) == 0 || x.Kind == history.Map || x.Kind == history.Unmap || x.Launch == nil && m.creation.Created.SVM {
		return nil
	}
	for _, y := range slices.Backward(m.mappings) {
		if shared := x.clash(y); len(shared) > 0 {
			purpose := "reading"
			if y.writes {
				purpose = "writing"
			}
			message := fmt.Sprintf("%s, while the host has them mapped for %s", x.describe(m, shared), purpose)
			notes := []history.Note{{Site: y.Site, What: "they were mapped by " + y.Call}, m.note()}
			return []history.Fault{{Kind: diag.API, Severity: diag.SeverityError, Message: message, Notes: notes}}
		}
	}
	return nil
}

// Disturbs reports whether a command may write a launch's memory while the launch, or the copy of its outputs, is under way.
func Disturbs(c, launched *history.Command) bool {
	first, second := c, launched
	if first.Index > second.Index {
		first, second = second, first
	}
	if c == launched || c.Failed || c.Created != nil || second.Order.Follows(first.Order.Stamp) {
		return false
	}
	return slices.ContainsFunc(accessesOf(&event{Command: c}), func(x access) bool {
		return x.writes && slices.ContainsFunc(launched.Launch.Args, func(b history.Binding) bool { return b.Allocation == x.region.Allocation })
	})
}

// IsAlone reports whether the commands so far leave a launch's memory to it, so that a copy shows what it made of it.
func (a *Auditor) IsAlone(c *history.Command) bool {
	for _, b := range c.Launch.Args {
		m := a.memory(b.Allocation)
		if m.creation == nil || m.creation.Created.Exposed || len(m.mappings) > 0 {
			return false
		}
		for _, list := range m.accesses {
			if len(list) > 0 && !c.Order.Follows(list[len(list)-1].Order.Stamp) {
				return false
			}
		}
	}
	return !c.Order.Gated
}
