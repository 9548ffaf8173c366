package recorder

import (
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/instrument/lower"
	"github.com/cldbg/cldbg/record"
)

// followPlace compares a work-item's calls and iterations with those of Settings.Place.
// The recorder enters each step itself, at _depth plus the visit's Depth. Calls and loops that do not matter are passed over.
func followPlace(k *lower.Kernel, matters func(*record.Point) bool) {
	k.Runtime.Include(source("place"), "uint depth, matched, passed;")
	k.Runtime.List = func(s record.Settings) (list []uint64) {
		for _, component := range s.Place {
			list = append(list, uint64(component))
		}
		return list
	}
	k.On.Enter.Do(func(*ir.Func) { k.C.Local("uint _depth = c->depth;") })
	onMove(k, func(loop *record.Point, m lower.Move) {
		if matters(loop) {
			k.C.Line("cldbg_enter(c, _depth + %d, %s);", m.Depth, m.Code)
		}
	})
	k.On.Call.Do(func(at lower.Visit) {
		if matters(at.Point) {
			k.C.Line("cldbg_enter(c, _depth + %[1]d, %[2]d); c->depth = _depth + %[1]d + 1;", at.Depth, at.ID)
		}
	})
}

func everyPoint(*record.Point) bool { return true }

// onMove subscribes to each Move together with its loop.
func onMove(k *lower.Kernel, f func(loop *record.Point, m lower.Move)) {
	var loop *record.Point
	k.On.Loop.Do(func(at lower.Visit) { loop = at.Point })
	k.On.Iterate.Do(func(at lower.Visit) { loop = at.Point })
	k.On.Move.Do(func(m lower.Move) { f(loop, m) })
}
