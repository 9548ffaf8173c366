package tui

import (
	"fmt"
	"image"
	"image/color"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func TestOpensAtTheMarkerAndSteps(t *testing.T) {
	t.Parallel()
	u := setup{}.start(t, "types.cl")
	u.sees("◆ 8 // marker", "▶ 9 twice += 1;", "work-item 0 ", "No findings in 8 work-items")
	u.types("]]]", "work-item 3 ", "▶ 9", "int gid = 3", "twice = 6", "float half_id = 1.5", "float4 tint =", "{1, 0.5, 0, 3}")
	twice, _ := u.find("twice   =")
	if halfID, _ := u.find("half_id = 1.5"); twice.Y > halfID.Y {
		t.Errorf("the ints are not together:\n%s", u.Text())
	}
	u.types("n", "▶10", "* twice = 7", "│ int gid = 3")
	u.types("N", "▶ 9", "twice = 6")
	u.types(":history twice"+enter, "= 6 line 6 int twice", "= 7 line 9 twice += 1;")
	u.types(enter, "▶ 6")
	u.types("1c", "▶ 9")
	u.types("}", "work-item 7 · group 1 · local 3")
	u.types("]", "No such work-item")
	u.types("nn4", "▶11", "item 7")
	u.types("q")
	u.must(u.Wait())
	if u.FullScreen() {
		t.Error("the terminal was left on the alternate screen")
	}
}

func TestFindings(t *testing.T) {
	t.Parallel()
	u := setup{}.start(t, "bounds.cl")
	u.sees("▶11✗", "work-item 60 ", "assert 4 work-items", "out-of-bounds 2 work-items", "gid = 60", "4 failed")
	failed := 0
	for _, row := range u.Cells() {
		for _, cell := range row {
			if cell.Style.Bg != nil && cell.Content == faultGlyph && isRed(cell.Style.Bg) {
				failed++
			}
		}
	}
	// The cursor covers one of the four, and the legend has one.
	if failed != 4 {
		t.Errorf("%d red signs, want 4:\n%s", failed, u.Text())
	}
	u.types("1"+down+enter, "▶12", "work-item 62 ")
	u.types("L", "work-item 63 ")
	u.types("5", "✗ in global float[62]", "✗ in[63] this statement reads 2 elements past the end")
	u.types("e", "▶11", "work-item 60 ")
}

func isRed(c color.Color) bool {
	r, g, b, _ := c.RGBA()
	return r > 3*g && r > 3*b
}

func TestBreakpointsAndStack(t *testing.T) {
	t.Parallel()
	u := setup{}.start(t, "bounds.cl", "--ex", "start")
	u.sees("▶10", "work-item 0 ")
	u.types("jjjb", "● 13")
	u.types("c", "●▶13", "Breakpoint 1")
	u.types("sn2", "▶ 4", "▶#0 scale line 4", "#1 bounds line 13", "scaled = 0")
	u.types(down+enter, "●▷13", "gid = 0", "!scaled = 0")
	u.types("b", " ▷13", "!●▷")
	u.types(":break 12 if gid % 16 == 5"+enter, "◉ 12", "if gid % 16 == 5 · 4 work-items")
}

func TestCommandLine(t *testing.T) {
	t.Parallel()
	u := setup{}.start(t, "types.cl")
	u.sees("▶ 9")
	u.types(":whatis tin"+tab+".xy"+enter, "type = float2")
	u.types("ptwice + 40"+enter, "$1 = 40")
	u.types(":"+up+up, "(cldbg) whatis tint.xy")
	u.types(down+"0"+enter, "$2 = 400")
	u.types(":reverse-"+tab, "reverse-continue reverse-finish")
	u.types(tab+tab, "(cldbg) reverse-finish")
	u.types(ctrlC+":info locals int"+enter, "├ Console", "(cldbg) info locals int")
	u.types(":print nothing"+enter, "nothing")
	u.types("n", "├ Findings", "▶10")
	u.types("\x1b[200~print 6*7\x1b[201~"+enter, "= 42", "▶10")
	u.types(":oops\x1bN", "▶ 9", "!oops")
	u.types("?", "Help", "[ ] previous, next work-item", "back a line")
	u.types("\x1b[F", "Commands:", "!back a line")
	u.types("q:quit" + enter)
	u.must(u.Wait())
}

func TestStaysAliveWhileTheDeviceWorks(t *testing.T) {
	t.Parallel()
	u := setup{}.start(t, "slow.cl")
	u.sees("▶ 5", "Checking 8 work-items", "Ctrl-C cancels")
	u.types("nn", "▶ 7", "first = 1", "Checking 8 work-items")
	u.types("cn", "1 waiting")
	u.types("?", "Help")
	u.types("q"+ctrlC, "Cancelled", "Not checked", "!Ctrl-C cancels", "▶ 7")
	u.types("n", "▶ 8", "second = 2")
	u.types(ctrlC, "again, to quit")
	u.types(ctrlC)
	u.must(u.Wait())
}

func TestKeysBeforeTheSurveyKeepTheCursor(t *testing.T) {
	t.Parallel()
	u := setup{}.start(t, "bounds.cl")
	// These are typed before the program has drawn anything.
	u.types("n]]]]]", "4 failed", "work-item 5 ", "▶11")
	u.types("n", "work-item 5 ", "▶12")
}

func TestHeatMap(t *testing.T) {
	t.Parallel()
	u := setup{size: image.Pt(120, 36)}.start(t, "field.cl", "--ex", "run")
	u.sees("▶15", "work-item 0,0 ")
	u.types("mv"+enter, "Work-items · v", "0,0: 0", "510", "N 1", "· 1", "✗ 1", "per cell")
	u.types(tab+tab+"z", "!Variables", "N 1 NaN", "· 1 absent")
	legend, _ := u.find("1 NaN")
	signs := map[string]image.Point{}
	for y, row := range u.Cells()[1:legend.Y] {
		for x, cell := range row {
			if strings.Contains(nanGlyph+absentGlyph+faultGlyph, cell.Content) {
				signs[cell.Content] = image.Pt(x, y+1)
			}
		}
	}
	if len(signs) != 3 {
		t.Fatalf("zoomed out, the signs are %v:\n%s", signs, u.Text())
	}
	u.types(">", "work-item 255,255 ", "255,255: 510")
	u.types("<", "work-item 0,0 ")
	u.types(click(signs[nanGlyph]), "work-item 101,77 ")
	u.types("x", "work-item 30,201 ")
	u.types("!", "work-item 101,77 ")
	u.types("+++++++", " 177 ", " 179 ", "!per cell")
	u.types(rightward, "+ 102,77: 179")
	u.types(down+enter, "work-item 102,78 ", "102,78: 180")
	u.types(mouse(0, image.Pt(50, 20), 'M')+mouse(32, image.Pt(50, 2), 'M')+mouse(0, image.Pt(50, 2), 'm'), "work-item 102,78 ", "!"+currentGlyph+"180", " 200 ")
	u.types("0", "per cell")
	u.types(strings.Repeat(mouse(64, signs[nanGlyph], 'M'), 4), "+ 101,77", "!per cell")
	u.types("0M", "!Work-items · v")
}

func TestSlices(t *testing.T) {
	t.Parallel()
	u := setup{}.start(t, "field.cl", "--global", "8,8,3", "--local", "4,4,1")
	u.sees("▶15")
	u.types("mv"+enter, "0,0,0: 0")
	u.types(tab+tab+"..", "z=2", "+ 0,0,2: 2000")
	u.types(","+enter, "z=1", "work-item 0,0,1 ")
}

func TestWhyTableAndBuffers(t *testing.T) {
	t.Parallel()
	u := setup{size: image.Pt(100, 30)}.start(t, "mirror.cl")
	u.sees("▶10")
	u.types("6", "work-item 0 1 2 3 4 5 6 7", "other 71 61 51 41 31 21 11 1")
	u.types("wother"+enter, "other = 71", "tile[7] = 71 work-item 7 line 6")
	at, _ := u.find("tile[7] =")
	u.types(click(at), "work-item 7 · group 0", "▶ 6")
	u.types("5", "tile local int[8]", "tile[7] = <uninitialized>", "writes it")
	u.types("nnn", "▶10", "out global int[8]", "W0", "out[7] = 0")
	u.types("t", "after the launch", "*71 *61", "out[7] = 1 · was 0")
	u.types("v", "!*71", "8 of 8 changed")
	u.types("w", "why -final out[7]", "out[7] = 1 line 10", "tile[0] = 1 work-item 0")
	u.types(":set var other = 5"+enter, "altered work-item 7")
}

func TestCompare(t *testing.T) {
	t.Parallel()
	u := setup{size: image.Pt(100, 36)}.start(t, "field.cl", "--ex", "run")
	u.sees("▶15")
	u.types("V200,40"+enter, "They part after", "x = 200", "goes to work-item 0,0 line 11", "goes to work-item 200,40 line 10 return;")
	at, _ := u.find("200,40 line 10")
	u.types(click(at), "work-item 200,40 · group", "▶10")
	u.types("\x1b[F"+enter, "work-item 200,40 · group", "▶ 8")
}

func TestStrayAccessesAndOtherFiles(t *testing.T) {
	t.Parallel()
	u := setup{}.start(t, "stray.cl")
	u.sees("▶7✗", "└ out is declared here")
	u.types("5", "✗ out[-3] this statement writes 3 elements before the start", "out[0] = 0")
	u.types("v", "✗ out[-3]", "all 0")
	u.types("/RETURN"+enter+"b", "stray.h", "● 3 return 2 * x;")
	u.types("/"+enter+"/nowhere"+enter, `The source has no "nowhere"`)
	u.types("c", "●▶3", "twice()")
	u.types("1o", "stray.cl", "line 4: out is declared here")
	u.types(":quit 7" + enter)
	u.sees("quit 7", "!Findings")
}

func TestTableListsMembers(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	source := "kernel void k(void) {\n struct { int id; struct { int twice; } in; } s = {get_global_id(0), {2 * get_global_id(0)}};\n // marker\n}\n"
	if err := os.WriteFile(filepath.Join(dir, "k.cl"), []byte(source), 0o600); err != nil {
		t.Fatal(err)
	}
	u := setup{dir: dir}.start(t, "k.cl", "--global", "4")
	u.sees("▶4")
	u.types("6", "s.id 0 1 2 3", "s.in.twice 0 2 4 6")
}

func TestUnfoldsAVector(t *testing.T) {
	t.Parallel()
	u := setup{}.start(t, "types.cl")
	u.sees("▶ 9", "tint =")
	at, _ := u.find("tint    =")
	u.types(click(at), "y = 0.5")
	u.types("]]", "w = 2")
	u.types(enter, "!y = 0.5")
}

func TestOffersToReload(t *testing.T) {
	t.Parallel()
	dir := kernelDir(t)
	u := setup{dir: dir}.start(t, "types.cl")
	u.sees("▶ 9")
	u.types("]]", "twice = 4")
	path := filepath.Join(dir, "types.cl")
	text, err := os.ReadFile(path)
	u.must(err)
	u.must(os.WriteFile(path, []byte(strings.Replace(string(text), "gid * 2", "gid * ;", 1)), 0o600))
	u.sees("has changed on disk")
	u.types("R", "types.cl:6:", "twice = 4")
	u.must(os.WriteFile(path, []byte(strings.Replace(string(text), "gid * 2", "gid * 50", 1)), 0o600))
	u.types("R", "gid * 50", "twice = 100", "work-item 2 ", "!has changed on disk")
}

func TestAssumedFlagsAndLint(t *testing.T) {
	t.Parallel()
	u := setup{}.start(t, "assumed.cl")
	u.sees("assumed --global", "--arg", "▲")
}

// TestRandomTyping sends keys and mouse reports without waiting, so that they meet work under way. It is most use with -race.
func TestRandomTyping(t *testing.T) {
	t.Parallel()
	keys := append(strings.Split("nsNSfFcC[]{}eEudbi12345678%zhjklHJKL+-0<>!xM,.vtaoPW", ""), tab, tab, enter, "wlid"+enter, "V3"+enter, "/tile"+enter)
	random := rand.New(rand.NewPCG(3, 4))
	u := setup{size: image.Pt(120, 36)}.start(t, "mirror.cl", "--ex", "across lid")
	u.sees("Work-items · lid")
	for round := range 8 {
		var burst strings.Builder
		for range 25 {
			at := image.Pt(random.IntN(120), random.IntN(36))
			pointer := []string{click(at), mouse(64, at, 'M'), mouse(65, at, 'M'), mouse(32, at, 'M')}
			burst.WriteString(keys[random.IntN(len(keys))] + pointer[random.IntN(len(pointer))])
		}
		// Esc closes a prompt that a key has left open.
		u.types(fmt.Sprintf("%s\x1b:print %d + 7000\r", &burst, round), fmt.Sprint("= ", 7000+round))
	}
	u.types("q")
	u.must(u.Wait())
}

func TestSizes(t *testing.T) {
	t.Parallel()
	u := setup{}.start(t, "types.cl")
	u.sees("▶ 9")
	for _, size := range []image.Point{{200, 60}, {30, 8}, {40, 12}, {61, 17}, {80, 24}} {
		u.must(u.Resize(size.X, size.Y))
		if size.X < minWidth {
			u.sees("needs a terminal")
			continue
		}
		u.must(u.Await(func(screen string) bool {
			cells := u.Cells()
			return cells[size.Y-1][size.X-1].Content == "╯" && cells[0][size.X-1].Content == "╮" && strings.Contains(screen, "▶ 9")
		}))
	}
}

func TestColours(t *testing.T) {
	t.Parallel()
	for _, light := range []bool{false, true} {
		u := setup{light: light}.start(t, "types.cl")
		u.sees("▶ 9")
		// The terminal's answer about its background may come after the first frame.
		u.must(u.Await(func(string) bool {
			_, style := u.find("kernel void")
			return color.GrayModel.Convert(style.Fg).(color.Gray).Y > 128 != light
		}))
	}

	u := setup{env: []string{"NO_COLOR=1"}}.start(t, "types.cl")
	u.sees("▶ 9")
	u.types("mgid"+enter, "▂▂▃▃▄▄▅▅▆▆▇▇██")
	if escape := regexp.MustCompile(`\x1b\[(\d+;)*(3[0-8]|4[0-8]|9[0-7])(;\d+)*m`).FindString(u.Raw()); escape != "" {
		t.Errorf("NO_COLOR is set, yet the program wrote %q", escape)
	}
}

func TestUsersTextStaysText(t *testing.T) {
	t.Parallel()
	dir, name := t.TempDir(), "é \x1b]0;name\a.cl"
	source := "kernel void k(void)\r\n{\r\n\t// \x1b]0;comment\a 日本 \xe9\r\n\tprintf(\"\\033]0;output\\a\\n\");\r\n\t// marker\r\n}\r\n"
	if err := os.WriteFile(filepath.Join(dir, name), []byte(source), 0o600); err != nil {
		t.Fatal(err)
	}
	u := setup{dir: dir}.start(t, name)
	u.sees(`é \x1b]0;name\x07.cl`, `// \x1b]0;comment\x07 日本 é`, "▶6")
	u.types("4", `\x1b]0;output\x07`)
	u.types(tab+"kkb", "● 4")
	u.types("3", "Breakpoint 2")
	if strings.Contains(u.Raw(), "\x1b]0;") {
		t.Error("an escape sequence reached the terminal")
	}
}

func TestPick(t *testing.T) {
	t.Parallel()
	u := setup{role: "slow"}.start(t, "types.cl")
	u.sees("Go on?", "▶ test about test", "train about train")
	u.types(down+down+up+enter, "waiting for the tide")

	u = setup{role: "slow"}.start(t, "types.cl")
	u.sees("Go on?")
	u.types("q")
	u.must(u.Wait())
}
