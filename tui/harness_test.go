package tui

import (
	"cmp"
	"context"
	"embed"
	"errors"
	"fmt"
	"image"
	"image/color"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/alecthomas/kong"
	uv "github.com/charmbracelet/ultraviolet"

	"github.com/cldbg/cldbg/cl"
	"github.com/cldbg/cldbg/command"
	"github.com/cldbg/cldbg/history"
	"github.com/cldbg/cldbg/internal/devicetest"
	"github.com/cldbg/cldbg/launch"
	"github.com/cldbg/cldbg/pass"
	"github.com/cldbg/cldbg/session"
	"github.com/cldbg/cldbg/tui/internal/terminal"
)

// The kernels are embedded, so that a test binary runs anywhere.
//
//go:embed testdata
var kernels embed.FS

// roleVariable makes the test binary act as the program under test.
const roleVariable = "CLDBG_TUI_TEST_ROLE"

// Keys as a terminal sends them.
const (
	enter, tab, ctrlC   = "\r", "\t", "\x03"
	up, down, rightward = "\x1b[A", "\x1b[B", "\x1b[C"
)

func TestMain(m *testing.M) {
	cl.RunWorkerIfAsked()
	role, ok := map[string]func() error{"debug": debugRole, "slow": slowRole, "panic": panicRole}[os.Getenv(roleVariable)]
	if !ok {
		os.Exit(m.Run())
	}
	if err := role(); err != nil {
		fmt.Println(err)
		os.Exit(1)
	}
}

// launchOptions returns what opens the launch that a command line names, on the real device.
func launchOptions(args []string) (Options, *cl.Client, error) {
	var line struct {
		File         string `arg:""`
		launch.Flags `embed:""`
		Ex           []string `sep:"none"`
	}
	_, err := kong.Must(&line).Parse(args)
	client := cl.Connect(cl.Config{Device: line.Device, KeepBinaries: true})
	if err != nil {
		return Options{}, client, err
	}
	if info, err := os.Stat(line.File); err == nil && info.IsDir() {
		program, err := history.Load(line.File)
		open := func(ctx context.Context, _ Opening) (*session.Session, *command.Interpreter, error) {
			config := session.ProgramConfig{History: program, Connect: func(context.Context, launch.Device) *cl.Client { return client }}
			s, err := session.OpenProgram(ctx, config, pass.Options{})
			return s, command.New(s), err
		}
		return Options{Open: open, History: &command.History{}}, client, err
	}
	request, err := launch.Load(line.File, line.Flags)
	if err != nil {
		return Options{}, client, err
	}
	open := func(ctx context.Context, _ Opening) (*session.Session, *command.Interpreter, error) {
		s, err := session.Open(ctx, client, request, pass.Options{Timeout: request.Timeout})
		return s, command.New(s), err
	}
	return Options{Source: request.Main, Open: open, History: &command.History{}, Commands: line.Ex}, client, nil
}

// openModel opens a launch with no screen to wait at.
func openModel(ctx context.Context, args []string) (*model, *cl.Client, error) {
	options, client, err := launchOptions(args)
	if err != nil {
		return nil, client, err
	}
	s, interpreter, err := options.Open(ctx, Opening{})
	if err != nil {
		return nil, client, err
	}
	return newModel(ctx, s, interpreter, options), client, nil
}

func debugRole() error {
	options, client, err := launchOptions(os.Args[1:])
	if err == nil {
		err = Run(context.Background(), options)
	}
	client.Finish(context.Background())
	return err
}

// slowRole is the debugger with a start that lasts until the user has chosen to go on, and then until a file "go" appears.
func slowRole() error {
	options, client, err := launchOptions(os.Args[1:])
	if err != nil {
		return err
	}
	open := options.Open
	options.Open = func(ctx context.Context, screen Opening) (*session.Session, *command.Interpreter, error) {
		choices := []Choice{{"test", "about test"}, {"tide", "about tide"}, {"train", "about train"}}
		i, err := screen.Pick("Go on?", choices)
		if err != nil {
			return nil, nil, err
		}
		screen.Announce("waiting for the " + choices[i].Name)
		for _, err := os.Stat("go"); err != nil; _, err = os.Stat("go") {
			time.Sleep(10 * time.Millisecond)
		}
		return open(ctx, screen)
	}
	return errors.Join(Run(context.Background(), options), client.Close())
}

