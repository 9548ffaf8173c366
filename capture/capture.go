// Package capture turns the launches of another program into recordings.
//
// The program runs with an OpenCL loader layer (layer/layer.c), which stops a thread at each build
// and each selected launch and lets this package make OpenCL calls on it. Sources are noted at the
// build (source.go). At a launch, the arguments are read (args.go) and their memory is copied by
// commands that are queued just ahead of the kernel (snapshot.go).
package capture

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"sync"
	"syscall"
	"time"

	"github.com/cldbg/cldbg/clc"
	"github.com/cldbg/cldbg/launch"
)

// A Selection chooses launches. The zero Selection chooses all.
type Selection struct {
	Kernel      string
	First, Last uint64 // numbers of launches; a zero Last sets no end
}

// Config says what to run and what to do with its launches.
type Config struct {
	Command        []string
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	Select         Selection

	// Compile runs the front end for the device of this name. It is called once for each build.
	Compile func(ctx context.Context, device string, source launch.Source) (*clc.Program, error)

	// Want, if set, can refuse a selected launch before its memory is copied.
	Want func(kernel string) bool

	// Take gets each launch before its kernel starts, so a kernel that crashes the program is not lost.
	// An error ends the program. Calls of Compile, Want and Take never overlap.
	Take func(Launch) error
}

// A Launch is one that the program made.
type Launch struct {
	Number uint64 // among all the program's launches, from 1
	Kernel string
	Device string

	Recording *launch.Recording // nil if it could not be captured
	Err       error             // why not
}

// A Summary says how the program ran.
type Summary struct {
	Loaded   bool   // the program loaded the layer
	Launches uint64 // selected or not
	State    *os.ProcessState
}

// Run runs the program to its end. Cancelling ctx ends the program, and is not an error.
func Run(ctx context.Context, config Config) (Summary, error) {
	if runtime.GOOS != "linux" {
		return Summary{}, errors.New("launches can be captured only on Linux")
	}
	folder, err := os.MkdirTemp(shortTempDir(), "cldbg")
	if err != nil {
		return Summary{}, err
	}
	defer func() { _ = os.RemoveAll(folder) }()
	layer, err := buildLayer(ctx, folder)
	if err != nil {
		return Summary{}, err
	}
	controlPath := filepath.Join(folder, "control")
	if err := errors.Join(writeControl(controlPath, config.Select), os.WriteFile(filepath.Join(folder, assertHeader), nil, 0o600)); err != nil {
		return Summary{}, err
	}
	listener, err := net.Listen("unix", filepath.Join(folder, "socket"))
	if err != nil {
		return Summary{}, err
	}

	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	s := &server{Config: config, ctx: ctx, cancel: cancel, folder: folder, builds: map[programID]*build{}, waiting: map[uint64]*snapshot{}}
	stop := s.serve(listener)
	program := config.command(ctx, folder, layer)
	err = program.Run()
	stop()
	if program.ProcessState == nil {
		return Summary{}, fmt.Errorf("cannot run the program: %w", err)
	}
	counts, err := readControl(controlPath)
	return Summary{Loaded: counts.Loads > 0, Launches: counts.Launches, State: program.ProcessState}, errors.Join(s.failure, err)
}

// shortTempDir returns a folder whose path leaves room for a socket's, and can stand in build options.
func shortTempDir() string {
	if dir := os.TempDir(); len(dir) < 60 && plainPath.MatchString(dir) {
		return dir
	}
	return "/tmp"
}

func (c Config) command(ctx context.Context, folder, layer string) *exec.Cmd {
	if others := os.Getenv("OPENCL_LAYERS"); others != "" {
		layer += string(filepath.ListSeparator) + others
	}
	cmd := exec.CommandContext(ctx, c.Command[0], c.Command[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = c.Stdin, c.Stdout, c.Stderr
	// PyOpenCL would build from its cache of binaries, which have no source.
	cmd.Env = append(os.Environ(), "OPENCL_LAYERS="+layer, "CLDBG_CAPTURE="+folder, "PYOPENCL_NO_CACHE=1")
	cmd.Env = append(cmd.Env, preferLayers(loaders(ctx), folder)...)
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	cmd.WaitDelay = 2 * time.Second
	return cmd
}

// A server answers the program's threads.
type server struct {
	Config
	ctx    context.Context
	cancel func()
	folder string

	callbacks sync.Mutex // held around Compile, Want and Take
	failure   error      // the first of Take

	mu      sync.Mutex
	builds  map[programID]*build
	waiting map[uint64]*snapshot // for a thread to resume them, by the launch's number
}

// serve answers until stop is called, which waits for the launches that have been captured whole.
func (s *server) serve(listener net.Listener) (stop func()) {
	ended, end := context.WithCancel(context.Background())
	var threads sync.WaitGroup
	threads.Go(func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			threads.Go(func() {
				hangUp := func() { _ = conn.Close() }
				defer hangUp()
				defer context.AfterFunc(ended, hangUp)() // a child may outlive the program
				s.answer(meet(conn))
			})
		}
	})
	return func() {
		_ = listener.Close()
		end()
		threads.Wait()
		for _, snapshot := range s.waiting {
			s.refuse(snapshot.Launch, errNeverStarted)
		}
	}
}

func (s *server) answer(t *thread) {
	switch {
	case t.err != nil:
	case t.slot == buildProgram || t.slot == compileProgram:
		t.leave(s.onBuild(t))
	case t.slot == linkProgram:
		t.leave(s.onLink(t))
	case t.slot == enqueueKernel:
		t.leave(s.onLaunch(t))
	case t.slot == resumed:
		s.finish(t, s.claim(t.number))
		t.leave(0)
	}
}

func (s *server) wants(kernel string) bool {
	s.callbacks.Lock()
	defer s.callbacks.Unlock()
	return s.ctx.Err() == nil && (s.Want == nil || s.Want(kernel))
}

func (s *server) deliver(l Launch) {
	s.callbacks.Lock()
	defer s.callbacks.Unlock()
	if s.ctx.Err() != nil {
		return
	}
	if err := s.Take(l); err != nil && s.ctx.Err() == nil {
		s.failure = err
		s.cancel()
	}
}

func (s *server) refuse(l Launch, why error) {
	l.Recording, l.Err = nil, why
	s.deliver(l)
}
