package across

import (
	"encoding/binary"
	"math"
	"testing"

	"pgregory.net/rapid"

	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/session/internal/inspect"
)

func floatField(shape [3]uint64, at func(item int) float32) *Field {
	t, items := types.Scalar(types.Float), shape[0]*shape[1]*shape[2]
	f := &Field{Type: t, Shape: shape, presence: make([]presence, items), lanes: 1, size: 4, laneSize: 4, Number: inspect.NumberReader(t)}
	for item := range int(items) {
		f.values = binary.LittleEndian.AppendUint32(f.values, math.Float32bits(at(item)))
	}
	return f
}

func TestRectSumsUpItsWorkItems(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		draw := func(high uint64) uint64 { return rapid.Uint64Range(0, high).Draw(t, "n") }
		shape, seed := [3]uint64{1 + draw(99), 1 + draw(40), 1 + draw(2)}, draw(1000)
		f := floatField(shape, func(item int) float32 { return float32((uint64(item) + seed) * 2654435761 % 10007) })
		f.presence[draw(uint64(len(f.presence)-1))] = absent
		f.summarize()
		x0, y0, z := draw(shape[0]), draw(shape[1]), draw(shape[2]-1)
		x1, y1 := x0+draw(100), y0+draw(50)
		var want Cell
		for y := y0; y < min(y1, shape[1]); y++ {
			row := (z*shape[1] + y) * shape[0]
			f.add(&want, row+x0, row+min(x1, shape[0]))
		}
		if got := f.Rect(x0, y0, x1, y1, z); got != want {
			t.Fatalf("got %v, want %v", got, want)
		}
		var line Cell
		if f.add(&line, x0, uint64(len(f.presence))); f.Span(x0, math.MaxUint32) != line {
			t.Fatalf("got %v, want %v", f.Span(x0, math.MaxUint32), line)
		}
	})
}

// BenchmarkHeatMap sums up 16 million work-items for one screen.
func BenchmarkHeatMap(b *testing.B) {
	f := floatField([3]uint64{4096, 4096, 1}, func(item int) float32 { return float32(item % 1000) })
	f.summarize()
	for b.Loop() {
		for cell := range uint64(64 * 64) {
			x, y := cell%64*64, cell/64*64
			f.Rect(x, y, x+64, y+64, 0)
		}
	}
}
