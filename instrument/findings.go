package instrument

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/cldbg/cldbg/clc/analysis"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/diag"
)

// found is a finding with what is needed to tell whether it only follows from another.
type found struct {
	diag.Finding
	site      *site
	cause     any
	underruns bool
	race      *race
}

// Findings returns one finding for each bug, in the order of the source.
func (s *Summary) Findings() []diag.Finding {
	p := s.program
	var all []*found
	for _, site := range p.sites {
		if t := s.tallies[site]; t != nil && !site.hidden {
			all = append(all, s.finding(site, t))
		}
	}
	all = slices.DeleteFunc(all, func(f *found) bool {
		return f.race != nil && (p.allowed.Allows(f.Kind, f.Pos) || f.race.other != nil && p.allowed.Allows(f.Kind, f.race.other.pos))
	})
	slices.SortStableFunc(all, func(a, b *found) int { return comparePositions(a.Pos, b.Pos) })
	var findings []diag.Finding
	guesses := sync.OnceValue(p.guesses)
	for _, f := range distinct(p.independent(all)) {
		if p.plan.Launch.Guessed() && guesses().mayCause(f) {
			f.Severity = diag.SeverityWarning
			f.Related = append(f.Related, diag.Note{Pos: p.table.Kernel.Pos, Message: "this may only come from what was assumed about the launch"})
		}
		findings = append(findings, f.Finding)
	}
	if p.plan.checks(diag.Unchecked) {
		for _, what := range slices.Concat(p.skipped, s.limits.reasons()) {
			findings = append(findings, p.Unchecked(p.table.Kernel.Pos, what))
		}
		for _, note := range p.unchecked {
			findings = append(findings, p.Unchecked(note.Pos, note.Message))
		}
	}
	return findings
}

// Unchecked returns the warning that something was not checked.
func (p *Program) Unchecked(pos diag.Pos, what string) diag.Finding {
	return diag.Finding{Kind: diag.Unchecked, Severity: diag.SeverityWarning, Kernel: p.table.Kernel.Name, Pos: pos, Message: "not checked: " + what}
}

func comparePositions(a, b diag.Pos) int {
	return cmp.Or(strings.Compare(a.File.Name, b.File.Name), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Col, b.Col))
}

// describe returns the finding of one failure.
func (p *Program) describe(s *site, d description, item uint64) diag.Finding {
	id := p.plan.Launch.WorkItem(item)
	return diag.Finding{
		Kind: s.kind, Severity: diag.SeverityError, Kernel: p.table.Kernel.Name, Function: s.fn.Name, Pos: s.pos,
		Message: d.message, Related: d.related, WorkItems: 1,
		Occurrences: []diag.Occurrence{{Item: id, Operands: d.operands}}, Last: id,
	}
}

func (s *Summary) finding(site *site, t *tally) *found {
	p, f := s.program, &found{site: site}
	kind, d, shown := site.kind, description{message: "the details of this fault did not fit in the device's log"}, t.first[0]
	if i := slices.IndexFunc(s.races, func(r *race) bool { return r.site == site }); i >= 0 {
		f.race, shown = s.races[i], s.races[i].detail.item
		kind, d = p.describeRace(f.race)
	} else if logged := t.logged(); len(logged) > 0 {
		d, shown = site.describe(logged[0]), logged[0].item
	}
	f.Finding, f.cause, f.underruns = p.describe(site, d, shown), d.cause, d.underruns
	f.Kind, f.WorkItems, f.Last = kind, t.count, p.plan.Launch.WorkItem(t.last)
	for _, item := range t.first {
		if item == shown {
			continue
		}
		occurrence := diag.Occurrence{Item: p.plan.Launch.WorkItem(item)}
		if detail, ok := t.details[item]; ok && site.describe != nil {
			occurrence.Operands = site.describe(detail).operands
		}
		f.Occurrences = append(f.Occurrences, occurrence)
	}
	if absent := s.tallies[site.absent]; absent != nil {
		f.Related = append(f.Related, p.absentees(site, absent))
	}
	return f
}

