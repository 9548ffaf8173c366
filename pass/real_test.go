package pass

import (
	"context"
	"slices"
	"strings"
	"testing"

	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/internal/devicetest"
	"github.com/cldbg/cldbg/launch"
	"github.com/cldbg/cldbg/launch/span"
)

func openBytes(t *testing.T, source string, options Options) *Runner {
	r := &launch.Recording{
		Files: []*diag.File{diag.TextFile("k.cl", source)}, Kernel: "k", Dims: 1, Global: [3]uint64{4}, Local: [3]uint64{4},
		Args: []launch.Arg{{Kind: launch.Buffer, Size: 64, Memory: &launch.Memory{Size: 64, Data: make([]byte, 64)}}},
	}
	return must(Open(t.Context(), devicetest.Connect(t), must(r.Request(launch.Flags{}))(t), options))(t)
}

func TestTheRealLaunchIsCompared(t *testing.T) {
	t.Parallel()
	for _, stray := range []byte{0, 9} {
		outputs := append([]byte{1, 1, 1, 1, 0, stray}, make([]byte, 58)...)
		made := &RealLaunch{Outputs: func(context.Context) map[int][]byte { return map[int][]byte{0: outputs} }}
		report := must(openBytes(t, "kernel void k(global uchar *a) { a[get_global_id(0)] = 1; }", Options{Real: made}).Survey(t.Context()))(t)
		if f := made.Departure; len(report.Findings) > 0 || (f != nil) != (stray != 0) || f != nil && !strings.HasPrefix(f.Message, "a[5] is 9") {
			t.Errorf("with %d: %+v, %+v", stray, report.Findings, f)
		}
	}
}

func TestFootprintHasEveryKindOfAccess(t *testing.T) {
	t.Parallel()
	runner := openBytes(t, `kernel void k(global int *a) {
		local int t[2];
		event_t e = async_work_group_copy(t, a + 2, 2, 0);
		wait_group_events(1, &e);
		e = async_work_group_copy(a + 4, t, 1, 0);
		wait_group_events(1, &e);
		if (get_global_id(0) > 0) return;
		atomic_inc(a);
		vstore2(vload2(3, a), 4, a);
		vstore_half(1.0f, 22, (global half *)a);
		((global int4 *)a)[3].z = 1;
	}`, Options{})
	use := must(Footprint(t.Context(), runner))(t)[0]
	bytes := func(bounds ...uint64) (set span.Set) {
		for pair := range slices.Chunk(bounds, 2) {
			set = set.Append(span.Span{Start: pair[0], End: pair[1]})
		}
		return set
	}
	if !slices.Equal(use.Read, bytes(0, 4, 8, 16, 24, 32)) || !slices.Equal(use.Written, bytes(0, 4, 16, 20, 32, 40, 44, 46, 56, 60)) {
		t.Errorf("read %v, written %v", []span.Span(use.Read), []span.Span(use.Written))
	}
}
