package breaks

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/record"
)

// Carry moves each breakpoint with its line. Markers come from the new source, and keep their numbers and settings.
func (list *List) Carry(l Locator, move Mover) {
	old, markers := list.All, l.Markers()
	list.All = nil
	takeMarker := func(pos diag.Pos) (marker Entry, ok bool) {
		pos = move.pos(pos)
		i := slices.IndexFunc(markers, func(m Entry) bool { return m.MarkerPos.File == pos.File && m.MarkerPos.Line == pos.Line })
		if i >= 0 {
			marker = markers[i]
			markers = slices.Delete(markers, i, i+1)
		}
		return marker, i >= 0
	}
	for _, b := range old {
		var err error
		switch b.Kind {
		case MarkerBreak:
			marker, ok := takeMarker(b.MarkerPos)
			if !ok {
				continue
			}
			b.Site, b.MarkerPos, b.Name = marker.Site, marker.MarkerPos, marker.Name
		case LineBreak:
			if b.entry {
				b.Site, err = l.functionSite(b.Points[0].Func.Name)
			} else {
				b.Site, err = l.movedSite(move, b.Points[0], b.Condition)
			}
		case Watchpoint:
			var origin Site
			if origin, err = l.movedSite(move, b.origin, ""); err == nil {
				err = l.aim(&b, origin.Points[0])
			}
		}
		if err != nil {
			l.ev.Env.Note("Breakpoint %d is deleted: %v.", b.ID, err)
			continue
		}
		if err := l.setCondition(&b, b.Condition); err != nil {
			l.ev.Env.Note("Breakpoint %d is disabled and loses its condition, %s: %v.", b.ID, b.Condition, err)
			b.Enabled, b.Condition, b.conditions = false, "", nil
		}
		list.All = append(list.All, b)
	}
	// What is left of the old source's markers had been deleted by the user.
	for _, point := range move.From.Points {
		for _, m := range point.Markers {
			takeMarker(m.Pos)
		}
	}
	for _, marker := range markers {
		list.Add(marker)
	}
}

func (l Locator) movedSite(move Mover, point *record.Point, condition string) (Site, error) {
	pos := move.pos(point.Pos)
	if pos.File == nil {
		return Site{}, fmt.Errorf("%s is no longer part of the program", point.Pos.File.Name)
	}
	return l.lineSite(pos, condition)
}

// Mover finds the places of one version of a program in the next.
type Mover struct {
	From, To *record.Table
	Files    []*diag.File
}

// pos returns the line that corresponds to an old one, or no position if its file is gone.
func (m Mover) pos(old diag.Pos) diag.Pos {
	i := slices.IndexFunc(m.Files, func(f *diag.File) bool { return f.Name == old.File.Name })
	if i < 0 {
		return diag.Pos{}
	}
	return diag.Pos{File: m.Files[i], Line: int32(movedLine(old.File.Lines(), m.Files[i].Lines(), int(old.Line)-1) + 1)}
}

// movedLine returns the index in now of line i of before. Within the part that was edited, that is
// the nearest line with the same text; a line that was itself rewritten follows the one above it.
func movedLine(before, now []string, i int) int {
	same := func(a, b int) bool { return strings.TrimSpace(before[a]) == strings.TrimSpace(now[b]) }
	head, tail, shorter := 0, 0, min(len(before), len(now))
	for head < shorter && same(head, head) {
		head++
	}
	for head+tail < shorter && same(len(before)-1-tail, len(now)-1-tail) {
		tail++
	}
	if i < head {
		return i
	}
	if i >= len(before)-tail {
		return i + len(now) - len(before)
	}
	const anchors = 8
	for above := i; above >= max(head, i-anchors); above-- {
		for distance := range len(now) + len(before) {
			for _, j := range [...]int{above + distance, above - distance} {
				if j >= head && j < len(now)-tail && strings.TrimSpace(now[j]) != "" && same(above, j) {
					return min(j+i-above, len(now)-1)
				}
			}
		}
	}
	return min(i, len(now)-tail, len(now)-1)
}

// point returns the point with the same kind and rank on the corresponding line, or nil.
func (m Mover) point(old *record.Point) *record.Point {
	peers := func(table *record.Table, pos diag.Pos) []*record.Point {
		return slices.DeleteFunc(slices.Clone(table.Points), func(p *record.Point) bool {
			return p.Kind != old.Kind || p.Pos.File != pos.File || p.Pos.Line != pos.Line || p.Func == nil || p.Func.Name != old.Func.Name
		})
	}
	candidates := peers(m.To, m.pos(old.Pos))
	if len(candidates) == 0 {
		return nil
	}
	return candidates[min(slices.Index(peers(m.From, old.Pos), old), len(candidates)-1)]
}

// Place translates as much of a place as still exists.
func (m Mover) Place(old record.Place) (place record.Place) {
	for i := 0; i < len(old); i++ {
		point := m.point(m.From.Points[old[i]])
		if point == nil {
			break
		}
		place = append(place, uint32(point.ID))
		if point.Kind == record.LoopPoint {
			i++
			place = append(place, old[i])
		}
	}
	return place
}
