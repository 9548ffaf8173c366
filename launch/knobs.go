package launch

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/cldbg/cldbg/clc/eval"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/clc/value"
	"github.com/cldbg/cldbg/launch/guards"
)

// tuner finds the guessed numbers that a search may change, and the values to try for them.
type tuner struct{ guesser }

func newTuner(l *Launch) tuner { return tuner{l.guess()} }

// knob is one assumed number that a search may change: a scalar, a lane or a member. In a buffer it
// stands for that number in each element, unless the buffer is a table of settings.
type knob struct {
	arg, offset int
	t           *types.Type
}

const (
	maxKnobs     = 32
	maxLandmarks = 12
	maxSettings  = 64 // the elements of a table
)

// isTable reports whether a parameter is a short buffer of scalars that only constants index, such as a count.
func (tu tuner) isTable(param *ir.Var) bool {
	hints := tu.usage.Of(param)
	return kindOf(param) == Buffer && isScalar(elemOf(param)) && hints.PerItem == 0 && !hints.Irregular && hints.Fixed <= maxSettings
}

// knobs returns the assumed numbers among what was read, values before the contents of buffers.
func (tu tuner) knobs(reads []guards.Read) []knob {
	var values, contents []knob
	for _, read := range reads {
		a := tu.Args[read.Arg]
		if a.Assumed&GuessedContents == 0 {
			continue
		}
		list := &values
		if a.Kind == Buffer && !tu.isTable(a.Param) {
			list = &contents
		}
		for offset := read.Offset; offset < read.Offset+read.Size && len(*list) < maxKnobs; offset++ {
			k := tu.knobAt(read.Arg, offset)
			if k.t != nil && !slices.Contains(*list, k) {
				*list = append(*list, k)
			}
		}
	}
	return append(values, contents...)
}

// knobAt returns the knob that holds a byte of an argument. It has no type if that is padding or a pointer.
func (tu tuner) knobAt(arg, offset int) knob {
	param := tu.Kernel.Params[arg]
	t := param.Type
	if kindOf(param) == Buffer {
		t = param.Type.Elem
	}
	if t.Size() <= 0 {
		return knob{}
	}
	k, element := knob{arg: arg}, offset-offset%t.Size()
	k.offset, k.t = scalarAt(t, offset-element)
	if tu.isTable(param) {
		k.offset += element
	}
	return k
}

// scalarAt returns the offset and type of the scalar that holds a byte of a t, or no type. An array's first element stands for all.
func scalarAt(t *types.Type, offset int) (int, *types.Type) {
	switch {
	case isScalar(t):
		return 0, t
	case t.Kind == types.Vector && offset/t.Elem.Size() < t.Len:
		return offset - offset%t.Elem.Size(), t.Elem
	case t.Kind == types.Array && t.Elem.Size() > 0:
		return scalarAt(t.Elem, offset%t.Elem.Size())
	case t.Record != nil:
		for _, f := range t.Record.Fields {
			if offset >= f.Offset && offset < f.Offset+f.Type.Size() {
				inner, scalar := scalarAt(f.Type, offset-f.Offset)
				return f.Offset + inner, scalar
			}
		}
	}
	return 0, nil
}

// chosenElements returns the contents of a buffer, and their period, with some numbers of its usual guess replaced.
func (tu tuner) chosenElements(index int, usual spec, chosen map[int]string) (string, uint64) {
	param := tu.Kernel.Params[index]
	elem, text := elemOf(param), cmp.Or(usual.value, "0")
	for elem.Kind == types.Array {
		elem = elem.Elem
	}
	switch {
	case elem.Kind == types.Vector:
		lane, period := tu.assumeElements(index, param, elem.Elem)
		lanes := make([]string, elem.Len)
		for d := range lanes {
			lanes[d] = cmp.Or(chosen[d*elem.Elem.Size()], lane)
		}
		return fmt.Sprintf("(%s%d)(%s)", elem.Elem.Kind, elem.Len, strings.Join(lanes, ",")), period
	case !isScalar(elem):
		fraction, period := fractions(index)
		return cmp.Or(tu.initialiser(fraction, chosen).of(param.Name, elem, tu.usage.Of(param)), "0"), period
	case usual.sizes == "1":
		return chosen[0], 0
	case !tu.isTable(param):
		return fmt.Sprintf("i%%8<7?%s:%s", chosen[0], text), 8 * usual.period // the rest still take the guard's other way
	}
	for _, offset := range slices.Backward(slices.Sorted(maps.Keys(chosen))) {
		text = fmt.Sprintf("i==%d?%s:%s", offset/elem.Size(), chosen[offset], text)
	}
	return text, 0
}

