package tui

import (
	"image/color"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/cldbg/cldbg/internal/devicetest"
)

// A driver runs a model with no terminal, and finishes all work after each message.
type driver struct {
	*model
	t testing.TB
}

func drive(t testing.TB, width, height int, kernel string, flags ...string) driver {
	t.Helper()
	devicetest.Need(t)
	if !filepath.IsAbs(kernel) {
		kernel = filepath.Join(kernelDir(t), kernel)
	}
	m, client, err := openModel(t.Context(), append([]string{kernel}, flags...))
	t.Cleanup(func() {
		if err := client.Close(); err != nil {
			t.Error(err)
		}
	})
	if err != nil {
		t.Fatal(err)
	}
	d := driver{m, t}
	d.spinning = true // so that no timer is started
	d.send(tea.WindowSizeMsg{Width: width, Height: height})
	return d
}

func (d driver) send(msg tea.Msg) {
	if batch, ok := msg.(tea.BatchMsg); ok {
		for _, cmd := range batch {
			d.send(cmd())
		}
	} else if _, cmd := d.Update(msg); cmd != nil {
		d.send(cmd())
	}
}

func keyPress(r rune) tea.KeyPressMsg {
	if r < ' ' || r > '~' {
		return tea.KeyPressMsg{Code: r}
	}
	return tea.KeyPressMsg{Code: r, Text: string(r)}
}

// press sends each key and draws the screen after it.
func (d driver) press(keys string) {
	for _, r := range keys {
		d.send(keyPress(r))
		d.View()
	}
}

// types presses keys, and then checks the screen as user.sees does.
func (d driver) types(keys string, texts ...string) {
	d.t.Helper()
	d.press(keys)
	if screen := ansi.Strip(d.View().Content); !holdsAll(screen, texts) {
		d.t.Fatalf("after %q, want %q on the screen:\n%s", keys, texts, screen)
	}
}

// shows reports whether any cell has this colour.
func (d driver) shows(colour color.Color) bool {
	return slices.ContainsFunc(slices.Concat(d.painter.screen.canvas.rows...), func(c cell) bool { return c.style.Fg == colour || c.style.Bg == colour })
}

// TestRandomUse checks that no run of keys, clicks and sizes panics or draws outside the screen.
func TestRandomUse(t *testing.T) {
	t.Parallel()
	t.Run("launch", func(t *testing.T) {
		useAtRandom(drive(t, 80, 24, "mirror.cl", "--ex", "across lid", "--expect", "out=71"))
	})
	t.Run("program", func(t *testing.T) { useAtRandom(drive(t, 80, 24, savedProgram(t, "mirror", "paint"))) })
}

func useAtRandom(d driver) {
	t := d.t
	keys := append([]rune("nsNSfF[]{}()eEudb12345556778899%z?hjklHJKL+-0<>!xXM,.vvtawPWoiV/g= \t\t\r\r\r\x1b"),
		tea.KeyPgDown, tea.KeyPgUp, tea.KeyHome, tea.KeyEnd, tea.KeyBackspace)
	random := rand.New(rand.NewPCG(1, 2))
	for range 600 {
		at := tea.Mouse{X: random.IntN(d.size.X), Y: random.IntN(d.size.Y), Button: tea.MouseLeft}
		switch random.IntN(12) {
		case 0:
			d.send(tea.WindowSizeMsg{Width: 28 + random.IntN(110), Height: 8 + random.IntN(30)})
		case 1:
			d.send(tea.MouseClickMsg(at))
		case 2:
			d.send(tea.MouseMotionMsg(at))
			d.send(tea.MouseReleaseMsg(at))
		case 3:
			at.Button = []tea.MouseButton{tea.MouseWheelUp, tea.MouseWheelDown}[random.IntN(2)]
			d.send(tea.MouseWheelMsg(at))
		default:
			d.press(string(keys[random.IntN(len(keys))]))
			d.prompt.close()
		}
		if rows := strings.Count(d.View().Content, "\n") + 1; rows > d.size.Y {
			t.Fatalf("%d rows on a screen of %d", rows, d.size.Y)
		}
	}
}

// TestFailedTiles compares the grid's quick search for failed work-items with a plain one, at every zoom.
func TestFailedTiles(t *testing.T) {
	t.Parallel()
	for _, shape := range [][2]string{{"3000", "10"}, {"90,70", "10,1"}, {"30,20,3", "10,1,1"}, {"100,1,2", "10,1,1"}} {
		d := drive(t, 80, 24, "scattered.cl", "--global", shape[0], "--local", shape[1])
		d.press("\t\t")
		for _, key := range "0+L+Jx+.JL+x+HK--" {
			d.press(string(key))
			grid, port := d.grid, d.grid.port
			cols, _ := port.shown()
			_, _, z := grid.coordinates(grid.pick)
			for i, tile := range grid.visibleTiles() {
				b, failed := port.block(port.col+int64(i)%cols, port.row+int64(i)/cols), false
				for y := b.y0; y < b.y1; y++ {
					for x := b.x0; x < b.x1; x++ {
						failed = failed || grid.linear(x, y, z)%397 == 5
					}
				}
				if marked := tile.sign.text == faultGlyph; marked != failed {
					t.Fatalf("%s, %+v: block %v is marked: %v, but has a failure: %v", shape[0], port, b, marked, failed)
				}
				if failed && grid.representative(b)%397 != 5 {
					t.Fatalf("%s: picking block %v misses its failure", shape[0], b)
				}
			}
		}
	}
}

// TestBreakpointCommands checks that keys stay text until "end", and that a list given up leaves the old one.
func TestBreakpointCommands(t *testing.T) {
	t.Parallel()
	d := drive(t, 80, 24, "mirror.cl")
	d.press(":break\r:commands\rprint 7\rend\r:commands\rnext\r\x1bn")
	var listed strings.Builder
	if err := d.interpreter.Execute(t.Context(), "info breakpoints", &listed); err != nil {
		t.Fatal(err)
	}
	if text := listed.String(); !strings.Contains(text, "print 7") || strings.Contains(text, "next") || d.prompt.open() {
		t.Errorf("the prompt is open: %v; the breakpoints are:\n%s", d.prompt.open(), text)
	}
}
