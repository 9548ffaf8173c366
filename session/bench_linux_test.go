package session

import (
	"math"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"testing"
)

// BenchmarkLongHistory opens a work-item of 100 million steps, runs it to its end, and goes back through all of it.
// The memory is the sum of this process's peak and the worker's, so run it alone.
func BenchmarkLongHistory(b *testing.B) {
	var debugger, worker float64
	for b.Loop() {
		u := open(b, "testdata/long.cl", "n=33333333")
		must(u.Opening(u.ctx))
		end := must(u.Goto(u.ctx, 0, math.MaxUint64)).Cursor.Step
		for step := end; step > 0; step -= min(step, 1_000_000) {
			must(u.Goto(u.ctx, 0, step))
			must(u.Move(u.ctx, Next, Backward, 100))
		}
		debugger, worker = peakMiB("Pid"), peakMiB("PPid")
		check(u.env.Client.Close())
	}
	b.ReportMetric(debugger, "debugger-MiB")
	b.ReportMetric(worker, "worker-MiB")
	b.ReportMetric(debugger+worker, "peak-MiB")
}

// peakMiB sums the resident peaks of the processes whose status has this one's id in a field.
func peakMiB(field string) (sum float64) {
	pattern := regexp.MustCompile(`(?s)\n` + field + `:\s+` + strconv.Itoa(os.Getpid()) + `\n.*\nVmHWM:\s+(\d+)`)
	for _, path := range must(filepath.Glob("/proc/[0-9]*/status")) {
		status, _ := os.ReadFile(path) // it may have just ended
		if match := pattern.FindSubmatch(status); match != nil {
			sum += must(strconv.ParseFloat(string(match[1]), 64)) / 1024
		}
	}
	return sum
}
