package launch_test

import (
	"bytes"
	"path/filepath"
	"testing"

	"pgregory.net/rapid"

	"github.com/cldbg/cldbg/launch"
)

func TestComputedContentsReadTheSameAnywhere(t *testing.T) {
	const count = 300_000
	ramp, sums, triples := make([]int32, count), make([]float32, count), make([][3]int32, count)
	for i := range int32(count) {
		ramp[i], triples[i] = 5-3*i, [3]int32{i, i % 7, -i}
		if i > 0 {
			sums[i] = sums[i-1] + 0.1
		}
	}
	l := open(t, folder(t,
		"k.sim", "k.cl k 1 1 1 1 1 1 <size=1200000 range=5:-3:-899992> <size=1200000 range=0:0.1:29999.9>",
		"k.cl", "typedef struct { int a, b, c; } T; kernel void k(global int *ramp, global float *sums, global T *t, global T *same) {}",
	), args("t[300000]={i,i%7,-i}", "same[300000]={.b=1}"))
	wants := [][]byte{pack(ramp), pack(sums), pack(triples), bytes.Repeat(pack([]int32{0, 1, 0}), count)}
	rapid.Check(t, func(t *rapid.T) {
		for i, want := range wants {
			from := rapid.IntRange(0, len(want)-1).Draw(t, "from")
			got := make([]byte, min(rapid.IntRange(1, 40_000).Draw(t, "size"), len(want)-from))
			if _, err := l.Args[i].ReadAt(got, int64(from)); err != nil || !l.Args[i].Memory.Computed() || !bytes.Equal(got, want[from:][:len(got)]) {
				t.Fatalf("argument %d differs or is held: %v", i, err)
			}
		}
	})
	saved := filepath.Join(t.TempDir(), "k.cldbg")
	must(t, l.Save(saved, nil))
	wantSame(t, open(t, saved, launch.Flags{}), l)
}
