package launch

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/launch/pixel"
)

// guesser makes the first guess at the ranges and arguments that a launch lacks.
type guesser struct{ *Launch }

// An assumption is made as the text of an --arg and then bound like any other,
// so the flags that the user sees cannot differ from the launch.

// assumeArgs fills in the arguments that nobody gave.
func (g guesser) assumeArgs() error {
	for i := range g.Args {
		if g.Args[i].Param != nil {
			continue
		}
		s := g.assumeSpec(i, nil)
		a, err := g.bindAssumed(i, s)
		if err != nil && a.Kind == Buffer { // the program's macros may spoil the text
			s.value = ""
			a, err = g.bindAssumed(i, s)
		}
		if err != nil {
			return err
		}
		g.Args[i] = a
	}
	return nil
}

func (g guesser) bindAssumed(index int, s spec) (Arg, error) {
	a, err := g.binder().bind(index, s, Arg{})
	a.Assumed = GuessedContents
	if s.sizes != "" {
		a.Assumed |= GuessedSize
	}
	return a, err
}

// assumeSpec guesses an argument. chosen replaces some of its numbers, by their knob's offset.
func (g guesser) assumeSpec(index int, chosen map[int]string) spec {
	param := g.Kernel.Params[index]
	s := spec{name: param.Name}
	hints := g.usage.Of(param)
	switch kindOf(param) {
	case Value:
		s.value = cmp.Or(g.initialiser("0.5f", chosen).of(param.Name, param.Type, hints), "{0}")
	case Sampler:
		s.value = "CLK_ADDRESS_CLAMP_TO_EDGE|CLK_FILTER_NEAREST"
	case Null:
		s.value = "null"
	case Local:
		s.sizes = g.assumeSizes(param)
	case Buffer:
		s.sizes = g.assumeSizes(param)
		if !hints.Atomic && (hints.Read || !hints.Written) {
			s.value, s.period = g.assumeElements(index, param, elemOf(param))
		}
		if len(chosen) > 0 {
			s.value, s.period = tuner{g}.chosenElements(index, s, chosen)
		}
	case Image:
		s.sizes = g.assumeSizes(param)
		if param.Type.Access != types.WriteOnly {
			s.value, s.period = g.assumeElements(index, param, types.VectorOf(cmp.Or(hints.Texels, types.Float), 4))
		}
	}
	return s
}

// assumeSizes returns what stands in the brackets of a buffer, local memory or an image.
func (g guesser) assumeSizes(param *ir.Var) string {
	if kindOf(param) == Image {
		axes := pixel.Layout{Shape: shapeOf(param.Type)}.Axes()
		for d := range axes {
			axes[d] = min(g.side(d), [...]uint64{4096, 4096, 128}[len(axes)-1])
		}
		return joinSizes(axes)
	}
	hints := g.usage.Of(param)
	items, room := g.Items()+g.Offset[0], allow(MaxAssumed, g.limits.MaxAlloc)
	switch param.Type.Elem.Space {
	case types.Local:
		items, room = g.GroupSize(), g.localRoom()/uint64(g.localParams())
		if hints.Irregular {
			items *= 4 // for a halo
		}
	case types.Constant:
		items, room = min(items, 256), 16<<10 // devices have as little as 64 KiB
	}
	count := max(items*hints.PerItem, hints.Fixed)
	if hints.Irregular {
		count = max(count, items, 16)
	}
	return fmt.Sprint(max(min(cmp.Or(count, items), room/uint64(elemOf(param).Size())), 1))
}

func (g guesser) localParams() (n int) {
	for _, param := range g.Kernel.Params {
		if kindOf(param) == Local {
			n++
		}
	}
	return n
}

// localRoom returns the local memory that assumed arguments may share. Half is left for the probes.
func (g guesser) localRoom() uint64 {
	limit := allow(1<<20, g.limits.LocalMemory)
	return (limit - min(g.usage.LocalMemory, limit)) / 2
}

// assumeElements returns an expression of i and its period. Floats lie between
// 0 and 1 and integers are small, so they are safe as divisors and as indexes.
func (g guesser) assumeElements(index int, param *ir.Var, t *types.Type) (string, uint64) {
	hints := g.usage.Of(param)
	fraction, period := fractions(index)
	switch lane := t.Lane().Kind; {
	case t.Kind == types.Array:
		return g.assumeElements(index, param, t.Elem)
	case t.Enum != nil || lane == types.Bool || !t.IsNumeric():
		return g.initialiser(fraction, nil).of(param.Name, t, hints), period
	case t.Kind == types.Vector && lane == types.Float && t.Len <= 4:
		tint := strings.Join([]string{"1", "0.75f", "0.5f", "1"}[:t.Len], ",")
		return fmt.Sprintf("%s*(float%d)(%s)", fraction, t.Len, tint), period
	case lane.IsFloat():
		return fraction, period
	case hints.Selects != 0 && hints.Selects < 16:
		return fmt.Sprintf("i%%%d", hints.Selects), hints.Selects
	case t.Size() >= 4 && t.Kind != types.Vector && hasWord(param.Name, "*ptr *offsets offset starts start delimiters"):
		return "i", 0 // rising, as the rows of a sparse matrix are
	}
	return fmt.Sprintf("i*%d%%15+1", [...]int{7, 4, 11, 2}[index%4]), 15
}

// fractions returns an expression of i that lies between 0 and 1, and its period.
func fractions(index int) (string, uint64) {
	period := [...]uint64{61, 59, 53, 47}[index%4] // buffers differ, and do not line up with rows
	return fmt.Sprintf("(i%%%d+1)/64.0f", period), period
}
