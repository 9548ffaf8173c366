package recorder

import (
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/instrument/lower"
	"github.com/cldbg/cldbg/record"
)

// followPlace compares a work-item's calls and iterations with those of Settings.Place.
// The recorder enters each step itself, at _depth plus the visit's Depth.
func followPlace(k *lower.Kernel) {
	k.Runtime.Include(source("place"), "uint depth, matched, passed;")
	k.Runtime.List = func(s record.Settings) (list []uint64) {
		for _, component := range s.Place {
			list = append(list, uint64(component))
		}
		return list
	}
	k.On.Enter.Do(func(*ir.Func) { k.C.Local("uint _depth = c->depth;") })
	k.On.Move.Do(func(m lower.Move) { k.C.Line("cldbg_enter(c, _depth + %d, %s);", m.Depth, m.Code) })
	k.On.Call.Do(func(at lower.Visit) {
		k.C.Line("cldbg_enter(c, _depth + %[1]d, %[2]d); c->depth = _depth + %[1]d + 1;", at.Depth, at.ID)
	})
}
