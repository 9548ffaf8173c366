// Package capture turns the OpenCL calls of another program into a history, and its launches into recordings.
//
// The program runs with a loader layer (layer/layer.c), which reports its calls and lets this package make calls on
// its threads. process.go follows the reports. Sources are noted at the build (source.go). At a launch (launches.go),
// the memory that is not known yet is copied by commands queued around the kernel (snapshot.go). The program does not
// wait for these, nor for what becomes of the launch (pipeline.go). Small launches that are alike are not even asked about (grants.go).
package capture

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"runtime"

	"github.com/cldbg/cldbg/clc"
	"github.com/cldbg/cldbg/history"
	"github.com/cldbg/cldbg/launch"
)

// A Selection chooses launches. The zero Selection chooses all.
type Selection struct {
	Kernel      string
	First, Last uint64 // numbers of launches; a zero Last sets no end
}

func (s Selection) isOver(number uint64) bool { return s.Last != 0 && number > s.Last }

// Has reports whether a launch is selected.
func (s Selection) Has(kernel string, number uint64) bool {
	return (s.Kernel == "" || s.Kernel == kernel) && number >= s.First && !s.isOver(number)
}

// next returns the first number after a launch's at which its kernel may be selected.
func (s Selection) next(kernel string, number uint64) uint64 {
	if next := max(number+1, s.First); s.Has(kernel, next) {
		return next
	}
	return math.MaxUint64
}

// Config says what to run and what to do with its commands.
type Config struct {
	Command        []string
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	Select         Selection

	// Trim leaves out the end of a large buffer, if the source shows that a launch stays well before it.
	Trim bool

	// Compile runs the front end for a device. It is called once for each build.
	Compile func(ctx context.Context, device launch.Device, source launch.Source) (*clc.Program, error)

	// Want, if set, can refuse a selected launch before its memory is copied. It and Compile hold the program up, and never overlap.
	Want func(*history.Launch) bool

	// RefusalsHold says that Want, once it has refused a launch, would refuse all later ones of its kernel. It is then not asked.
	RefusalsHold bool

	// Take gets each command in order, on a goroutine of its own, while the program goes on.
	// A launch comes as soon as its inputs are there, so one that crashes or hangs is not lost. An error ends the program.
	// Its memory is only lent until Take returns; see launch.Recording.Keep.
	Take func(Entry) error

	// Preview, if set, is shown all the entries that are ready, just before Take gets the first of them.
	Preview func([]Entry)

	// Waiting, if set, is told on that goroutine which launch the device is awaited for, and then nil.
	Waiting func(*history.Command)
}

// An Entry is one of the program's commands. The other fields are for a launch.
type Entry struct {
	*history.Command

	// Recording is nil if the launch could not be captured. One that was not selected
	// has it only if it may be the first to write some bytes.
	Recording *launch.Recording
	Err       error // why it could not
	Explained bool  // a fault of this command or of the last says so too

	Device     launch.Device
	SourcePath string   // of a file that holds the main source, or ""
	Folder     string   // the working directory of the build
	Packages   []string // the folders of the Python packages that the program has loaded code from

	// Faithful says that the kernel cannot tell a replay from this launch, by its groups or by a macro.
	Faithful bool

	// Sums holds the checksums of each argument. Those of the outputs are there only if the launch had ended when it was handed over.
	Sums []launch.Checksums

	// Outputs waits for the program's own launch, and returns the arguments that it may have written.
	// It returns nil if ctx or the program ends first. It can be called only during Take.
	Outputs func(ctx context.Context) map[int][]byte
}

// A Summary says how the program ran.
type Summary struct {
	Loaded   bool   // the program loaded the layer
	Launches uint64 // selected or not
	Unseen   uint64 // of those, the ones that a process made once it could no longer tell cldbg
	State    *os.ProcessState
	Threaded bool // it gave commands from several threads

	Last       *history.Command // launch, or nil
	Unfinished *history.Command // the first captured launch that did not end, or nil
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
	if err := errors.Join(writeControl(controlPath), os.WriteFile(filepath.Join(folder, assertHeader), nil, 0o600)); err != nil {
		return Summary{}, err
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	program, err := config.command(ctx, folder, layer)
	if err != nil {
		return Summary{}, err
	}
	listener, err := net.Listen("unix", filepath.Join(folder, "socket"))
	if err != nil {
		return Summary{}, err
	}

	s := &server{Config: config, ctx: ctx, cancel: cancel, folder: folder, layer: layer}
	if s.Waiting == nil {
		s.Waiting = func(*history.Command) {}
	}
	s.pipeline = newPipeline(ctx, s.deliver, s.Waiting)
	stop := s.serve(listener)
	err = program.Run()
	stop()
	if program.ProcessState == nil {
		return Summary{}, fmt.Errorf("cannot run the program: %w", err)
	}
	if cause := context.Cause(ctx); errors.Is(cause, errNoRing) {
		return Summary{}, cause
	}
	counts, err := readControl(controlPath)
	return Summary{
		Loaded: counts.Loads > 0, Launches: counts.Launches, Unseen: counts.Launches - min(s.launches.Load(), counts.Launches), State: program.ProcessState,
		Threaded: s.threaded.Load(), Last: s.pipeline.last, Unfinished: s.pipeline.unfinished,
	}, errors.Join(s.failure, err)
}

var plainPath = regexp.MustCompile(`^/[\w/.-]*$`)

// shortTempDir returns a folder whose path leaves room for a socket's, and can stand in build options.
func shortTempDir() string {
	if dir := os.TempDir(); len(dir) < 60 && plainPath.MatchString(dir) {
		return dir
	}
	return "/tmp"
}
