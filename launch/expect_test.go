package launch_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cldbg/cldbg/clc"
	"github.com/cldbg/cldbg/launch"
)

func bytesOf(values any) []byte {
	data, _ := binary.Append(nil, binary.LittleEndian, values)
	return data
}

func TestReferencesFromNumPy(t *testing.T) {
	const c, fortran = "False", "True"
	for _, test := range []struct {
		param, arg, dtype, order, shape string
		file, want                      any // or a part of the error
	}{
		{"global float *a", "a[2]", "<f8", c, "2,", []float64{0.1, 2}, []float32{0.1, 2}},
		{"global float *a", "", "<f4", fortran, "2, 2", []float32{1, 2, 3, 4}, []float32{1, 3, 2, 4}},
		{"global uchar *a", "a[2]", "<i8", c, "2,", []int64{1, 255}, []uint8{1, 255}},
		{"global float3 *a", "a[1]", "<f8", c, "1, 3", []float64{1, 2, 3}, []float32{1, 2, 3, 0}},
		{"write_only image2d_t a", "a[2,1]:R/UNORM_INT8", "<f8", c, "1, 2", []float64{0, 1}, []uint8{0, 255}},
		{"global uchar *a", "a[2]", "<i8", c, "2,", []int64{1, 256}, "256 at index 1 does not fit uchar"},
		{"global int *a", "a[1]", "<f8", c, "1,", []float64{1}, "holds float64 where int needs int32"},
		{"global float *a", "a[3]", "<f4", c, "2,", []float32{1, 2}, "has 2 elements of float, but a has 3"},
		{"global float4 *a", "a[3]", "<f4", c, "4, 3", make([]float32, 12), "must hold the 4 lanes of float4"},
		{"write_only image2d_t a", "a[2,1]:R/FLOAT", "<f4", c, "2, 1", []float32{0, 1}, "needs (1,2,1), with rows before columns"},
	} {
		dir := t.TempDir()
		source, reference := filepath.Join(dir, "k.cl"), filepath.Join(dir, "want.npy")
		header := fmt.Sprintf("{'descr': '%s', 'fortran_order': %s, 'shape': (%s), }\n", test.dtype, test.order, test.shape)
		must(t, os.WriteFile(source, []byte("kernel void k("+test.param+") {}"), 0o644))
		must(t, os.WriteFile(reference, fmt.Appendf(nil, "\x93NUMPY\x01\x00%s%s%s", bytesOf(uint16(len(header))), header, bytesOf(test.file)), 0o644))
		request, err := launch.Load(source, launch.Flags{Args: strings.Fields(test.arg), Expect: []string{"a=@" + reference}})
		must(t, err)
		program, err := clc.Compile(request.Input(nil))
		must(t, err)
		l, err := request.Resolve(program, launch.Limits{})
		must(t, err)
		expected, err := launch.Expectations(l)
		if part, refused := test.want.(string); refused {
			if err == nil || !strings.Contains(err.Error(), part) {
				t.Errorf("%s from %s (%s): %v, want %q", test.param, test.dtype, test.shape, err, part)
			}
		} else if want := bytesOf(test.want); err != nil || !bytes.Equal(expected[0].Want.Bytes(), want) || l.Args[0].Size != uint64(len(want)) {
			t.Errorf("%s from %s (%s): %v, %v", test.param, test.dtype, test.shape, expected, err)
		}
	}
}
