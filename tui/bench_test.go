package tui

import (
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/charmbracelet/colorprofile"
	uv "github.com/charmbracelet/ultraviolet"
)

// timings are the durations of one benchmark's rounds.
type timings []time.Duration

func (t timings) report(b *testing.B) {
	slices.Sort(t)
	for unit, percent := range map[string]int{"median-ms": 50, "p99-ms": 99, "worst-ms": 100} {
		b.ReportMetric(t[(len(t)*percent-1)/100].Seconds()*1000, unit)
	}
	b.ReportMetric(0, "ns/op")
}

// newPainter returns what Bubble Tea does with a frame: it reads the changed rows back, and writes the changed cells.
func newPainter(b *testing.B, width, height int) func(frame string) {
	cells, out := uv.NewScreenBuffer(width, height), uv.NewTerminalRenderer(io.Discard, []string{"TERM=xterm-256color"})
	out.SetColorProfile(colorprofile.TrueColor)
	out.SetFullscreen(true)
	out.SetScrollOptim(true)
	shown := make([]string, height)
	return func(frame string) {
		for y, row := range strings.Split(frame, "\n") {
			if row != shown[y] {
				shown[y] = row
				uv.NewStyledString(row).Draw(cells, uv.Rect(0, y, width, 1))
			}
		}
		out.Render(cells.RenderBuffer)
		if err := out.Flush(); err != nil {
			b.Fatal(err)
		}
	}
}

// BenchmarkRedraw measures from a key to the bytes of its finished frame, with a heat map
// of 16 million work-items on 200×60 cells. Keys that need the device include its time.
func BenchmarkRedraw(b *testing.B) {
	const width, height = 200, 60
	for _, launch := range []struct{ name, flags, expr string }{
		{"plane", "--global 4096,4096 --local 16,16", "v"},
		{"line", "--global 16777216 --local 256", "v"},
		{"half-failed", "--global 4096,4096 --local 16,16 -D FAILS=(x>=2048)", "v"},
		{"noise", "--global 4096,4096 --local 16,16", "v * 0 + sin((float)(x / 4 * (y / 4)))"},
	} {
		b.Run(launch.name, func(b *testing.B) {
			d := drive(b, width, height, "field.cl", append(strings.Fields(launch.flags), "--ex", "run", "--ex", "across "+launch.expr)...)
			d.press("\t\t")
			if d.grid.heat() == nil {
				b.Fatalf("no heat map:\n%s", d.View().Content)
			}
			// The first z enlarges the map to the whole screen.
			timeKeys(b, d, []keyCase{
				{"pick", "z", "lljjhhkk"},
				{"zoom", "0", "+++++++-------"},
				{"pan", "0+++", "JJLLKKHH"},
				{"jump", "0+++", "<>!x"},
				{"work-item", "0<", "]]]][[[["},
				{"group", "0", "}"},
				{"pane", "z", "1234\x1b\t\t"},
			})
		})
	}
}

// A keyCase is keys to time, after others that set the scene.
type keyCase struct{ name, before, keys string }

func timeKeys(b *testing.B, d driver, cases []keyCase) {
	paint := newPainter(b, d.size.X, d.size.Y)
	for _, c := range cases {
		d.press(c.before)
		b.Run(c.name, func(b *testing.B) {
			var all timings
			for b.Loop() {
				start := time.Now()
				d.send(keyPress(rune(c.keys[len(all)%len(c.keys)])))
				paint(d.View().Content)
				all = append(all, time.Since(start))
			}
			all.report(b)
		})
	}
}

// BenchmarkBuffers is BenchmarkRedraw for 16 million elements in rows of 4096, of which a third are unlike their reference.
func BenchmarkBuffers(b *testing.B) {
	const items = "16777216"
	d := drive(b, 200, 60, "scale.cl", "--global", items, "--local", "256",
		"--arg", "in["+items+"]=0", "--arg", "out["+items+"]", "--expect", "out=i%3?0:i%1000+1")
	d.types("=4096\rz", "5592406 of "+items)
	timeKeys(b, d, []keyCase{
		{"errors", "", "lljjhhkk"},
		{"wrong", "", "xxXX"},
		{"table", "v", "lljjhhkk"},
		{"picture", "v", "lljjhhkk"},
	})
}

// BenchmarkProfile is BenchmarkRedraw for the source with its counts, and for a warp's lanes.
func BenchmarkProfile(b *testing.B) {
	d := drive(b, 200, 60, "strided.cl")
	timeKeys(b, d, []keyCase{{"source", "%", "jjjjkkkk"}, {"lanes", "j\r", "lljhhk"}})
}

// BenchmarkDeep is BenchmarkRedraw for a million iterations into a loop, without and with the table of neighbours.
func BenchmarkDeep(b *testing.B) {
	d := drive(b, 200, 60, "orbit.cl", "--ex", "tbreak 7 if i == 1000000", "--ex", "run")
	timeKeys(b, d, []keyCase{{"work-item", "]", "]"}, {"step", "", "sssSSS"}, {"table", "6", "sssSSS"}})
}

// BenchmarkFirstPrompt measures from starting the program on a pseudo-terminal to the screen at the first statement.
func BenchmarkFirstPrompt(b *testing.B) {
	for _, input := range []struct{ name, value string }{{"zeroed", ""}, {"filled", "=1.5f"}, {"expression", "=i*0.5f"}} {
		for _, items := range []string{"256", "16777216"} {
			b.Run(input.name+"/"+items, func(b *testing.B) {
				dir := kernelDir(b)
				open := func() time.Duration {
					start := time.Now()
					u := setup{dir: dir}.start(b, "scale.cl", "--global", items, "--local", "256",
						"--arg", "in["+items+"]"+input.value, "--arg", "out["+items+"]")
					u.sees("▶3", promptText)
					elapsed := time.Since(start)
					u.types("q")
					u.must(u.Wait())
					return elapsed
				}
				open() // fills the driver's cache
				var all timings
				for b.Loop() {
					all = append(all, open())
				}
				all.report(b)
			})
		}
	}
}
