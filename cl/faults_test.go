//go:build unix

package cl

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
)

// These tests need kernels that run in the worker's own process.
var onPoCL = Config{Device: "pocl"}

func spinning(started func()) Job {
	j := job("spin", 1, Arg{Memory: holding(0)})
	j.Started = started
	return j
}

func TestKernelCrashIsReportedAndSurvived(t *testing.T) {
	c := connect(t, onPoCL)
	m := holding(1)
	_, err := c.Run(t.Context(), job("wild", 1, Arg{Memory: m}))
	if crash, ok := errors.AsType[*CrashError](err); !ok || crash.Signal != "segmentation fault" || crash.Building {
		t.Fatalf("got %v", err)
	}
	if _, err := c.Read(t.Context(), m, 0, 4); !errors.Is(err, ErrLost) {
		t.Errorf("reading after a crash: %v", err)
	}
	run(t, c, job("bump", 1, Arg{Memory: m}))
	expect(t, c, m, ints(2))
}

func TestDivisionByZeroReachesTheDriversHandler(t *testing.T) {
	c := connect(t, onPoCL)
	run(t, c, job("divide", 1, Arg{Memory: holding(0, 1, 0)}))
	expectWorking(t, c)
}

func TestCompilerCrashIsRetriedUnoptimized(t *testing.T) {
	c := connect(t, onPoCL)
	m := holding(1)
	j := job("bump", 1, Arg{Memory: m})
	j.Source = "#ifdef __OPTIMIZE__\n#pragma clang __debug crash\n#endif\n" + kernels
	if !run(t, c, j).Unoptimized {
		t.Error("the compiler did not crash")
	}
	expect(t, c, m, ints(2))
}

func TestCompilerCrashSparesOtherCalls(t *testing.T) {
	c := connect(t, onPoCL)
	err := c.Build(t.Context(), "#pragma clang __debug crash\n", "")
	if crash, ok := errors.AsType[*CrashError](err); !ok || !crash.Building {
		t.Fatalf("got %v", err)
	}
	expectWorking(t, c)
}

func TestCancellingKillsTheWorker(t *testing.T) {
	c := connect(t, onPoCL)
	first := c.link
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, err := c.Run(ctx, spinning(func() {
		go func() {
			defer cancel()
			if err := c.Build(ctx, "kernel void k() {}", ""); err != nil {
				t.Errorf("building beside a running job: %v", err)
			}
		}()
	}))
	if !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v", err)
	}
	<-first.reaped
	expectWorking(t, c)
}

func TestWorkerExitsMidKernelWhenItsInputCloses(t *testing.T) {
	c := connect(t, onPoCL)
	_, err := c.Run(t.Context(), spinning(func() { closeFile(c.link.stdin) }))
	if crash, ok := errors.AsType[*CrashError](err); !ok || crash.Signal != "" || crash.ExitCode != 0 {
		t.Fatalf("got %v", err)
	}
}

func TestWorkerKilledFromOutside(t *testing.T) {
	c := connect(t, onPoCL)
	_, err := c.Run(t.Context(), spinning(func() { kill(c.link.cmd.Process) }))
	if !IsDeviceError(err) || !strings.Contains(err.Error(), "stopped from outside") {
		t.Fatalf("got %v", err)
	}
	expectWorking(t, c)
}

func TestBadRemoteCommands(t *testing.T) {
	shell := func(script string) string { return fmt.Sprintf("sh -c %q", script) }
	for remote, want := range map[string]string{
		"/absent/ssh box":                            "no such file",
		"ssh 'box":                                   "never closed",
		shell("echo refused >&2; exit 255"):          "refused",
		shell("exit 127"):                            "must be installed",
		shell("echo " + greeting + "0; exec cat"):    "install the same version",
		shell("printf '" + greeting + `1\r\n'; cat`): "opens a terminal",
		shell("yes"):                                 "not a cldbg worker",
	} {
		_, err := connect(t, Config{Remote: remote}).Device(t.Context())
		if !is[*ConnectError](err) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", remote, err, want)
		}
	}
}
