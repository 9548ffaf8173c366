package main

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/cldbg/cldbg/diag"
)

// row names a line of the table.
type row struct{ suite, measure string }

// result is how one test did on one measure.
type result struct {
	row
	name string
	err  error
}

func (r result) skipped() bool { return errors.As(r.err, new(skip)) }

func (r result) failed() bool { return r.err != nil && !r.skipped() }

func (r result) String() string {
	heading := fmt.Sprintf("%s: %s [%s]", r.suite, r.name, r.measure)
	if r.err == nil {
		return diag.Clean("pass " + heading)
	}
	verdict := "FAIL"
	if r.skipped() {
		verdict = "skip"
	}
	reason := strings.ReplaceAll(strings.TrimSpace(r.err.Error()), "\n", "\n\t")
	return diag.Clean(fmt.Sprintf("%s %s: %.2000s", verdict, heading, reason))
}

type score struct{ passed, failed, skipped int }

type scoreboard map[row]score

func (b scoreboard) add(r result) {
	s := b[r.row]
	switch {
	case r.skipped():
		s.skipped++
	case r.failed():
		s.failed++
	default:
		s.passed++
	}
	b[r.row] = s
}

// String returns the table as Markdown. Shares are rounded down, so 100% means all.
func (b scoreboard) String() string {
	table := "| Suite | Measure | Passed | Of | Share | Skipped |\n|---|---|--:|--:|--:|--:|\n"
	for _, r := range slices.SortedFunc(maps.Keys(b), func(x, y row) int {
		return cmp.Or(cmp.Compare(x.suite, y.suite), cmp.Compare(x.measure, y.measure))
	}) {
		s := b[r]
		total := s.passed + s.failed
		permille := 1000 * s.passed / max(total, 1)
		table += fmt.Sprintf("| %s | %s | %d | %d | %d.%d%% | %d |\n", r.suite, r.measure, s.passed, total, permille/10, permille%10, s.skipped)
	}
	return table
}
