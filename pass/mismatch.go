package pass

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/compare"
	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/findings"
	"github.com/cldbg/cldbg/instrument/recorder"
	"github.com/cldbg/cldbg/launch"
	"github.com/cldbg/cldbg/record"
)

// Mismatch is an output that differs from its reference.
type Mismatch struct {
	*compare.Mismatch
	Finding int     // its index in Report.Findings
	Writers ItemSet // the work-items that wrote a wrong element at the finding's store
}

// references keeps what --expect names, which may be large, for as long as the launch stays the same.
type references struct {
	mu       sync.Mutex
	launch   *launch.Launch
	expected []launch.Expectation
}

func (refs *references) of(l *launch.Launch, options Options) ([]launch.Expectation, error) {
	refs.mu.Lock()
	defer refs.mu.Unlock()
	if refs.launch == l || !options.selects(diag.Mismatch) {
		return refs.expected, nil
	}
	expected, err := launch.Expectations(l)
	if err == nil {
		refs.launch, refs.expected = l, expected
	}
	return expected, err
}

// A referee compares a launch's outputs with their references.
type referee struct {
	runner *Runner
	report *Report
}

// judge adds to the report a finding for each output that is not as expected. complete says whether every work-item ran to its end.
func (j referee) judge(ctx context.Context, complete bool) error {
	r, l := j.runner, j.runner.Launch()
	expected, err := r.resources.references.of(l, r.options)
	if err != nil || len(expected) == 0 {
		return err
	}
	if !complete {
		j.report.Findings = append(j.report.Findings, findings.Unchecked(r.Table, "--expect: the launch did not run to its end"))
		return nil
	}
	var mismatches []*compare.Mismatch
	for _, e := range expected {
		r.options.Progress("comparing " + l.Args[e.Arg].Param.Name + " with its reference")
		output, err := r.EditedOutput(ctx, e.Arg)
		if err != nil {
			return err
		}
		if m := compare.Expected(l, e, output); m != nil {
			mismatches = append(mismatches, m)
		}
	}
	// Only now, since each of these runs overwrites the outputs.
	for _, m := range mismatches {
		if err := j.add(ctx, m); err != nil {
			return err
		}
	}
	return nil
}

func (j referee) add(ctx context.Context, m *compare.Mismatch) error {
	r, l := j.runner, j.runner.Launch()
	kernel, arg := r.Table.Kernel, l.Args[m.Arg]
	f := diag.Finding{Kind: diag.Mismatch, Severity: diag.SeverityError, Kernel: kernel.Name, Function: kernel.Name, Pos: arg.Param.Pos}
	written, err := placeAtStore(ctx, r, &f, m.Arg, m.First)
	if err != nil || r.Program.Unit.Allowances().Allows(diag.Mismatch, f.Pos) {
		return err
	}
	var writers ItemSet
	f.Message = m.Describe(m.First)
	switch {
	case written:
		every := &recorder.Marked{Cell: spanOf(r, m.Arg, compare.Difference{Size: m.Stride()}), Marks: m.Wrong, At: f.Pos}
		if writers, err = markedWriters(ctx, r, every, nil); err != nil {
			return err
		}
		countWriters(&f, l, writers)
	case m.KeptInput:
		f.Message += ": no work-item wrote it"
	default:
		f.Message += ": code without probes wrote it"
	}
	f.Message += "; " + m.Summary()
	notes := slices.Clone(m.Patterns)
	if m.Largest.Index != m.First.Index || m.Largest.Part != m.First.Part {
		notes = slices.Insert(notes, 0, "the largest error: "+m.Describe(m.Largest))
	}
	if l.Guessed() {
		notes = append(notes, "the reference may be for other inputs than those assumed: "+l.AssumedFlags())
	}
	for _, note := range notes {
		f.Related = append(f.Related, diag.Note{Message: note})
	}
	j.report.Mismatches = append(j.report.Mismatches, &Mismatch{Mismatch: m, Finding: len(j.report.Findings), Writers: writers})
	j.report.Findings, j.report.Failed = append(j.report.Findings, f), j.report.Failed.Union(writers)
	return nil
}

// countWriters adds the other work-items to a finding. That of the first wrong element stays its first.
func countWriters(f *diag.Finding, l *launch.Launch, writers ItemSet) {
	const listed = 10
	f.WorkItems = max(writers.Count(), 1)
	item, more := writers.Next(f.Last.Linear + 1)
	for ; more && len(f.Occurrences) < listed; item, more = writers.Next(item + 1) {
		f.Occurrences = append(f.Occurrences, diag.Occurrence{Item: l.WorkItem(item)})
	}
	if last, ok := writers.Prev(l.Items()); ok {
		f.Last = l.WorkItem(max(last, f.Last.Linear))
	}
}

// spanOf returns a number of an argument as the probes address it.
func spanOf(r *Runner, arg int, d compare.Difference) record.Span {
	a := r.Launch().Args[arg]
	if a.Kind == launch.Image {
		return record.Span{Object: r.Table.Buffer(a.Param), Offset: int64(d.Index), Size: 1}
	}
	return record.Span{Object: r.Table.Buffer(a.Param), Offset: int64(d.Offset), Size: int64(d.Size)}
}

// placeAtStore moves a finding to the store and the work-item that left a number in an argument, if any did.
func placeAtStore(ctx context.Context, r *Runner, f *diag.Finding, arg int, d compare.Difference) (written bool, err error) {
	one := &recorder.Marked{Cell: spanOf(r, arg, d), Marks: []uint32{1}}
	if one.Cell.Object == nil {
		return false, nil
	}
	_, err = markedWriters(ctx, r, one, func(bulk record.Reader) error {
		store, item, err := one.LastStore(bulk)
		written = store != nil
		if written {
			f.Function, f.Pos, f.Last = r.Table.FunctionOf(store).Name, ir.PosOf(store, f.Pos), r.Launch().WorkItem(item)
			f.WorkItems, f.Occurrences = 1, []diag.Occurrence{{Item: f.Last}}
		}
		return err
	})
	return written, err
}

func markedWriters(ctx context.Context, r *Runner, question *recorder.Marked, readBulk func(record.Reader) error) (writers ItemSet, err error) {
	err = r.query(ctx, question, record.Settings{}, func(done finished, job *run) (err error) {
		if readBulk != nil {
			return readBulk(done.bulk)
		}
		writers, err = readItems(done.items, job.launch.Items())
		return err
	})
	if err != nil {
		return writers, fmt.Errorf("finding who wrote %s: %w", question.Cell.Object.Name, err)
	}
	return writers, nil
}
