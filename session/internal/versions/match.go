// Package versions matches the functions, variables and statements of two versions of a kernel.
//
// Statements are compared as trees, so layout, comments, parentheses and casts do not count. In each pair of functions:
//
//  1. Statements of the same shape are lined up, and vote on which variable became which.
//  2. Under those names, equal statements are paired in order, and then those that have moved.
//  3. Edited statements are paired if they assign the same variable between the same neighbours.
//  4. Edited branches and loops are paired if they hold paired statements.
package versions

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/record"
)

// Match says what each part of the old version is in the new one.
type Match struct {
	tables  [2]*record.Table
	points  map[*record.Point]*record.Point // both ways
	funcs   map[*ir.Func]*ir.Func           // old to new
	renamed map[*ir.Func]map[string]string  // by old function: old names to new ones
	params  map[*ir.Var]*ir.Var
}

// New matches two versions. params gives, for each parameter of the old kernel, that of the new one.
func New(old, edited *record.Table, params map[*ir.Var]*ir.Var) *Match {
	m := &Match{
		tables: [2]*record.Table{old, edited}, points: map[*record.Point]*record.Point{},
		renamed: map[*ir.Func]map[string]string{}, params: params,
	}
	statements := map[*ir.Func][]*statement{}
	for _, table := range m.tables {
		for _, fn := range table.Funcs {
			statements[fn] = statementsOf(table, fn)
		}
	}
	m.funcs = pairFunctions(old, edited, statements)
	for from, to := range m.funcs {
		f := &function{match: m, from: from, to: to, old: statements[from], edited: statements[to], partner: map[*statement]*statement{}}
		f.pairAll()
		m.renamed[from] = f.names
	}
	return m
}

// Partner returns the other version's point for a step, a call or a loop, or nil.
func (m *Match) Partner(p *record.Point) *record.Point { return m.points[p] }

// NewName returns the name that an object of the old version has in the new one, or "" if it is gone.
func (m *Match) NewName(o *record.Object) string {
	if o.Var == nil || o.Var.Func == nil {
		return o.Name
	}
	return m.renamed[o.Var.Func][o.Name]
}

// pairFunctions pairs by name, and then those that are most alike.
func pairFunctions(old, edited *record.Table, statements map[*ir.Func][]*statement) map[*ir.Func]*ir.Func {
	type candidate struct {
		from, to *ir.Func
		fit      float64
	}
	var candidates []candidate
	for _, from := range old.Funcs {
		for _, to := range edited.Funcs {
			fit := likeness(statements[from], statements[to])
			if len(from.Params) == len(to.Params) {
				fit += 0.25
			}
			switch {
			case from == old.Kernel && to == edited.Kernel:
				fit += 4
			case from.Name == to.Name:
				fit += 2
			}
			if fit > 0.5 && (from == old.Kernel) == (to == edited.Kernel) {
				candidates = append(candidates, candidate{from, to, fit})
			}
		}
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Compare(b.fit, a.fit) })
	pairs, taken := map[*ir.Func]*ir.Func{}, map[*ir.Func]bool{}
	for _, c := range candidates {
		if pairs[c.from] == nil && !taken[c.to] {
			pairs[c.from], taken[c.to] = c.to, true
		}
	}
	return pairs
}

// likeness returns the share of two functions' statements whose shape the other has too.
func likeness(a, b []*statement) float64 {
	left, shared := map[string]int{}, 0
	for _, s := range a {
		left[s.shape]++
	}
	for _, s := range b {
		if left[s.shape] > 0 {
			left[s.shape]--
			shared++
		}
	}
	return float64(shared) / float64(max(len(a), len(b), 1))
}

// function matches the statements of one pair of functions.
type function struct {
	match       *Match
	from, to    *ir.Func
	old, edited []*statement
	names       map[string]string
	partner     map[*statement]*statement // both ways
}

func (f *function) pairAll() {
	f.chooseNames()
	align(f.old, f.edited, func(x, y *statement) int {
		if !f.areEqual(x, y) || decides(x) {
			return 0
		}
		return 1
	}, f.pair)
	inOrder := maps.Clone(f.partner)
	f.pairUnique(f.areEqual)
	f.pairEdits(inOrder)
	f.pairUnique(f.assignAlike)
	f.pairDecisions()
}

func (f *function) pair(x, y *statement) {
	f.partner[x], f.partner[y] = y, x
	f.match.join(x.point, y.point)
	rest := slices.Clone(y.calls)
	for _, call := range x.calls {
		if i := slices.IndexFunc(rest, func(other *record.Point) bool { return f.match.funcs[call.Callee] == other.Callee }); i >= 0 && f.callsEquallyOften(x, y, call) {
			f.match.join(call, rest[i])
			rest = slices.Delete(rest, i, i+1)
		}
	}
}

// callsEquallyOften reports whether two statements call a function as often. If not, it is unclear which call is which.
func (f *function) callsEquallyOften(x, y *statement, call *record.Point) bool {
	count := func(s *statement, callee *ir.Func) int {
		return len(slices.DeleteFunc(slices.Clone(s.calls), func(p *record.Point) bool { return p.Callee != callee }))
	}
	return count(x, call.Callee) == count(y, f.match.funcs[call.Callee])
}

