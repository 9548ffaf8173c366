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

// killWorkers kills the program's child processes, and returns how many it had.
func (u user) killWorkers() (killed int) {
	u.t.Helper()
	lists, err := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", u.Process().Pid))
	u.must(err)
	for _, list := range lists {
		children, _ := os.ReadFile(list) // a thread may have ended
		for child := range strings.FieldsSeq(string(children)) {
			if pid, err := strconv.Atoi(child); err == nil && syscall.Kill(pid, syscall.SIGKILL) == nil {
				killed++
			}
		}
	}
	return killed
}

func TestGoesOnWithoutItsWorker(t *testing.T) {
	t.Parallel()
	u := setup{}.start(t, "mirror.cl")
	u.sees("▶10")
	killed := u.killWorkers()
	if killed == 0 {
		t.Fatal("the program has no worker")
	}
	// Whatever finds a worker dead fails, with a message. That is at most one move for each.
	u.types(strings.Repeat("g2"+enter, killed+1), "work-item 2 ", "other = 51")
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
	u := setup{role: "panic"}.start(t, "mirror.cl")
	u.endsRestored("a fault in cldbg")
	if !strings.Contains(u.Raw(), "planted") {
		t.Errorf("the trace is missing:\n%s", u.Raw())
	}
}
