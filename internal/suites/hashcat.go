package main

import (
	"errors"
	"path/filepath"
	"slices"

	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/instrument/recorder"
	"github.com/cldbg/cldbg/internal/suites/programs"
	"github.com/cldbg/cldbg/pass"
)

const (
	surveyBuilds = "builds with Survey probes"
	traceBuilds  = "builds with Trace probes"
)

// hashcatTests has one test for each hash mode's program.
func hashcatTests(dir string) ([]test, error) {
	all, err := programs.Hashcat(dir)
	var tests []test
	for _, p := range all {
		tests = append(tests, test{
			name:     filepath.Base(p.Path),
			request:  fromFile(p.Path, p.Flags),
			measures: []string{typeChecks, surveyBuilds, traceBuilds},
			run:      runHashcat,
		})
	}
	return tests, err
}

func runHashcat(t *trial) error {
	request, err := t.request()
	if err != nil {
		return err
	}
	program, err := pass.Compile(t.ctx, t.client, request.Source)
	if err != nil {
		return err
	}
	if err := uncheckedFunctions(program.Unit); err != nil {
		return err
	}
	t.report(typeChecks, nil)
	kernel, err := longestKernel(program.Unit)
	if err != nil {
		return err
	}
	if request, err = request.WithKernel(kernel.Name); err != nil {
		return err
	}
	runner, err := pass.Open(t.ctx, t.client, request, pass.Options{Timeout: request.Timeout})
	if err != nil {
		return err
	}
	t.report(surveyBuilds, buildWith(t, runner, recorder.Survey{}))
	t.report(traceBuilds, buildWith(t, runner, recorder.Trace{}))
	return nil
}

// longestKernel returns the main file's kernel with the longest body. Many of the others are empty.
func longestKernel(unit *ir.Unit) (*ir.Func, error) {
	kernels := slices.DeleteFunc(unit.Kernels(), func(k *ir.Func) bool { return k.Pos.File != unit.Files[0] })
	if len(kernels) == 0 {
		return nil, skip{errors.New("the file has no kernel")}
	}
	lines := func(k *ir.Func) int { return int(k.Body.End.Pos.Line - k.Pos.Line) }
	return slices.MaxFunc(kernels, func(a, b *ir.Func) int { return lines(a) - lines(b) }), nil
}

func buildWith(t *trial, runner *pass.Runner, which recorder.Recorder) error {
	source, err := runner.Source(which)
	if err != nil {
		return err
	}
	l := runner.Launch()
	return t.client.Build(t.ctx, source, l.DeviceOptions())
}
