package replay

import (
	"context"
	"encoding/binary"
	"errors"
	"math"
	"os"
	"testing"

	"github.com/cldbg/cldbg/cl"
	"github.com/cldbg/cldbg/internal/devicetest"
	"github.com/cldbg/cldbg/launch"
	"github.com/cldbg/cldbg/pass"
	"github.com/cldbg/cldbg/record"
)

func TestMain(m *testing.M) {
	cl.RunWorkerIfAsked()
	os.Exit(m.Run())
}

// fickle is a device whose runs stop repeating each other once other is set.
type fickle struct {
	Tracer
	other Tracer
}

func (f *fickle) Trace(ctx context.Context, item uint64, from record.Position) (*record.Window, error) {
	if f.other != nil {
		return f.other.Trace(ctx, item, from)
	}
	return f.Tracer.Trace(ctx, item, from)
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// The kernel scatters enough stores to fill several windows and to have its marks thinned.
func TestEvictedWindowsAndThinnedMarksComeBack(t *testing.T) {
	ctx, client := t.Context(), devicetest.Connect(t)
	request := must(launch.Load("testdata/scatter.cl", launch.Flags{}))
	options := pass.Options{Timeout: request.Timeout}
	runner := must(pass.Open(ctx, client, request, options))
	device, table := &fickle{Tracer: runner}, runner.Table
	h := New(NewLayout(table, runner.Launch(), nil), device, 0, nil, func(string) {})
	end := must(h.At(ctx, math.MaxUint64))
	whole := h.tracks[0]
	if !end.Ended || len(whole.windows) < 2 || len(whole.marks) >= whole.windows[len(whole.windows)-1].length/markInterval {
		t.Fatalf("ended: %v, with %d windows and %d marks", end.Ended, len(whole.windows), len(whole.marks))
	}

	const length = 1 << 18
	out := Extent{table.Buffer(table.Kernel.Params[0]), 0, 4 * length}
	for _, round := range []uint32{700_000, 3, 250_000} {
		h.Trim()
		want := make([]uint32, length)
		for i := range round {
			want[i*7919%length] = i + 1
		}
		got := must(h.At(ctx, 1+3*uint64(round))).Read(out).Data
		for i := range want {
			if n := binary.LittleEndian.Uint32(got[4*i:]); n != want[i] {
				t.Fatalf("before round %d, out[%d] = %d, want %d", round, i, n, want[i])
			}
		}
	}

	device.other = must(pass.New(client, runner.Program, must(runner.Launch().WithArg("stride=13")), options))
	whole.evict(0)
	if _, err := h.At(ctx, 5); !errors.Is(err, pass.ErrDiverged) {
		t.Errorf("a window from another run gave %v", err)
	}
}
