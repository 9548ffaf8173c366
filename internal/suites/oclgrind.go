package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/launch"
	"github.com/cldbg/cldbg/pass"
)

const findingsAgree = "finds the expected kind of fault, or none"

// oclgrindTests has one test for each .sim file, with the errors that its .ref file expects.
func oclgrindTests(dir string) ([]test, error) {
	paths, err := filepath.Glob(filepath.Join(dir, "*", "*.sim"))
	var tests []test
	for _, path := range paths {
		stem := strings.TrimSuffix(path, ".sim")
		tests = append(tests, test{
			name:     filepath.Base(filepath.Dir(stem)) + "/" + filepath.Base(stem),
			request:  fromFile(path, launch.Flags{}),
			measures: []string{findingsAgree},
			run:      func(t *trial) error { return runOclgrind(t, stem+".ref") },
		})
	}
	return tests, err
}

func runOclgrind(t *trial, referencePath string) error {
	reference, err := os.ReadFile(referencePath)
	if err != nil {
		return err
	}
	runner, err := t.openRunner()
	if err != nil {
		return err
	}
	report, err := runner.Survey(t.ctx)
	if err != nil {
		return err
	}
	expected := expectedKinds(string(reference))
	err = unexpected(report.Findings, func(f diag.Finding) bool { return slices.Contains(expected, f.Kind) })
	// Oclgrind also expects errors that only follow from the first, so one of its kinds is enough.
	found := slices.ContainsFunc(report.Findings, func(f diag.Finding) bool { return slices.Contains(expected, f.Kind) })
	if len(expected) > 0 && !found {
		err = errors.Join(fmt.Errorf("no finding of the kinds %v", expected), err)
	}
	t.report(findingsAgree, err)
	return nil
}

func (t *trial) openRunner() (*pass.Runner, error) {
	request, err := t.request()
	if err != nil {
		return nil, err
	}
	return pass.Open(t.ctx, t.client, request, pass.Options{Timeout: request.Timeout})
}

// expectedKinds translates the ERROR lines of a .ref file.
func expectedKinds(reference string) []diag.Kind {
	kinds := map[string]diag.Kind{
		"of size":            diag.OutOfBounds,
		"static array size":  diag.OutOfBounds,
		"not aligned":        diag.Misaligned,
		"-only buffer":       diag.AccessMode,
		"data race":          diag.DataRace,
		"(barrier)":          diag.BarrierDivergence,
		"(async copy)":       diag.AsyncCopy,
		"wait event":         diag.AsyncCopy,
		"waiting for events": diag.AsyncCopy,
		"Uninitialized":      diag.Uninitialized,
	}
	var expected []diag.Kind
	for line := range strings.Lines(reference) {
		for words, kind := range kinds {
			if strings.HasPrefix(line, "ERROR") && strings.Contains(line, words) {
				expected = append(expected, kind)
			}
		}
	}
	slices.Sort(expected)
	return slices.Compact(expected)
}
