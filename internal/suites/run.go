package main

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"sync"

	"github.com/cldbg/cldbg/cl"
	"github.com/cldbg/cldbg/clc"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/launch"
)

// test is one launch or program.
type test struct {
	suite, name string
	request     func() (*launch.Request, error)

	// measures are what run reports on. If it returns an error, the rest of them get that.
	measures []string
	run      func(t *trial) error
}

// trial is one run of a test.
type trial struct {
	test
	ctx     context.Context
	client  *cl.Client
	results []result
}

// report records the outcome of one measure; a nil err is a pass.
func (t *trial) report(measure string, err error) { t.reportPart(measure, "", err) }

// reportPart is report for one of a test's many assertions.
func (t *trial) reportPart(measure, part string, err error) {
	t.results = append(t.results, result{row: row{t.suite, measure}, name: t.name + part, err: err})
}

// skip marks a test that says nothing about cldbg.
type skip struct{ error }

// runAll runs the tests on Jobs workers, each with a device process of its own.
func (c *config) runAll(ctx context.Context, tests []test) <-chan []result {
	queue := make(chan test, len(tests))
	for _, t := range tests {
		queue <- t
	}
	close(queue)
	results := make(chan []result)
	var workers sync.WaitGroup
	for range max(c.Jobs, 1) {
		workers.Go(func() {
			for ctx.Err() == nil && len(queue) > 0 {
				c.work(ctx, queue, results)
			}
		})
	}
	go func() {
		workers.Wait()
		close(results)
	}()
	return results
}

// work runs a batch of tests. Drivers keep every program that they built, so a batch gets a new process.
func (c *config) work(ctx context.Context, queue <-chan test, results chan<- []result) {
	const batch = 40
	var client *cl.Client
	if !c.FrontEnd {
		client = cl.Connect(cl.Config{Device: c.Device})
		defer func() { _ = client.Close() }()
	}
	for range batch {
		t, more := <-queue
		if !more {
			return
		}
		if c.FrontEnd {
			t.measures, t.run = []string{typeChecks}, runFrontEnd
		}
		limited, cancel := context.WithTimeout(ctx, c.Timeout)
		outcome := (&trial{test: t, ctx: limited, client: client}).finish()
		cancel()
		if ctx.Err() != nil {
			return
		}
		results <- outcome
	}
}

// finish runs the test and returns a result for each of its measures.
func (t *trial) finish() []result {
	if err := t.guarded(); err != nil {
		reported := map[string]bool{}
		for _, r := range t.results {
			reported[r.measure] = true
		}
		for _, measure := range t.measures {
			if !reported[measure] {
				t.report(measure, err)
			}
		}
	}
	return t.results
}

// guarded turns a panic into one test's failure, so that a long run is not lost to it.
func (t *trial) guarded() (err error) {
	defer func() {
		if caught := recover(); caught != nil {
			err = fmt.Errorf("panic: %v\n%s", caught, debug.Stack())
		}
	}()
	return t.run(t)
}

const typeChecks = "parses and type-checks"

func runFrontEnd(t *trial) error {
	request, err := t.request()
	if err != nil {
		return err
	}
	program, err := clc.Compile(request.Input(nil))
	if err != nil {
		return err
	}
	t.report(typeChecks, uncheckedFunctions(program.Unit))
	return nil
}

// uncheckedFunctions returns why any function was left without probes.
func uncheckedFunctions(unit *ir.Unit) error {
	var faults []error
	for _, fn := range unit.Funcs {
		faults = append(faults, fn.Err)
	}
	return errors.Join(faults...)
}

// unexpected returns the findings of severity error that expected does not accept.
func unexpected(findings []diag.Finding, expected func(diag.Finding) bool) error {
	var faults []error
	for _, f := range findings {
		if f.Severity == diag.SeverityError && !expected(f) {
			faults = append(faults, fmt.Errorf("%v: %s: %s", f.Pos, f.Kind, f.Message))
		}
	}
	return errors.Join(faults...)
}

// fromFile returns the request of a test that is a file and flags.
func fromFile(path string, flags launch.Flags) func() (*launch.Request, error) {
	return func() (*launch.Request, error) { return launch.Load(path, flags) }
}
