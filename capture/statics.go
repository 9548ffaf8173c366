package capture

import (
	"github.com/cldbg/cldbg/clc/analysis"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
)

// carriedState returns, for each kernel that has one, a program-scope variable that it uses and
// that some kernel writes. OpenCL cannot read such a variable, so only its first value is known.
func carriedState(unit *ir.Unit) map[string]*ir.Var {
	if unit.Version < 200 {
		return nil // they are all constant
	}
	used, written := map[string][]*ir.Var{}, map[*ir.Var]bool{}
	for _, kernel := range unit.Kernels() {
		if kernel.Err != nil {
			continue
		}
		facts := analysis.Of(kernel, analysis.Extras{})
		used[kernel.Name] = facts.Statics
		for _, v := range facts.Statics {
			written[v] = written[v] || v.Type.Space == types.Global && facts.Has(facts.Written(), v)
		}
	}
	carried := map[string]*ir.Var{}
	for kernel, statics := range used {
		for _, v := range statics {
			if written[v] {
				carried[kernel] = v
			}
		}
	}
	return carried
}
