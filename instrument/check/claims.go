package check

import (
	"slices"
	"sync"

	"github.com/cldbg/cldbg/clc/analysis"
	"github.com/cldbg/cldbg/clc/builtin"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/instrument/lower"
	"github.com/cldbg/cldbg/record"
)

// claimBits is the width of a work-item's id in a claim.
const claimBits = 26

// claims is the part of the race check that takes the place of race words in a quick survey, as claims.cl describes.
type claims struct {
	*lower.Kernel
	objects []*record.Object
	uniform func() *analysis.Uniformity
}

func newClaims(k *lower.Kernel) *claims {
	return &claims{Kernel: k, uniform: sync.OnceValue(func() *analysis.Uniformity { return k.Facts.Uniformity(false) })}
}

// suit reports whether claims can watch an object that shares its memory with no other, and will seldom suspect it needlessly.
func (c *claims) suit(o *record.Object) bool {
	if c.Detailed() || c.Launch.Items() > 1<<claimBits || o.Type.Kind == types.Image || c.Facts.Calls(builtin.AsyncCopy) {
		return false
	}
	// What a barrier orders is mostly a read after a write.
	ordered := analysis.OrdersGlobalMemory(c.Facts)
	return !slices.ContainsFunc(c.Facts.Accesses, func(a analysis.Access) bool {
		return c.Facts.Has(a.Targets, o.Target) && (a.Atomic || a.Reads && ordered || c.mayRepeat(a.Node))
	})
}

// mayRepeat reports whether work-items may well store the same value to the same place.
func (c *claims) mayRepeat(n ir.Node) bool {
	store, ok := n.(*ir.Assign)
	return ok && store.Op == "" && (!c.uniform().Varies(store.X) || !c.uniform().Varies(store.Y))
}

// watch gives an object a word for each grain.
func (c *claims) watch(o *record.Object, grain int) {
	const perLong = 2
	c.objects = append(c.objects, o)
	c.Objects.Shadows[o.ID].Words = c.Runtime.ReserveBulk(lower.CeilDiv(c.Size(o), perLong*uint64(grain)))
}

func (c *claims) start() {
	if len(c.objects) == 0 {
		return
	}
	claimed := c.Runtime.Trait("CLAIMED")
	for _, o := range c.objects {
		c.Objects.Shadows[o.ID].Traits |= claimed
	}
	c.Runtime.Define("CLAIM_BITS", claimBits)
	c.Runtime.Include(source("claims"), "")
}

func (c *claims) note(a lower.Access, writes bool) {
	if _, updates := a.Node.(*ir.Assign); updates && !writes { // the write that follows claims more
		return
	}
	if slices.ContainsFunc(c.objects, func(o *record.Object) bool { return c.Facts.Has(a.Targets, o.Target) }) {
		c.Runtime.Inlined++
		c.C.Line("cldbg_claim(c, %s, %t);", a.Span(), writes)
	}
}
