package pass

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/cldbg/cldbg/cl"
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
	mu     sync.Mutex
	launch *launch.Launch
	all    []func() reference // each waits until its reference is ready
}

// reference is an expectation whose contents have been computed.
type reference struct {
	launch.Expectation
	checksum string
}

func (refs *references) of(l *launch.Launch, options Options) ([]func() reference, error) {
	refs.mu.Lock()
	defer refs.mu.Unlock()
	if refs.launch == l || !options.selects(diag.Mismatch) {
		return refs.all, nil
	}
	expected, err := launch.Expectations(l)
	if err != nil {
		return nil, err
	}
	refs.launch, refs.all = l, nil
	for _, e := range expected {
		ready := sync.OnceValue(func() reference {
			data := e.Want.Bytes()
			e.Want.Memory = &launch.Memory{Size: e.Want.Size, Data: data}
			return reference{e, cl.Checksum(data)}
		})
		go ready() // while the device builds and runs
		refs.all = append(refs.all, ready)
	}
	return refs.all, nil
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
	for _, ready := range expected {
		e := ready()
		surveyed := j.checksum(e.Arg)
		if surveyed == e.checksum { // which saves fetching the output
			continue
		}
		r.options.Progress("comparing " + l.Args[e.Arg].Param.Name + " with its reference")
		output, err := j.output(ctx, e.Arg, surveyed)
		if err != nil {
			return err
		}
		if m := compare.Expected(l, e.Expectation, output); m != nil {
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

// checksum returns that of an output, if the survey has summed it up.
func (j referee) checksum(arg int) string {
	base := j.runner.known().baseline
	if base == nil || len(j.runner.edits) > 0 {
		return ""
	}
	base.mu.Lock()
	defer base.mu.Unlock()
	if base.survey.digests == nil {
		return ""
	}
	return base.survey.digests.digests[arg]
}

// output returns what the survey left in an argument. The cross-check has mostly left the same bytes, which saves a run.
func (j referee) output(ctx context.Context, arg int, checksum string) ([]byte, error) {
	res, a := j.runner.resources, j.runner.Launch().Args[arg]
	var data []byte
	if checksum != "" && res.take(ctx) == nil {
		if held, err := res.client.Digest(ctx, res.memory(a), a.Offset, a.Size); err == nil && held == checksum {
			data, _ = res.client.Read(ctx, res.memory(a), a.Offset, a.Size) // if that fails, the survey is repeated
		}
		res.release()
	}
	if data != nil {
		return data, nil
	}
	return j.runner.EditedOutput(ctx, arg)
}

func (j referee) add(ctx context.Context, m *compare.Mismatch) error {
	r, l := j.runner, j.runner.Launch()
	kernel, arg := r.Table.Kernel, l.Args[m.Arg]
	f := diag.Finding{Kind: diag.Mismatch, Severity: diag.SeverityError, Kernel: kernel.Name, Function: kernel.Name, Pos: arg.Param.Pos}
	writers, err := placeAtStore(ctx, r, &f, m.Arg, m.Result)
	if err != nil || r.Program.Unit.Allowances().Allows(diag.Mismatch, f.Pos) {
		return err
	}
	f.Message = m.Describe(m.First)
	switch {
	case f.WorkItems > 0:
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

// placeAtStore moves a finding to the store and the work-item that left the first wrong number in an argument.
// It returns the work-items that wrote a wrong element at that store, which are none if nobody wrote the number.
func placeAtStore(ctx context.Context, r *Runner, f *diag.Finding, arg int, wrong *compare.Result) (writers ItemSet, err error) {
	a, first := r.Launch().Args[arg], wrong.First
	span := record.Span{Object: r.Table.Buffer(a.Param), Offset: int64(first.Offset), Size: int64(first.Size)}
	if span.Object == nil {
		return writers, nil
	}
	selection := &recorder.Selection{CellSize: int64(wrong.Stride()), Cells: wrong.Wrong}
	if a.Kind == launch.Image {
		selection.CellSize = 1
	}
	var stores *record.Stores
	var alone bool
	ask := func() error {
		return r.query(ctx, recorder.Writers{Span: span, Selection: selection}, record.Settings{}, func(done finished, job *run) (err error) {
			var errs [3]error
			stores, errs[0] = r.readStores(ctx, done, job, span)
			alone, errs[1] = selection.Alone(done.out)
			writers, errs[2] = readItems(done.items, job.launch.Items())
			return cmp.Or(errs[:]...)
		})
	}
	if err := ask(); err != nil {
		return ItemSet{}, err
	}
	stores.List = slices.DeleteFunc(stores.List, func(s record.SpanStore) bool { return s.Kind == record.Clobber })
	last, _ := stores.Leaving(stores.Final)
	if last == nil {
		return ItemSet{}, nil
	}
	f.Function, f.Pos, f.Last = last.Func.Name, last.Pos, r.Launch().WorkItem(last.Item)
	f.WorkItems, f.Occurrences = 1, []diag.Occurrence{{Item: f.Last}}
	if !alone {
		selection.At = f.Pos
		err = ask()
	}
	return writers, err
}
