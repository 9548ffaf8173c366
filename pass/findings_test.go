package pass

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/lint"
	"github.com/cldbg/cldbg/record"
)

// A line of testdata/faults that ends in "want KIND xCOUNT: PATTERN" must have
// that finding, there or as a related place, and no other line may have any.
var wantComment = regexp.MustCompile(`// want (\S+)(?: x(\d+))?(?:: (.*))?$`)

func TestFindings(t *testing.T) {
	for _, path := range must(filepath.Glob("testdata/faults/*.cl"))(t) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			eachKernel(t, path, checkFindings)
		})
	}
}

func checkFindings(t *testing.T, r *Runner) {
	isLint := func(f diag.Finding) bool { return slices.Contains(lint.KindsBesideRun(), f.Kind) }
	findings := slices.DeleteFunc(must(r.Survey(t.Context()))(t).Findings, isLint)
	for _, f := range findings {
		if f.Kind == diag.OutOfBounds || f.Kind == diag.Assert || f.Kind == diag.EndlessLoop || f.Kind == diag.Shift {
			checkTraced(t, r, f)
		}
	}
	for _, fn := range r.Table.Funcs {
		if fn.Body == nil {
			continue
		}
		for line := fn.Pos.Line; line <= fn.Body.End.Pos.Line; line++ {
			want := wantComment.FindStringSubmatch(fn.Pos.File.Line(int(line)))
			if want == nil {
				continue
			}
			i := slices.IndexFunc(findings, func(f diag.Finding) bool { return matches(f, line, want) })
			if i < 0 {
				t.Errorf("line %d: no finding for %q", line, want[0])
				continue
			}
			findings = slices.Delete(findings, i, i+1)
		}
	}
	for _, f := range findings {
		t.Errorf("unexpected %s at %s in %d work-items: %s", f.Kind, f.Pos, f.WorkItems, text(f))
	}
}

func text(f diag.Finding) string {
	parts := []string{string(f.Severity), f.Message}
	for _, note := range f.Related {
		parts = append(parts, note.Message)
	}
	for _, occurrence := range f.Occurrences[:min(len(f.Occurrences), 1)] {
		for _, operand := range occurrence.Operands {
			parts = append(parts, operand.Text+" = "+operand.Value)
		}
	}
	return strings.Join(parts, " | ")
}

func matches(f diag.Finding, line int32, want []string) bool {
	// Which access of a race comes second depends on the device.
	there := f.Pos.Line == line || (f.Kind == diag.DataRace || f.Kind == diag.AsyncCopy) &&
		slices.ContainsFunc(f.Related, func(n diag.Note) bool { return n.Pos.Line == line })
	return there && string(f.Kind) == want[1] && (want[2] == "" || want[2] == fmt.Sprint(f.WorkItems)) &&
		regexp.MustCompile(want[3]).MatchString(text(f))
}

// checkTraced looks for a finding in the history of its first work-item.
func checkTraced(t *testing.T, r *Runner, f diag.Finding) {
	window := must(r.Trace(t.Context(), f.Occurrences[0].Item.Linear, record.Position{}))(t)
	var e record.Event
	for at := 0; at < window.Len(); {
		next := window.Decode(at, &e)
		if e.Kind == record.Fault && e.Pos == f.Pos && strings.HasPrefix(f.Message, window.Finding(at).Message) {
			return
		}
		at = next
	}
	t.Errorf("the trace lacks the %s at %s", f.Kind, f.Pos)
}