// candidates returns the values to try for a knob, the likeliest first, and negative ones only if asked.
func (tu tuner) candidates(k knob, idle guards.Census, negative bool) (texts []string) {
	param := tu.Kernel.Params[k.arg]
	hints := tu.usage.Of(param)
	add := func(text string) {
		if !slices.Contains(texts, text) && (text != "0" || !hints.Divisor) {
			texts = append(texts, text)
		}
	}
	switch landmarks := tu.landmarks(idle); {
	case k.t.Enum != nil:
		for _, member := range k.t.Enum.Members[:min(len(k.t.Enum.Members), maxSettings)] {
			add(member.Name)
		}
	case k.t.Kind.IsFloat():
		if kindOf(param) == Buffer && !tu.isTable(param) && isScalar(elemOf(param)) { // data should still vary
			fraction, _ := fractions(k.arg)
			for _, x := range append([]float64{0}, landmarks...) {
				add(floatText(x) + "+" + fraction)
				add(floatText(x) + "-" + fraction)
			}
		}
		for _, x := range tu.floats(landmarks) {
			if x >= 0 || negative {
				add(floatText(x))
			}
		}
	default:
		for _, n := range tu.integers(landmarks) {
			if (n >= 0 || negative) && (hints.Selects == 0 || uint64(n) < hints.Selects) {
				add(fmt.Sprint(n))
			}
		}
	}
	return texts
}

func (tu tuner) floats(landmarks []float64) []float64 {
	numbers := slices.Concat([]float64{1, 0.1, 0}, landmarks, []float64{2, 10}, tu.sizes(), []float64{-1})
	for _, x := range landmarks {
		numbers = append(numbers, 2*x, x/2)
	}
	return numbers
}

func (tu tuner) integers(landmarks []float64) []int64 {
	numbers := []int64{1, 0}
	sizes := tu.sizes()
	for _, size := range sizes[:tu.Dims] {
		numbers = append(numbers, int64(size))
	}
	var flags int64
	for _, x := range landmarks {
		numbers, flags = append(numbers, int64(x)), flags|int64(x)
	}
	for _, x := range landmarks {
		numbers = append(numbers, int64(x)+1, int64(x)-1)
	}
	for _, size := range sizes[tu.Dims:] {
		numbers = append(numbers, int64(size))
	}
	return append(numbers, flags, 2, 3, 4, -1)
}

// sizes returns each side of the range, and then what a size may be if each work-item takes several elements.
func (tu tuner) sizes() (sizes []float64) {
	for _, factor := range []uint64{1, 2, 3, 4, 8, 16} {
		for d := range tu.Dims {
			sizes = append(sizes, float64(factor*(tu.Global[d]+tu.Offset[d])))
		}
	}
	sizes = append(sizes, float64(tu.Items()))
	slices.Sort(sizes[tu.Dims:])
	return sizes
}

// landmarks returns the numbers that a knob may be compared with: the constants and scalar arguments that idle work-items used last.
func (tu tuner) landmarks(idle guards.Census) (numbers []float64) {
	add := func(x float64) {
		if math.Abs(x) <= math.MaxUint32 && len(numbers) < maxLandmarks && !slices.Contains(numbers, x) {
			numbers = append(numbers, x)
		}
	}
	for _, node := range slices.Backward(idle.Code) {
		ir.Walk(node, func(n ir.Node) bool {
			if s, ok := n.(*ir.Switch); ok {
				for _, c := range s.Cases {
					add(float64(c.Low))
				}
			}
			e, ok := n.(ir.Expr)
			if !ok || !isScalar(e.Type()) {
				return ok
			}
			if ref, ok := e.(*ir.VarRef); ok {
				if i := slices.Index(tu.Kernel.Params, ref.Var); i >= 0 {
					add(value.New(ref.T, tu.Args[i].Value).Float())
				}
			}
			v, err := eval.Eval(e, nil)
			if err == nil && v.State() == value.Known {
				add(v.Float())
			}
			return err != nil
		})
	}
	return numbers
}

func floatText(x float64) string { return strconv.FormatFloat(x, 'g', -1, 32) }
