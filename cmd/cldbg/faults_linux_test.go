package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/charmbracelet/x/vt"

	"github.com/cldbg/cldbg/internal/devicetest"
)

// slowKernel ends at once as launched, and practically never after "set arg n=1".
const slowKernel = `// cldbg: --global 1 --arg 'out[1]' --arg n=0 --timeout 10m
kernel void slow(global uint *out, uint n) {
    uint x = 1;
    for (ulong i = 0; i < (ulong)n << 60; i++)
        x = x * x + n;
    out[0] = x;
}
`

// TestPromptOutlivesAPass ends a pass that would run for minutes in each way, and then goes on debugging.
func TestPromptOutlivesAPass(t *testing.T) {
	devicetest.Need(t)
	t.Parallel()
	for name, c := range map[string]struct {
		upset func(*terminal)
		reply string
	}{
		"Ctrl-C":        {func(term *terminal) { term.send("\x03") }, `Quit`},
		"killed worker": {(*terminal).killWorker, `killed`},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			term := startTerminal(t, slowKernel, nil, "--no-tui", "-ex", "break 6", "-ex", "set arg n=1", "-ex", "run")
			term.expect(`Breakpoint 1 at.*\.\.\. [3-9] s`)
			c.upset(term)
			term.expectPrompt(c.reply)
			term.send("set arg n=0\r")
			term.expectPrompt(`set arg n=0`)
			term.send("run\r")
			term.expectPrompt(`Breakpoint 1, slow`)
			term.end(term.terminate, exitTerminated)
		})
	}
}

func TestSignalsEndACheck(t *testing.T) {
	devicetest.Need(t)
	t.Parallel()
	for want, signal := range map[int]syscall.Signal{exitInterrupted: syscall.SIGINT, exitTerminated: syscall.SIGTERM} {
		term := startTerminal(t, slowKernel, nil, "check", "--arg", "n=1")
		term.expect(`\.\.\. \d+ s`)
		term.end(func() { _ = term.cmd.Process.Signal(signal) }, want)
		term.expect(`cldbg: (interrupted|terminated)`)
	}
}

func TestUnwritableOutput(t *testing.T) {
	devicetest.Need(t)
	t.Parallel()
	reader, closedPipe, err := os.Pipe()
	if err != nil || reader.Close() != nil {
		t.Fatal("no pipe:", err)
	}
	fullDisk := must(os.OpenFile("/dev/full", os.O_WRONLY, 0))(t)
	for _, c := range []struct {
		out     *os.File
		code    int
		message string
	}{{closedPipe, exitClosedPipe, "pipe was closed"}, {fullDisk, exitBadInput, "no space left"}} {
		var stderr strings.Builder
		cmd := exec.Command("cldbg", filepath.Join(root, "testdata", "cases", "tone_curve.sim"), "--batch", "-ex", "list")
		cmd.Stdout, cmd.Stderr = c.out, &stderr
		if code := must(exitCode(cmd.Run()))(t); code != c.code || !strings.Contains(stderr.String(), c.message) {
			t.Errorf("exit code %d and %q, want %d and %q", code, &stderr, c.code, c.message)
		}
	}
}

func TestKilledWorkerEndsACheck(t *testing.T) {
	devicetest.Need(t)
	t.Parallel()
	term := startTerminal(t, slowKernel, nil, "check", "--arg", "n=1")
	term.expect(`long loop\.\.\.`)
	term.end(term.killWorker, exitDevice)
}

// killWorker kills until cldbg says so: between two runs, a pass starts another worker unharmed.
func (term *terminal) killWorker() {
	term.await("the error", func() bool {
		for _, pid := range childrenOf(term.t, term.cmd.Process.Pid) {
			_ = syscall.Kill(pid, syscall.SIGKILL)
		}
		time.Sleep(300 * time.Millisecond)
		return strings.Contains(term.render((*vt.Emulator).String), "stopped from outside")
	})
}

func TestSIGTERMReachesAProgramBehindAScript(t *testing.T) {
	devicetest.Need(t)
	t.Parallel()
	// The name of the kernel's file becomes the script's $0.
	term := startTerminal(t, "", nil, "check", "--", "sh", "-c", `trap '' HUP; sh -c 'echo begun; exec sleep 600'; true`)
	term.expect("begun")
	var grandchildren []int
	for _, child := range term.workers() { // the script is among them
		grandchildren = append(grandchildren, childrenOf(t, child)...)
	}
	term.end(term.terminate, exitTerminated)
	if len(grandchildren) != 1 {
		t.Fatalf("the script has the children %v", grandchildren)
	}
	term.awaitEnd(grandchildren[0])
}

func TestHangUpIsIgnoredUnderNohup(t *testing.T) {
	devicetest.Need(t)
	t.Parallel()
	// The program runs only once cldbg has set up its signals, and outlives the one that it sends.
	out, err := exec.Command("nohup", "cldbg", "check", "--", "sh", "-c", "kill -HUP $PPID; sleep 0.3").CombinedOutput()
	if code := must(exitCode(err))(t); code != exitBadInput || !strings.Contains(string(out), "did not use OpenCL") {
		t.Errorf("exit code %d and %q", code, out)
	}
}
