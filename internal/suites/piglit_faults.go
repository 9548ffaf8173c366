package main

import (
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/internal/suites/piglit"
)

const (
	realFaultFound = "reports a real fault in the test's kernel"
	noBadResult    = "has no warning of arithmetic"
)

// realFault is a bug in some of piglit's own kernels, confirmed by reading them.
type realFault struct {
	tests  string // matches their names
	kind   diag.Kind
	reason string
}

func realFaults() []realFault {
	return []realFault{
		{` constant_load_global_store_1$`, diag.OutOfBounds, "it stores an int2 in a buffer of one int"},
		{` v_bswap_v2u16$`, diag.OutOfBounds, "it launches 24 work-items on buffers of 8"},
		{` v_(clz|firstbit)_u16$`, diag.OutOfBounds, "it launches more work-items than its buffers' 18 elements"},
		{` opencl_pmk_kernel$`, diag.OutOfBounds, "it stores a struct of 40 bytes in a buffer of 32"},
		{` vload(_half)?3_(local|private)_offset$`, diag.OutOfBounds, "it copies 8 elements from a buffer of 7"},
		{` test_\d+_(fract|frexp|lgamma_r|modf|remquo|sincos)_local_`, diag.DataRace, "all its work-items store to one local variable"},
	}
}

// badResults lists the warnings of arithmetic, which are for a reader to judge: many tests overflow on purpose.
func badResults(findings []diag.Finding) error {
	var all []error
	for _, f := range findings {
		if f.Severity == diag.SeverityWarning && slices.Contains([]diag.Kind{diag.Overflow, diag.Conversion, diag.Shift}, f.Kind) {
			all = append(all, fmt.Errorf("%v: %s: %s", f.Pos, f.Kind, f.Message))
		}
	}
	return errors.Join(all...)
}

// judgeFindings reports on a launch's findings, and returns the real fault that it has, or "".
func judgeFindings(t *trial, findings []diag.Finding, l piglit.Launch, outputs map[int][]byte) (reason string) {
	var accepted []diag.Kind
	for i, output := range outputs {
		if l.Args[i].HasNaN(output) {
			accepted = append(accepted, diag.NaN) // the test asks for one
		}
	}
	for _, fault := range realFaults() {
		if !regexp.MustCompile(fault.tests).MatchString(t.name) {
			continue
		}
		reason, accepted = fault.reason, append(accepted, fault.kind)
		var missed error
		if !slices.ContainsFunc(findings, func(f diag.Finding) bool { return f.Kind == fault.kind }) {
			missed = fmt.Errorf("no %s finding, though %s", fault.kind, reason)
		}
		t.report(realFaultFound, missed)
	}
	t.report(noBadResult, badResults(findings))
	t.report(noFalseFinding, unexpected(findings, func(f diag.Finding) bool { return slices.Contains(accepted, f.Kind) }))
	return reason
}