func (m *Match) join(a, b *record.Point) { m.points[a], m.points[b] = b, a }

// chooseNames decides which variable became which.
func (f *function) chooseNames() {
	const keptName, settled = 1, 1 << 20 // in votes, of which a use gives 2
	votes := map[[2]string]int{}
	align(f.old, f.edited, func(x, y *statement) int {
		if x.shape != y.shape {
			return 0
		}
		score := 2
		for i, name := range x.names {
			if name == y.names[i] {
				score++
			}
		}
		return score
	}, func(x, y *statement) {
		for i, name := range x.names {
			votes[[2]string{name, y.names[i]}] += 2
		}
	})
	oldNames, newNames := namesIn(f.from, f.old), namesIn(f.to, f.edited)
	for pair := range votes {
		// If both names are in both versions, the edit uses another variable, as a bug often does.
		if pair[0] != pair[1] && newNames[pair[0]] && oldNames[pair[1]] && votes[pair] <= 2 {
			delete(votes, pair)
		}
	}
	for name := range oldNames {
		if newNames[name] {
			votes[[2]string{name, name}] += keptName
		}
	}
	for i, param := range f.from.Params {
		if to := f.match.params[param]; to != nil {
			votes[[2]string{param.Name, to.Name}] += settled
		} else if i < len(f.to.Params) && !newNames[param.Name] && !oldNames[f.to.Params[i].Name] {
			votes[[2]string{param.Name, f.to.Params[i].Name}] += keptName
		}
	}
	for from, to := range f.match.funcs {
		votes[[2]string{from.Name + "()", to.Name + "()"}] += settled
	}
	f.names = map[string]string{"return": "return"}
	taken := map[string]bool{}
	for _, pair := range slices.SortedFunc(maps.Keys(votes), func(a, b [2]string) int {
		return cmp.Or(votes[b]-votes[a], strings.Compare(a[0], b[0]), strings.Compare(a[1], b[1]))
	}) {
		if f.names[pair[0]] == "" && !taken[pair[1]] {
			f.names[pair[0]], taken[pair[1]] = pair[1], true
		}
	}
}

func namesIn(fn *ir.Func, statements []*statement) map[string]bool {
	names := map[string]bool{}
	for _, v := range slices.Concat(fn.Params, fn.Locals) {
		names[v.Name] = true
	}
	for _, s := range statements {
		for _, name := range s.names {
			names[name] = true
		}
	}
	return names
}

func (f *function) areEqual(x, y *statement) bool {
	return x.shape == y.shape && slices.EqualFunc(x.names, y.names, func(a, b string) bool { return f.names[a] == b })
}

func (f *function) assignAlike(x, y *statement) bool {
	return x.target != "" && y.target != "" && f.names[x.target] == y.target && (x.role == "increment") == (y.role == "increment")
}

// decides reports whether a statement is a branch or a loop's test, which is known best by what it holds.
func decides(s *statement) bool {
	_, endless := s.point.Node.(*ir.Loop)
	return s.point.Branch || endless
}

func (f *function) unpaired(list []*statement) []*statement {
	return slices.DeleteFunc(slices.Clone(list), func(s *statement) bool { return f.partner[s] != nil || decides(s) })
}

// pairUnique pairs the statements that are alike wherever they stand, if there is no other choice.
func (f *function) pairUnique(alike func(x, y *statement) bool) {
	old, edited := f.unpaired(f.old), f.unpaired(f.edited)
	choices, choice := map[*statement]int{}, map[*statement]*statement{}
	for _, x := range old {
		for _, y := range edited {
			if alike(x, y) {
				choices[x]++
				choices[y]++
				choice[x] = y
			}
		}
	}
	for _, x := range old {
		if choices[x] == 1 && choices[choice[x]] == 1 {
			f.pair(x, choice[x])
		}
	}
}

// pairEdits pairs assignments in the gaps between the statements that kept their order.
func (f *function) pairEdits(inOrder map[*statement]*statement) {
	for old, edited := f.old, f.edited; len(old) > 0; {
		i := slices.IndexFunc(old, func(s *statement) bool { return inOrder[s] != nil })
		if i < 0 {
			f.pairInGap(f.unpaired(old), f.unpaired(edited))
			return
		}
		j := slices.Index(edited, inOrder[old[i]])
		f.pairInGap(f.unpaired(old[:i]), f.unpaired(edited[:j]))
		old, edited = old[i+1:], edited[j+1:]
	}
}

// pairInGap pairs the assignments to each variable. If one was split or two were joined, only the last ones give the same value.
func (f *function) pairInGap(old, edited []*statement) {
	for _, x := range slices.Backward(old) {
		theirs := slices.DeleteFunc(slices.Clone(edited), func(y *statement) bool { return !f.assignAlike(x, y) })
		if len(theirs) == 0 {
			continue
		}
		ours := slices.DeleteFunc(slices.Clone(old), func(other *statement) bool { return !f.assignAlike(other, theirs[0]) })
		if i := slices.Index(ours, x); len(ours) == len(theirs) {
			f.pair(x, theirs[i])
		} else if i == len(ours)-1 {
			f.pair(x, theirs[len(theirs)-1])
		}
	}
}
