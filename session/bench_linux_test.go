package session

import (
	"math"
	"syscall"
	"testing"
)

// BenchmarkLongHistory opens a work-item of 100 million steps, runs it to its end, and goes back through all of it.
// The memory is the sum of this process's peak and the worker's, so run it alone.
func BenchmarkLongHistory(b *testing.B) {
	for b.Loop() {
		u := open(b, "testdata/long.cl", "n=33333333")
		must(u.Opening(u.ctx))
		end := must(u.Goto(u.ctx, 0, math.MaxUint64)).Cursor.Step
		for step := end; step > 0; step -= min(step, 1_000_000) {
			must(u.Goto(u.ctx, 0, step))
			must(u.Move(u.ctx, Next, Backward, 100))
		}
		check(u.client.Close())
	}
	var debugger, worker syscall.Rusage
	check(syscall.Getrusage(syscall.RUSAGE_SELF, &debugger))
	check(syscall.Getrusage(syscall.RUSAGE_CHILDREN, &worker))
	b.ReportMetric(float64(debugger.Maxrss)/1024, "debugger-MiB")
	b.ReportMetric(float64(worker.Maxrss)/1024, "worker-MiB")
	b.ReportMetric(float64(debugger.Maxrss+worker.Maxrss)/1024, "peak-MiB")
}
