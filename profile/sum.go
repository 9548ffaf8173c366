package profile

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/cldbg/cldbg/diag"
)

// Add adds the counts of another launch. Files are the same if their names and texts are.
func (p *Profile) Add(other *Profile) {
	p.Lines, p.Branches = append(p.Lines, other.Lines...), append(p.Branches, other.Branches...)
	p.Accesses, p.Funcs = append(p.Accesses, other.Accesses...), append(p.Funcs, other.Funcs...)
	p.Kernels = merge(append(p.Kernels, other.Kernels...), func(k Kernel) string { return k.Name }, (*Kernel).add)
	p.Warp, p.Warps, p.Examined = cmp.Or(p.Warp, other.Warp), p.Warps+other.Warps, p.Examined+other.Examined
	p.Estimated = p.Estimated || other.Estimated
	p.Notes = merge(append(p.Notes, other.Notes...), func(note string) string { return note }, func(*string, string) {})
	p.consolidate()
}

// Relocate moves each position, as from a source that a program put together to the files that it came from.
func (p *Profile) Relocate(locate func(diag.Pos) diag.Pos) {
	for i := range p.Lines {
		p.Lines[i].Pos = locate(p.Lines[i].Pos)
	}
	for i := range p.Branches {
		p.Branches[i].Pos = locate(p.Branches[i].Pos)
	}
	for i := range p.Accesses {
		p.Accesses[i].Pos = locate(p.Accesses[i].Pos)
	}
	for i, f := range p.Funcs {
		moved := locate(f.Pos)
		p.Funcs[i].Pos, p.Funcs[i].Last = moved, moved.Line+f.Last-f.Pos.Line
	}
	p.consolidate()
}

// consolidate leaves one row for each line, test, access and function, in the order of the source.
func (p *Profile) consolidate() {
	files := fileSet{}
	p.Lines = consolidated(files, p.Lines, func(l *Line) (*diag.Pos, string) { return &l.Pos, "" }, func(l *Line, more Line) {
		l.Executions, l.WorkItems = l.Executions+more.Executions, l.WorkItems+more.WorkItems
	})
	p.Funcs = consolidated(files, p.Funcs, func(f *Func) (*diag.Pos, string) { return &f.Pos, f.Name }, func(f *Func, more Func) { f.Calls += more.Calls })
	p.Branches = consolidated(files, p.Branches, func(b *Branch) (*diag.Pos, string) { return &b.Pos, b.Text }, (*Branch).add)
	p.Accesses = consolidated(files, p.Accesses, func(a *Access) (*diag.Pos, string) { return &a.Pos, a.Space + a.Access + a.Text }, (*Access).add)
}

// fileSet has one file for each name. A second text under a name is given another name.
type fileSet map[string]*diag.File

func (s fileSet) intern(f *diag.File) *diag.File {
	for n, name := 2, f.Name; ; n++ {
		switch known := s[name]; {
		case known == nil && name == f.Name:
			s[name] = f
		case known == nil:
			s[name] = diag.TextFile(name, f.Text)
		case known != f && known.Text != f.Text:
			name = fmt.Sprintf("%s#%d", f.Name, n)
			continue
		}
		return s[name]
	}
}

// consolidated merges the rows that have the same position and label, and sorts them.
func consolidated[Row any](files fileSet, rows []Row, identify func(*Row) (*diag.Pos, string), add func(*Row, Row)) []Row {
	type key struct {
		pos   diag.Pos
		label string
	}
	keyOf := func(row Row) key {
		pos, label := identify(&row)
		return key{*pos, label}
	}
	for i := range rows {
		pos, _ := identify(&rows[i])
		pos.File = files.intern(pos.File)
	}
	rows = merge(rows, keyOf, add)
	slices.SortStableFunc(rows, func(a, b Row) int { return comparePos(keyOf(a).pos, keyOf(b).pos) })
	return rows
}

// merge adds each row to the first that has its key.
func merge[Row any, Key comparable](rows []Row, keyOf func(Row) Key, add func(*Row, Row)) (merged []Row) {
	index := map[Key]int{}
	for _, row := range rows {
		if i, known := index[keyOf(row)]; known {
			add(&merged[i], row)
		} else {
			index[keyOf(row)], merged = len(merged), append(merged, row)
		}
	}
	return merged
}

func (k *Kernel) add(more Kernel) {
	k.Launches, k.WorkItems, k.Barriers = k.Launches+more.Launches, k.WorkItems+more.WorkItems, k.Barriers+more.Barriers
	k.Steps = Steps{min(k.Steps.Min, more.Steps.Min), max(k.Steps.Max, more.Steps.Max), k.Steps.Total + more.Steps.Total}
	k.Timed, k.Time = k.Timed+more.Timed, k.Time+more.Time
	k.Buffers = merge(slices.Concat(k.Buffers, more.Buffers), func(b Buffer) [2]string { return [2]string{b.Name, b.Space} }, func(b *Buffer, more Buffer) {
		b.Read, b.Written = b.Read+more.Read, b.Written+more.Written
	})
}

func (b *Branch) add(more Branch) {
	b.Taken, b.NotTaken = b.Taken+more.Taken, b.NotTaken+more.NotTaken
	b.Evaluations, b.Divergent, b.Worst = b.Evaluations+more.Evaluations, b.Divergent+more.Divergent, cmp.Or(b.Worst, more.Worst)
}

// add keeps the description of whichever wastes more.
func (a *Access) add(more Access) {
	if a.Count == 0 || more.waste() > a.waste() {
		a.Buffers, a.Stride, a.Worst = more.Buffers, more.Stride, more.Worst
	}
	if more.Busiest.Name == a.Busiest.Name {
		a.Busiest.Atomics += more.Busiest.Atomics
	} else if more.Busiest.Atomics > a.Busiest.Atomics {
		a.Busiest = more.Busiest
	}
	a.Count, a.Requests, a.Collisions = a.Count+more.Count, a.Requests+more.Requests, a.Collisions+more.Collisions
	a.Transactions, a.Ideal = a.Transactions+more.Transactions, a.Ideal+more.Ideal
}

func (a *Access) waste() uint64 { return traffic{a.Transactions, a.Ideal, a.Collisions}.waste() }
