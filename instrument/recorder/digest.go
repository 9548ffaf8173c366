package recorder

import (
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/instrument/emit"
	"github.com/cldbg/cldbg/instrument/lower"
	"github.com/cldbg/cldbg/launch"
	"github.com/cldbg/cldbg/record"
)

// Digest sums up each work-item's history in a word. Two builds of a
// kernel give the same one if it takes the same steps and makes the same numbers.
type Digest struct{}

// Goal implements Recorder.
func (Digest) Goal(l *launch.Launch, _ record.Suspects) lower.Goal {
	return lower.Goal{Items: 4 * l.Items()}
}

// Attach implements Recorder.
func (Digest) Attach(k *lower.Kernel) {
	answer(k, asWord)
	k.Runtime.Include(source("digest"), "")
	// A step goes by its position, since macros may number the steps of two builds differently.
	k.On.Step.Do(func(at lower.Visit) { k.C.Line("cldbg_digest(c, %dul);", uint64(at.Pos.Line)<<32|uint64(at.Pos.Col)) })
	k.On.Exit.Do(func(result lower.Value) { digest(k.C, result, k.C.Func.Result) })
	k.On.Pixel.Do(func(p *lower.Pixel) {
		if p.Kind == record.Writes {
			digest(k.C, p.Value, p.Color)
		}
	})
	k.On.Store.Do(func(a lower.Access) {
		if a.Offset != "" {
			k.C.Line("cldbg_digest(c, %s);", a.Where())
		}
		if types.IsPointer(a.Type) && a.Value.Object != "" {
			packed, _ := k.Objects.Pack(a.Value, a.Type)
			k.C.Line("cldbg_digest(c, %s);", packed)
		}
		digest(k.C, a.Value, a.Type)
	})
}

// digest adds only a value's numbers, since padding and addresses differ between runs that agree.
func digest(c *emit.Writer, v lower.Value, t *types.Type) {
	if t.IsAggregate() {
		v.Unset = ""
	}
	c.EachScalar(v.Code, t, (*types.Type).IsNumeric, func(part emit.Leaf, _ bool) {
		for i, lane := range emit.Lanes(part.Code, part.Type) {
			c.Line("if (!((%s) >> %d & 1)) cldbg_digest(c, %s);", v.Mask(), i, emit.Bits(lane, part.Type.Lane()))
		}
	})
}
