package command

import (
	"io"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/cldbg/cldbg/cl"
	"github.com/cldbg/cldbg/internal/devicetest"
	"github.com/cldbg/cldbg/launch"
	"github.com/cldbg/cldbg/pass"
	"github.com/cldbg/cldbg/session"
)

const kernel = `// cldbg: --global 8 --local 4 --arg 'out[7]'
typedef struct { int count; float weights[2]; } Bag;
int twice(int n) { return 2 * n; }
kernel void sums(global int *out) {
    int gid = get_global_id(0), total = 0;
    Bag bag = {gid, {1, 2}};
    for (int i = 0; i < gid; i++)
        total += twice(i); /* ` + "\x1b[2J" + ` */
    // marker
    out[gid] = total + bag.count;
}
`

func TestMain(m *testing.M) {
	cl.RunWorkerIfAsked()
	os.Exit(m.Run())
}

func open(t *testing.T) *Interpreter {
	t.Helper()
	t.Chdir(t.TempDir())
	if err := os.WriteFile("sums.cl", []byte(kernel), 0o644); err != nil {
		t.Fatal(err)
	}
	return openLaunch(t, "sums.cl", launch.Flags{})
}

func openLaunch(t *testing.T, path string, flags launch.Flags) *Interpreter {
	t.Helper()
	client := devicetest.Connect(t)
	request, err := launch.Load(path, flags)
	if err != nil {
		t.Fatal(err)
	}
	s, err := session.Open(t.Context(), client, request, pass.Options{Timeout: request.Timeout})
	if err != nil {
		t.Fatal(err)
	}
	in := New(s)
	if err := in.Open(t.Context(), io.Discard); err != nil {
		t.Fatal(err)
	}
	return in
}

func TestComplete(t *testing.T) {
	in := open(t)
	for line, want := range map[string][]string{
		"reverse-s":     {"reverse-step", "reverse-stepi"},
		"i lo":          {"i locals"},
		"help info ar":  {"help info args"},
		"p/x 1+tot":     {"p/x 1+total"},
		"p bag.":        {"p bag.count", "p bag.weights"},
		"set var tot":   {"set var total"},
		"set tot":       {"set total"},
		"b t":           {"b twice"},
		"b su":          {"b sums", "b sums.cl:"},
		"b 8 if tot":    {"b 8 if total"},
		"source su":     {"source sums.cl"},
		"nonsense word": nil,
	} {
		if got := in.Complete(line); !slices.Equal(got, want) {
			t.Errorf("%q completes to %q, want %q", line, got, want)
		}
	}
}

func TestGDBSpellings(t *testing.T) {
	in := open(t)
	for _, step := range [][2]string{
		{"record", ""},
		{"break twice thread 3", "holds in 1 of 8"},
		{"enable once 2", ""},
		{"disable 1", ""},
		{"run", "Breakpoint 2, twice (n=0)"},
		{"info breakpoints 2", "dis  n"},
		{"print -pretty -- sums::gid", "= 3\n"},
		{"print twice", "{int (int)} <twice>"},
		{"print $99", "The value history has no $99"},
		{"display n", "1: n = 0"},
		{"disable display 1", ""},
		{"info display", "1:   n  n\n"},
		{"watch n", "Watchpoint 3"},
		{"frame function sums", "#1  sums"},
		{"continue", "Watchpoint 3 deleted because the program has left the block"},
		{"break 6 if bag.count", "bag has no value before line 6 runs"},
		{"jump 3", `"set variable"`},
	} {
		var out strings.Builder
		if err := in.Execute(t.Context(), step[0], &out); err != nil {
			out.WriteString(in.Describe(err))
		}
		if got := out.String(); !strings.Contains(got, step[1]) || step[1] == "" && got != "" {
			t.Errorf("%s: got %q, want %q", step[0], got, step[1])
		}
	}
}
