package tui

import (
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"
)

func TestMapOfErrors(t *testing.T) {
	t.Parallel()
	d := drive(t, 80, 24, "stencil.cl", "--expect", "out=2*i")
	d.types("", "▶14✗", "work-item 7,0 ", "✗ out global int[256]", "✗ 33 of 256", "out[7] at [0][7] = 28 · expected 14 · error 14")
	d.types("x", "out[15] at [0][15]")
	d.types("XX", "out[255] at [7][31]")
	d.types("g8,6\r", "out[200] at [6][8] = 0 · expected 400")
	d.types("l", "out[201] at [6][9] = 402 · as expected")
	d.types(">", "out[255] at [7][31] = 4590 · expected 510 · error 4080")

	d.theme = newTheme(true, colorprofile.ASCII)
	d.types("", strings.Repeat(strings.Repeat("·", 14)+"▂▂", 4))
	d.types("v", "✗4590", "*508")
	d.types("t", "!✗4590", "out[255] at [7][31] = 0 · ends as 4590, expected 510")
}

func TestFromAnErrorToItsCause(t *testing.T) {
	t.Parallel()
	d := drive(t, 100, 40, "stencil.cl", "--expect", "out=2*i")
	d.types("g15,2\r\r", "work-item 15,2 ", "▶14", "out[79] at [2][15]")
	d.types("g200\r\r", "work-item 8,6 ", "▶12")
	d.types("g7\rw", "why -final out[7]", "2 stores to out[7] by 1 work-item", "out[7] = 0 work-item 7,0 line 12", "out[7] = 28 final", "gain = 2", "▸ sum = 14 repeat")
	d.types("/sum\r/\r\r", "sum = 14 repeat", "!▸ sum = 14", "work-item 8,6 ")
	d.types("\r", "▸ sum = 14")
	d.types("/96\rx", "work-item 7,0 ", "▶ 6", "info expression", "96 / 64 = 1 int")
	d.send(tea.KeyPressMsg{Code: tea.KeyBackspace})
	d.types("", "why -final out[7]")
	d.types("/at\ro", "▶ 5")
	d.types("5gin[3]\r\r", "No work-item stores to in[3]")
	d.types("w", "why -final in[3]", "│ No work-item stores to in[3].", "input of the launch")
	d.types(":writers out[200]\r\r", "1 store to out[200]", "work-item 8,6 ", "▶12")
}

// With too many errors to measure, a lone one must still have its dot, and so must the largest.
func TestSampledErrors(t *testing.T) {
	t.Parallel()
	d := drive(t, 80, 24, "scale.cl", "--global", "262144", "--arg", "in[262144]=0", "--arg", "out[262144]",
		"--expect", "out=i==70001?9:i<140000||i==250001")
	d.types("", "(sampled) ✗ 140001 of 262144")
	for _, i := range []int{70001, 250001} {
		if got := d.buffers.picture.value.worstNear(i - 1); got != i {
			t.Errorf("the dot of element %d stands for %d", i, got)
		}
	}
}

// One wrong element among many must have a dot of its own, and picking that dot picks it.
func TestLoneErrorStaysVisible(t *testing.T) {
	t.Parallel()
	d := drive(t, 80, 24, "scale.cl", "--global", "65536", "--arg", "in[65536]=0", "--arg", "out[65536]", "--expect", "out=i==40001")
	d.types("5g0\r", "out[0] = 0 · as expected")
	if !d.shows(d.theme.errorHeat[heatSteps-1].Bg) {
		t.Fatal("the error has no dot")
	}
	pic := d.buffers.picture.value
	col, row := pic.locate(40001)
	d.types(strings.Repeat("j", row)+strings.Repeat("l", col), "out[40001] = 0 · expected 1")
}
