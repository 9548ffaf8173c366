package npy_test

import (
	"bytes"
	"encoding/binary"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/launch/npy"
)

func file(t testing.TB, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name+".npy"))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func record() *types.Type {
	r := &types.Record{Fields: []*types.Field{{Name: "tag", Type: types.Scalar(types.Char)}, {Name: "at", Type: types.VectorOf(types.Float, 3)}}}
	r.Layout(0)
	return &types.Type{Kind: types.Struct, Record: r}
}

func TestAgreesWithNumPy(t *testing.T) {
	var grid, records []byte
	for i := range uint16(24) {
		grid = binary.LittleEndian.AppendUint16(grid, i)
	}
	for _, tag := range []float32{1, 5} {
		records, _ = binary.Append(append(records, byte(tag), 0, 0, 0), binary.LittleEndian, []float32{0, 0, 0, tag + 1, tag + 2, tag + 3, 0})
	}
	for _, c := range []struct {
		files []string // the first is also what Write must give
		t     *types.Type
		shape []uint64
		want  []byte
	}{
		{[]string{"plain", "fortran", "big"}, types.VectorOf(types.Short, 4), []uint64{2, 3}, grid},
		{[]string{"half"}, types.VectorOf(types.Half, 3), []uint64{1}, []byte{0, 0x3c, 0, 0x40, 0, 0x42, 0, 0}},
		{[]string{"padded", "packed"}, record(), []uint64{2}, records},
	} {
		for _, name := range c.files {
			array, err := npy.Decode(file(t, name))
			if err != nil {
				t.Fatal(err)
			}
			if got, err := array.As(c.t); err != nil || !bytes.Equal(got, c.want) {
				t.Errorf("%s reads as %v, %v", name, got, err)
			}
		}
		var out bytes.Buffer
		if err := npy.Write(&out, c.t, c.shape, c.want); err != nil {
			t.Fatal(err)
		}
		// NumPy pads its headers further.
		if got, want := bytes.Fields(out.Bytes()[10:]), bytes.Fields(file(t, c.files[0])[10:]); !slices.EqualFunc(got, want, bytes.Equal) {
			t.Errorf("wrote %q, want %q", got, want)
		}
	}
}

func TestDamagedFiles(t *testing.T) {
	plain := string(file(t, "plain"))
	for text, want := range map[string]string{
		plain[:len(plain)-2]: "promises 24 elements",
		plain[:40]:           "header is damaged",
		"PK":                 "not a .npy file",

		strings.Replace(plain, "<i2", "<U2", 1):             "no OpenCL type",
		strings.Replace(plain, "(2, 3, 4)", "(2, 0, 4)", 1): "empty",
	} {
		if _, err := npy.Decode([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func FuzzDecode(f *testing.F) {
	for _, name := range []string{"fortran", "big", "padded"} {
		f.Add(file(f, name))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		array, err := npy.Decode(bytes.Clone(data))
		if err != nil {
			return
		}
		for _, target := range []*types.Type{record(), types.VectorOf(types.Short, 3)} {
			if elements, err := array.As(target); err == nil && len(elements)%target.Size() != 0 {
				t.Errorf("%d bytes are not elements of %s", len(elements), target)
			}
		}
	})
}
