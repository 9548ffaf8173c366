package cl

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/kballard/go-shellquote"
)

// A loopback is a real sshd behind a port of this machine, with a cldbg on its PATH.
type loopback struct {
	remote   string       // the ssh command that reaches it
	received atomic.Int64 // bytes
	conns    chan net.Conn
}

func (l *loopback) Write(b []byte) (int, error) {
	l.received.Add(int64(len(b)))
	return len(b), nil
}

func startSSHD(t *testing.T) *loopback {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	dir := t.TempDir()
	key, config := filepath.Join(dir, "key"), filepath.Join(dir, "sshd_config")
	must(exec.Command("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key).Run())
	self, err := os.Executable()
	must(err)
	must(os.Symlink(self, filepath.Join(dir, "cldbg")))
	must(os.WriteFile(config, fmt.Appendf(nil, "HostKey %q\nAuthorizedKeysFile %q\nStrictModes no\nPasswordAuthentication no\n"+
		"ForceCommand echo a login banner; PATH=%s:$PATH; $SSH_ORIGINAL_COMMAND\n", key, key+".pub", shellquote.Join(dir)), 0o600))
	if os.Getuid() == 0 {
		must(os.MkdirAll("/run/sshd", 0o755)) // where root's sshd drops its privileges
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(err)
	t.Cleanup(func() { _ = listener.Close() })
	l := &loopback{conns: make(chan net.Conn, 16), remote: shellquote.Join("ssh", "-F", "none", "-i", key,
		"-o", "IdentitiesOnly=yes", "-o", "IdentityAgent=none", "-o", "LogLevel=ERROR",
		"-o", "StrictHostKeyChecking=no", "-o", "UserKnownHostsFile="+os.DevNull,
		"-p", fmt.Sprint(listener.Addr().(*net.TCPAddr).Port), "127.0.0.1")}
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			l.conns <- conn
			go func() {
				defer func() { _ = conn.Close() }()
				sshd := exec.CommandContext(t.Context(), "/usr/sbin/sshd", "-i", "-e", "-f", config)
				sshd.Stdin, sshd.Stdout, sshd.WaitDelay = io.TeeReader(conn, l), conn, grace
				_ = sshd.Run() // it fails when the test cuts the connection
			}()
		}
	}()
	return l
}

func TestRemoteThroughSSH(t *testing.T) {
	server := startSSHD(t)
	c := connect(t, Config{Remote: server.remote, Device: "pocl"})
	const size = 4 << 20
	m := &Memory{Size: size, Data: bytes.Repeat([]byte{8}, size)}
	bump := func() {
		run(t, c, job("bump", size, Arg{Memory: m}))
		expect(t, c, m, bytes.Repeat([]byte{9}, size))
	}
	for range 3 {
		bump()
	}
	if sent := server.received.Load(); sent < size || sent > size*5/4 {
		t.Errorf("%d bytes travelled for an input of %d", sent, size)
	}

	_, err := c.Run(t.Context(), spinning(func() { _ = (<-server.conns).Close() }))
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
	expectWorking(t, connect(t, Config{Remote: shellquote.Join("sh", "-c", `"$0" worker | LC_ALL=C grep -a --line-buffered ""`, self)}))
}
