package capture_test

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cldbg/cldbg/capture"
	"github.com/cldbg/cldbg/clc"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/internal/devicetest"
	"github.com/cldbg/cldbg/launch"
)

func buildHost(t testing.TB) string {
	devicetest.Need(t)
	path := filepath.Join(t.TempDir(), "a host")
	if out, err := exec.Command("cc", "testdata/host.c", "-o", path, "-pthread", "-lOpenCL").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return path
}

type outcome struct {
	capture.Summary
	launches []capture.Entry
	stdout   string
	compiles int
}

// narrowLocal stands for a device whose local pointers take 4 bytes.
var narrowLocal = &types.PointerFormats{
	types.Private: {Size: 8}, types.Local: {Size: 4}, types.Global: {Size: 8}, types.Constant: {Size: 8}, types.Generic: {Size: 8},
}

func run(t testing.TB, selection capture.Selection, command ...string) outcome {
	devicetest.Need(t)
	t.Helper()
	var o outcome
	var stdout bytes.Buffer
	var err error
	o.Summary, err = capture.Run(t.Context(), capture.Config{
		Command: command, Stdout: &stdout, Stderr: os.Stderr, Select: selection,
		Compile: func(_ context.Context, _ launch.Device, source launch.Source) (*clc.Program, error) {
			o.compiles++
			return clc.CompileFor(source.Input(nil), narrowLocal)
		},
		Take: func(e capture.Entry) error {
			if e.Launch != nil && e.Launch.Selected {
				o.launches = append(o.launches, e)
			}
			if e.Recording != nil {
				e.Recording.Keep()
			}
			return nil
		},
	})
	if err != nil {
		t.Fatal(err)
	}
	slices.SortFunc(o.launches, func(a, b capture.Entry) int { return cmp.Compare(a.Launch.Number, b.Launch.Number) })
	o.stdout = stdout.String()
	return o
}

// scenario runs one of testdata/host.c, all of whose launches can be captured.
func scenario(t *testing.T, name, wantOutput string, wantLaunches int) outcome {
	t.Helper()
	o := run(t, capture.Selection{}, buildHost(t), name)
	if o.stdout != wantOutput || len(o.launches) != wantLaunches || !o.State.Success() {
		t.Fatalf("%d launches, output %q, %v", len(o.launches), o.stdout, o.State)
	}
	for _, l := range o.launches {
		if l.Err != nil {
			t.Fatalf("launch %d: %v", l.Launch.Number, l.Err)
		}
	}
	return o
}

func first(arg launch.Arg) uint32 { return binary.LittleEndian.Uint32(arg.Bytes()) }

func TestArgumentsOfEveryKind(t *testing.T) {
	r := scenario(t, "arguments", "3821\n", 1).launches[0].Recording
	if r.Dims != 2 || r.Offset != [3]uint64{5, 6} || r.Global != [3]uint64{1, 1} || r.Local != [3]uint64{} {
		t.Errorf("ranges: %+v", r)
	}
	a := r.Args
	for i, want := range map[int]uint32{0: 256, 1: 512, 2: 2048, 3: 2048, 4: 1000, 7: 1, 9: 77} {
		if got := first(a[i]); got != want {
			t.Errorf("argument %d starts with %d, want %d", i, got, want)
		}
	}
	for what, ok := range map[string]bool{
		"overlapping sub-buffers": a[0].Memory == a[1].Memory && a[0].Memory.Size == 3072 && a[1].Offset == 1024,
		"a buffer passed twice":   a[2].Memory == a[3].Memory && a[2].Memory.Size == 8,
		"access flags":            a[0].ReadOnly && !a[9].ReadOnly,
		"local memory":            a[5].Kind == launch.Local && a[5].Size == 48,
		"null":                    a[6].Kind == launch.Null,
		"image":                   a[7].Image.Height == 2 && a[7].Size == 64 && a[7].Bytes()[60] == 16,
		"sampler":                 a[8].Sampler == launch.Sampling{Addressing: 0x1132, Filter: 0x1140},
	} {
		if !ok {
			t.Errorf("wrong: %s", what)
		}
	}
	if err := r.Save(filepath.Join(t.TempDir(), "k.cldbg")); err != nil {
		t.Error(err)
	}
}

func TestMemoryIsReadAfterTheEventsThatALaunchWaitsFor(t *testing.T) {
	for i, l := range scenario(t, "events", "42\n", 2).launches {
		if got := first(l.Recording.Args[0]); got != uint32(40+i) {
			t.Errorf("launch %d found %d", l.Launch.Number, got)
		}
	}
}

func TestManyLaunchesWaitForOneEvent(t *testing.T) {
	for i, l := range scenario(t, "gated", "100\n", 100).launches {
		if got := first(l.Recording.Args[0]); got != uint32(i) {
			t.Fatalf("launch %d found %d", l.Launch.Number, got)
		}
	}
}

func TestPointerSizesAreRecorded(t *testing.T) {
	got := scenario(t, "pixels", "6\n", 1).launches[0].Recording.PointerSizes
	if !maps.Equal(got, launch.PointerSizes{"local": 4}) {
		t.Errorf("got %v", got)
	}
}

func TestImageOnABuffer(t *testing.T) {
	if image := scenario(t, "pixels", "6\n", 1).launches[0].Recording.Args[1]; first(image) != 5 || image.Size != 16 {
		t.Errorf("got %+v", image)
	}
}

