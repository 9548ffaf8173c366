package pass

import (
	"testing"

	"github.com/cldbg/cldbg/cl"
	"github.com/cldbg/cldbg/clc/value"
	"github.com/cldbg/cldbg/internal/devicetest"
	"github.com/cldbg/cldbg/launch"
	"github.com/cldbg/cldbg/record"
)

// Any device can record pointers as one whose local pointers take 4 bytes would.
func TestNarrowPointersAreRecorded(t *testing.T) {
	client, request := devicetest.Connect(t), must(launch.Load("testdata/narrow.cl", launch.Flags{}))(t)
	dialect := must(client.Dialect(t.Context(), "", []string{"__OPENCL_C_VERSION__"}))(t)
	dialect.Pointers.Local = cl.Pointer{Size: 4, AddressBits: 32}
	program := must(compileIn(dialect, request.Source))(t)
	r := must(New(client, program, must(request.Resolve(program, launch.Limits{}))(t), Options{}))(t)
	window := must(r.Trace(t.Context(), 0, record.Position{}))(t)
	stored := map[string]value.Value{}
	for at := 0; at < window.Len(); {
		var e record.Event
		at = window.Decode(at, &e)
		if e.Kind == record.Store {
			stored[e.Object.Name] = value.New(e.Type, e.Value)
		}
	}
	stored["copy"] = stored["copy"].At(1)
	tile := r.Table.Variable(r.Table.Kernel.Locals[0]).ID
	for name, want := range map[string]value.Pointer{
		"inside": {Object: tile, Offset: 8}, "copy": {Object: tile, Offset: 8}, "before": {Object: tile, Offset: -4}, "none": {},
	} {
		if got := stored[name]; len(got.Bytes) != 4 || got.State() != value.Known || got.Pointer() != want {
			t.Errorf("%s is % x, or %v; want %v", name, got.Bytes, got.Pointer(), want)
		}
	}
	if got := stored["far"]; got.State() != value.Unknown {
		t.Errorf("a pointer that does not fit is %v, not unknown", got.Pointer())
	}
}
