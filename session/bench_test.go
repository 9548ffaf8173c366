package session

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/cldbg/cldbg/internal/devicetest"
	"github.com/cldbg/cldbg/launch"
	"github.com/cldbg/cldbg/pass"
	"github.com/cldbg/cldbg/session/internal/across"
)

const saxpy = "../testdata/bench/saxpy.sim"

// BenchmarkOpen sets the time to the first prompt beside a plain run, each with a new worker.
func BenchmarkOpen(b *testing.B) {
	b.Run("plain run", func(b *testing.B) {
		for b.Loop() {
			request, client := must(launch.Load(saxpy, launch.Flags{})), devicetest.Connect(b)
			must(must(pass.Open(b.Context(), client, request, pass.Options{Timeout: request.Timeout})).Plain(b.Context()))
			check(client.Close())
		}
	})
	b.Run("debugger", func(b *testing.B) {
		for b.Loop() {
			u := open(b, saxpy)
			must(u.Opening(u.ctx))
			check(u.env.Client.Close())
		}
	})
}

func BenchmarkStep(b *testing.B) {
	u := open(b, saxpy)
	for direction := Forward; b.Loop(); direction = -direction {
		u.move(Next, direction)
	}
}

// openBench opens a kernel of testdata/bench as the debugger does.
func openBench(b *testing.B, name, global, local string, args ...string) user {
	u := openWith(b, "../testdata/bench/"+name+".cl", launch.Flags{Global: global, Local: local, Args: args})
	must(u.Opening(u.ctx))
	return u
}

// BenchmarkAcross asks a million work-items. A new expression has never been built, by this run or
// an earlier one; a repeated one has, but its answer has been dropped.
func BenchmarkAcross(b *testing.B) {
	u := openBench(b, "saxpy", "1048576", "256", "x[1048576]=i", "y[1048576]=1", "a=3", "n=1048576")
	must(u.Advance(u.ctx, "6"))
	b.Run("new", func(b *testing.B) {
		for b.Loop() {
			must(u.Across(u.ctx, fmt.Sprintf("v + %d", rand.Int32())))
		}
	})
	b.Run("repeated", func(b *testing.B) {
		must(u.Across(u.ctx, "v"))
		for b.Loop() {
			u.fields = across.Cache{}
			must(u.Across(u.ctx, "v"))
		}
	})
}

// BenchmarkAnotherGroup moves among 16 million work-items, each time to a group that has not been traced.
func BenchmarkAnotherGroup(b *testing.B) {
	const n = "16777216"
	for _, k := range []struct {
		name, global, local string
		args                []string
	}{
		{"saxpy", n, "256", []string{"x[" + n + "]=1", "y[" + n + "]=1", "a=3", "n=" + n}},
		{"mandelbrot", "4096,4096", "16,16", []string{"out[" + n + "]", "n=4096", "limit=16"}},
		{"stencil", "4096,4096", "16,16", []string{"now[" + n + "]=1", "next[" + n + "]", "rate=0.1f", "n=4096"}},
		{"reduction", n, "256", []string{"in[" + n + "]=1", "sums[65536]", "n=" + n}},
		{"scan", n, "256", []string{"in[" + n + "]=1", "out[" + n + "]", "totals[65536]"}},
		{"histogram", n, "256", []string{"values[" + n + "]=i", "bins[256]", "n=" + n}},
	} {
		b.Run(k.name, func(b *testing.B) {
			u := openBench(b, k.name, k.global, k.local, k.args...)
			must(u.Move(u.ctx, Next, Forward, 2))
			for item := uint64(0); b.Loop(); {
				item = (item + 1_000_003) % u.View().Launch.Items()
				must(u.Focus(u.ctx, item))
			}
		})
	}
}

// BenchmarkAnotherItemDeep moves to a work-item that has not been traced, a million iterations into a loop.
func BenchmarkAnotherItemDeep(b *testing.B) {
	u := openWith(b, "testdata/long.cl", launch.Flags{Global: "1024", Local: "1", Args: []string{"n=1000100"}})
	must(u.Goto(u.ctx, 0, 3_000_000))
	for item := uint64(1); b.Loop(); item++ {
		must(u.Focus(u.ctx, item%1024))
	}
}

// BenchmarkCondition counts the matches among 4 million work-items and goes to the first, with the builds cached.
func BenchmarkCondition(b *testing.B) {
	u := open(b, saxpy)
	must(u.Survey(u.ctx))
	for b.Loop() {
		clear(u.run.Stops)
		must(u.Break(u.ctx, "saxpy", "get_global_id(0) == 3000000", true))
		u.at(must(u.Run(u.ctx)), AtBreakpoint, 3000000, u.View().Cursor.Pos.Line)
	}
}
