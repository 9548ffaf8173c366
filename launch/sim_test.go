package launch_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/cldbg/cldbg/launch"
)

const simSource = `kernel void k(global float *a, global uchar *b, global int *c, local int *s, long2 v) {}`

func TestSim(t *testing.T) {
	text := `# a comment
k.cl
k  8 2 1  # on one line
4 1 1
<size=16 range=3:-0.5:1.5 dump ro>
<size=4 hex ushort wo> 0xBEEF
  1
<null><size=64>
<size=16> -1 +2`
	for _, text := range []string{text, "\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n")} {
		path := folder(t, "k.sim", text, "k.cl", simSource)
		l := open(t, path, launch.Flags{})
		if l.Flags() != "--kernel k --global 8,2 --local 4,1" || l.Guessed() {
			t.Errorf("got %s", l.Flags())
		}
		wantBytes(t, l.Args[0], pack([]float32{3, 2.5, 2, 1.5}))
		wantBytes(t, l.Args[1], []byte{0xef, 0xbe, 1, 0})
		wantBytes(t, l.Args[4], pack([]int64{-1, 2}))
		if a := l.Args; !a[0].ReadOnly || a[0].Dump == nil || !a[1].WriteOnly || a[2].Kind != launch.Null || a[3].Size != 64 {
			t.Errorf("got %+v", a)
		}
		changed := open(t, path, args("a=i"))
		wantBytes(t, changed.Args[0], pack([]float32{0, 1, 2, 3}))
		if changed.Args[0].Dump == nil || changed.Guessed() {
			t.Error("new contents lost the size or the dump")
		}
	}
}

func TestSimFillIsNotExpanded(t *testing.T) {
	m := open(t, filepath.Join("..", "testdata", "bench", "saxpy.sim"), launch.Flags{}).Args[0].Memory
	if m.Size != 16<<20 || m.Data != nil || string(m.Fill) != string(pack(float32(1.5))) {
		t.Errorf("got %d bytes with the fill %v", m.Size, m.Fill)
	}
}

func TestSimEmptyBufferIsNull(t *testing.T) {
	l := open(t, folder(t, "k.sim", "k.cl k 1 1 1 1 1 1 <size=0 fill=0>", "k.cl", "kernel void k(global int *a) {}"), launch.Flags{})
	if l.Args[0].Kind != launch.Null {
		t.Errorf("got %s", l.Args[0].Kind)
	}
}

func TestSimErrors(t *testing.T) {
	const head = "k.cl\nk\n4 1 1\n2 1 1\n"
	for text, want := range map[string]string{
		"":                            "expected the names",
		"other.cl k 1 1 1 1 1 1":      "k.sim:1: cannot find",
		"k.cl\nother 1 1 1 1 1 1":     "k.sim:2: ",
		"k.cl k\n4 1 1\n0 1 1":        "k.sim:3: expected three local",
		head:                          "argument a",
		head + "<size=4":              "k.sim:5: expected an argument's header",
		head + "<fill=0>":             "needs size",
		head + "<size=4 blue>":        "blue",
		head + "<size=6 fill=0>":      "whole number",
		head + "<size=8>\n1\nx":       "k.sim:7: argument a",
		head + "<size=8> 1":           "2 values",
		head + "<size=4 char> 1 128":  "128",
		head + "<size=8 range=0:1:5>": "does not give",
		head + "<size=8 range=0:0:0>": "does not give",
		head + "<null><null>":         "too many",

		head + "<size=99999999999 range=0:1:5>": "more than 1 GiB",
	} {
		_, err := resolve(launch.Load(folder(t, "k.sim", text, "k.cl", "kernel void k(global int *a) {}"), launch.Flags{}))
		wantError(t, err, want)
	}
}
