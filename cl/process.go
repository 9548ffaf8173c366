package cl

import (
	"bufio"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/cldbg/cldbg/internal/shell"
)

// errInterrupted ends the calls that were in flight when the worker was stopped for another's sake.
var errInterrupted = errors.New("the worker was restarted")

// grace is how long a process gets to end by itself.
const grace = time.Second

// A process is one life of the worker, with the calls in flight to it.
type process struct {
	remote   string
	cmd      *exec.Cmd
	stdin    *os.File
	stderr   tail
	requests *sender
	greeted  chan struct{}
	dead     chan struct{} // closed once cause is set
	reaped   chan struct{}

	mu      sync.Mutex
	lastID  uint64
	waiting map[uint64]pending
	cause   error
	crowded bool // several programs were in use when it died
}

type pending struct {
	replies chan *reply
	program uint64 // or 0
}

func workerCommand(remote string) ([]string, error) {
	if remote == "" {
		self, err := os.Executable()
		return []string{self, workerArgument}, err
	}
	words, err := shell.Split(remote)
	if err == nil && len(words) == 0 {
		err = errors.New("the command is empty")
	}
	return append(words, "cldbg", workerArgument), err
}

// startProcess never fails: a worker that could not start is dead, with the reason as its cause.
func startProcess(remote string) *process {
	p := &process{
		remote:  remote,
		greeted: make(chan struct{}),
		dead:    make(chan struct{}),
		reaped:  make(chan struct{}),
		waiting: map[uint64]pending{},
	}
	if err := p.start(); err != nil {
		p.die(p.connectError(err.Error()))
		close(p.reaped)
	}
	return p
}

func (p *process) start() error {
	words, err := workerCommand(p.remote)
	if err != nil {
		return err
	}
	workerIn, stdin, err := os.Pipe()
	if err != nil {
		return err
	}
	defer closeFile(workerIn)
	stdout, workerOut, err := os.Pipe()
	if err != nil {
		closeFile(stdin)
		return err
	}
	defer closeFile(workerOut)
	widen(stdin)
	widen(stdout)
	p.cmd = exec.Command(words[0], words[1:]...)
	p.cmd.Stdin, p.cmd.Stdout, p.cmd.Stderr = workerIn, workerOut, &p.stderr
	p.cmd.SysProcAttr = detached()
	p.cmd.WaitDelay = grace / 10 // a grandchild may hold standard error open
	if err := p.cmd.Start(); err != nil {
		closeFile(stdin)
		closeFile(stdout)
		return err
	}
	p.stdin, p.requests = stdin, newSender(stdin)
	go p.supervise(stdout)
	return nil
}

// closeFile closes a pipe, where an error says nothing of use.
func closeFile(f *os.File) { _ = f.Close() }

// supervise delivers replies until the worker ends, and then works out why it did.
func (p *process) supervise(stdout *os.File) {
	defer close(p.reaped)
	received := make(chan error, 1)
	go func() {
		err := p.receive(bufio.NewReader(stdout))
		received <- err
		if is[*ConnectError](err) {
			p.stop(err)
		}
		select {
		case <-p.dead:
		case <-time.After(grace):
			kill(p.cmd.Process)
		}
	}()
	_ = p.cmd.Wait() // ProcessState says how it ended
	kill(p.cmd.Process)
	var err error
	select {
	case err = <-received:
	case <-p.dead:
	case <-time.After(grace):
	}
	closeFile(stdout)
	closeFile(p.stdin)
	if !is[*ConnectError](err) {
		err = p.obituary()
	}
	p.die(err)
}

func (p *process) obituary() error {
	state := p.cmd.ProcessState
	if !closed(p.greeted) {
		const commandNotFound = 127
		if state.ExitCode() == commandNotFound {
			return p.connectError("cldbg must be installed there and on the PATH")
		}
		return p.connectError(fmt.Sprintf("it ended before the worker started (%v)", state))
	}
	crash := &CrashError{ExitCode: state.ExitCode(), Stderr: p.stderr.String(), Remote: p.remote}
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		crash.Signal = status.Signal().String()
	}
	return crash
}

