// Package findings turns the failures that a survey counted into one finding for each bug.
//
// It drops what only follows from another finding, folds those with one cause into the first, and lowers to a warning
// what may only come from a guess about the launch. All of that goes by a failure's site and subject, never by its
// words. The phrases that several checks share are here too.
package findings

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/cldbg/cldbg/clc/analysis"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/record"
)

// found is a finding with what is needed to tell whether it only follows from another.
type found struct {
	diag.Finding
	site    *record.Site
	subject record.Description
}

func (f *found) isRace() bool { return f.subject.Raced != nil }

// Of returns a summary's findings, in the order of the source, and then what was not checked.
func Of(s *record.Summary) (list []diag.Finding) {
	l := s.Legend
	var all []*found
	for _, site := range l.Sites {
		if t := s.Tallies[site]; t != nil {
			all = append(all, describe(l, site, t))
		}
	}
	// Such an access was refused, so any other finding may only follow from that.
	if i := slices.IndexFunc(all, func(f *found) bool { return f.subject.Escapes }); i >= 0 {
		return []diag.Finding{all[i].Finding}
	}
	// Either access of a race may be the one that is allowed.
	all = slices.DeleteFunc(all, func(f *found) bool {
		return f.isRace() && (l.Allowed.Allows(f.Kind, f.Pos) || f.subject.Rival != nil && l.Allowed.Allows(f.Kind, f.subject.Rival.Pos))
	})
	slices.SortStableFunc(all, func(a, b *found) int {
		return cmp.Or(strings.Compare(a.Pos.File.Name, b.Pos.File.Name), cmp.Compare(a.Pos.Line, b.Pos.Line), cmp.Compare(a.Pos.Col, b.Pos.Col))
	})
	guesses := sync.OnceValue(func() *guesses { return guessesOf(l) })
	for _, f := range distinct(independent(l.Table.Facts, all)) {
		if l.Launch.Guessed() && guesses().mayCause(f) {
			f.Severity = diag.SeverityWarning
			f.Related = append(f.Related, diag.Note{Pos: l.Table.Kernel.Pos, Message: "this may only come from what was assumed about the launch"})
		}
		list = append(list, f.Finding)
	}
	if !l.Selects(diag.Unchecked) {
		return list
	}
	for _, what := range l.Skipped {
		list = append(list, Unchecked(l.Table, what))
	}
	for bit, what := range l.Limits {
		if s.Limits&(1<<bit) != 0 {
			list = append(list, Unchecked(l.Table, what))
		}
	}
	for _, note := range l.Unchecked {
		f := Unchecked(l.Table, note.Message)
		f.Pos = note.Pos
		list = append(list, f)
	}
	return list
}

// Unchecked returns the warning that something about a kernel was not checked.
func Unchecked(t *record.Table, what string) diag.Finding {
	return diag.Finding{Kind: diag.Unchecked, Severity: diag.SeverityWarning, Kernel: t.Kernel.Name, Pos: t.Kernel.Pos, Message: "not checked: " + what}
}

func describe(l *record.Legend, site *record.Site, t *record.Tally) *found {
	d, shown := record.Description{Message: "the details of this fault did not fit in the device's log"}, t.First[0]
	if t.Explained != nil {
		d, shown = *t.Explained, t.Witness
	} else if logged := t.Logged(); len(logged) > 0 {
		d, shown = site.Describe(logged[0]), logged[0].Item
	}
	f := &found{l.Finding(site, d, shown), site, d}
	f.WorkItems, f.Last, f.Related = t.Count, l.Launch.WorkItem(t.Last), append(f.Related, t.Notes...)
	for _, item := range t.First {
		if item == shown {
			continue
		}
		occurrence := diag.Occurrence{Item: l.Launch.WorkItem(item)}
		if failure, ok := t.Failures[item]; ok && site.Describe != nil {
			occurrence.Operands = site.Describe(failure).Operands
		}
		f.Occurrences = append(f.Occurrences, occurrence)
	}
	return f
}

