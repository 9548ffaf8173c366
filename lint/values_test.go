package lint

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/cldbg/cldbg/clc"
	"github.com/cldbg/cldbg/diag"
)

func TestValueRulesFlagTheMarkedLinesWithAFix(t *testing.T) {
	mark := regexp.MustCompile(`; (?:} )?// ([a-z]+-[a-z]+): (.+)$`)
	file, findings := check(t, "values.cl", 0)
	for i, line := range file.Lines() {
		var here []diag.Finding
		for _, f := range findings {
			if int(f.Pos.Line) == i+1 {
				here = append(here, f)
			}
		}
		want := mark.FindStringSubmatch(line)
		switch {
		case want == nil && len(here) == 0:
		case want == nil || len(here) != 1 || string(here[0].Kind) != want[1] || !strings.Contains(here[0].Message, want[2]):
			t.Errorf("line %d: %s\n got %v", i+1, line, here)
		}
	}
}

func kindsBesideRun(t *testing.T, source string, options ...string) (kinds []diag.Kind) {
	t.Helper()
	program, err := clc.Compile(clc.Input{Main: diag.NewFile("k.cl", []byte(source)), Options: options})
	if err != nil {
		t.Fatal(err)
	}
	for _, f := range BesideRun(program.Unit, program.Unit.Kernels()[0]) {
		kinds = append(kinds, f.Kind)
	}
	return kinds
}

func TestARunGetsOnlyWhatItCannotSettleInItsOwnCode(t *testing.T) {
	got := kindsBesideRun(t, `
		float ratio(int a, int b) { return a / b; }
		kernel void own(global float *o) { if (get_local_id(0) < 64) barrier(CLK_LOCAL_MEM_FENCE); o[0] = ratio(1, 2); }
		kernel void neighbour(global float *o) { o[0] *= 0.1; }`)
	if want := []diag.Kind{integerDivision.Kind}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestDoubleLiteralsAreQuietWhereTheyAreMeantOrHarmless(t *testing.T) {
	const kernel = "kernel void k(global float *o) { o[0] *= 0.1; }"
	if got := kindsBesideRun(t, kernel); len(got) != 1 {
		t.Errorf("the plain kernel gives %v", got)
	}
	if got := kindsBesideRun(t, "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n"+kernel); got != nil {
		t.Errorf("under the pragma it gives %v", got)
	}
	if got := kindsBesideRun(t, kernel, "-cl-single-precision-constant"); got != nil {
		t.Errorf("with single-precision constants it gives %v", got)
	}
}
