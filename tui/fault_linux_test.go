package tui

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/charmbracelet/x/ansi"
)

// endsRestored waits for the program to end, and checks that it has given the terminal back.
func (u user) endsRestored(texts ...string) {
	u.t.Helper()
	_ = u.Wait() // the exit code is the command line's business
	u.sees(texts...)
	raw := u.Raw()
	if u.FullScreen() || strings.LastIndex(raw, ansi.SetModeMouseButtonEvent) > strings.LastIndex(raw, ansi.ResetModeMouseButtonEvent) {
		u.t.Errorf("the terminal was not restored:\n%s", u.Text())
	}
}

func (u user) killWorker() {
	u.t.Helper()
	lists, err := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", u.Process().Pid))
	u.must(err)
	for _, list := range lists {
		children, _ := os.ReadFile(list) // a thread may have ended
		if pid, err := strconv.Atoi(strings.TrimSpace(string(children))); err == nil {
			u.must(syscall.Kill(pid, syscall.SIGKILL))
			return
		}
	}
	u.t.Fatal("the program has no worker")
}

func TestGoesOnWithoutItsWorker(t *testing.T) {
	t.Parallel()
	u := setup{}.start(t, "mirror.cl")
	u.sees("▶10")
	u.killWorker()
	// The first move fails, with a message, if it is what finds the worker dead.
	u.types("]g2"+enter, "work-item 2 ", "other = 51")
	u.types("q")
	u.endsRestored()
}

func TestSignalsRestoreTheTerminal(t *testing.T) {
	t.Parallel()
	for _, signal := range []os.Signal{syscall.SIGTERM, syscall.SIGINT} {
		u := setup{}.start(t, "slow.cl")
		u.sees("▶ 5", "Ctrl-C cancels")
		u.must(u.Process().Signal(signal))
		u.endsRestored()
	}
}

func TestPanicRestoresTheTerminal(t *testing.T) {
	t.Parallel()
	setup{role: "panic"}.start(t, "mirror.cl").endsRestored("a fault in cldbg")
}
