package capture_test

import (
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cldbg/cldbg/capture"
)

// BenchmarkUnselected measures what capture costs a program whose launches it lets pass, each of one work-item.
// Two runs of one program can differ by far more than that, so every figure is a median over interleaved pairs.
func BenchmarkUnselected(b *testing.B) {
	host := buildHost(b)
	byName, byNumber := capture.Selection{Kernel: "other"}, capture.Selection{First: 1 << 60}
	b.Run("launch/kernel", func(b *testing.B) { launchPairs(b, host, byName) })
	b.Run("launch/number", func(b *testing.B) { launchPairs(b, host, byNumber) })
	b.Run("process/0", func(b *testing.B) { processPairs(b, byName, host, "many", "0") })
	b.Run("process/100000", func(b *testing.B) { processPairs(b, byName, host, "many", "100000") })
}

// launchPairs compares, within one process, launches that go straight to the driver with those through the layer.
func launchPairs(b *testing.B, host string, selection capture.Selection) {
	var pairs []pair
	for b.Loop() {
		for line := range strings.Lines(run(b, selection, host, "paired", "1000").stdout) {
			var p pair
			if _, err := fmt.Sscan(line, &p.alone, &p.captured); err != nil {
				b.Fatal(err)
			}
			pairs = append(pairs, p)
		}
	}
	report(b, pairs, "ns")
}

// processPairs compares whole runs. With no launches, that gives the fixed cost.
func processPairs(b *testing.B, selection capture.Selection, command ...string) {
	ways := [2]func(){
		func() {
			if err := exec.Command(command[0], command[1:]...).Run(); err != nil {
				b.Fatal(err)
			}
		},
		func() { run(b, selection, command...) },
	}
	ways[1]() // compiles the layer and warms the driver's cache
	var pairs []pair
	for b.Loop() {
		var milliseconds [2]float64
		for turn := range ways {
			way, start := (len(pairs)+turn)%2, time.Now()
			ways[way]()
			milliseconds[way] = time.Since(start).Seconds() * 1000
		}
		pairs = append(pairs, pair{milliseconds[0], milliseconds[1]})
	}
	report(b, pairs, "ms")
}

type pair struct{ alone, captured float64 }

func report(b *testing.B, pairs []pair, unit string) {
	median := func(of func(pair) float64) float64 {
		values := make([]float64, len(pairs))
		for i, p := range pairs {
			values[i] = of(p)
		}
		slices.Sort(values)
		return (values[len(values)/2] + values[(len(values)-1)/2]) / 2
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(func(p pair) float64 { return p.alone }), unit+"-alone")
	b.ReportMetric(median(func(p pair) float64 { return p.captured - p.alone }), unit+"-added")
	b.ReportMetric(median(func(p pair) float64 { return 100 * (p.captured/p.alone - 1) }), "%-added")
}
