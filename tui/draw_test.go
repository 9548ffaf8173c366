package tui

import (
	"image"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/charmbracelet/colorprofile"
	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"
	"pgregory.net/rapid"

	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/session"
)

func TestViewportShowsEachWorkItemOnce(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		v := viewport{
			width:  rapid.Uint64Range(1, 1<<24).Draw(t, "width"),
			height: rapid.OneOf(rapid.Just(uint64(1)), rapid.Uint64Range(1, 5000)).Draw(t, "height"),
			group:  rapid.Uint64Range(1, 256).Draw(t, "group"),
			size:   image.Pt(rapid.IntRange(1, 200).Draw(t, "cols"), rapid.IntRange(1, 60).Draw(t, "rows")),
		}
		x, y := rapid.Uint64Max(v.width-1).Draw(t, "x"), rapid.Uint64Max(v.height-1).Draw(t, "y")
		v.zoom = v.fitZoom(closeZoom)
		cols, rows := v.shown()
		var covered uint64
		for i := range cols * rows {
			if b := v.block(i%cols, i/cols); !b.empty() {
				covered += (b.x1 - b.x0) * (b.y1 - b.y0)
			}
		}
		if covered != v.width*v.height {
			t.Fatalf("the fitted view covers %d of %d work-items", covered, v.width*v.height)
		}

		v.zoomAround(rapid.IntRange(valueZoom, v.zoom).Draw(t, "zoom"), x, y)
		v.reveal(x, y)
		col, row := v.locate(x, y)
		if b := v.block(col, row); x < b.x0 || x >= b.x1 || y < b.y0 || y >= b.y1 {
			t.Fatalf("%d,%d is not in its tile, %v", x, y, b)
		}
		if cols, rows = v.shown(); col < v.col || col >= v.col+cols || row < v.row || row >= v.row+rows {
			t.Fatalf("tile %d,%d is out of sight in %+v", col, row, v)
		}
	})
}

func TestWrapKeepsTheTextAndTheWidth(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringOf(rapid.SampledFrom([]rune("ab- 日\n\t\x1b"))).Draw(t, "text")
		width := rapid.IntRange(2, 20).Draw(t, "width")
		rows := wrap(text, width)
		if width > 8 && !strings.Contains(text, "\n") && rapid.Bool().Draw(t, "hanging") {
			rows = wrapHanging(text, width)
		}
		for _, row := range rows {
			if textWidth(row) > width {
				t.Fatalf("%q is wider than %d", row, width)
			}
		}
		squeeze := func(s string) string { return strings.Join(strings.Fields(s), "") }
		if got, want := squeeze(strings.Join(rows, "")), squeeze(diag.Clean(text)); got != want {
			t.Fatalf("wrapping gave %q, want %q", got, want)
		}
	})
}

// TestCanvasReadsBack draws overlapping text, and has the terminal library read the frame.
func TestCanvasReadsBack(t *testing.T) {
	t.Parallel()
	rich, poor := defaultTheme(), newTheme(true, colorprofile.ANSI)
	styles := []uv.Style{{}, rich.badge, rich.dim, rich.currentRow, poor.badge, poor.changed, poor.border}
	rapid.Check(t, func(t *rapid.T) {
		screen := newRegion(9, 2)
		for range rapid.IntRange(1, 8).Draw(t, "spans") {
			text := rapid.StringOf(rapid.SampledFrom([]rune("a ▀日"))).Draw(t, "text")
			screen.print(rapid.IntRange(-2, 9).Draw(t, "x"), rapid.IntRange(0, 1).Draw(t, "y"), span{text, rapid.SampledFrom(styles).Draw(t, "style")})
		}
		read := uv.NewScreenBuffer(screen.width(), screen.height())
		uv.NewStyledString(screen.canvas.String()).Draw(read, read.Bounds())
		for y, row := range screen.canvas.rows {
			for x, want := range row {
				got := read.CellAt(x, y)
				if want.glyph == " " && want.style.Attrs == 0 {
					want.style.Fg = got.Style.Fg // it does not show
				}
				if want.width > 0 && (got.Content != want.glyph || !got.Style.Equal(&want.style)) {
					t.Fatalf("%d,%d reads back as %+v, want %+v", x, y, got, want)
				}
			}
		}
	})
}

func TestEmojiHaveOneWidth(t *testing.T) {
	t.Parallel()
	for _, text := range []string{"👨\u200d👩\u200d👧", "❤\ufe0f", "👍🏽", "e\u0301日"} {
		if whole, byRune := textWidth(text), ansi.StringWidthWc(printable(text)); whole != byRune {
			t.Errorf("%q takes %d cells, but %d on a terminal that counts by code point", text, whole, byRune)
		}
	}
}

func TestHighlight(t *testing.T) {
	t.Parallel()
	theme := defaultTheme()
	file := diag.NewFile("k.cl", []byte("#define N 4\r\n/* é\r\nint */\tfloat4 v = f(\"if\");\r\n__kernel"))
	want := [][]span{
		{{"#", theme.directive}, {"define ", theme.directive}, {"N ", theme.plain}, {"4", theme.number}},
		{{"/* é", theme.comment}},
		{
			{"int */", theme.comment}, {"  ", theme.comment}, {"float4 ", theme.typeName}, {"v ", theme.plain}, {"= ", theme.plain},
			{"f", theme.function}, {"(", theme.plain}, {`"if"`, theme.quote}, {")", theme.plain}, {";", theme.plain},
		},
		{{"__kernel", theme.keyword}},
	}
	h := highlighter{}
	for _, n := range []int{3, 1, 4, 2} {
		if got := h.line(&theme, file, n); !slices.Equal(got, want[n-1]) {
			t.Errorf("line %d is %v, want %v", n, got, want[n-1])
		}
	}
}

func TestScaleTakesAnyNumber(t *testing.T) {
	t.Parallel()
	widest := scale{-math.MaxFloat64, math.MaxFloat64}
	for _, c := range []struct {
		scale scale
		value float64
		want  int
	}{
		{scale{0, 8}, 0, 0}, {scale{0, 8}, 3, 3}, {scale{0, 8}, 8, 7}, {scale{5, 5}, 5, 4},
		{scale{0, 8}, math.Inf(1), 7}, {scale{0, 8}, math.Inf(-1), 0}, {widest, 0, 4}, {widest, math.MaxFloat64, 7},
	} {
		if got := c.scale.step(c.value, 8); got != c.want {
			t.Errorf("%v in %v is at step %d, want %d", c.value, c.scale, got, c.want)
		}
	}
}

// TestFoldToFit checks that a folded chain fits, and that nothing is folded needlessly.
func TestFoldToFit(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		chain := []session.Link{{}}
		for range rapid.IntRange(0, 60).Draw(t, "links") {
			chain = append(chain, session.Link{Depth: rapid.IntRange(1, chain[len(chain)-1].Depth+1).Draw(t, "depth")})
		}
		room := rapid.IntRange(1, 70).Draw(t, "room")
		visible := visibleRows(nil, chainRows(chain, room), "", true)
		if len(visible) > room {
			t.Fatalf("%d rows in room for %d", len(visible), room)
		}
		for _, row := range visible {
			if row.folded && len(visible)+len(row.children) <= room {
				t.Fatalf("%d rows are folded, with %d of %d in use", len(row.children), len(visible), room)
			}
		}
	})
}
