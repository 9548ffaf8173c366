package eval

import (
	"errors"
	"fmt"
	"slices"

	"github.com/cldbg/cldbg/clc/builtin"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/clc/value"
)

// builtin computes on the host what the specification fixes exactly, and asks the device for the rest.
func (m *machine) builtin(f *builtin.Func, args []value.Value) (value.Value, error) {
	if c, ok := f.Conversion(); ok {
		return args[0].ConvertAs(c), nil
	}
	if f.Class == builtin.VectorLoad || f.Class == builtin.VectorStore {
		return m.transfer(f, args)
	}
	t := f.Result
	switch f.Op {
	case builtin.Select:
		return value.Select(args[2], args[1], args[0]), nil
	case builtin.Shuffle, builtin.Shuffle2:
		return shuffle(t, args[:len(args)-1], args[len(args)-1]), nil
	case builtin.Any, builtin.All:
		return signs(f.Op == builtin.All, t, args[0]), nil
	case builtin.Fract, builtin.Modf, builtin.Frexp, builtin.Sincos:
		return m.split(f, args[0], args[1])
	case "__builtin_expect":
		return args[0], nil
	case builtin.GetWorkDim, builtin.GetGlobalLinearID, builtin.GetLocalLinearID:
		n, err := m.env.WorkItem(f.Op, 0)
		return value.FromBits(t, n), err
	case builtin.GetGlobalID, builtin.GetLocalID, builtin.GetGroupID, builtin.GetGlobalOffset:
		return m.workItem(f.Op, t, args[0], 0)
	case builtin.GetGlobalSize, builtin.GetLocalSize, builtin.GetEnqueuedLocalSize, builtin.GetNumGroups:
		return m.workItem(f.Op, t, args[0], 1)
	}
	if lane := exactLane(f.Op, t, f.Params); lane != nil {
		return mapLanes(lane, t, args), nil
	}
	return m.inexact(f, args)
}

func (m *machine) inexact(f *builtin.Func, args []value.Value) (value.Value, error) {
	onHost := approximate(f.Op, f.Result, args)
	for i := range args {
		m.forgetTemporaries(&args[i])
		if state := args[i].State(); state != value.Known {
			return value.Missing(f.Result, state), nil
		}
	}
	switch v, err := m.env.Builtin(f, args); {
	case !errors.Is(err, ErrNoDevice):
		return v, err
	case onHost == nil:
		return value.Value{}, fmt.Errorf("%w: %s runs only on a device", ErrNotConstant, f.Name)
	}
	return onHost(), nil
}

// laneFunc computes one lane of a function from the same lane of up to three arguments.
type laneFunc func(x, y, z uint64) uint64

func mapLanes(f laneFunc, t *types.Type, args []value.Value) value.Value {
	return value.Build(t, func(i int) (uint64, value.State) {
		var bits [3]uint64
		state := value.Known
		for j, arg := range args {
			lane := arg.Lane(i)
			bits[j], state = lane.Bits(), max(state, lane.State())
		}
		return f(bits[0], bits[1], bits[2]), state
	})
}

// workItem gives beyond for a dimension that no launch has.
func (m *machine) workItem(op builtin.Op, t *types.Type, dim value.Value, beyond uint64) (value.Value, error) {
	switch {
	case dim.State() != value.Known:
		return value.Missing(t, dim.State()), nil
	case dim.Bits() > 2:
		return value.FromBits(t, beyond), nil
	}
	n, err := m.env.WorkItem(op, int(dim.Bits()))
	return value.FromBits(t, n), err
}

func shuffle(t *types.Type, sources []value.Value, mask value.Value) value.Value {
	width := uint64(sources[0].Type.Len)
	return value.Build(t, func(i int) (uint64, value.State) {
		pick := mask.Lane(i)
		lane := sources[pick.Bits()/width%uint64(len(sources))].Lane(int(pick.Bits() % width))
		return lane.Bits(), max(pick.State(), lane.State())
	})
}

// signs reports whether every lane of v is negative, or whether any is.
func signs(every bool, t *types.Type, v value.Value) value.Value {
	for i := range v.Type.Lanes() {
		if lane := v.Lane(i); lane.State() == value.Known && (lane.Int() < 0) != every {
			return value.FromBits(t, boolBits(!every))
		}
	}
	return value.Build(t, func(int) (uint64, value.State) { return boolBits(every), v.State() })
}

// split computes a function that stores a second result through a pointer.
func (m *machine) split(f *builtin.Func, x, out value.Value) (value.Value, error) {
	args, t := []value.Value{x}, f.Result
	var results [2]value.Value
	for i, resultType := range []*types.Type{t, out.Type.Elem.Unqualified()} {
		if f.Op != builtin.Sincos {
			results[i] = mapLanes(partLanes(f.Op, t.Lane().Kind)[i], resultType, args)
			continue
		}
		part, err := builtin.Resolve([]string{"sin", "cos"}[i], f.Params[:1])
		if err == nil {
			results[i], err = m.inexact(part, slices.Clone(args))
		}
		if err != nil {
			return value.Value{}, err
		}
	}
	return results[0], m.store(place{at: out.Pointer(), state: out.State()}, results[1])
}

func (m *machine) transfer(f *builtin.Func, args []value.Value) (value.Value, error) {
	offset, pointer := args[len(args)-2], args[len(args)-1]
	elem := pointer.Type.Elem.Unqualified()
	p, err := place{at: pointer.Pointer(), state: pointer.State()}.advance(types.ArrayOf(elem, f.Stride()), offset)
	if err != nil {
		return value.Value{}, err
	}
	// Memory holds an array, in which three lanes take the room of three.
	packed, lanes := types.ArrayOf(elem, f.Width), types.VectorOf(elem.Kind, f.Width)
	if f.Class == builtin.VectorStore {
		stored := args[0].ConvertAs(builtin.Conversion{To: lanes, Rounding: f.Rounding})
		return value.Zero(f.Result), m.store(p, stored.Slice(0, packed))
	}
	loaded, err := m.load(p, packed)
	if err != nil {
		return value.Value{}, err
	}
	v := value.Zero(lanes)
	v.Put(0, loaded)
	return v.Convert(f.Result), nil
}

func boolBits(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}
