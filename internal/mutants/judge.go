package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"sync"
	"time"

	"github.com/cldbg/cldbg/cl"
	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/launch"
	"github.com/cldbg/cldbg/lint"
	"github.com/cldbg/cldbg/pass"
)

type judgeCommand struct {
	Dir       string        `arg:"" type:"existingdir" help:"The folder that make filled."`
	Results   string        `arg:"" help:"The file to add results to. Mutants that it has for this driver are not judged again."`
	First     int           `help:"The number of the first mutant."`
	Count     int           `placeholder:"N" help:"Judge N mutants, not all the rest."`
	Jobs      int           `short:"j" default:"${cores}" help:"Mutants to judge at once."`
	Device    string        `env:"CLDBG_DEVICE" placeholder:"TEXT|INDEX" help:"The device."`
	Timeout   time.Duration `default:"5m" help:"Limit for one mutant."`
	StopAfter time.Duration `placeholder:"DURATION" help:"Stop after this long, and report on the mutants that finished."`
}

// Run prints and saves each result as it comes, and fails if any is a disagreement.
func (c *judgeCommand) Run(ctx context.Context, out io.Writer) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	if c.StopAfter > 0 {
		defer time.AfterFunc(c.StopAfter, cancel).Stop()
	}
	driver, err := c.describeDriver(ctx)
	if err != nil {
		return err
	}
	file, err := os.OpenFile(c.Results, os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o644)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	results, err := readLines[result](c.Results)
	if err != nil {
		return err
	}
	results = slices.DeleteFunc(results, func(r result) bool { return r.Driver != driver })
	mutants, err := c.choose(results)
	if err != nil {
		return err
	}
	for r := range c.surveyAll(ctx, mutants) {
		r.Driver = driver
		results = append(results, r)
		_, printErr := fmt.Fprintln(out, r.describe())
		if err := errors.Join(printErr, json.NewEncoder(file).Encode(r)); err != nil {
			return err
		}
	}
	return sumUp(out, results)
}

func (c *judgeCommand) describeDriver(ctx context.Context) (string, error) {
	client := cl.Connect(cl.Config{Device: c.Device})
	defer func() { _ = client.Close() }()
	device, err := client.Device(ctx)
	return device.Platform + " " + device.DriverVersion, err
}

// choose returns the mutants of the range that have no result yet.
func (c *judgeCommand) choose(earlier []result) ([]mutant, error) {
	mutants, err := readLines[mutant](filepath.Join(c.Dir, indexName))
	if err != nil {
		return nil, err
	}
	if c.First < 0 || c.First >= len(mutants) || c.Count < 0 {
		return nil, fmt.Errorf("the range is not among the %d mutants of %s", len(mutants), c.Dir)
	}
	mutants = mutants[c.First:]
	if c.Count > 0 {
		mutants = mutants[:min(c.Count, len(mutants))]
	}
	judged := map[string]bool{}
	for _, r := range earlier {
		judged[r.Name] = true
	}
	return slices.DeleteFunc(mutants, func(m mutant) bool { return judged[m.Name] }), nil
}

func (c *judgeCommand) surveyAll(ctx context.Context, mutants []mutant) <-chan result {
	queue, results := make(chan mutant, len(mutants)), make(chan result, len(mutants))
	for _, m := range mutants {
		queue <- m
	}
	close(queue)
	var workers sync.WaitGroup
	for range max(c.Jobs, 1) {
		workers.Go(func() {
			for ctx.Err() == nil && len(queue) > 0 {
				c.surveyBatch(ctx, queue, results)
			}
		})
	}
	go func() {
		workers.Wait()
		close(results)
	}()
	return results
}

// surveyBatch uses one device process for a while. Drivers keep every program that they built.
func (c *judgeCommand) surveyBatch(ctx context.Context, queue <-chan mutant, results chan<- result) {
	const batch = 40
	client := cl.Connect(cl.Config{Device: c.Device})
	defer func() { _ = client.Close() }()
	for range batch {
		m, more := <-queue
		if !more {
			return
		}
		limited, cancel := context.WithTimeout(ctx, c.Timeout)
		findings, err := survey(limited, client, filepath.Join(c.Dir, m.Name+".sim"))
		cancel()
		if ctx.Err() != nil {
			return
		}
		results <- newResult(m, findings, err)
	}
}

func survey(ctx context.Context, client *cl.Client, path string) (findings []diag.Finding, err error) {
	defer func() { // a panic costs one result, not a long run
		if caught := recover(); caught != nil {
			err = fmt.Errorf("panic: %v\n%s", caught, debug.Stack())
		}
	}()
	request, err := launch.Load(path, launch.Flags{})
	if err != nil {
		return nil, err
	}
	runner, err := pass.Open(ctx, client, request, pass.Options{})
	if err != nil {
		return nil, err
	}
	report, err := runner.Survey(ctx)
	if err != nil {
		return nil, err
	}
	// Oclgrind has nothing to say of these.
	unjudged := append(lint.KindsBesideRun(), diag.Overflow, diag.Conversion, diag.Shift)
	isUnjudged := func(f diag.Finding) bool { return slices.Contains(unjudged, f.Kind) }
	return slices.DeleteFunc(report.Findings, isUnjudged), nil
}

func newResult(m mutant, findings []diag.Finding, err error) result {
	r := result{mutant: m}
	if err != nil {
		r.Error = err.Error()
	}
	for _, f := range findings {
		r.Kinds = append(r.Kinds, f.Kind)
		r.Findings = append(r.Findings, fmt.Sprintf("line %d: %s [%s]", f.Pos.Line, f.Message, f.Kind))
	}
	slices.Sort(r.Kinds)
	r.Kinds = slices.Compact(r.Kinds)
	return r
}
