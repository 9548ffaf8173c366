package tui

import (
	"bytes"
	"image"
	"image/color"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/launch/npy"
)

func TestBuffersGoToAnElement(t *testing.T) {
	t.Parallel()
	d := drive(t, 80, 24, "paint.cl")
	d.types("5t", "heat global float[880]", "[0] [1] [2]")
	d.types("g30,12\r", "heat[558] at [12][30] = 1230")
	d.types("j", "heat[602] at [13][30] = 1330")
	d.types("g[2][43]\r", "heat[131] at [2][43] = 243", "[43]", "!│ [0] [1] [2]")
	d.types("gedge[x + 40]\r", "edge[40] = 40")
	d.types("g1,1\r", "edge has no rows")
	d.types("=8\rg1,1\r", "edge[9] at [1][1] = 9")
	d.types("gheat[20][0]\r", "outside heat, which has 44×20", "edge[9]")
	d.types("g0.5f\r", "no known integer")
	d.types("gtile[7][8]\r", "tile[7][8] = <uninitialized>", "[7] *700 *701 *702 *703 *704 *705 *706 *707 ?", "│ {{0, 1, 2, 3, 4, 5, 6, 7", "│ {100, 101, 102")
}

// Keys that are typed before the pane has its buffers must act on them all the same.
func TestBuffersTakeKeysAhead(t *testing.T) {
	t.Parallel()
	u := setup{}.start(t, "paint.cl")
	u.types("5tgedge[get_global_size(1)]"+enter+"l", "edge[25] = 25")
}

func TestBuffersInColour(t *testing.T) {
	t.Parallel()
	d := drive(t, 80, 24, "paint.cl")
	red, blue := color.RGBA{255, 0, 0, 255}, color.RGBA{0, 0, 255, 255}
	d.types("5tgpixels[0]\r", "{255, 0, 0, 255}██")
	if !d.shows(red) || d.shows(blue) {
		t.Error("the table's first columns are not red")
	}
	d.types("v", "colour · rows of 44")
	if !d.shows(red) || !d.shows(blue) {
		t.Error("the picture is not red and blue")
	}
	d.types("L", "lane 0")
	if d.shows(red) {
		t.Error("one lane is still in colour")
	}
	d.types("LLLL", "colour")
}

func TestGuessShape(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	var array bytes.Buffer
	if err := npy.Write(&array, types.Scalar(types.Float), []uint64{2, 3, 5}, make([]byte, 4*30)); err != nil {
		t.Fatal(err)
	}
	source := "kernel void k(global float *a, global float *b, global float *c, int m, int n, int k) {}"
	for name, data := range map[string][]byte{"a.npy": array.Bytes(), "k.cl": []byte(source)} {
		if err := os.WriteFile(filepath.Join(dir, name), data, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for flags, want := range map[string][3]shape{
		// A product of matrices, whose launch is rounded up.
		"--global 16,8 --local 4,4 --arg m=6 --arg n=15 --arg k=30 --arg a[180] --arg b[450] --arg c[90]": {{30, 0}, {15, 0}, {15, 0}},
		"--global 30 --arg m=0 --arg n=0 --arg k=0 --arg a=@" + dir + "/a.npy --arg b[30] --arg c[31]":    {{5, 3}, {5, 3}, {}},
		"--global 8,4 --arg m=0 --arg n=0 --arg k=0 --arg a[32] --arg b[96] --arg c[8]":                   {{8, 0}, {8, 4}, {}},
	} {
		d := drive(t, 80, 24, filepath.Join(dir, "k.cl"), strings.Fields(flags)...)
		for i, buffer := range d.session.Buffers() {
			if got := guessShape(buffer, d.view.Launch); got != want[i] {
				t.Errorf("%s: %s has the shape %v, want %v", flags, buffer.Name, got, want[i])
			}
		}
	}
}

func TestWindowHoldsAScreenful(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		length := rapid.IntRange(1, 1<<24).Draw(t, "length")
		s := shape{width: rapid.IntRange(1, length).Draw(t, "width")}
		selected := rapid.IntRange(0, length-1).Draw(t, "selected")
		x, y, _ := s.coordinates(selected)
		x, y = clamp(x+rapid.IntRange(-60, 60).Draw(t, "right"), 0, s.width-1), max(y+rapid.IntRange(-60, 60).Draw(t, "down"), 0)
		w := windowAround(selected, s, length, image.Pt(180, 60))
		if i := y*s.width + x - w.first; i+w.first < length && (i < 0 || i/w.stride >= w.runs || i%w.stride >= w.count) {
			t.Fatalf("%+v lacks %d,%d", w, x, y)
		}
	})
}

func TestVariablesStayBesideAMap(t *testing.T) {
	t.Parallel()
	d := drive(t, 80, 24, "paint.cl")
	d.press("mx * y\r")
	for _, keys := range []string{"1", "2", "3", "4", "5", "v", "6", "7", "\t\t\t", ":help\r"} {
		d.types(keys, "Variables", "x = 0", "Work-items · x * y")
	}
}
