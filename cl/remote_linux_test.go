package cl

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/cldbg/cldbg/internal/shell"
)

// fakeSSH does what ssh and its server do. It drops the host's name, prints a banner, and has a shell run
// the other words, joined by spaces. The command gets pipes of its own, which outlive a killed client.
// The script also keeps a copy of the input, and notes the process that relays it.
const fakeSSH = `#!/bin/sh
here=$(dirname "$0")
shift
echo a login banner
echo a warning about the host key >&2
sh -c 'echo $$ >"$0/relay"; exec tee -a "$0/received"' "$here" | PATH=$here:$PATH sh -c "$*" | cat
exit 255
`

func TestRemoteThroughSSH(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Error(err)
		}
	}
	dir := filepath.Join(t.TempDir(), "a folder")
	self, err := os.Executable()
	must(err)
	must(os.Mkdir(dir, 0o700))
	must(os.Symlink(self, filepath.Join(dir, "cldbg")))
	must(os.WriteFile(filepath.Join(dir, "ssh"), []byte(fakeSSH), 0o700))
	cutConnection := func() {
		text, err := os.ReadFile(filepath.Join(dir, "relay"))
		must(err)
		if pid, err := strconv.Atoi(strings.TrimSpace(string(text))); err == nil {
			must(syscall.Kill(pid, syscall.SIGKILL))
		}
	}

	c := connect(t, Config{Remote: shell.Join([]string{filepath.Join(dir, "ssh"), "gpubox"}), Device: "pocl"})
	const size = 4 << 20
	m := &Memory{Size: size, Data: bytes.Repeat([]byte{8}, size)}
	bump := func() {
		run(t, c, job("bump", size, Arg{Memory: m}))
		expect(t, c, m, bytes.Repeat([]byte{9}, size))
	}
	for range 3 {
		bump()
	}
	received, err := os.ReadFile(filepath.Join(dir, "received"))
	must(err)
	if sent := len(received); sent < size || sent > size*5/4 {
		t.Errorf("%d bytes travelled for an input of %d", sent, size)
	}

	_, err = c.Run(t.Context(), spinning(cutConnection))
	if !IsDeviceError(err) || !strings.Contains(err.Error(), "lost the connection") {
		t.Fatalf("got %v", err)
	}
	bump()

	ctx, cancel := context.WithCancel(t.Context())
	if _, err := c.Run(ctx, spinning(cancel)); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v", err)
	}
	bump()
}

// srun passes a task's output on only line by line, as grep does here.
func TestRemoteThatHoldsBackUnfinishedLines(t *testing.T) {
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	expectWorking(t, connect(t, Config{Remote: shell.Join([]string{"sh", "-c", `"$0" worker | LC_ALL=C grep -a --line-buffered ""`, self})}))
}