// panicRole is the debugger with a fault in its first job.
func panicRole() error {
	ctx := context.Background()
	m, client, err := openModel(ctx, os.Args[1:])
	if err == nil {
		m.work.submit(job{run: func(context.Context, io.Writer) error { panic("planted") }})
		_, err = runProgram(ctx, newProgram(ctx, m))
	}
	return errors.Join(err, client.Close())
}

// kernelDir returns a new folder that holds the test kernels.
func kernelDir(t testing.TB) string {
	t.Helper()
	dir := t.TempDir()
	if err := os.CopyFS(dir, kernels); err != nil {
		t.Fatal(err)
	}
	return filepath.Join(dir, "testdata")
}

// A setup says how to start the program. Its zero value is the debugger on a dark 80×24 terminal.
type setup struct {
	role  string
	size  image.Point
	light bool
	env   []string
	dir   string
}

// A user sits at the terminal of the program under test.
type user struct {
	*terminal.Terminal
	t testing.TB
}

func (s setup) start(t testing.TB, args ...string) user {
	t.Helper()
	devicetest.Need(t)
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	size := cmp.Or(s.size, image.Pt(80, 24))
	if s.dir == "" {
		s.dir = kernelDir(t)
	}
	background := color.Black
	if s.light {
		background = color.White
	}
	cmd := exec.Command(self, args...)
	cmd.Dir, cmd.Env = s.dir, append(s.env, roleVariable+"="+cmp.Or(s.role, "debug"))
	term, err := terminal.Start(cmd, size.X, size.Y, background)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(term.Close)
	return user{term, t}
}

func (u user) must(err error) {
	u.t.Helper()
	if err != nil {
		u.t.Fatal(err)
	}
}

// holdsAll reports whether a screen holds all the texts. A space stands for any
// number of them, and a text that starts with "!" must be absent.
func holdsAll(screen string, texts []string) bool {
	screen = regexp.MustCompile(" +").ReplaceAllString(screen, " ")
	return !slices.ContainsFunc(texts, func(text string) bool {
		text, absent := strings.CutPrefix(text, "!")
		return strings.Contains(screen, text) == absent
	})
}

// sees waits until the screen holds all the texts at once.
func (u user) sees(texts ...string) {
	u.t.Helper()
	err := u.Await(func(screen string) bool { return holdsAll(screen, texts) })
	if err != nil {
		u.t.Fatalf("waiting for %q: %v", texts, err)
	}
}

// types sends keys, and then waits as sees does.
func (u user) types(keys string, texts ...string) {
	u.t.Helper()
	u.must(u.Type(keys))
	u.sees(texts...)
}

// find returns where text first stands on the screen, and the style there.
func (u user) find(text string) (image.Point, uv.Style) {
	u.t.Helper()
	want := strings.Split(text, "")
	for y, row := range u.Cells() {
		for x := range len(row) - len(want) + 1 {
			if slices.EqualFunc(row[x:x+len(want)], want, func(c uv.Cell, glyph string) bool { return c.Content == glyph }) {
				return image.Pt(x, y), row[x].Style
			}
		}
	}
	u.t.Fatalf("no %q on the screen:\n%s", text, u.Text())
	return image.Point{}, uv.Style{}
}

// mouse spells a report of the mouse: 'M' for a press and 'm' for a release.
func mouse(button int, at image.Point, action rune) string {
	return fmt.Sprintf("\x1b[<%d;%d;%d%c", button, at.X+1, at.Y+1, action)
}

func click(at image.Point) string { return mouse(0, at, 'M') + mouse(0, at, 'm') }
