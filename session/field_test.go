package session

import (
	"encoding/binary"
	"image/png"
	"math"
	"os"
	"path/filepath"
	"testing"

	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/launch/npy"
	"pgregory.net/rapid"
)

func TestAcrossAgreesWithPrint(t *testing.T) {
	u := open(t, "testdata/walk.cl")
	rapid.Check(t, func(t *rapid.T) {
		// Few enough questions that the device builds each once.
		question := rapid.SampledFrom([]struct{ line, expr string }{{"21", "sum * 2 + i"}, {"8", "y"}, {"27", "c.at * (float)sum"}}).Draw(t, "question")
		must(u.Goto(u.ctx, 0, 0))
		for range rapid.IntRange(1, 3).Draw(t, "visits") {
			if must(u.Advance(u.ctx, question.line)); question.line != "21" {
				break
			}
		}
		field := must(u.Across(u.ctx, question.expr))
		item := rapid.Uint64Range(0, 7).Draw(t, "item")
		want := "<absent>"
		if must(u.Focus(u.ctx, item)).Reason != Parted {
			want = must(u.Print(u.ctx, question.expr, "")).Text
		}
		if got := field.Text(item); got != want {
			t.Fatalf("across gives %s, and print %s", got, want)
		}
	})
}

func TestAcrossFigures(t *testing.T) {
	u := open(t, "testdata/walk.cl")
	must(u.Opening(u.ctx))
	f := must(u.Across(u.ctx, "gid == 1 ? NAN : 4.0f - gid"))
	equal(t, "figures", []any{f.Count, f.Absent, f.NaNs, f.FirstNaN, f.Min, f.Max, f.Mean},
		[]any{uint64(6), uint64(2), uint64(1), uint64(1), Extreme{5, -1, "-1"}, Extreme{0, 4, "4"}, 1.2})
	equal(t, "ends of the histogram", []uint64{f.Histogram[0].Count, f.Histogram[histogramBins-1].Count}, []uint64{1, 1})
	equal(t, "unset", must(u.Across(u.ctx, "unset")).Unknown, 6)
	rows := must(u.Table(u.ctx, []string{"sum"}, []uint64{1, 7}))
	equal(t, "table", []any{rows[0].Cells[0], rows[1].Present}, []any{"24", false})

	dir := t.TempDir()
	check(f.Save(filepath.Join(dir, "f.npy")))
	array := must(npy.Decode(must(os.ReadFile(filepath.Join(dir, "f.npy")))))
	equal(t, "shape", array.Shape, []uint64{8})
	equal(t, "absent", math.IsNaN(f.number(array.Data[7*4:])), true)
	check(f.Save(filepath.Join(dir, "f.png")))
	file := must(os.Open(filepath.Join(dir, "f.png")))
	equal(t, "width", must(png.DecodeConfig(file)).Width, 8)
	check(file.Close())
	fails(t, f.Save(filepath.Join(dir, "f.txt")), ".npy or .png")
}

func floatField(shape [3]uint64, at func(item int) float32) *Field {
	t, items := types.Scalar(types.Float), shape[0]*shape[1]*shape[2]
	f := &Field{Type: t, Shape: shape, presence: make([]presence, items), lanes: 1, size: 4, laneSize: 4, number: numberReader(t)}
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

func TestAcrossCountsTheVisitsOfAGoto(t *testing.T) {
	u := open(t, "testdata/again.cl")
	for range 3 {
		must(u.Advance(u.ctx, "8"))
	}
	// The third visit needs 2 * (gid + 1) < 20.
	f := must(u.Across(u.ctx, "n"))
	equal(t, "figures", []any{f.Count, f.Absent, f.Min.Text, f.Max.Text}, []any{uint64(9), uint64(7), "3", "27"})
}
