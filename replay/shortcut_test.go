package replay

import (
	"errors"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cldbg/cldbg/cl"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/internal/devicetest"
	"github.com/cldbg/cldbg/internal/kernelgen"
	"github.com/cldbg/cldbg/launch"
	"github.com/cldbg/cldbg/pass"
	"github.com/cldbg/cldbg/record"
)

var (
	kernels   = flag.Int("kernels", 2, "how many generated kernels to take shortcuts in")
	firstSeed = flag.Uint64("first", 0, "the seed of the first")
)

// launched gives fresh histories of one launch.
type launched struct {
	client *cl.Client
	runner *pass.Runner
	layout *Layout
}

func openLaunch(t *testing.T, path string, flags launch.Flags) launched {
	request := must(launch.Load(path, flags))
	client := devicetest.Connect(t)
	runner := must(pass.Open(t.Context(), client, request, pass.Options{Timeout: request.Timeout}))
	return launched{client, runner, NewLayout(runner.Table, runner.Launch(), func(*record.Object) []byte { return nil })}
}

func (l launched) history(item uint64) *History {
	return New(l.layout, l.runner, item, nil, func(string) {})
}

// sameState compares all that a state shows.
func sameState(t *testing.T, got, want *State) {
	t.Helper()
	where := func(s *State) []any {
		return []any{s.Step, s.Clock, s.Barriers, s.Frames, s.LineStart, s.Ended, s.Place(), s.iterations}
	}
	equal(t, fmt.Sprint("the state at step ", want.Step), where(got), where(want))
	layout := want.history.layout
	for _, o := range layout.Table.Objects[1:] {
		x := Extent{o, 0, layout.Size(o)}
		a, doubtA := got.See(x)
		b, doubtB := want.See(x)
		whole := types.ArrayOf(o.Type, int(x.Size)/o.Type.Size())
		if !slices.Equal(a.Status, b.Status) || doubtA != doubtB || !got.value(o, whole).Same(want.value(o, whole)) {
			t.Fatalf("at step %d, %s differs:\n%.200v, doubt %d\n%.200v, doubt %d", want.Step, o.Name, fmt.Sprint(a), doubtA, fmt.Sprint(b), doubtB)
		}
	}
}

// compareShortcuts enters a work-item at random steps, and holds what it finds there, after and before against a whole replay.
func (l launched) compareShortcuts(t *testing.T, random *rand.Rand, count int) {
	ctx, item := t.Context(), random.Uint64N(l.runner.Launch().Items())
	whole := l.history(item)
	steps := must(whole.At(ctx, math.MaxUint64)).Step
	for i := range count {
		want, quick := must(whole.At(ctx, 1+random.Uint64N(steps-1))), l.history(item)
		guess := want.Barriers + uint32(i%2) // one that is too high must do no harm
		if err := quick.SkipTo(ctx, want.Place(), guess); err != nil {
			t.Fatalf("work-item %d, step %d: %v", item, want.Step, err)
		}
		got := quick.tracks[1].marks[0].Clone()
		if got.Step > want.Step || got.Step+1000 < want.Step {
			t.Fatalf("the shortcut to step %d begins at step %d", want.Step, got.Step)
		}
		sameState(t, got, must(whole.At(ctx, got.Step)))
		if err := got.RunTo(ctx, want.Step, nil); err != nil {
			t.Fatal(err)
		}
		sameState(t, got, want)
		sameState(t, must(quick.Seek(ctx, want.Place())), want)
		later := want.Step + random.Uint64N(100)
		sameState(t, must(quick.At(ctx, later)), must(whole.At(ctx, later)))
		if i > 0 {
			continue
		}
		equal(t, "the builds agree", must(whole.SkipsAlike(ctx, want)), true)
		for _, o := range l.layout.Table.Objects[1:] {
			x := Extent{o, 0, min(l.layout.Size(o), 4)}
			a, b := must(quick.LastWrite(ctx, x, got)), must(whole.LastWrite(ctx, x, want))
			if (a == nil) != (b == nil) || a != nil && (a.Statement != b.Statement || a.Pos != b.Pos) {
				t.Errorf("the last write to %s before step %d is %+v, want %+v", o.Name, want.Step, a, b)
			}
		}
		for _, step := range []uint64{want.Step - 1, math.MaxUint64} {
			sameState(t, must(quick.At(ctx, step)), must(whole.At(ctx, step)))
		}
		equal(t, "output", quick.Output(0, steps), whole.Output(0, steps))
		equal(t, "faults", len(quick.Faults()), len(whole.Faults()))
		equal(t, "visits", quick.lastVisit, whole.lastVisit)
	}
}

