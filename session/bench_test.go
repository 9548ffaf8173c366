package session

import (
	"math"
	"runtime"
	"testing"

	"github.com/cldbg/cldbg/launch"
	"github.com/cldbg/cldbg/pass"
)

const saxpy = "../testdata/bench/saxpy.sim"

// BenchmarkOpen sets the time to the first prompt beside a plain run, each with a new worker.
func BenchmarkOpen(b *testing.B) {
	b.Run("plain run", func(b *testing.B) {
		for b.Loop() {
			request, client := must(launch.Load(saxpy, launch.Flags{})), connect(b)
			must(must(pass.Open(b.Context(), client, request, pass.Options{Timeout: request.Timeout})).Plain(b.Context()))
			check(client.Close())
		}
	})
	b.Run("debugger", func(b *testing.B) {
		for b.Loop() {
			u := open(b, saxpy)
			must(u.Opening(u.ctx))
			check(u.client.Close())
		}
	})
}

func BenchmarkStep(b *testing.B) {
	u := open(b, saxpy)
	for direction := Forward; b.Loop(); direction = -direction {
		u.move(Next, direction)
	}
}

// BenchmarkLongHistory steps back from the end of 100 million steps.
func BenchmarkLongHistory(b *testing.B) {
	u := open(b, "testdata/long.cl", "n=33333333")
	must(u.Goto(u.ctx, 0, math.MaxUint64))
	for b.Loop() {
		u.move(Next, Backward)
	}
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	b.ReportMetric(float64(memory.Sys>>20), "MiB")
}

// BenchmarkAcross asks about 4 million work-items, with the build cached but not the answer.
func BenchmarkAcross(b *testing.B) {
	u := open(b, saxpy)
	must(u.Across(u.ctx, "get_global_id(0) * 0.5f"))
	for b.Loop() {
		u.run.fields = nil
		must(u.Across(u.ctx, "get_global_id(0) * 0.5f"))
	}
}

func BenchmarkFocus(b *testing.B) {
	u := open(b, "../testdata/bench/tiled.sim")
	must(u.Move(u.ctx, Next, Forward, 10))
	for item := uint64(0); b.Loop(); {
		item = (item + 4099) % u.View().Launch.Items()
		must(u.Focus(u.ctx, item))
	}
}

// BenchmarkHeatMap sums up 16 million work-items for one screen.
func BenchmarkHeatMap(b *testing.B) {
	f := floatField([3]uint64{4096, 4096, 1}, func(item int) float32 { return float32(item % 1000) })
	f.summarize()
	for b.Loop() {
		for cell := range uint64(64 * 64) {
			x, y := cell%64*64, cell/64*64
			f.Rect(x, y, x+64, y+64, 0)
		}
	}
}

// BenchmarkCondition counts the matches among 4 million work-items and goes to the first, with the builds cached.
func BenchmarkCondition(b *testing.B) {
	u := open(b, saxpy)
	must(u.Survey(u.ctx))
	for b.Loop() {
		clear(u.run.stops)
		must(u.Break(u.ctx, "saxpy", "get_global_id(0) == 3000000", true))
		u.at(must(u.Run(u.ctx)), AtBreakpoint, 3000000, u.View().Cursor.Pos.Line)
	}
}