func (p *process) connectError(reason string) error {
	command := p.remote
	if command == "" {
		command = os.Args[0] + " " + workerArgument
	}
	return &ConnectError{Command: command, Reason: reason, Stderr: p.stderr.String()}
}

// handshake finds the greeting behind whatever a login script printed.
func (p *process) handshake(in *bufio.Reader) error {
	const maxNoise = 1 << 20
	for skipped := 0; skipped < maxNoise; {
		line, err := in.ReadSlice('\n')
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return err
		}
		skipped += len(line)
		_, version, found := strings.Cut(string(line), greeting)
		switch {
		case !found:
		case version == protocolVersion+"\n":
			return nil
		case strings.HasSuffix(version, "\r\n"):
			return p.connectError("the command opens a terminal, which damages data; leave out -t or --pty")
		default:
			return p.connectError(fmt.Sprintf("the cldbg there speaks protocol %q and this one %q; install the same version on both",
				strings.TrimSpace(version), protocolVersion))
		}
	}
	return p.connectError("what answers is not a cldbg worker")
}

func (p *process) receive(in *bufio.Reader) error {
	if err := p.handshake(in); err != nil {
		return err
	}
	close(p.greeted)
	decoder := gob.NewDecoder(in)
	for {
		r := new(reply)
		if err := decoder.Decode(r); err != nil {
			return err
		}
		r.data = make([]byte, r.Payload)
		if len(r.data) >= 2*hugePage {
			adviseHugePages(r.data)
		}
		if _, err := io.ReadFull(in, r.data); err != nil {
			return err
		}
		if err := endMessage(in); err != nil {
			return err
		}
		p.mu.Lock()
		select {
		case p.waiting[r.ID].replies <- r:
		default: // the caller has left
		}
		p.mu.Unlock()
	}
}

// call sends a request and waits for its answer; started, if not nil, hears of a kernel's start.
// Only stopping the process interrupts the sending of a payload.
func (p *process) call(ctx context.Context, req request, raw payload, started func()) (*reply, error) {
	if raw != nil {
		req.Payload = uint64(raw.Size())
	}
	replies := make(chan *reply, 2)
	p.mu.Lock()
	p.lastID++
	req.ID = p.lastID
	p.waiting[req.ID] = pending{replies, req.Program}
	p.mu.Unlock()
	defer func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		delete(p.waiting, req.ID)
	}()
	if !closed(p.dead) {
		_ = p.requests.send(req, raw) // a broken pipe means that the worker died, and supervise says why
	}
	for {
		var r *reply
		select {
		case r = <-replies:
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-p.dead:
			if len(replies) == 0 {
				return nil, p.cause
			}
			r = <-replies
		}
		if r.Broken {
			p.stop(errInterrupted)
		}
		if !r.Started {
			return r, r.Failure.err()
		}
		if started != nil {
			started()
		}
	}
}

// activity returns how many calls were ever made, and whether all have been answered.
func (p *process) activity() (calls uint64, idle bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.lastID, len(p.waiting) == 0
}

// die records why the worker is gone, and reports whether that is news.
func (p *process) die(cause error) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.cause != nil {
		return false
	}
	p.cause = cause
	programs := map[uint64]bool{}
	for _, call := range p.waiting {
		programs[call.program] = true
	}
	delete(programs, 0)
	p.crowded = len(programs) > 1
	close(p.dead)
	return true
}

// stop ends the worker; calls in flight fail with cause.
func (p *process) stop(cause error) {
	if !p.die(cause) {
		return
	}
	closeFile(p.stdin)
	if p.remote == "" {
		kill(p.cmd.Process)
		return
	}
	terminate(p.cmd.Process)
	go func() {
		select {
		case <-p.reaped:
		case <-time.After(grace):
			kill(p.cmd.Process)
		}
	}()
}

func closed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}

// A tail keeps the end of what is written to it.
type tail struct {
	mu   sync.Mutex
	text []byte
}

func (t *tail) Write(b []byte) (int, error) {
	const keep = 2000
	t.mu.Lock()
	defer t.mu.Unlock()
	t.text = append(t.text, b...)
	t.text = t.text[max(0, len(t.text)-keep):]
	return len(b), nil
}

func (t *tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return string(t.text)
}