// independent drops the NaNs, the bad results and the uninitialised shared memory that may only come from another finding:
// from what a race lets a work-item read, or from a store that was never made.
func independent(facts *analysis.Facts, all []*found) []*found {
	disordered, dropped := map[ir.Node]bool{}, map[ir.Node]bool{}
	diverges, unset := false, map[analysis.Target]bool{}
	for _, f := range all {
		if origin := f.subject.Unset; origin != nil {
			unset[origin.Target] = true
		}
		diverges = diverges || f.Kind == diag.BarrierDivergence || f.Kind == diag.AsyncCopy && !f.isRace()
		disordered[f.site.Node] = disordered[f.site.Node] || f.site.Kind == diag.DataRace
		dropped[f.site.Node] = dropped[f.site.Node] || f.site.Access&(record.Writes|record.Atomically) != 0
	}
	unsure := facts.AccessedBy(disordered)
	if diverges {
		unsure = facts.Select(func(t analysis.Target) bool {
			return analysis.SpaceOf(t) != types.Private && facts.Has(facts.Written(), t)
		})
	}
	unwritten := facts.AccessedBy(dropped)
	influence := sync.OnceValue(func() *analysis.Uniformity { return facts.Influence(unsure, nil, nil) })
	undefined := sync.OnceValue(func() *analysis.Uniformity {
		return facts.Influence(facts.Select(func(t analysis.Target) bool { return facts.Has(unsure, t) || unset[t] }), nil, nil)
	})
	return slices.DeleteFunc(all, func(f *found) bool {
		if f.subject.BadResult && (!unsure.IsEmpty() || len(unset) > 0) {
			return slices.ContainsFunc(f.site.Depends, undefined().Varies)
		}
		if origin := f.subject.Unset; origin != nil && origin.Space != types.Private {
			return facts.Has(unsure, origin.Target) || facts.Has(unwritten, origin.Target)
		}
		maker, ok := f.site.Node.(ir.Expr)
		return ok && f.Kind == diag.NaN && !unsure.IsEmpty() && (influence().Varies(maker) || influence().Divider(maker) != nil)
	})
}

// distinct folds the findings of one bug into its first.
func distinct(kept []*found) []*found {
	// Of a race between an atomic and a plain access, the plain one is the mistake.
	leaders := slices.Clone(kept)
	slices.SortStableFunc(leaders, func(a, b *found) int {
		return cmp.Compare(a.site.Access&record.Atomically, b.site.Access&record.Atomically)
	})
	groups := connect(leaders)
	return slices.DeleteFunc(kept, func(f *found) bool {
		first := groups[f]
		known := f.isRace() && first.Pos.Line == f.Pos.Line || slices.ContainsFunc(first.Related, func(n diag.Note) bool { return n.Pos == f.Pos })
		if first != f && !known {
			first.Related = append(first.Related, diag.Note{Pos: f.Pos, Message: "likewise, " + f.Message})
		}
		return first != f
	})
}

// connect maps each finding to the first of those that share its cause, or a line: any for races, and with the same work-items for stray accesses.
func connect(all []*found) map[*found]*found {
	keys := func(f *found) (keys []any) {
		if f.subject.Cause != nil {
			keys = append(keys, f.subject.Cause)
		}
		if f.Kind == diag.OutOfBounds {
			keys = append(keys, [...]any{f.Pos.File, f.Pos.Line, f.WorkItems, f.Occurrences[0].Item, f.Last})
		}
		if f.isRace() {
			keys = append(keys, diag.Pos{File: f.Pos.File, Line: f.Pos.Line})
		}
		if rival := f.subject.Rival; rival != nil {
			keys = append(keys, diag.Pos{File: rival.Pos.File, Line: rival.Pos.Line})
		}
		return keys
	}
	leader := make([]int, len(all))
	find := func(i int) int {
		for leader[i] != i {
			i = leader[i]
		}
		return i
	}
	owners := map[any]int{}
	for i, f := range all {
		leader[i] = i
		for _, key := range keys(f) {
			if owner, ok := owners[key]; ok {
				a, b := find(owner), find(i)
				leader[max(a, b)] = min(a, b)
			}
			owners[key] = i
		}
	}
	groups := map[*found]*found{}
	for i, f := range all {
		groups[f] = all[find(i)]
	}
	return groups
}
