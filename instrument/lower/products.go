package lower

// NVIDIA's compiler fuses a product with additions in later statements, but only if those are all its uses, and no branch lies between.
// To record the product would be another use, after which the kernel would round once more than it really does.
// So a history records the product plus minus zero, which is the same number and one more addition.
// A subtraction cannot be helped in this way: a later stage fuses it, and not across the call that records an event.

import (
	"fmt"

	"github.com/cldbg/cldbg/clc/analysis"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/device"
)

// products keeps the fusing of products as it is without probes. It is nil where recording changes none.
type products struct {
	*analysis.Products
	runtime *Runtime
}

func findProducts(r *Runtime) *products {
	if !r.Steps || !r.Device.Has(device.FusesStatements) {
		return nil
	}
	if found := analysis.FindProducts(r.Facts); found.AreKept() {
		return &products{found, r}
	}
	return nil
}

// recorded returns a value of a type as the probes are to see it. It comes from an assignment, a variable, or a function's body.
func (p *products) recorded(v Value, t *types.Type, of ir.Node) Value {
	if p == nil || !p.gives(of) {
		return v
	}
	minusZero := fmt.Sprintf("as_float(%s | 1u << 31)", p.runtime.Zero())
	if t.Lane().Kind == types.Double {
		minusZero = fmt.Sprintf("as_double(%s | 1ul << 63)", p.runtime.Zero())
	}
	v.Code = p.runtime.C.Hold(t, v.Code+" + "+minusZero)
	return v
}

func (p *products) gives(node ir.Node) bool {
	switch node := node.(type) {
	case *ir.Assign:
		return p.Is(node)
	case *ir.Var:
		return p.Is(node.Init) || node.Param && p.Holds(node)
	case *ir.Block:
		return p.Returns(p.runtime.C.Func)
	}
	return false
}
