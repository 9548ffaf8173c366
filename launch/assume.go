package launch

import (
	"cmp"
	"fmt"
	"math/bits"

	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/launch/pixel"
)

// An assumption is made as the text of an --arg and then bound like any other,
// so the flags that the user sees cannot differ from the launch.

// assumeArgs fills in the arguments that nobody gave.
func (l *Launch) assumeArgs() error {
	for i := range l.Args {
		if l.Args[i].Param != nil {
			continue
		}
		s := l.assumeSpec(i, nil)
		a, err := l.bindAssumed(i, s)
		if err != nil && a.Kind == Buffer { // the program's macros may spoil the text
			s.value = ""
			a, err = l.bindAssumed(i, s)
		}
		if err != nil {
			return err
		}
		l.Args[i] = a
	}
	return nil
}

func (l *Launch) bindAssumed(index int, s spec) (Arg, error) {
	a, err := l.binder().bind(index, s, Arg{})
	a.Assumed = GuessedContents
	if s.sizes != "" {
		a.Assumed |= GuessedSize
	}
	return a, err
}

// assumeSpec guesses an argument. chosen replaces some of its numbers, by their knob's offset.
func (l *Launch) assumeSpec(index int, chosen map[int]string) spec {
	param := l.Kernel.Params[index]
	s := spec{name: param.Name}
	hints := l.usage.Of(param)
	switch kindOf(param) {
	case Value:
		s.value = cmp.Or(l.initialiser("0.5f", chosen).of(param.Name, param.Type, hints), "{0}")
	case Sampler:
		s.value = "CLK_ADDRESS_CLAMP_TO_EDGE|CLK_FILTER_NEAREST"
	case Null:
		s.value = "null"
	case Local:
		s.sizes = l.assumeSizes(param)
	case Buffer:
		s.sizes = l.assumeSizes(param)
		if !hints.Atomic && (hints.Read || !hints.Written) {
			s.value, s.period = l.assumeElements(index, param, elemOf(param))
		}
		if len(chosen) > 0 {
			s.value, s.period = l.chosenElements(index, s, chosen)
		}
	case Image:
		s.sizes = l.assumeSizes(param)
		if param.Type.Access != types.WriteOnly {
			s.value, s.period = l.assumeElements(index, param, types.VectorOf(cmp.Or(hints.Texels, types.Float), 4))
		}
	}
	return s
}

// assumeSizes returns what stands in the brackets of a buffer, local memory or an image.
func (l *Launch) assumeSizes(param *ir.Var) string {
	if kindOf(param) == Image {
		axes := pixel.Layout{Shape: shapeOf(param.Type)}.Axes()
		for d := range axes {
			axes[d] = min(l.side(d), [...]uint64{4096, 4096, 128}[len(axes)-1])
		}
		return joinSizes(axes)
	}
	hints := l.usage.Of(param)
	items, room := l.Items()+l.Offset[0], allow(MaxAssumed, l.limits.MaxAlloc)
	switch param.Type.Elem.Space {
	case types.Local:
		items, room = l.GroupSize(), l.localRoom()/uint64(l.localParams())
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

func (l *Launch) localParams() (n int) {
	for _, param := range l.Kernel.Params {
		if kindOf(param) == Local {
			n++
		}
	}
	return n
}

// localRoom returns the local memory that assumed arguments may share. Half is left for the probes.
func (l *Launch) localRoom() uint64 {
	limit := allow(1<<20, l.limits.LocalMemory)
	return (limit - min(l.usage.LocalMemory, limit)) / 2
}

// assumeElements returns an expression of i and its period. Floats lie between
// 0 and 1 and integers are small, so they are safe as divisors and as indexes.
func (l *Launch) assumeElements(index int, param *ir.Var, t *types.Type) (string, uint64) {
	hints := l.usage.Of(param)
	fraction, period := fractions(index)
	switch lane := t.Lane().Kind; {
	case t.Kind == types.Array:
		return l.assumeElements(index, param, t.Elem)
	case t.Enum != nil || lane == types.Bool || !t.IsNumeric():
		return l.initialiser(fraction, nil).of(param.Name, t, hints), period
	case t.Kind == types.Vector && lane == types.Float && t.Len <= 4:
		tint := "1,0.75f,0.5f,1"[:[...]int{2: 7, 3: 12, 4: 14}[t.Len]]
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

// Grow returns the launch with a buffer or local argument of assumed size made
// at least size bytes long. It reports false if the size was given, or if that is too large.
func (l *Launch) Grow(index int, size uint64) (*Launch, bool) {
	old := l.Args[index]
	if old.Assumed&GuessedSize == 0 || old.Kind != Buffer && old.Kind != Local || old.spec.name == "" || size <= old.Size {
		return nil, false
	}
	room := allow(MaxAssumed, l.limits.MaxAlloc)
	if old.Kind == Local {
		room = l.localRoom() / uint64(l.localParams())
	}
	elem := uint64(old.Elem().Size())
	if size > room/elem*elem {
		return nil, false
	}
	s := old.spec
	s.sizes = fmt.Sprint(min(1<<bits.Len64((size-1)/elem), room/elem)) // doubling keeps the reruns few
	a, err := l.binder().bind(index, s, old)
	a.Assumed, a.GrownFrom = old.Assumed, cmp.Or(old.GrownFrom, old.Size)
	grown := l.withArg(index, a)
	if err != nil || grown.checkArgs() != nil {
		return nil, false
	}
	return grown, true
}
