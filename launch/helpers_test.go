package launch_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cldbg/cldbg/clc"
	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/launch"
)

func testLimits() launch.Limits {
	return launch.Limits{MaxGroupSize: 256, MaxItemSizes: [3]uint64{256, 256, 64}, LocalMemory: 32 << 10, MaxAlloc: 1 << 30}
}

// folder writes files, given as name and contents in turn, and returns the path of the first.
func folder(t *testing.T, files ...string) string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "my kernels é")
	for i := 0; i < len(files); i += 2 {
		path := filepath.Join(dir, files[i])
		must(t, os.MkdirAll(filepath.Dir(path), 0o755))
		must(t, os.WriteFile(path, []byte(files[i+1]), 0o644))
	}
	return filepath.Join(dir, files[0])
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func resolve(r *launch.Request, err error) (*launch.Launch, error) {
	if err != nil {
		return nil, err
	}
	program, err := clc.Compile(r.Input(nil))
	if err != nil {
		return nil, err
	}
	return r.Resolve(program, testLimits())
}

func open(t *testing.T, path string, flags launch.Flags) *launch.Launch {
	t.Helper()
	l, err := resolve(launch.Load(path, flags))
	must(t, err)
	return l
}

func fromText(source string, flags launch.Flags) (*launch.Launch, error) {
	return resolve(launch.NewRequest(diag.NewFile("k.cl", []byte(source)), flags))
}

func args(texts ...string) launch.Flags { return launch.Flags{Args: texts} }

// pack returns values in little-endian bytes.
func pack(values ...any) []byte {
	var data bytes.Buffer
	for _, v := range values {
		if err := binary.Write(&data, binary.LittleEndian, v); err != nil {
			panic(err)
		}
	}
	return data.Bytes()
}

func wantBytes(t *testing.T, a launch.Arg, want []byte) {
	t.Helper()
	if got := a.Bytes(); !bytes.Equal(got, want) {
		t.Errorf("%s = %v, want %v", a.Param.Name, got, want)
	}
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	if _, ok := errors.AsType[*diag.Error](err); !ok {
		t.Fatalf("got %v, want an input error with %q", err, parts)
	}
	for _, part := range parts {
		if !strings.Contains(err.Error(), part) {
			t.Errorf("error %q lacks %q", err, part)
		}
	}
}

func wantSame(t *testing.T, got, want *launch.Launch) {
	t.Helper()
	if got.Dims != want.Dims || got.Global != want.Global || got.Local != want.Local || got.Offset != want.Offset {
		t.Errorf("ranges differ:\n%s\n%s", got.Flags(), want.Flags())
	}
	for i, a := range got.Args {
		b := want.Args[i]
		if a.Kind != b.Kind || a.Size != b.Size || a.Image != b.Image || a.Sampler != b.Sampler || !bytes.Equal(a.Bytes(), b.Bytes()) {
			t.Errorf("argument %s differs", a.Param.Name)
		}
	}
}
