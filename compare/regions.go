package compare

// A pattern of places is a region that holds every wrong element and few others. Of those that do, the smallest is named.

import (
	"fmt"
	"slices"
	"strings"
)

// Grid is how a buffer's elements are arranged, x fastest.
type Grid struct {
	Shape [3]int
	Group [3]int // the elements of one work-group, if each work-item has one; else zeros
}

func (g Grid) size() int { return g.Shape[0] * g.Shape[1] * g.Shape[2] }

func (g Grid) isFlat() bool { return g.Shape[0] == g.size() }

func (g Grid) coordinates(i int) [3]int {
	rows := i / g.Shape[0]
	return [3]int{i % g.Shape[0], rows % g.Shape[1], rows / g.Shape[1]}
}

// A region is a set of elements with a name.
type region struct {
	name string
	size int
	has  func(i int) bool // nil if it was built around the wrong elements
}

// A progression is first, first+step and so on, up to last.
type progression struct{ first, last, step int }

// progressionOf returns the sparsest progression that holds a set, which is not empty.
func progressionOf(s Set) progression {
	first, _ := s.Next(0)
	p := progression{first: first}
	for i := range s.All() {
		if p.step != 1 {
			p.step = gcd(p.step, i-first)
		}
		p.last = i
	}
	p.step = max(p.step, 1)
	return p
}

func gcd(a, b int) int {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}

func (p progression) size() int { return (p.last-p.first)/p.step + 1 }

// describe names the progression among total things.
func (p progression) describe(noun string, total int) string {
	switch size := p.size(); {
	case size == 1 && p.last == total-1:
		return fmt.Sprintf("the last %s (%d)", noun, p.last)
	case size == 1:
		return fmt.Sprintf("%s %d", noun, p.first)
	case size == 2 && p.step > 1:
		return fmt.Sprintf("%ss %d and %d", noun, p.first, p.last)
	case p.step > 1:
		return fmt.Sprintf("every %s %s from %d to %d", ordinal(p.step), noun, p.first, p.last)
	case p.last == total-1:
		return fmt.Sprintf("the last %d %ss (%d to %d)", size, noun, p.first, p.last)
	}
	return fmt.Sprintf("%ss %d to %d", noun, p.first, p.last)
}

// amongGroups remarks on a progression that follows the edges of the work-groups' tiles.
func (p progression) amongGroups(group int) string {
	switch {
	case p.size() < 2 || p.step != group || group < 3:
		return ""
	case p.first%group == 0:
		return " (the first edge of each group's tile)"
	case p.first%group == group-1:
		return " (the last edge of each group's tile)"
	}
	return ""
}

func ordinal(n int) string {
	if last := n % 10; last >= 1 && last <= 3 && n%100/10 != 1 {
		return fmt.Sprint(n, [...]string{1: "st", 2: "nd", 3: "rd"}[last])
	}
	return fmt.Sprint(n, "th")
}

// placePattern says where the wrong elements lie, or returns "".
func (r *Result) placePattern(g Grid) string {
	const fewest = 2
	if r.Count < fewest || r.Count == r.Len {
		return ""
	}
	candidates := slices.Concat(g.groupRegions(r.First.Index), g.boxAround(r.Wrong), g.diagonalRegions(), g.runAround(r.Wrong), g.edgeRegions())
	slices.SortStableFunc(candidates, func(a, b region) int { return a.size - b.size })
	for _, c := range candidates {
		if !r.fills(c) || c.has != nil && !r.Wrong.every(c.has) {
			continue
		}
		if c.size == r.Count {
			return "the wrong elements are exactly " + c.name
		}
		return fmt.Sprintf("the wrong elements are %d of the %d in %s", r.Count, c.size, c.name)
	}
	return ""
}

// fills reports whether the wrong elements would be so much of a region, and the rest so large, that chance is no explanation.
func (r *Result) fills(c region) bool {
	if c.size == r.Count {
		return true
	}
	const fewest = 4
	mostOfRegion, mostOfRight := 2*r.Count >= c.size, r.Len-c.size >= c.size-r.Count
	return c.size > r.Count && r.Count >= fewest && mostOfRegion && mostOfRight
}

func (g Grid) runAround(wrong Set) []region {
	p, total := progressionOf(wrong), g.size()
	if p.size() == 2 && p.step > 1 && p.step != total-1 { // any two indexes are a progression
		return nil
	}
	name := p.describe("element", total)
	if g.isFlat() {
		name += p.amongGroups(g.Group[0])
	}
	return []region{{name: name, size: p.size()}}
}

var axisNames = [3]string{"column", "row", "plane"}

