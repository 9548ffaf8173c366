package command

import (
	"errors"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/cldbg/cldbg/cl"
	"github.com/cldbg/cldbg/diag"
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
	client := cl.Connect(cl.Config{Device: os.Getenv("CLDBG_DEVICE")})
	t.Cleanup(func() { _ = client.Close() })
	request, err := launch.Load("sums.cl", launch.Flags{})
	if err != nil {
		t.Fatal(err)
	}
	s, err := session.Open(t.Context(), client, request, pass.Options{Timeout: request.Timeout})
	if err != nil {
		t.Fatal(err)
	}
	in := New(s)
	if err := in.Open(t.Context(), t.Output()); err != nil {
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

// TestRandomCommands gives every command sensible and senseless arguments. None may
// panic, print a control character or leave the debugger unable to start again.
func TestRandomCommands(t *testing.T) {
	in := open(t)
	var names []string
	for _, group := range Help() {
		for _, d := range group.Commands {
			names = append(names, d.Name)
		}
	}
	args := []string{
		"", "", "", "", "", "1", "2", "8", "0", "-1", "+", "-", "#0", "#1", "1-3", "1,2", ",", "9999999999999999999", "2000000000",
		"twice", "sums.cl:10", "total", "bag", "out[gid]", "&bag", "/x total", "/3dw out", "(", "\"", "\x1b", "end", "full", "float", "$",
	}
	random := rand.New(rand.NewPCG(1, 2))
	var line string
	defer func() { t.Logf("the last command was %q", line) }()
	for range 1000 {
		line = names[random.IntN(len(names))] + " " + args[random.IntN(len(args))]
		var out strings.Builder
		if err := in.Execute(t.Context(), line, &out); err != nil && !errors.Is(err, ErrQuit) {
			out.WriteString(in.Describe(err))
		}
		if text := out.String(); diag.Clean(text) != text {
			t.Fatalf("printed %q", text)
		}
		if in.Complete(line); in.Recording() {
			in.actions.record("info locals")
			in.actions.record("end")
		}
	}
	var out strings.Builder
	for _, line = range []string{"delete", "undisplay", "start", "finding 1", "output total"} {
		out.Reset()
		if err := in.Execute(t.Context(), line, &out); err != nil {
			t.Fatal(err)
		}
	}
	if out.String() != "42\n" {
		t.Errorf("total is %q in work-item 7", &out)
	}
}
