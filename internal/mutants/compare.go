package main

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
)

type compareCommand struct {
	Results []string `arg:"" type:"existingfile" help:"Files that judge wrote for one corpus. A later result replaces an earlier one."`
}

// Run prints what needs a look and the table, and fails if any result is a disagreement.
func (c *compareCommand) Run(out io.Writer) error {
	byMutant := map[string][]result{}
	for _, path := range c.Results {
		results, err := readLines[result](path)
		if err != nil {
			return err
		}
		for _, r := range results {
			others := slices.DeleteFunc(byMutant[r.Name], func(old result) bool { return old.Driver == r.Driver })
			byMutant[r.Name] = append(others, r)
		}
	}
	var text strings.Builder
	var all []result
	shared, differing := 0, 0
	for _, name := range slices.Sorted(maps.Keys(byMutant)) {
		results := byMutant[name]
		all = append(all, results...)
		differs := slices.ContainsFunc(results, func(r result) bool { return !slices.Equal(r.faults(), results[0].faults()) })
		if len(results) > 1 {
			shared++
		}
		if differs {
			differing++
		}
		for _, r := range results {
			if differs || !r.outcome().isRight() {
				fmt.Fprintf(&text, "%s: %s\n", r.Driver, r.describe())
			}
		}
	}
	fmt.Fprintf(&text, "\n%d mutants were judged, %d of them on several drivers. On %d, drivers differ in the kinds of fault.\n", len(byMutant), shared, differing)
	if _, err := io.WriteString(out, text.String()); err != nil {
		return err
	}
	return sumUp(out, all)
}

func (o outcome) isRight() bool { return o != miscompiled && o != unchecked && o != disagreement }

// describe gives both verdicts on one line, and cldbg's findings below it if they need a look.
func (r result) describe() string {
	text := fmt.Sprintf("%s: %v: Oclgrind %v, cldbg %v", r.outcome(), r.mutant, r.Oclgrind.Kinds, r.Kinds)
	if r.Error != "" {
		return text + "\n\tfailed: " + r.Error
	}
	if r.outcome().isRight() {
		return text
	}
	return strings.Join(append([]string{text}, r.Findings...), "\n\t")
}

// sumUp prints a Markdown table with a row for each driver, and returns an error if there are disagreements.
func sumUp(out io.Writer, results []result) error {
	counts, totals, disagreements := map[string]map[outcome]int{}, map[string]int{}, 0
	for _, r := range results {
		if counts[r.Driver] == nil {
			counts[r.Driver] = map[outcome]int{}
		}
		counts[r.Driver][r.outcome()]++
		totals[r.Driver]++
	}
	table := "\n| driver | mutants |"
	for _, o := range outcomes() {
		table += fmt.Sprintf(" %s |", o)
	}
	table += "\n|---|--:|" + strings.Repeat("--:|", len(outcomes()))
	for _, driver := range slices.Sorted(maps.Keys(counts)) {
		table += fmt.Sprintf("\n| %s | %d |", driver, totals[driver])
		for _, o := range outcomes() {
			table += fmt.Sprintf(" %d |", counts[driver][o])
		}
		disagreements += counts[driver][disagreement]
	}
	if _, err := fmt.Fprintln(out, table); err != nil {
		return err
	}
	if disagreements > 0 {
		return fmt.Errorf("%d of %d verdicts disagree with Oclgrind's", disagreements, len(results))
	}
	return nil
}
