// Package capture turns the launches of another program into recordings.
//
// The program runs with an OpenCL loader layer (layer/layer.c), which stops a thread at each build
// and each selected launch and lets this package make OpenCL calls on it. Sources are noted at the
// build (source.go). At a launch, the arguments are read (args.go) and their memory is copied by
// commands that are queued just ahead of the kernel (snapshot.go). server.go answers the threads.
package capture

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"runtime"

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

	// Compile runs the front end for a device. It is called once for each build.
	Compile func(ctx context.Context, device launch.Device, source launch.Source) (*clc.Program, error)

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
	Device launch.Device

	SourcePath string // of a file that holds the main source, or ""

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
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	program, err := config.command(ctx, folder, layer)
	if err != nil {
		return Summary{}, err
	}
	listener, err := net.Listen("unix", filepath.Join(folder, "socket"))
	if err != nil {
		return Summary{}, err
	}

	s := &server{
		Config: config, ctx: ctx, cancel: cancel, folder: folder,
		builds: map[objectID]*build{}, devices: map[objectID]launch.Device{}, postponed: map[word][]*snapshot{},
	}
	stop := s.serve(listener)
	err = program.Run()
	stop()
	if program.ProcessState == nil {
		return Summary{}, fmt.Errorf("cannot run the program: %w", err)
	}
	counts, err := readControl(controlPath)
	return Summary{Loaded: counts.Loads > 0, Launches: counts.Launches, State: program.ProcessState}, errors.Join(s.failure, err)
}

var plainPath = regexp.MustCompile(`^/[\w/.-]*$`)

// shortTempDir returns a folder whose path leaves room for a socket's, and can stand in build options.
func shortTempDir() string {
	if dir := os.TempDir(); len(dir) < 60 && plainPath.MatchString(dir) {
		return dir
	}
	return "/tmp"
}
