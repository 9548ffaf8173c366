package launch_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cldbg/cldbg/clc"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/launch"
)

func TestSavedStructsNeedTheSamePointers(t *testing.T) {
	wide, narrow := types.PointerFormat{Size: 8}, types.PointerFormat{Size: 4}
	amd := &types.PointerFormats{types.Private: narrow, types.Local: narrow, types.Global: wide, types.Constant: wide, types.Generic: wide}
	resolve := func(path string, pointers *types.PointerFormats) (*launch.Launch, error) {
		request, err := launch.Load(path, launch.Flags{})
		if err != nil {
			return nil, err
		}
		program, err := clc.CompileFor(request.Input(nil), pointers)
		if err != nil {
			return nil, err
		}
		return request.Resolve(program, launch.Limits{})
	}
	for _, c := range []struct {
		space         string
		saved, opened *types.PointerFormats
		refused       bool
	}{{"local", nil, amd, true}, {"local", amd, nil, true}, {"local", amd, amd, false}, {"global", nil, amd, false}} {
		path := filepath.Join(t.TempDir(), "k.cl")
		source := "typedef struct { " + c.space + " int *p[2]; int n; } S;\nkernel void k(global S *s, local int *t) { s->n = t[0]; }"
		if err := os.WriteFile(path, []byte(source), 0o644); err != nil {
			t.Fatal(err)
		}
		l, err := resolve(path, c.saved)
		if err == nil {
			err = l.Save(path+"dbg", nil)
		}
		if err != nil {
			t.Fatal(err)
		}
		_, err = resolve(path+"dbg", c.opened)
		if (err != nil) != c.refused || c.refused && !strings.Contains(err.Error(), "local pointers take") {
			t.Errorf("%+v: got %v", c, err)
		}
	}
}
