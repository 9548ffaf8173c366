package diag_test

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/cldbg/cldbg/diag"
)

func TestEncodings(t *testing.T) {
	for _, data := range []string{"é\n", "\uFEFFé\n", "\xff\xfe\xe9\x00\n\x00", "\xfe\xff\x00\xe9\x00\n"} {
		if got := diag.NewFile("k.cl", []byte(data)).Text; got != "é\n" {
			t.Errorf("%q reads as %q", data, got)
		}
	}
}

func TestLineAgreesWithLines(t *testing.T) {
	piece := rapid.SampledFrom([]string{"\n", "\r\n", "\r", "幅", "\xe9", strings.Repeat("x", 127)})
	rapid.Check(t, func(t *rapid.T) {
		file := diag.TextFile("k.cl", strings.Join(rapid.SliceOfN(piece, 0, 60).Draw(t, "text"), ""))
		for i, want := range append(file.Lines(), "") {
			if got := file.Line(i + 1); got != want {
				t.Fatalf("line %d is %q, want %q", i+1, got, want)
			}
		}
	})
}
