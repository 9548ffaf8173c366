package capture_test

import (
	"encoding/binary"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/cldbg/cldbg/capture"
	"github.com/cldbg/cldbg/cl"
	"github.com/cldbg/cldbg/internal/devicetest"
)

func TestMain(m *testing.M) {
	cl.RunWorkerIfAsked()
	os.Exit(m.Run())
}

func TestHeaderWithoutCldbg(t *testing.T) {
	client := devicetest.Connect(t)
	source := capture.Header() + `#line 1
		int twice(int x, global uint *failure) { assert_r0(x < 62); return 2 * x; }
		kernel void k(global int *out, global uint *failure) {
			int i = get_global_id(0);
			assert_r(i != 60 && i != 61);
			assert(i % 64 == i);
			out[i] = 1 + twice(i, failure);
			if (i == 0) PRINT("hello %d\n", i);
		}`
	for _, c := range []struct {
		options       string
		tail, failure []uint32
		lines         int
	}{
		{"-Werror", []uint32{119, 0, 0, 1, 1}, []uint32{0, 0, 0}, 5},
		{"-Werror -D CLDBG_FAILURE=failure -D CLDBG_QUIET", []uint32{119, 0, 0, 1, 1}, []uint32{4, ^uint32(60), 63}, 1},
		{"-Werror -D CLDBG_FAILURE=failure -D NDEBUG", []uint32{119, 121, 123, 125, 127}, []uint32{0, 0, 0}, 0},
	} {
		out, failure := &cl.Memory{Size: 256}, &cl.Memory{Size: 16}
		result, err := client.Run(t.Context(), cl.Job{
			Source: source, Options: c.options, Kernel: "k", Dims: 1, Global: [3]uint64{64}, Local: [3]uint64{32},
			Args: []cl.Arg{{Memory: out}, {Memory: failure}},
		})
		if err != nil {
			t.Fatal(err)
		}
		expect := func(m *cl.Memory, index uint64, want []uint32) {
			got := make([]uint32, len(want))
			data, err := client.Read(t.Context(), m, 4*index, uint64(4*len(want)))
			if err == nil {
				_, err = binary.Decode(data, binary.LittleEndian, got)
			}
			if err != nil || !slices.Equal(got, want) {
				t.Errorf("%s: got %v, %v; want %v", c.options, got, err, want)
			}
		}
		expect(out, 59, c.tail)
		expect(failure, 0, c.failure)
		const line = "line 4: group: [1,0,0], work-item: [28,0,0] Assertion `i != 60 && i != 61` failed.\n"
		if strings.Count(result.Output, "\n") != c.lines || c.lines > 1 && !strings.Contains(result.Output, line) {
			t.Errorf("%s: printed %q", c.options, result.Output)
		}
	}
}
