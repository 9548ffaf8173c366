package pass

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cldbg/cldbg/cl"
	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/instrument/lower"
	"github.com/cldbg/cldbg/instrument/recorder"
	"github.com/cldbg/cldbg/internal/devicetest"
	"github.com/cldbg/cldbg/launch"
)

func openText(t *testing.T, client *cl.Client, source string) *Runner {
	path := filepath.Join(t.TempDir(), "k.cl")
	must(path, os.WriteFile(path, []byte(source), 0o644))(t)
	return open(t, client, path, launch.Flags{})
}

func checkKinds(t *testing.T, r *Runner, want ...diag.Kind) []diag.Finding {
	t.Helper()
	findings := must(r.Survey(t.Context()))(t).Findings
	if !slices.EqualFunc(findings, want, func(f diag.Finding, kind diag.Kind) bool { return f.Kind == kind }) {
		t.Fatalf("got %v, want %v", findings, want)
	}
	return findings
}

func TestLocalMemoryMayBeFull(t *testing.T) {
	t.Parallel()
	client := devicetest.Connect(t)
	words := must(client.Device(t.Context()))(t).LocalMemory / 4
	r := openText(t, client, fmt.Sprintf(`// cldbg: --global 16 --local 8 --arg out[16] --arg n=8
		kernel void k(global int *out, int n) {
			local int all[%[1]d];
			if (get_local_id(0) >= n) return;
			for (int i = get_local_id(0); i < %[1]d; i += n) all[i] = i;
			barrier(CLK_LOCAL_MEM_FENCE);
			out[get_global_id(0)] = all[%[1]d - 1 - get_local_id(0)];
		}`, words))
	checkTransparent(t, r)
	checkKinds(t, must(New(client, r.Program, must(r.Launch().WithArg("n=7"))(t), Options{}))(t), diag.BarrierDivergence)
}

func TestParametersMayBeFull(t *testing.T) {
	t.Parallel()
	client := devicetest.Connect(t)
	words := (must(client.Device(t.Context()))(t).MaxParameterSize - 16) / 4
	r := openText(t, client, fmt.Sprintf(`// cldbg: --global 8 --arg out[8] --arg 'table={{3, 1, 4, 1, 5, 9, 2, 6}}' --arg scale=7
		typedef struct { int at[%d]; } Table;
		kernel void k(global long *out, long scale, Table table) { out[get_global_id(0)] = scale * table.at[get_global_id(0)]; }`, words))
	checkTransparent(t, r)
	if source := must(r.Source(recorder.Survey{}))(t); strings.Contains(source[strings.Index(source, "__kernel"):], "long scale_2,") {
		t.Error("the probed kernel takes more bytes of arguments than the device allows")
	}
}

func TestPrivateMemoryMayBeLarge(t *testing.T) {
	t.Parallel()
	checkTransparent(t, openText(t, devicetest.Connect(t), `// cldbg: --global 256 --local 256 --arg out[256]=i*70
		kernel void k(global int *out) {
			uchar own[24000];
			for (int i = 0; i < 24000; i++) own[i] = i * get_global_id(0);
			barrier(CLK_LOCAL_MEM_FENCE);
			out[get_global_id(0)] = own[out[get_global_id(0)]];
		}`))
}

const ids = `// cldbg: --global 12,10,6 --local 4,2,3 --offset 5,0,7 --arg out[720] --arg bad=720
	kernel void k(global uint *out, int bad) {
		uint hash = get_work_dim(), item = 0;
		for (int d = 3; d >= 0; d--) {
			size_t all[] = {get_global_id(d), get_local_id(d), get_group_id(d), get_global_size(d), get_local_size(d), get_num_groups(d), get_global_offset(d)};
			for (int i = 0; i < 7 && d < 3; i++) hash = hash * 31 + all[i];
			if (d < 3) item = item * get_global_size(d) + get_global_id(d) - get_global_offset(d);
		}
		out[item == bad ? 0 : item] = hash;
	}`

func TestASplitLaunchIsTheSameLaunch(t *testing.T) {
	t.Parallel()
	client := devicetest.Connect(t)
	r := openText(t, client, ids)
	r.options.watchdog = time.Second
	checkTransparent(t, r)

	// The first and the last group are in different launches.
	racing := must(New(client, r.Program, must(r.Launch().WithArg("bad=719"))(t), r.options))(t)
	if f := checkKinds(t, racing, diag.DataRace)[0]; !strings.Contains(f.Message, "in another group") {
		t.Error(f.Message)
	}
}

func TestALongLoopStopsShortOfTheWatchdog(t *testing.T) {
	t.Parallel()
	r := openText(t, devicetest.Connect(t), `// cldbg: --global 1 --arg out[1] --timeout 10m
		kernel void k(global ulong *out) { for (ulong i = 1; i != out[0]; i += 2); }`)
	r.options.watchdog = 100 * time.Millisecond
	if f := checkKinds(t, r, diag.Unchecked)[0]; !strings.Contains(f.Message, "watchdog") {
		t.Error(f.Message)
	}
}

const mirror = `// cldbg: --global 16 --local 8 --arg out[16]=i
	kernel void mirror(global int *out) {
		local int tile[8];
		if (out[get_global_id(0)] < 0) return;
		tile[get_local_id(0)] = out[get_global_id(0)];
		barrier(CLK_LOCAL_MEM_FENCE);
		out[get_global_id(0)] = tile[7 - get_local_id(0)];
	}`

func TestLeanBuildsComputeTheSame(t *testing.T) {
	t.Parallel()
	client := devicetest.Connect(t)
	for _, r := range []*Runner{openText(t, client, ids), openText(t, client, mirror)} {
		want := must(r.RealOutput(t.Context(), 0))(t)
		for thrift, findings := range map[lower.Thrift][]diag.Kind{lower.SparesGroup: nil, lower.SparesPrivate: {diag.Unchecked}} {
			r.thrift = thrift
			checkKinds(t, r, findings...)
			if got := must(r.Output(t.Context(), 0))(t); !bytes.Equal(got, want) {
				t.Errorf("%s differs at thrift %d", r.Table.Kernel.Name, thrift)
			}
		}
	}
}
