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
func (m *machine) builtin(name string, t *types.Type, args []value.Value) (value.Value, error) {
	if c, ok := builtin.ParseConversion(name); ok {
		return args[0].ConvertAs(c), nil
	}
	if transfer, ok := builtin.ParseTransfer(name); ok {
		return m.transfer(transfer, t, args)
	}
	switch name {
	case "select":
		return value.Select(args[2], args[1], args[0]), nil
	case "shuffle", "shuffle2":
		return shuffle(t, args[:len(args)-1], args[len(args)-1]), nil
	case "any", "all":
		return signs(name == "all", t, args[0]), nil
	case "fract", "modf", "frexp", "sincos":
		return m.split(name, t, args[0], args[1])
	case "__builtin_expect":
		return args[0], nil
	case "get_work_dim", "get_global_linear_id", "get_local_linear_id":
		n, err := m.env.WorkItem(name, 0)
		return value.FromBits(t, n), err
	case "get_global_id", "get_local_id", "get_group_id", "get_global_offset":
		return m.workItem(name, t, args[0], 0)
	case "get_global_size", "get_local_size", "get_enqueued_local_size", "get_num_groups":
		return m.workItem(name, t, args[0], 1)
	}
	if f := exactLane(name, t, typesOf(args)); f != nil {
		return mapLanes(f, t, args), nil
	}
	return m.inexact(name, t, args)
}

func (m *machine) inexact(name string, t *types.Type, args []value.Value) (value.Value, error) {
	onHost := approximate(name, t, args)
	for i := range args {
		m.forgetTemporaries(&args[i])
		if state := args[i].State(); state != value.Known {
			return value.Missing(t, state), nil
		}
	}
	switch v, err := m.env.Builtin(name, t, args); {
	case !errors.Is(err, ErrNoDevice):
		return v, err
	case onHost == nil:
		return value.Value{}, fmt.Errorf("%w: %s runs only on a device", ErrNotConstant, name)
	}
	return onHost(), nil
}

func typesOf(args []value.Value) []*types.Type {
	all := make([]*types.Type, len(args))
	for i, arg := range args {
		all[i] = arg.Type
	}
	return all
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
func (m *machine) workItem(name string, t *types.Type, dim value.Value, beyond uint64) (value.Value, error) {
	switch {
	case dim.State() != value.Known:
		return value.Missing(t, dim.State()), nil
	case dim.Bits() > 2:
		return value.FromBits(t, beyond), nil
	}
	n, err := m.env.WorkItem(name, int(dim.Bits()))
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
func (m *machine) split(name string, t *types.Type, x, out value.Value) (value.Value, error) {
	args, k := []value.Value{x}, t.Lane().Kind
	var results [2]value.Value
	for i, resultType := range []*types.Type{t, out.Type.Elem.Unqualified()} {
		if name != "sincos" {
			results[i] = mapLanes(partLanes(name, k)[i], resultType, args)
			continue
		}
		var err error
		if results[i], err = m.inexact([]string{"sin", "cos"}[i], t, slices.Clone(args)); err != nil {
			return value.Value{}, err
		}
	}
	return results[0], m.store(place{at: out.Pointer(), state: out.State()}, results[1])
}

func (m *machine) transfer(transfer builtin.Transfer, t *types.Type, args []value.Value) (value.Value, error) {
	offset, pointer := args[len(args)-2], args[len(args)-1]
	elem := pointer.Type.Elem.Unqualified()
	p, err := place{at: pointer.Pointer(), state: pointer.State()}.advance(types.ArrayOf(elem, transfer.Stride()), offset)
	if err != nil {
		return value.Value{}, err
	}
	// Memory holds an array, in which three lanes take the room of three.
	packed, lanes := types.ArrayOf(elem, transfer.Lanes), types.VectorOf(elem.Kind, transfer.Lanes)
	if transfer.Store {
		stored := args[0].ConvertAs(builtin.Conversion{To: lanes, Rounding: transfer.Rounding})
		return value.Zero(t), m.store(p, stored.Slice(0, packed))
	}
	loaded, err := m.load(p, packed)
	if err != nil {
		return value.Value{}, err
	}
	v := value.Zero(lanes)
	v.Put(0, loaded)
	return v.Convert(t), nil
}

func boolBits(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}