// boxAround returns the columns, rows and planes that have wrong elements.
func (g Grid) boxAround(wrong Set) []region {
	if g.isFlat() {
		return nil
	}
	used := [3]Set{newSet(g.Shape[0]), newSet(g.Shape[1]), newSet(g.Shape[2])}
	var rowStart, rowEnd int
	for i := range wrong.All() {
		if i >= rowEnd {
			at := g.coordinates(i)
			rowStart, rowEnd = i-at[0], i-at[0]+g.Shape[0]
			used[1].add(at[1])
			used[2].add(at[2])
		}
		used[0].add(i - rowStart)
	}
	box := region{size: 1}
	var names []string
	for axis, indexes := range used {
		p := progressionOf(indexes)
		box.size *= p.size()
		if p.size() < g.Shape[axis] {
			names = append(names, p.describe(axisNames[axis], g.Shape[axis])+p.amongGroups(g.Group[axis]))
		}
	}
	box.name = strings.Join(names, " of ")
	return []region{box}
}

// groupRegions returns the share of the work-group that has an element, and that of all groups but the first.
func (g Grid) groupRegions(element int) []region {
	if g.Group[0] == 0 {
		return nil
	}
	groupOf := func(i int) (group [3]int) {
		for axis, at := range g.coordinates(i) {
			group[axis] = at / g.Group[axis]
		}
		return group
	}
	sizeOf := func(group [3]int) int {
		size := 1
		for axis, at := range group {
			size *= min(g.Group[axis], g.Shape[axis]-at*g.Group[axis])
		}
		return size
	}
	own, first := groupOf(element), [3]int{}
	id := fmt.Sprint(own[0])
	for axis := 1; axis < len(own) && g.Shape[axis] > 1; axis++ {
		id += fmt.Sprint(",", own[axis])
	}
	name := "group " + id
	if own == groupOf(g.size()-1) {
		name = "the last group (" + id + ")"
	}
	return []region{
		{"the share of " + name, sizeOf(own), func(i int) bool { return groupOf(i) == own }},
		{"the share of every group but the first", g.size() - sizeOf(first), func(i int) bool { return groupOf(i) != first }},
	}
}

// edges chooses the first and the last few indexes of each tile along one axis.
type edges struct{ tile, first, last int }

func (e edges) has(at int) bool { return at%e.tile < e.first || at%e.tile >= e.tile-e.last }

// inner returns how many of the first total indexes are not chosen.
func (e edges) inner(total int) int {
	width := max(e.tile-e.first-e.last, 0)
	return total/e.tile*width + min(max(total%e.tile-e.first, 0), width)
}

// edgeRegions returns the border of the whole, and the edges of tiles of the group's size or of a usual one.
func (g Grid) edgeRegions() (regions []region) {
	width, height := g.Shape[0], g.Shape[1]
	add := func(name string, x, y edges) {
		size := g.size() - x.inner(width)*y.inner(height)*g.Shape[2]
		regions = append(regions, region{name, size, func(i int) bool { return x.has(i%width) || y.has(i/width%height) }})
	}
	none := edges{tile: 1}
	const widest = 4
	for n := 1; n <= widest; n++ {
		if g.isFlat() {
			add(fmt.Sprintf("the first and last %d of the buffer", n), edges{width, n, n}, none)
		} else {
			add(fmt.Sprintf("the border, %d wide", n), edges{width, n, n}, edges{height, n, n})
		}
	}
	for _, tile := range [][3]int{g.Group, {8, 8}, {16, 16}, {32, 32}, {64, 64}, {128, 128}, {256, 256}} {
		for n := 1; n <= widest && 2*n < tile[0]; n++ {
			for _, side := range []struct {
				name        string
				first, last int
			}{{"first", n, 0}, {"last", 0, n}, {"first and last", n, n}} {
				x, y := edges{tile[0], side.first, side.last}, edges{tile[1], side.first, side.last}
				which := fmt.Sprintf("the edges of tiles: the %s %d", side.name, n)
				if 2*tile[0] > width {
					continue
				}
				if g.isFlat() {
					add(fmt.Sprintf("%s of every %d elements", which, tile[0]), x, none)
					continue
				}
				add(fmt.Sprintf("%s of every %d columns", which, tile[0]), x, none)
				if 2*n < tile[1] && 2*tile[1] <= height {
					add(fmt.Sprintf("%s of every %d rows", which, tile[1]), none, y)
					add(fmt.Sprintf("%s of every %d columns and of every %d rows", which, tile[0], tile[1]), x, y)
				}
			}
		}
	}
	return regions
}

func (g Grid) diagonalRegions() []region {
	n := g.Shape[0]
	if g.Shape != [3]int{n, n, 1} {
		return nil
	}
	triangle := n * (n - 1) / 2
	return []region{
		{"the diagonal", n, func(i int) bool { return i%n == i/n }},
		{"the part above the diagonal", triangle, func(i int) bool { return i%n > i/n }},
		{"the part below the diagonal", triangle, func(i int) bool { return i%n < i/n }},
	}
}