func TestShortcutsInGeneratedKernels(t *testing.T) {
	for seed, left := *firstSeed, *kernels; left > 0; seed++ {
		k := kernelgen.Generate(seed).Unfused()
		if source := k.Source(); strings.Contains(source, "goto") || strings.Contains(source, "atomic") {
			continue
		}
		left--
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			dir := t.TempDir()
			err := errors.Join(os.WriteFile(filepath.Join(dir, "k.cl"), []byte(k.Source()), 0o644), os.WriteFile(filepath.Join(dir, "k.sim"), []byte(k.Sim("k.cl")), 0o644))
			if err != nil {
				t.Fatal(err)
			}
			l, random := openLaunch(t, filepath.Join(dir, "k.sim"), launch.Flags{}), rand.New(rand.NewPCG(seed, 0))
			for range 3 {
				l.compareShortcuts(t, random, 8)
			}
		})
	}
}

func TestShortcutsInLongLoops(t *testing.T) {
	for _, kernel := range []string{"alone", "together", "ring"} {
		t.Run(kernel, func(t *testing.T) {
			openLaunch(t, "testdata/loops.cl", launch.Flags{Kernel: kernel}).compareShortcuts(t, rand.New(rand.NewPCG(1, 0)), 12)
		})
	}
}

func TestNoShortcutLosesAnything(t *testing.T) {
	ctx := t.Context()
	l := openLaunch(t, "testdata/loops.cl", launch.Flags{Kernel: "alone"})
	open := func(arg string) launched {
		runner := must(pass.New(l.client, l.runner.Program, must(l.runner.Launch().WithArg(arg)), pass.Options{Timeout: time.Minute}))
		runner.Table = l.runner.Table
		return launched{l.client, runner, l.layout}
	}
	end := must(l.history(0).At(ctx, math.MaxUint64)).Place()
	for _, arg := range []string{"print_at=19000", "stray_at=19000", "stride=32"} {
		if err := open(arg).history(0).SkipTo(ctx, end, 0); !errors.Is(err, record.ErrNoShortcut) {
			t.Errorf("with %s: %v", arg, err)
		}
	}
	duff := openLaunch(t, "testdata/loops.cl", launch.Flags{Kernel: "duff"})
	if err := duff.history(1).SkipTo(ctx, must(duff.history(1).At(ctx, 9)).Place(), 0); !errors.Is(err, record.ErrNoShortcut) {
		t.Errorf("in a loop that a switch jumps into: %v", err)
	}

	// A shortcut from a run with other values must not be joined to this one's trace.
	device := &fickle{Tracer: open("seed=2").runner, other: l.runner}
	h := New(l.layout, device, 0, nil, func(string) {})
	equal(t, "the builds agree", must(h.SkipsAlike(ctx, must(h.At(ctx, 5000)))), false)
	if err := h.SkipTo(ctx, end, 0); err != nil {
		t.Fatal(err)
	}
	steps, _ := h.Steps()
	if _, err := h.At(ctx, steps-100); !errors.Is(err, record.ErrDiverged) {
		t.Errorf("going back from another run's shortcut gave %v", err)
	}
}