func TestLinkedPartsAreJoinedUnlessTheirMacrosClash(t *testing.T) {
	o := run(t, capture.Selection{}, buildHost(t), "parts")
	if o.stdout != "21\n111\n" || len(o.launches) != 2 {
		t.Fatalf("%d launches, output %q", len(o.launches), o.stdout)
	}
	if l := o.launches[0]; l.Err != nil || len(l.Recording.Files) != 4 {
		t.Errorf("the first: %+v", l)
	}
	if err := o.launches[1].Err; err == nil || !strings.Contains(err.Error(), "macros would change") {
		t.Errorf("the second: %v", err)
	}
}

// The script ends while its child is in the middle of a launch.
func TestAChildMayOutliveTheProgram(t *testing.T) {
	release, script := pipe(t)
	output, child := pipe(t)
	_, err := capture.Run(t.Context(), capture.Config{
		Command: []string{"sh", "-c", `"$0" many 500 & read line`, buildHost(t)}, Stdin: release, Stdout: child,
		Compile: func(_ context.Context, _ launch.Device, source launch.Source) (*clc.Program, error) {
			return clc.CompileFor(source.Input(nil), narrowLocal)
		},
		Take: func(e capture.Entry) error {
			if e.Launch != nil && script.Close() == nil {
				time.Sleep(200 * time.Millisecond)
			}
			return nil
		},
	})
	if err = errors.Join(err, child.Close()); err != nil {
		t.Fatal(err)
	}
	if printed, err := io.ReadAll(output); string(printed) != "500\n" {
		t.Errorf("the child printed %q, %v", printed, err)
	}
}

func pipe(t *testing.T) (r, w *os.File) {
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = r.Close(), w.Close() })
	return r, w
}

func TestThreads(t *testing.T) {
	o := scenario(t, "threads", "", 40)
	found := map[uint32]int{}
	for _, l := range o.launches {
		found[first(l.Recording.Args[0])]++
	}
	if !slices.Equal(slices.Collect(maps.Values(found)), slices.Repeat([]int{4}, 10)) || o.compiles != 1 {
		t.Errorf("counters seen: %v; %d compiles", found, o.compiles)
	}
}

func TestHeadersAreThoseOfTheBuild(t *testing.T) {
	t.Setenv("SCRATCH", t.TempDir())
	for _, l := range scenario(t, "headers", "6\n10\n", 2).launches {
		request, err := l.Recording.Request(launch.Flags{})
		if err == nil {
			_, err = clc.Compile(request.Input(nil))
		}
		if err != nil || len(l.Recording.Files) != 2 {
			t.Errorf("launch %d has %d files: %v", l.Launch.Number, len(l.Recording.Files), err)
		}
	}
}

func TestAssertsNeedNoIncludeAndOwnDefinitionsWin(t *testing.T) {
	for _, l := range scenario(t, "asserts", "20\n30\n", 2).launches {
		if len(l.Recording.Options) > 0 {
			t.Errorf("recorded the options %q", l.Recording.Options)
		}
	}
}

func TestUncapturableLaunchesAreNamed(t *testing.T) {
	o := run(t, capture.Selection{}, buildHost(t), "uncapturable")
	reasons := []string{"binary", "CL_INVALID_KERNEL_ARGS", "holds pointers", "CL_INVALID_WORK_GROUP_SIZE"}
	if o.stdout != "2\n-52\n-54\n" || len(o.launches) != len(reasons) {
		t.Fatalf("%d launches, output %q", len(o.launches), o.stdout)
	}
	for i, l := range o.launches {
		if l.Err == nil || !strings.Contains(l.Err.Error(), reasons[i]) {
			t.Errorf("launch %d of %s: %v, want %q", l.Launch.Number, l.Launch.Kernel, l.Err, reasons[i])
		}
	}
}

func TestALaunchThatCrashesTheProgramIsCaptured(t *testing.T) {
	o := run(t, capture.Selection{}, buildHost(t), "crash")
	if o.State.Success() || len(o.launches) != 1 || o.launches[0].Recording == nil {
		t.Errorf("got %+v", o)
	}
}

func TestSelection(t *testing.T) {
	host := buildHost(t)
	o := run(t, capture.Selection{Kernel: "inc", First: 7000, Last: 7001}, host, "many", "10000")
	if o.stdout != "10000\n" || o.Launches != 10000 || len(o.launches) != 2 || first(o.launches[0].Recording.Args[0]) != 6999 {
		t.Errorf("got %+v", o)
	}
	if o := run(t, capture.Selection{Kernel: "in"}, host, "many", "3"); len(o.launches) != 0 || o.Launches != 3 || !o.Loaded {
		t.Errorf("got %+v", o)
	}
	if o := run(t, capture.Selection{First: 4}, "sh", "-c", `"$0" many 3; "$0" many 2`, host); len(o.launches) != 2 {
		t.Errorf("two processes: %+v", o)
	}
	if run(t, capture.Selection{}, "true").Loaded {
		t.Error("a program without OpenCL loaded the layer")
	}
}

func TestAnErrorOfTakeEndsTheProgram(t *testing.T) {
	full := errors.New("the disk is full")
	summary, err := capture.Run(t.Context(), capture.Config{
		Command: []string{buildHost(t), "many", "2000000000"},
		Compile: func(context.Context, launch.Device, launch.Source) (*clc.Program, error) { return nil, full },
		Take:    func(l capture.Entry) error { return l.Err },
	})
	if !errors.Is(err, full) || summary.State.Success() {
		t.Errorf("got %v, %v", summary.State, err)
	}
}