// absentees says who did not come to a meeting, and where the first of them went instead.
func (p *Program) absentees(site *site, t *tally) diag.Note {
	l := p.plan.Launch
	var names []string
	for _, item := range t.first[:min(len(t.first), 4)] {
		names = append(names, diag.FormatID(l.WorkItem(item).Global, l.Dims))
	}
	if t.count > uint64(len(names)) {
		names = append(names, "…")
	}
	note := diag.Note{Pos: site.pos, Message: fmt.Sprintf("missed by %s (%s)", diag.Count(t.count, "work-item"), strings.Join(names, ", "))}
	for _, where := range p.notesAt(t.details[t.first[0]].b, "") {
		note.Pos, note.Message = where.Pos, note.Message+", starting here"
	}
	return note
}

// independent drops the NaNs and the uninitialised shared memory that may only come from another finding:
// from what a race lets a work-item read, or from a store that was never made.
func (p *Program) independent(all []*found) []*found {
	facts := p.table.facts
	disordered, dropped := map[ir.Node]bool{}, map[ir.Node]bool{}
	diverges := false
	for _, f := range all {
		diverges = diverges || f.Kind == diag.BarrierDivergence || f.Kind == diag.AsyncCopy && f.race == nil
		disordered[f.site.node] = disordered[f.site.node] || f.site.kind == diag.DataRace
		dropped[f.site.node] = dropped[f.site.node] || f.site.access&(accessWrite|accessAtomic) != 0
	}
	unsure := facts.AccessedBy(disordered)
	if diverges {
		unsure = facts.Select(func(t analysis.Target) bool {
			return analysis.SpaceOf(t) != types.Private && facts.Has(facts.Written(), t)
		})
	}
	unwritten := facts.AccessedBy(dropped)
	influence := sync.OnceValue(func() *analysis.Uniformity { return facts.Influence(unsure, nil, nil) })
	return slices.DeleteFunc(all, func(f *found) bool {
		if origin, ok := f.cause.(*Object); ok && origin.Space != types.Private {
			return facts.Has(unsure, origin.target) || facts.Has(unwritten, origin.target)
		}
		maker, ok := f.site.node.(ir.Expr)
		return ok && f.Kind == diag.NaN && !unsure.IsEmpty() && (influence().Varies(maker) || influence().Divider(maker) != nil)
	})
}

// distinct folds the findings of one bug into its first.
func distinct(kept []*found) []*found {
	// Of a race between an atomic and a plain access, the plain one is the mistake.
	leaders := slices.Clone(kept)
	slices.SortStableFunc(leaders, func(a, b *found) int { return cmp.Compare(a.site.access&accessAtomic, b.site.access&accessAtomic) })
	groups := connect(leaders)
	return slices.DeleteFunc(kept, func(f *found) bool {
		first := groups[f]
		known := f.race != nil && first.Pos.Line == f.Pos.Line || slices.ContainsFunc(first.Related, func(n diag.Note) bool { return n.Pos == f.Pos })
		if first != f && !known {
			first.Related = append(first.Related, diag.Note{Pos: f.Pos, Message: "likewise, " + f.Message})
		}
		return first != f
	})
}

// connect maps each finding to the first of those that share its cause, or a line: any for races, and with the same work-items for stray accesses.
func connect(all []*found) map[*found]*found {
	keys := func(f *found) (keys []any) {
		if f.cause != nil {
			keys = append(keys, f.cause)
		}
		if f.Kind == diag.OutOfBounds {
			keys = append(keys, [...]any{f.Pos.File, f.Pos.Line, f.WorkItems, f.Occurrences[0].Item, f.Last})
		}
		if f.race != nil {
			keys = append(keys, diag.Pos{File: f.Pos.File, Line: f.Pos.Line})
			if other := f.race.other; other != nil {
				keys = append(keys, diag.Pos{File: other.pos.File, Line: other.pos.Line})
			}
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
