package lower

import (
	"github.com/cldbg/cldbg/clc/analysis"
	"github.com/cldbg/cldbg/clc/analysis/symbolic"
	"github.com/cldbg/cldbg/record"
)

// prove runs a survey's launch symbolically. Other runs have few checks to save, and the debugger may change what they compute.
func (u *Unit) prove() {
	if !u.Surveys || u.Edited {
		return
	}
	sizeOf := func(t analysis.Target) uint64 { return u.Size(u.Table.ObjectOf(t)) }
	u.Proof = symbolic.Prove(symbolic.Launch{Facts: u.Facts, Ranges: u.Ranges, Shape: record.ShapeOf(u.Launch), SizeOf: sizeOf})
	u.Ranges.Narrow(u.Proof.Values)
}
