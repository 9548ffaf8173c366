package diag_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/cldbg/cldbg/diag"
)

func TestCleanLeavesNoControlCharacter(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		clean := diag.Clean(string(rapid.SliceOf(rapid.Byte()).Draw(t, "text")))
		control := func(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' }
		if !utf8.ValidString(clean) || strings.ContainsFunc(clean, control) || diag.Clean(clean) != clean {
			t.Fatalf("Clean gave %q", clean)
		}
	})
}

func TestCaretStandsUnderTheColumn(t *testing.T) {
	long := strings.Repeat("a", 500)
	for _, c := range []struct {
		source string
		col    int32
		line   string
		cells  int
	}{
		{"\tx\t= y;", 6, "        x       = y;", 18},
		{"/* 漢字 */ y", 10, "/* 漢字 */ y", 11},
		{"/* caf\xe9 */ y", 12, "/* café */ y", 11},
		{"\x1b[2J y", 6, `\x1b[2J y`, 8},
		{"\uFEFFy\r\n", 1, "y", 0},
		{"y", 9, "y", 1},
		{long + "y" + long, 501, "..." + long[:100] + "y" + long[:99] + "...", 103},
	} {
		line, cells := diag.Pos{File: diag.NewFile("k.cl", []byte(c.source)), Line: 1, Col: c.col}.Excerpt()
		if line != c.line || cells != c.cells {
			t.Errorf("%q at %d: got %q at %d, want %q at %d", c.source, c.col, line, cells, c.line, c.cells)
		}
	}
}

func TestError(t *testing.T) {
	file := diag.NewFile("k.cl", []byte("int a;\nint a;\n"))
	fault := diag.Errorf(diag.Pos{File: file, Line: 2, Col: 5}, "a is declared twice")
	fault.Notes = []diag.Note{{Pos: diag.Pos{File: file, Line: 1}, Message: "first here"}}
	fault.Hint = "rename one"
	want := `k.cl:2:5: error: loading: a is declared twice
    2 | int a;
      |     ^
k.cl:1: note: first here
    1 | int a;
hint: rename one
error: no \x1b
`
	if got := (diag.Printer{}).Error(errors.Join(fmt.Errorf("loading: %w", fault), errors.New("no \x1b"))); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

func failedAssert() diag.Finding {
	file := diag.NewFile("my dir/k.cl", []byte("assert(i < n);"))
	item := diag.WorkItem{Linear: 60, Global: [3]uint64{60}, Group: [3]uint64{1}, Local: [3]uint64{28}}
	return diag.Finding{
		Kind: diag.Assert, Severity: diag.SeverityError, Kernel: "k", Pos: diag.Pos{File: file, Line: 1, Col: 1},
		Message: "Assertion `i < n` failed.", WorkItems: 1, Last: item,
		Occurrences: []diag.Occurrence{{Item: item, Operands: []diag.Operand{{Text: "i", Value: "60"}}}},
	}
}

func TestAssertReport(t *testing.T) {
	want := "my dir/k.cl:1: k: group: [1,0,0], work-item: [28,0,0] Assertion `i < n` failed.\n" +
		`my dir/k.cl:1:1: error: assertion failed in 1 work-item [assert]
    1 | assert(i < n);
      | ^
      = in 1 work-item: 60 (group 1)
      = work-item 60: i = 60
debug: cldbg k.cl
`
	if got := (diag.Printer{}).Finding(failedAssert(), "cldbg k.cl"); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

func TestJSON(t *testing.T) {
	var out strings.Builder
	if err := (diag.Report{Findings: []diag.Finding{failedAssert()}}).WriteJSON(&out); err != nil {
		t.Fatal(err)
	}
	want := `{"findings": [{"kind": "assert", "severity": "error", "kernel": "k", "file": "my dir/k.cl", "line": 1,
		"column": 1, "message": "Assertion \u0060i < n\u0060 failed.", "work_items": 1, "first": [60, 0, 0],
		"last": [60, 0, 0], "operands": {"i": "60"}, "related": []}]}`
	if !reflect.DeepEqual(decode(t, out.String()), decode(t, want)) {
		t.Errorf("got %s", &out)
	}
}

func decode(t *testing.T, text string) (v any) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &v); err != nil {
		t.Fatal(err)
	}
	return v
}
