package cl

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

func TestRunningOutOfMemoryIsNoCrash(t *testing.T) {
	c := connect(t, onPoCL)
	expectWorking(t, c)
	const size = 256 << 20
	var usual unix.Rlimit
	pid := c.link.cmd.Process.Pid
	statm, err := os.ReadFile(fmt.Sprintf("/proc/%d/statm", pid))
	var pages uint64
	_, unread := fmt.Sscan(string(statm), &pages)
	if err := errors.Join(err, unread, unix.Getrlimit(unix.RLIMIT_AS, &usual)); err != nil {
		t.Fatal(err)
	}
	if err := unix.Prlimit(pid, unix.RLIMIT_AS, &unix.Rlimit{Cur: pages*uint64(os.Getpagesize()) + size*3/4, Max: usual.Max}, nil); err != nil {
		t.Fatal(err)
	}
	_, err = c.Run(t.Context(), job("bump", 1, Arg{Memory: &Memory{Size: size}}))
	if !is[*Error](err) || !strings.Contains(err.Error(), "allocating 268435456 bytes") {
		t.Fatalf("got %v", err)
	}
	expectWorking(t, c)
}
