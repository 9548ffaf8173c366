package profile

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/diag"
)

// Kind is a way to be slow.
type Kind string

// The kinds.
const (
	Divergence   Kind = "divergence"
	Scattered    Kind = "scattered"
	BankConflict Kind = "bank-conflict"
	Contention   Kind = "contention"
)

// Warning is something that is worth changing.
type Warning struct {
	Pos     diag.Pos
	Kind    Kind
	Label   string // a few characters
	Message string
	Witness *Visit

	waste float64 // in transactions
}

// What counts as worth changing.
const (
	branchCost   = 0.5  // of a test, or of running a second arm, in transactions
	leastShare   = 0.02 // of all the work
	leastRatio   = 1.5  // to the ideal; a row that only starts inside a sector stays within it
	leastDivided = 0.1  // of a test's evaluations
	leastIdle    = 0.2  // of the lanes, in a loop
	busyWord     = 1024 // atomics
)

// Warnings returns what is worth changing, from what wastes most.
func (p *Profile) Warnings() (all []Warning) {
	var work float64
	for rest := p.Accesses; len(rest) > 0; rest = rest[1:] {
		a, verb := rest[0], map[string]string{Read: "reads", Write: "writes", Atomic: "updates"}[rest[0].Access]
		if len(rest) > 1 && a.Worst != nil && rest[1].Worst == a.Worst { // the two rows of an update, such as +=
			a.add(rest[1])
			verb, rest = "updates", rest[1:]
		}
		work += float64(a.Transactions + a.Collisions)
		all = append(all, a.warnings(verb)...)
	}
	var items uint64
	for _, k := range p.Kernels {
		items += k.WorkItems
	}
	for _, b := range p.Branches {
		work += branchCost * float64(b.Evaluations)
		all = append(all, b.warnings(ratio(items, p.Warps))...)
	}
	all = slices.DeleteFunc(all, func(w Warning) bool { return w.waste < leastShare*work })
	slices.SortStableFunc(all, func(a, b Warning) int { return cmp.Compare(b.waste, a.waste) })
	return all
}

// warnings is given the lanes that the launch's warps have on average.
func (b Branch) warnings(lanes float64) []Warning {
	share, busy := percent(b.Divergent, b.Evaluations), ratio(b.Taken+b.NotTaken, b.Evaluations)
	often, idle := ratio(b.Divergent, b.Evaluations) >= leastDivided, 1-busy/lanes
	w := Warning{Pos: b.Pos, Kind: Divergence, Label: share + " divergent", Witness: b.Worst}
	switch {
	case b.Construct == Loop && b.Taken > 0 && idle >= leastIdle:
		w.waste = branchCost * float64(b.Evaluations) * idle
		w.Message = fmt.Sprintf("on average only %s of a warp's %s lanes are in this loop, while the others wait", decimal(busy), decimal(lanes))
		if !often { // the lanes have parted before
			w.Label = fmt.Sprintf("%.0f%% idle", 100*idle)
		}
	case b.Construct != Loop && often:
		w.waste = branchCost * float64(b.Divergent)
		w.Message = fmt.Sprintf("a warp's lanes disagree about %s in %s of its visits, so they take turns", b.Text, share)
	default:
		return nil
	}
	return []Warning{w}
}

func (a Access) warnings(verb string) (all []Warning) {
	w := Warning{Pos: a.Pos, Witness: a.Worst, waste: float64(a.Transactions - a.Ideal)}
	times, how := decimal(ratio(a.Transactions, a.Ideal)), fmt.Sprintf("%s %s %s", verb, a.Buffers, a.Stride.manner())
	switch {
	case ratio(a.Transactions, a.Ideal) <= leastRatio:
	case a.Space == types.Local.String():
		w.Kind, w.Label, w.Message = BankConflict, times+"× passes", fmt.Sprintf("%s: bank conflicts make %s times the ideal passes", how, times)
		all = append(all, w)
	case a.Transactions-a.Ideal > a.Requests: // one more sector is only a warp that spans two rows
		w.Kind, w.Label, w.Message = Scattered, times+"× traffic", fmt.Sprintf("%s: %s times the ideal traffic", how, times)
		all = append(all, w)
	}
	w.Kind, w.Label = Contention, "contended"
	switch {
	case a.Busiest.Atomics >= busyWord && 2*a.Busiest.Atomics >= a.Count:
		w.waste, w.Message = float64(a.Busiest.Atomics), fmt.Sprintf("%d atomics fall on %s, and take turns", a.Busiest.Atomics, a.Busiest.Name)
		all = append(all, w)
	case 2*a.Collisions > a.Count:
		w.waste = float64(a.Collisions)
		w.Message = fmt.Sprintf("%s of the atomics on %s wait for another lane of their warp at the same word", percent(a.Collisions, a.Count), a.Buffers)
		all = append(all, w)
	}
	return all
}

// manner completes "reads in …".
func (s Stride) manner() string {
	switch {
	case !s.Regular:
		return "at scattered addresses"
	case s.Bytes == 0 || s.Bytes == s.ElemSize || s.Bytes == -s.ElemSize:
		return "in short runs with gaps between them"
	}
	return "with a stride of " + s.String()
}

// String spells a regular stride, as "32 floats".
func (s Stride) String() string {
	switch {
	case s.Bytes == 0:
		return "0"
	case s.ElemSize == 0 || s.Bytes%s.ElemSize != 0 || strings.Contains(s.Elem, " "):
		return diag.Count(s.Bytes, "byte")
	}
	return diag.Count(s.Bytes/s.ElemSize, s.Elem)
}

func ratio(a, b uint64) float64 { return float64(a) / float64(max(b, 1)) }

// decimal spells a number to one place, or to none if that is 0.
func decimal(x float64) string { return strings.TrimSuffix(strconv.FormatFloat(x, 'f', 1, 64), ".0") }

func percent(part, whole uint64) string { return fmt.Sprintf("%.0f%%", 100*ratio(part, whole)) }

// Short spells a count in at most five characters, as "999", "1.5k" or "42M".
func Short(n uint64) string {
	x := float64(n)
	for _, suffix := range []string{"", "k", "M", "G", "T", "P"} {
		switch {
		case x < 99.95:
			return decimal(x) + suffix
		case x < 999.5:
			return fmt.Sprintf("%.0f%s", x, suffix)
		}
		x /= 1000
	}
	return decimal(x) + "E"
}
