package tui

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// startSlowly returns a user at the opening screen, and a function that lets the session open.
func startSlowly(t *testing.T, args ...string) (u user, proceed func()) {
	t.Helper()
	dir := kernelDir(t)
	u = setup{role: "slow", dir: dir}.start(t, args...)
	u.sees("Go on?")
	u.types(enter, "waiting for the test", "int twice = gid * 2", "!Variables")
	return u, func() { u.must(os.WriteFile(filepath.Join(dir, "go"), nil, 0o600)) }
}

func TestOpeningKeepsKeys(t *testing.T) {
	t.Parallel()
	u, proceed := startSlowly(t, "types.cl")
	u.types("n]]:print 'q' + gid"+enter, "20 keys kept: n]]:print 'q' + gid<enter>")
	proceed()
	u.sees("work-item 2 ", "$1 = 115")
}

func TestOpeningCanBeLeft(t *testing.T) {
	t.Parallel()
	u, _ := startSlowly(t, "types.cl")
	u.types("px" + enter + "q")
	u.must(u.Wait())

	u, _ = startSlowly(t, "types.cl")
	u.types("px"+ctrlC, "context canceled")
	if u.Wait() == nil || u.FullScreen() {
		t.Error("Ctrl-C did not restore the terminal and fail")
	}
}

func TestOpeningErrorReachesTheTerminal(t *testing.T) {
	t.Parallel()
	u, proceed := startSlowly(t, "types.cl", "--arg", "nobody=1")
	proceed()
	u.sees("nobody")
	if u.Wait() == nil || u.FullScreen() {
		t.Error("the error did not restore the terminal and fail")
	}
}

func TestPromptKeysAreThoseThatAsk(t *testing.T) {
	t.Parallel()
	d := drive(t, 80, 24, "types.cl")
	for key := '!'; key <= '~'; key++ {
		if strings.ContainsRune("cCrRiq", key) { // these would run the launch, or quit
			continue
		}
		d.press("\x1b\x1b" + string(key))
		if listed := strings.ContainsRune(promptKeys, key); d.prompt.open() != listed {
			t.Errorf("%c opens the command line: %v; it is in promptKeys: %v", key, d.prompt.open(), listed)
		}
	}
}
