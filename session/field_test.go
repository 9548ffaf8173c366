package session

import (
	"image/png"
	"math"
	"os"
	"path/filepath"
	"testing"

	"pgregory.net/rapid"

	"github.com/cldbg/cldbg/launch/npy"
	"github.com/cldbg/cldbg/session/internal/across"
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
		[]any{uint64(6), uint64(2), uint64(1), uint64(1), across.Extreme{Item: 5, Value: -1, Text: "-1"}, across.Extreme{Item: 0, Value: 4, Text: "4"}, 1.2})
	equal(t, "ends of the histogram", []uint64{f.Histogram[0].Count, f.Histogram[len(f.Histogram)-1].Count}, []uint64{1, 1})
	equal(t, "unset", must(u.Across(u.ctx, "unset")).Unknown, 6)
	rows := must(u.Table(u.ctx, []string{"sum"}, []uint64{1, 7}))
	equal(t, "table", []any{rows[0].Cells[0], rows[1].Present}, []any{"24", false})

	dir := t.TempDir()
	must(f.Save(filepath.Join(dir, "f.npy")))
	array := must(npy.Decode(must(os.ReadFile(filepath.Join(dir, "f.npy")))))
	equal(t, "shape", array.Shape, []uint64{8})
	equal(t, "absent", math.IsNaN(f.Number(array.Data[7*4:])), true)
	must(f.Save(filepath.Join(dir, "f.png")))
	file := must(os.Open(filepath.Join(dir, "f.png")))
	equal(t, "width", must(png.DecodeConfig(file)).Width, 8)
	check(file.Close())
	_, err := f.Save(filepath.Join(dir, "f.txt"))
	fails(t, err, ".npy or .png")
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
