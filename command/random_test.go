package command

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/cldbg/cldbg/cl"
	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/launch"
	"github.com/cldbg/cldbg/record"
	"github.com/cldbg/cldbg/session"
)

var (
	everyExample = flag.Bool("examples", false, "give random commands to every example, and have them build kernels")
	randomSeed   = flag.Uint64("seed", 1, "of the random commands")
)

const randomCommands = 1000

// examples returns the launches to try, by path.
func examples(t *testing.T) map[string]launch.Flags {
	all := map[string]launch.Flags{
		"../docs/tutorial/smooth.cl":  {},
		"../session/testdata/walk.cl": {},
	}
	if !*everyExample {
		return all
	}
	cases, err := filepath.Glob("../testdata/cases/*.sim")
	if err != nil || len(cases) == 0 {
		t.Fatal("no cases", err)
	}
	for _, path := range cases {
		all[path] = launch.Flags{}
	}
	for _, name := range []string{"gather", "hash", "histogram", "reduction", "saxpy", "scan"} {
		all["../testdata/bench/"+name+".cl"] = launch.Flags{Global: "512", Local: "256"}
	}
	for _, name := range []string{"filter", "mandelbrot", "matmul", "stencil", "tiled"} {
		all["../testdata/bench/"+name+".cl"] = launch.Flags{Global: "32,32", Local: "16,16"}
	}
	return all
}

// TestRandomCommands gives every command sensible and senseless arguments, while a front end looks on and
// now and then interrupts. None may panic, upset the device, print a control character, move when it
// fails, or leave the debugger unable to start again.
func TestRandomCommands(t *testing.T) {
	for path, flags := range examples(t) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			m := &monkey{Interpreter: openLaunch(t, path, flags), Rand: rand.New(rand.NewPCG(*randomSeed, 2)), t: t, dir: t.TempDir()}
			defer func() {
				if t.Failed() || !m.finished {
					t.Logf("the commands were:\n%s", strings.Join(m.lines, "\n"))
				}
			}()
			m.play()
		})
	}
}

// monkey types at an interpreter.
type monkey struct {
	*Interpreter
	*rand.Rand
	t        *testing.T
	dir      string
	lines    []string
	finished bool
}

func (m *monkey) play() {
	opening := m.insist("start", "next 3", "info locals")
	ctx, stop := context.WithCancel(m.t.Context())
	var onlookers sync.WaitGroup
	defer onlookers.Wait()
	defer stop()
	typed := make(chan struct{}, 1)
	onlookers.Go(func() { lookOn(ctx, m.t, m.session, typed) })
	succeeded := 0
	for range randomCommands {
		select {
		case typed <- struct{}{}:
		default:
		}
		if m.try(m.line()) {
			succeeded++
		}
	}
	if m.t.Logf("%d of %d commands succeeded", succeeded, randomCommands); succeeded < randomCommands/2 {
		m.t.Error("too few to mean much")
	}
	m.insist("delete", "undisplay", "set exec-direction forward", "set print elements 200", "set print repeats 10")
	m.insist("start", "next 3")
	if again := m.insist("info locals"); again != opening && !slices.ContainsFunc(m.lines, isSetArg) {
		m.t.Errorf("the first steps gave\n%s\nand now give\n%s", opening, again)
	}
	m.finished = true
}

func isSetArg(line string) bool { return strings.HasPrefix(line, "set arg") }

// insist runs commands that must work, and returns what the last one prints.
func (m *monkey) insist(lines ...string) string {
	var out strings.Builder
	for _, line := range lines {
		out.Reset()
		if err := m.Execute(m.t.Context(), line, &out); err != nil {
			m.t.Fatalf("%s: %v", line, err)
		}
	}
	return out.String()
}

func (m *monkey) try(line string) (succeeded bool) {
	m.lines = append(m.lines, line)
	// A command may rightly take minutes, as does "continue" past a million ignored hits.
	patience := 20 * time.Second
	if *everyExample && m.IntN(200) == 0 {
		patience = time.Duration(m.IntN(2000)) * time.Microsecond
	}
	ctx, cancel := context.WithTimeout(m.t.Context(), patience)
	defer cancel()
	before, hadActions := m.session.View().Cursor, len(m.actions.lists) > 0
	var out strings.Builder
	err := m.Execute(ctx, line, &out)
	if err != nil && !errors.Is(err, ErrQuit) {
		out.WriteString(m.Describe(err))
		after := m.session.View().Cursor
		if moved := after.Item != before.Item || after.Step < before.Step; moved && !hadActions && !errors.Is(err, record.ErrDiverged) {
			m.t.Fatalf("%q failed with %v, yet moved from %v to %v", line, err, before, after)
		}
	}
	if text := out.String(); diag.Clean(text) != text || isInternal(err) || strings.Contains(text, "%!") {
		m.t.Fatalf("%q printed %q", line, text)
	}
	if m.Complete(line); m.Recording() {
		m.actions.record(m.oneOf("info locals", "silent", "backtrace"))
		m.actions.record("end")
	}
	return err == nil
}

// isInternal reports whether an error can only be cldbg's own fault.
func isInternal(err error) bool {
	return err != nil && (cl.IsDeviceError(err) || errors.Is(err, record.ErrRecords) || strings.Contains(err.Error(), "cannot build"))
}

