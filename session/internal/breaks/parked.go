package breaks

import (
	"cmp"
	"slices"

	"github.com/cldbg/cldbg/record"
)

// Parked holds a program's breakpoints that belong to other kernels than the cursor's.
// Each keeps the steps of the last kernel that had it, which say where it is.
type Parked struct {
	All     []Entry
	markers []string // the places of those that have been given a number, which a deleted one must not get again
}

// Clone returns a copy that changes on its own.
func (p *Parked) Clone() Parked { return Parked{slices.Clone(p.All), slices.Clip(p.markers)} }

// Bind gives list the breakpoints and markers that the locator's kernel has, and parks the others.
func (p *Parked) Bind(list *List, l Locator) {
	all := slices.Concat(list.All, p.All)
	slices.SortFunc(all, func(a, b Entry) int { return cmp.Compare(a.ID, b.ID) })
	list.All, p.All = nil, nil
	for _, b := range all {
		bound, found := bind(l, b)
		if !found {
			p.All = append(p.All, b)
		} else if err := l.setCondition(&bound, b.Condition); err != nil {
			l.ev.Env.Note("Breakpoint %d does not hold in this build of %s: %v.", b.ID, l.run.Launch.Kernel.Name, err)
			p.All = append(p.All, b)
		} else {
			list.All = append(list.All, bound)
		}
	}
	for _, marker := range l.Markers() {
		if place := marker.MarkerPos.String(); !slices.Contains(p.markers, place) {
			p.markers = append(p.markers, place)
			list.Add(marker)
		}
	}
}

// bind returns a breakpoint with the steps that it has in the locator's kernel, if it has any.
func bind(l Locator, b Entry) (bound Entry, found bool) {
	switch {
	case b.Kind == MarkerBreak:
		for _, marker := range l.Markers() {
			if marker.MarkerPos.String() == b.MarkerPos.String() {
				b.Site, b.MarkerPos = marker.Site, marker.MarkerPos
				return b, true
			}
		}
		return b, false
	case b.Kind == Watchpoint:
		points := sameSteps(l, b.origin)
		found = len(points) > 0 && l.aim(&b, points[0]) == nil
	case b.entry:
		site, err := l.functionSite(b.Points[0].Func.Name)
		b.Site, found = site, err == nil
	default:
		b.Points = sameSteps(l, b.Points[0])
		found = len(b.Points) > 0
	}
	return b, found
}

// sameSteps finds a step of another kernel or build, or else the first on its line.
func sameSteps(l Locator, other *record.Point) []*record.Point {
	at := other.Pos
	onLine := func(p *record.Point) bool {
		return p.Pos.Line == at.Line && p.Pos.File.Name == at.File.Name && p.Pos.File.Text == at.File.Text
	}
	points := l.steps(func(p *record.Point) bool { return onLine(p) && p.Pos.Col == at.Col })
	if len(points) == 0 {
		points = l.steps(onLine)
	}
	return firstInEachFunction(points)
}

// AddAt parks a new breakpoint, if the locator's kernel has the location. list gives it its number.
func (p *Parked) AddAt(list *List, l Locator, location, condition string, temporary bool) (described Breakpoint, found bool, err error) {
	condition = l.ev.Env.BindValues(condition)
	site, missing := l.Resolve(location, condition)
	if missing != nil {
		return described, false, nil
	}
	b := Entry{Breakpoint: Breakpoint{Temporary: temporary}, Site: site}
	if err := l.setCondition(&b, condition); err != nil {
		return described, true, err
	}
	b = *list.Add(b)
	list.All, p.All = list.All[:len(list.All)-1], append(p.All, b)
	return b.DescribeParked(), true, nil
}

// Find returns the parked breakpoint with a number, or nil.
func (p *Parked) Find(id int) *Entry {
	if i := slices.IndexFunc(p.All, func(b Entry) bool { return b.ID == id }); i >= 0 {
		return &p.All[i]
	}
	return nil
}

// Condition sets or removes the condition of a parked breakpoint, if the locator's kernel has it.
func (p *Parked) Condition(l Locator, id int, text string) (found bool, err error) {
	parked := p.Find(id)
	bound, found := bind(l, *parked)
	if !found {
		return false, nil
	}
	err = l.setCondition(&bound, l.ev.Env.BindValues(text))
	*parked = bound
	return true, err
}

// DescribeParked returns the breakpoint for a front end, without the matches that only a run can count.
func (b *Entry) DescribeParked() Breakpoint {
	described := b.Breakpoint
	if len(b.Points) > 0 {
		described.Pos, described.Function = b.Points[0].Pos, b.Points[0].Func.Name
	}
	return described
}
