package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/launch"
	"github.com/cldbg/cldbg/pass"
)

const findingsAgree = "finds the expected kind of fault, or none"

// buildOptions is the comment by which a test asks Oclgrind's own runner for options.
var buildOptions = regexp.MustCompile(`^# ARGS: --build-options (\S+)`)

// oclgrindTests has one test for each .sim file, with the errors that its .ref file expects.
func oclgrindTests(dir string) ([]test, error) {
	paths, err := filepath.Glob(filepath.Join(dir, "*", "*.sim"))
	var tests []test
	for _, path := range paths {
		sim, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		var flags launch.Flags
		if found := buildOptions.FindSubmatch(sim); found != nil {
			flags.Options = launch.Words{string(found[1])}
		}
		stem := strings.TrimSuffix(path, ".sim")
		tests = append(tests, test{
			name:     filepath.Base(filepath.Dir(stem)) + "/" + filepath.Base(stem),
			request:  fromFile(path, flags),
			measures: []string{findingsAgree},
			run:      func(t *trial) error { return runOclgrind(t, stem+".ref") },
		})
	}
	return tests, err
}

func runOclgrind(t *trial, referencePath string) error {
	reference, err := os.ReadFile(referencePath)
	if err != nil && !errors.Is(err, fs.ErrNotExist) { // one test, of a correct kernel, has none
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
	if strings.HasPrefix(t.name, "async_copy/") && slices.Contains(expected, diag.DataRace) {
		expected = append(expected, diag.AsyncCopy) // cldbg's name for a race with an asynchronous copy
	}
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
