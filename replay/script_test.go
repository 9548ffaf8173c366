package replay

// Histories that are written by hand, so that these tests need no device.

import (
	"context"
	"slices"

	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/record"
)

// script is a list of events. A Print event's Value is its text.
type script []record.Event

func (s script) Len() int                       { return len(s) }
func (s script) Output(at int) string           { return string(s[at].Value) }
func (s script) Finding(at int) diag.Finding    { return diag.Finding{Kind: diag.Assert, Pos: s[at].Pos} }
func (s script) Stray(int) (record.Event, bool) { return record.Event{}, false }

func (s script) Decode(at int, e *record.Event) int {
	*e = s[at]
	return at + 1
}

// program is the points and objects of this kernel:
//
//	1  local uchar tile[4]; uchar sum;
//	2  for (…)
//	3      sum = twice(…);
//	4  …
//	9  uchar twice(…) { … }
type program struct {
	layout                         *Layout
	first, body, last, inner, call *record.Point
	loop                           *record.Point
	sum, tile                      *record.Object
}

func newProgram() *program {
	kernel, twice := &ir.Func{Name: "kernel"}, &ir.Func{Name: "twice"}
	table := &record.Table{Kernel: kernel, Objects: []*record.Object{{}}}
	p := &program{layout: &Layout{Table: table, regions: []region{{}}, nLoops: 1}}
	point := func(kind record.PointKind, f *ir.Func, line int32, loops ...*record.Point) *record.Point {
		made := &record.Point{ID: len(table.Points), Kind: kind, Func: f, Pos: diag.Pos{Line: line}, Loops: loops}
		table.Points, p.layout.loops = append(table.Points, made), append(p.layout.loops, 0)
		return made
	}
	object := func(space types.Space, memory int, size int64) *record.Object {
		made := &record.Object{ID: len(table.Objects), Space: space, Arg: -1}
		table.Objects = append(table.Objects, made)
		p.layout.regions = append(p.layout.regions, region{memory: memory, base: p.layout.reserve(memory, size), size: size, untouched: Unset})
		return made
	}
	p.first, p.loop = point(record.StepPoint, kernel, 1), point(record.LoopPoint, kernel, 2)
	p.body, p.call = point(record.StepPoint, kernel, 3, p.loop), point(record.CallPoint, kernel, 3, p.loop)
	p.last, p.inner = point(record.StepPoint, kernel, 4), point(record.StepPoint, twice, 9)
	p.call.Callee = twice
	p.sum, p.tile = object(types.Private, privateMemory, 1), object(types.Local, sharedMemory, 4)
	return p
}

func step(point *record.Point) record.Event { return record.Event{Kind: record.Step, Point: point} }

func store(o *record.Object, offset int64, data ...byte) record.Event {
	return record.Event{Kind: record.Store, Object: o, Offset: offset, Value: data}
}

// rounds runs the loop n times. Round i is step 1+2i, whose call is step 2+2i, and it leaves 2i in sum.
func (p *program) rounds(n int) script {
	s := script{step(p.first), {Kind: record.Declare, Object: p.sum}, {Kind: record.LoopStart, Point: p.loop}}
	for i := range n {
		s = append(s, step(p.body), record.Event{Kind: record.Call, Point: p.call}, step(p.inner), record.Event{Kind: record.Return},
			store(p.sum, 0, byte(2*i)), record.Event{Kind: record.LoopNext, Point: p.loop})
	}
	return append(s, step(p.last))
}

// player stands in for the device. It hands out a script in windows of one size.
type player struct {
	script script
	size   int
	shared []record.SharedStore
	cut    bool
	runs   int
}

func (d *player) trace(ctx context.Context, _ *track, i int) (*recorded, error) {
	d.runs++
	windows := slices.Collect(slices.Chunk(d.script, d.size))
	last := i == len(windows)-1
	return &recorded{&record.Window{Last: last, Cut: last && d.cut, Shared: d.shared}, windows[i]}, ctx.Err()
}

// history returns that of work-item 0.
func (p *program) history(device *player) *History {
	if device.size == 0 {
		device.size = len(device.script)
	}
	h := New(p.layout, nil, 0, nil, func(string) {})
	h.trace = device.trace
	return h
}
