package pass

import (
	"encoding/binary"
	"slices"
	"strings"
	"testing"

	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/internal/devicetest"
	"github.com/cldbg/cldbg/launch"
)

func TestFunctionWithoutProbesStillRuns(t *testing.T) {
	r := open(t, devicetest.Connect(t), "testdata/verbatim.cl", launch.Flags{})
	findings := must(r.Survey(t.Context()))(t).Findings
	if slices.ContainsFunc(findings, func(f diag.Finding) bool { return f.Kind != diag.Unchecked }) ||
		!slices.ContainsFunc(findings, func(f diag.Finding) bool { return strings.Contains(f.Message, "__builtin_choose_expr") }) {
		t.Errorf("want only warnings, one of which names the built-in; got %+v", findings)
	}
	out := must(r.Output(t.Context(), 0))(t)
	for i, want := range []uint32{30, 5, 0} {
		if got := binary.LittleEndian.Uint32(out[4*i:]); got != want {
			t.Errorf("out[%d] is %d, want %d", i, got, want)
		}
	}
}
