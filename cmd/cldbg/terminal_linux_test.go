package main

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/charmbracelet/x/vt"
	"github.com/creack/pty"
	"golang.org/x/sys/unix"

	"github.com/cldbg/cldbg/internal/devicetest"
)

// patience bounds every wait. It matters only when a test fails.
const patience = time.Minute

const markerKernel = `// cldbg: --global 8 --local 4 --arg 'out[8]'
kernel void spot(global int *out) {
    int mine = 123 + get_global_id(0);
    // marker
    out[get_global_id(0)] = mine;
}
`

// terminal is cldbg running on a pseudo-terminal, with the screen that a user would see.
type terminal struct {
	t   *testing.T
	cmd *exec.Cmd
	tty *os.File

	mu     sync.Mutex
	screen *vt.Emulator
}

func startTerminal(t *testing.T, kernel string, env []string, args ...string) *terminal {
	t.Helper()
	cmd := exec.Command("cldbg", append(args, "k.cl")...)
	cmd.Dir = t.TempDir()
	if err := os.WriteFile(filepath.Join(cmd.Dir, "k.cl"), []byte(kernel), 0o644); err != nil {
		t.Fatal(err)
	}
	cmd.Env = append(append(os.Environ(), "TERM=xterm-256color", "NO_COLOR=", "CLDBG_HISTORY=history"), env...)
	term := &terminal{t: t, cmd: cmd, screen: vt.NewEmulator(100, 40)}
	term.tty = must(pty.StartWithSize(cmd, &pty.Winsize{Cols: 100, Rows: 40}))(t)
	t.Cleanup(func() { _, _ = cmd.Process.Kill(), term.tty.Close() })
	go func() { _, _ = io.Copy(term, term.tty) }()
	go func() { _, _ = io.Copy(term.tty, term.screen) }() // answers to queries
	return term
}

func (term *terminal) Write(data []byte) (int, error) {
	term.mu.Lock()
	defer term.mu.Unlock()
	return term.screen.Write(data)
}

func (term *terminal) render(how func(*vt.Emulator) string) string {
	term.mu.Lock()
	defer term.mu.Unlock()
	return how(term.screen)
}

func (term *terminal) send(keys string) { must(term.tty.WriteString(keys))(term.t) }

func (term *terminal) await(what string, done func() bool) {
	term.t.Helper()
	for deadline := time.Now().Add(patience); !done(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			term.t.Fatalf("gave up waiting for %s; the screen is\n%s", what, term.render((*vt.Emulator).String))
		}
	}
}

func (term *terminal) expect(pattern string) {
	term.t.Helper()
	re := regexp.MustCompile("(?s)" + pattern)
	term.await(pattern, func() bool { return re.MatchString(term.render((*vt.Emulator).String)) })
}

// expectPrompt waits for the pattern and then an empty prompt.
func (term *terminal) expectPrompt(pattern string) {
	term.t.Helper()
	term.expect(pattern + `.*\(cldbg\)\s*$`)
}

func childrenOf(t *testing.T, parent int) (pids []int) {
	for _, list := range must(filepath.Glob("/proc/[0-9]*/status"))(t) {
		status, err := os.ReadFile(list)
		if err == nil && strings.Contains(string(status), fmt.Sprintf("\nPPid:\t%d\n", parent)) {
			pids = append(pids, must(strconv.Atoi(filepath.Base(filepath.Dir(list))))(t))
		}
	}
	return pids
}

// workers returns the ids of cldbg's child processes.
func (term *terminal) workers() []int {
	pids := childrenOf(term.t, term.cmd.Process.Pid)
	if len(pids) == 0 {
		term.t.Fatal("cldbg has no worker")
	}
	return pids
}

func (term *terminal) awaitEnd(pid int) {
	term.await("a child to end", func() bool {
		status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
		return err != nil || strings.Contains(string(status), "(zombie)")
	})
}

// end does what should end cldbg, and checks the exit code, the terminal's modes and that no worker is left.
func (term *terminal) end(how func(), want int) {
	term.t.Helper()
	workers := term.workers()
	how()
	if got := must(exitCode(term.cmd.Wait()))(term.t); got != want {
		term.t.Errorf("exit code %d, want %d; the screen is\n%s", got, want, term.render((*vt.Emulator).String))
	}
	const cooked = unix.ICANON | unix.ECHO | unix.ISIG
	if modes := must(unix.IoctlGetTermios(int(term.tty.Fd()), unix.TCGETS))(term.t); modes.Lflag&cooked != cooked {
		term.t.Error("the terminal was left in raw mode")
	}
	for _, pid := range workers {
		term.awaitEnd(pid)
	}
}

func (term *terminal) terminate() {
	if err := term.cmd.Process.Signal(syscall.SIGTERM); err != nil {
		term.t.Error(err)
	}
}

func TestTUIOpensAtTheMarkerAndMovesOn(t *testing.T) {
	devicetest.Need(t)
	t.Parallel()
	term := startTerminal(t, markerKernel, nil)
	term.expect(`int +mine += 123  `)
	term.send("]")
	term.expect(`mine += 124`)
	term.end(term.terminate, exitTerminated)
}

func TestPromptEditsCompletesAndRemembers(t *testing.T) {
	devicetest.Need(t)
	t.Parallel()
	term := startTerminal(t, markerKernel, nil, "--no-tui")
	term.expectPrompt(`Breakpoint 1, spot`)
	term.send("print min\t\r")
	term.expectPrompt(`\$1 = 123`)
	term.send("\x1b[A + 1\r") // the up arrow
	term.expectPrompt(`\$2 = 124`)
	term.send("half a line\x03")
	term.expectPrompt(`Quit`)
	term.end(func() { term.send("\x04") }, exitClean)
	if got := string(must(os.ReadFile(filepath.Join(term.cmd.Dir, "history")))(t)); got != "print mine\nprint mine + 1\n" {
		t.Errorf("the history is %q", got)
	}
}

func TestDumbTerminalGetsThePrompt(t *testing.T) {
	devicetest.Need(t)
	t.Parallel()
	term := startTerminal(t, markerKernel, []string{"TERM=dumb"})
	term.expectPrompt(`Breakpoint 1, spot`)
	term.send("p mine\n")
	term.expectPrompt(`\$1 = 123`)
	term.end(term.terminate, exitTerminated)
}

func TestColourFollowsNoColor(t *testing.T) {
	devicetest.Need(t)
	t.Parallel()
	for noColor, want := range map[string]bool{"": true, "1": false} {
		term := startTerminal(t, "int a = ;", []string{"NO_COLOR=" + noColor}, "types")
		term.expect(`k.cl:1:9: error:.*\^`)
		if got := strings.Contains(term.render((*vt.Emulator).Render), "31"); got != want {
			t.Errorf("with NO_COLOR=%s, red is %v", noColor, got)
		}
	}
}
