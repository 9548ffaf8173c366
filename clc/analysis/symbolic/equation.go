package symbolic

import (
	"cmp"
	"slices"
)

// An equation asks whether two accesses by different work-items can begin close enough to overlap.
// Most of its variables are the difference between an unknown of one access and an unknown of the same weight in the other.
type equation struct {
	*effort
	variables []variable // the heaviest first
	target    interval   // of their weighted sum
	sides     []side
	apart     bool                   // the work-items may differ even if no variable says so
	confirms  func(shift int64) bool // a solution, given how far the groups' ids move the first access from the second

	values []int64
	steps  int
}

type variable struct {
	weight        int64
	bounds        interval
	first, second *unknown // either may be nil
	tells         bool     // the work-items differ if it is not 0

	// Of the weighted sum of the lighter variables.
	rest    interval
	divisor int64
}

// A side is a further condition: what follows for the differences from a constraint that both accesses are under.
type side struct {
	weights []int64 // by variable
	bounds  interval
}

// half is one of an equation's two accesses.
type half struct {
	region
	linear
	size int64
}

func newEquation(a, b half, sameGroup bool) *equation {
	const setUpEffort = 1 << 10
	a.spend(setUpEffort)
	q := &equation{effort: a.effort, target: interval{1 - a.size, b.size - 1}.plus(point(b.base - a.base))}
	boundIn := func(r region, u *unknown) interval { return r.bound(linear{terms: []term{{u, 1}}}) }
	pair := func(weight int64, first, second *unknown, tells bool) {
		var bounds interval
		if first != nil {
			bounds = boundIn(a.region, first)
		}
		if second != nil {
			bounds = bounds.minus(boundIn(b.region, second))
		}
		q.variables = append(q.variables, variable{weight: weight, bounds: bounds, first: first, second: second, tells: tells})
	}
	for _, u := range a.ids {
		first, second, tells := a.weightOf(u), b.weightOf(u), u.isLocalID == sameGroup
		switch {
		case u.isGroupID() && sameGroup && first == second:
			q.variables = append(q.variables, variable{first: u, second: u})
		case u.isGroupID() && sameGroup:
			pair(first-second, u, nil, false)
		case first == second:
			pair(first, u, u, tells)
		default:
			pair(first, u, nil, false)
			pair(second, nil, u, false)
			q.apart = q.apart || tells
		}
	}
	_, first := a.partition(term.isID)
	_, second := b.partition(term.isID)
	for _, t := range first.terms {
		var match *unknown
		if i := slices.IndexFunc(second.terms, func(other term) bool { return other.weight == t.weight }); i >= 0 {
			match = second.terms[i].unknown
			second.terms = slices.Delete(second.terms, i, i+1)
		}
		pair(t.weight, t.unknown, match, false)
	}
	for _, t := range second.terms {
		pair(t.weight, nil, t.unknown, false)
	}
	q.order()
	q.addSides(a, b)
	return q
}

func abs(n int64) int64 { return max(n, -n) }

func gcd(a, b int64) int64 {
	for b != 0 {
		a, b = b, a%b
	}
	return abs(a)
}

func (q *equation) order() {
	slices.SortStableFunc(q.variables, func(u, v variable) int { return cmp.Compare(abs(v.weight), abs(u.weight)) })
	var rest interval
	var divisor int64
	for i, v := range slices.Backward(q.variables) {
		q.variables[i].rest, q.variables[i].divisor = rest, divisor
		rest, divisor = rest.plus(v.bounds.times(v.weight)), gcd(divisor, v.weight)
	}
	q.values = make([]int64, len(q.variables))
}

func (q *equation) addSides(a, b half) {
	// weightsOf spreads a constraint over the variables, if each of its unknowns is half of a difference.
	weightsOf := func(c *constraint, half func(variable) *unknown) []int64 {
		weights := make([]int64, len(q.variables))
		for _, t := range c.sum.terms {
			i := slices.IndexFunc(q.variables, func(v variable) bool { return half(v) == t.unknown && v.first != nil && v.second != nil })
			if i < 0 {
				return nil
			}
			weights[i] = t.weight
		}
		return weights
	}
	for _, first := range a.constraints {
		weights := weightsOf(first, func(v variable) *unknown { return v.first })
		for _, second := range b.constraints {
			q.spend(nodeEffort)
			if weights != nil && slices.Equal(weights, weightsOf(second, func(v variable) *unknown { return v.second })) {
				q.sides = append(q.sides, side{weights, first.bounds.minus(second.bounds)})
			}
		}
	}
}

// isSolvable searches by branch and bound. Indices in which each weight outgrows the lighter ones leave hardly any choice.
// If the search takes long, the answer is yes.
func (q *equation) isSolvable() bool { return q.search(0, q.target, q.apart) }

func (q *equation) search(i int, target interval, apart bool) bool {
	const maxSteps, stepEffort = 1 << 11, 32
	canTell := func(v variable) bool { return v.tells && v.bounds != point(0) }
	if !apart && !slices.ContainsFunc(q.variables[i:], canTell) {
		return false
	}
	if i == len(q.variables) {
		return target.has(0) && !slices.ContainsFunc(q.sides, q.breaks) && q.confirms(q.shift())
	}
	v := q.variables[i]
	if all := gcd(v.divisor, v.weight); all != 0 && target.over(all).isEmpty() {
		return false
	}
	choices := v.bounds
	if v.weight != 0 {
		choices = choices.intersect(target.minus(v.rest).over(v.weight))
	}
	for n := choices.lo; n <= choices.hi; n++ {
		q.spend(stepEffort)
		q.values[i], q.steps = n, q.steps+1
		if q.steps > maxSteps || q.isSpent() || q.search(i+1, target.minus(point(n*v.weight)), apart || v.tells && n != 0) {
			return true
		}
	}
	return false
}

// breaks reports whether the values that were chosen break a condition.
func (q *equation) breaks(s side) bool {
	var sum int64
	for i, weight := range s.weights {
		sum += weight * q.values[i]
	}
	return !s.bounds.has(sum)
}

func (q *equation) shift() (bytes int64) {
	for i, v := range q.variables {
		if v.first != nil && v.first.isGroupID() {
			bytes += v.weight * q.values[i]
		}
	}
	return bytes
}