// lookOn asks what the TUI asks, whenever something is typed.
func lookOn(ctx context.Context, t *testing.T, s *session.Session, typed <-chan struct{}) {
	for round := 0; ; round++ {
		select {
		case <-ctx.Done():
			return
		case <-typed:
		}
		view := s.View()
		_, errSurvey := s.Survey(ctx)
		_, errTable := s.Table(ctx, []string{"get_local_id(0)"}, []uint64{view.Cursor.Item.Linear ^ 1})
		var errBuffer, errField error
		if buffers := s.Buffers(); len(buffers) > 0 {
			_, errBuffer = s.Contents(ctx, buffers[round%len(buffers)].Name, round%50, 16, round%2 == 0)
		}
		if all := slices.Concat(view.Args, view.Locals); len(all) > 0 {
			_, _ = s.Children(ctx, view.Frame, all[round%len(all)].Expr, round%3, 4) // the cursor may have left its scope
		}
		if *everyExample && round%200 == 0 {
			_, errField = s.Across(ctx, "get_local_id(0)")
		}
		if s.Progress(); !s.Stale() && slices.ContainsFunc([]error{errSurvey, errTable, errBuffer, errField}, isInternal) {
			t.Errorf("looking on: %v", errors.Join(errSurvey, errTable, errBuffer, errField))
		}
	}
}

func (m *monkey) oneOf(choices ...string) string { return choices[m.IntN(len(choices))] }

// line returns a command of the table. Those that build a kernel take a second or so, and are rare.
func (m *monkey) line() string {
	var docs []Doc
	for _, group := range Help() {
		docs = append(docs, group.Commands...)
	}
	for {
		d := docs[m.IntN(len(docs))]
		args := m.arguments(d)
		if m.IntN(8) == 0 {
			args = m.oneOf("", "0", "-1", "+", "-", "#0", "1-3", ",", "9999999999999999999", "(", "\"", "\x1b", "end", "full", "$", "/x", "once 1", "display")
		}
		builds := slices.Contains([]string{"across", "set variable", "set arg", "reload"}, d.Name) ||
			strings.Contains(args, "if ") || d.Name == "condition"
		if !builds || *everyExample && m.IntN(8) == 0 {
			return d.Name + " " + args
		}
	}
}

// arguments fills in a command's usage.
func (m *monkey) arguments(d Doc) string {
	small := fmt.Sprint(1 + m.IntN(6))
	switch usage := d.Args; {
	case d.Name == "save":
		return filepath.Join(m.dir, "saved.cldbg")
	case d.Name == "across":
		return m.oneOf("", "-o "+filepath.Join(m.dir, m.oneOf("a.npy ", "a.png "))) + m.variable()
	case d.Name == "goto":
		return m.oneOf("begin", "end", "#"+small, fmt.Sprint(m.IntN(60)))
	case d.Name == "set arg":
		args := m.session.View().Launch.Args
		return args[m.IntN(len(args))].Param.Name + "=" + small
	case d.Name == "set print":
		return m.oneOf("elements ", "repeats ") + small
	case d.Name == "set exec-direction":
		return m.oneOf("forward", "forward", "reverse")
	case d.Name == "ignore", d.Name == "condition":
		return m.breakpoint() + " " + m.oneOf(small, m.variable()+" > 2")
	case d.Name == "finding":
		return "1 " + m.oneOf("", m.item())
	case d.Name == "group":
		return fmt.Sprint(m.IntN(3))
	case strings.Contains(usage, "LOCATION"):
		line := fmt.Sprint(1 + m.IntN(len(m.session.View().Files[0].Lines())))
		return m.oneOf(line, line, m.session.View().Cursor.Function, "+1") + m.oneOf("", "", "", " if "+m.variable()+" > 2")
	case strings.Contains(usage, "X[,Y,Z]"):
		return m.oneOf(m.item(), m.item(), "+", "-")
	case strings.Contains(usage, "LVALUE"):
		return m.variable() + " = " + small
	case strings.Contains(usage, "FORMAT"):
		return `"%d\n", (int)` + m.variable()
	case strings.HasPrefix(usage, "[/"):
		return m.oneOf("", "", "/x ", "/d ", "/f ") + m.expression()
	case strings.Contains(usage, "EXPR"), usage == "VARIABLE":
		return m.expression()
	case strings.Contains(usage, "N..."):
		return m.oneOf("", m.breakpoint(), m.breakpoint())
	case strings.Contains(usage, "[N"):
		return m.oneOf("", small)
	}
	return ""
}

func (m *monkey) item() string {
	l := m.session.View().Launch
	return diag.FormatID(l.WorkItem(m.Uint64N(l.Items())).Global, l.Dims)
}

func (m *monkey) breakpoint() string {
	if all := m.session.View().Breakpoints; len(all) > 0 {
		return fmt.Sprint(all[m.IntN(len(all))].ID)
	}
	return "1"
}

// variable returns a name in scope, or an element of one that points somewhere.
func (m *monkey) variable() string {
	view := m.session.View()
	all := slices.Concat(view.Args, view.Locals)
	if len(all) == 0 {
		return "get_global_id(0)"
	}
	v := all[m.IntN(len(all))]
	if v.Parts > 0 && v.Type.Record == nil {
		return fmt.Sprintf("%s[%d]", v.Name, m.IntN(min(v.Parts+1, 40)))
	}
	return v.Name
}

func (m *monkey) expression() string {
	name := m.variable()
	whole, _, _ := strings.Cut(name, "[")
	return m.oneOf(name, name, name, whole, "&"+name, name+" + 1", name+"@3", "*"+whole, "$")
}
