package lower

import (
	"slices"

	"github.com/cldbg/cldbg/clc/analysis"
	"github.com/cldbg/cldbg/clc/ir"
)

// Sizes, in nodes of the tree.
const (
	worthACall  = 64 // a helper's
	smallKernel = 1 << 8
	largeKernel = 1 << 10 // from here, inlined probes take a CPU's driver longer to build than a small launch takes to run
	hugeKernel  = 1 << 14 // and from here, longer than most launches
)

// codeSizes says how much code a kernel's functions make.
type codeSizes struct {
	copies map[*ir.Func]float64 // of each function, if every call were inlined; they may be exponential in the source
	nodes  map[*ir.Func]float64 // of each function's own
	sizes  map[*ir.Func]float64 // and with those of all that it calls
}

func measure(facts *analysis.Facts, kernel *ir.Func) codeSizes {
	s := codeSizes{copies: map[*ir.Func]float64{kernel: 1}, nodes: map[*ir.Func]float64{}, sizes: map[*ir.Func]float64{}}
	funcs := slices.DeleteFunc(slices.Clone(facts.Funcs), func(fn *ir.Func) bool { return fn.Body == nil })
	for _, fn := range funcs {
		s.sizes[fn] = s.sizeOf(fn.Body)
	}
	for _, fn := range slices.Backward(funcs) { // callers first
		ir.Walk(fn.Body, func(n ir.Node) bool {
			s.nodes[fn]++
			if call, ok := n.(*ir.Call); ok {
				s.copies[call.Func] += s.copies[fn]
			}
			return true
		})
	}
	return s
}

// sizeOf counts the nodes of some code with every call inlined.
func (s codeSizes) sizeOf(code ir.Node) (size float64) {
	ir.Walk(code, func(n ir.Node) bool {
		size++
		if call, ok := n.(*ir.Call); ok {
			size += s.sizes[call.Func]
		}
		return true
	})
	return size
}
