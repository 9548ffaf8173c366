package symbolic

import (
	"math"

	"github.com/cldbg/cldbg/clc/analysis"
)

// interval is the numbers from lo to hi.
type interval struct{ lo, hi int64 }

var emptyInterval = interval{math.MaxInt64, math.MinInt64}

func point(n int64) interval { return interval{n, n} }

func intervalOf(r analysis.Range) interval { return interval{r.Min, r.Max} }

func (a interval) asRange() analysis.Range { return analysis.Range{Min: a.lo, Max: a.hi} }

func (a interval) isEmpty() bool                 { return a.lo > a.hi }
func (a interval) has(n int64) bool              { return a.lo <= n && n <= a.hi }
func (a interval) holds(b interval) bool         { return a.lo <= b.lo && b.hi <= a.hi }
func (a interval) hull(b interval) interval      { return interval{min(a.lo, b.lo), max(a.hi, b.hi)} }
func (a interval) intersect(b interval) interval { return interval{max(a.lo, b.lo), min(a.hi, b.hi)} }
func (a interval) plus(b interval) interval      { return interval{a.lo + b.lo, a.hi + b.hi} }
func (a interval) minus(b interval) interval     { return a.plus(b.times(-1)) }

func (a interval) times(factor int64) interval {
	return point(a.lo * factor).hull(point(a.hi * factor))
}

// over returns the numbers that lie in a once they are multiplied by a factor, which is not 0.
func (a interval) over(factor int64) interval {
	if factor < 0 {
		a, factor = interval{-a.hi, -a.lo}, -factor
	}
	return interval{-floorDiv(-a.lo, factor), floorDiv(a.hi, factor)}
}

func floorDiv(n, positive int64) int64 {
	if n%positive < 0 {
		return n/positive - 1
	}
	return n / positive
}
