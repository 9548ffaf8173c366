package eval

import (
	"errors"
	"fmt"

	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/clc/value"
)

// MaxSize is the size in bytes of the largest value that an expression can have.
const MaxSize = 256 << 20

// place is where an lvalue is. A value that is in no memory gets a temporary place.
type place struct {
	at     value.Pointer
	state  value.State // of the address
	vector *types.Type // with lanes, the type of the vector that is at the address
	lanes  []int
}

func (p place) lane(i int) value.Pointer { return p.at.Add(int64(p.lanes[i] * p.vector.Elem.Size())) }

// pick narrows p, which holds a vector of type t, to some of its lanes.
func (p place) pick(t *types.Type, lanes []int) place {
	if p.lanes == nil {
		p.vector, p.lanes = t, lanes
		return p
	}
	picked := make([]int, len(lanes))
	for i, lane := range lanes {
		picked[i] = p.vector.Len
		if lane < len(p.lanes) {
			picked[i] = p.lanes[lane]
		}
	}
	p.lanes = picked
	return p
}

func (m *machine) place(e ir.Expr) (place, error) {
	switch e := e.(type) {
	case *ir.VarRef:
		at, err := m.variable(e.Var)
		return place{at: at}, err
	case *ir.String:
		if at, ok := m.env.Literal(e); ok {
			return place{at: at}, nil
		}
	case *ir.Deref:
		return m.target(e.X)
	case *ir.Index:
		return m.element(e)
	case *ir.Member:
		p, err := m.place(e.X)
		p.at = p.at.Add(int64(e.Field.Offset))
		return p, err
	case *ir.Swizzle:
		p, err := m.place(e.X)
		return p.pick(e.X.Type(), e.Lanes), err
	case *ir.Lane:
		return m.indexedLane(e)
	case *ir.Repeat:
		p, err := m.place(e.X)
		if p.lanes != nil {
			p.at, p.lanes = p.lane(0), nil
		}
		return p, err
	}
	v, err := m.eval(e)
	if err != nil {
		return place{}, err
	}
	return place{at: m.spill(v)}, nil
}

// target returns what a pointer points to.
func (m *machine) target(pointer ir.Expr) (place, error) {
	v, err := m.eval(pointer)
	if err != nil {
		return place{}, err
	}
	return place{at: v.Pointer(), state: v.State()}, nil
}

func (m *machine) element(e *ir.Index) (place, error) {
	locate := m.place
	if e.X.Type().Kind == types.Pointer {
		locate = m.target
	}
	p, err := locate(e.X)
	if err != nil {
		return place{}, err
	}
	index, err := m.eval(e.Index)
	if err != nil {
		return place{}, err
	}
	return p.advance(e.T, index)
}

// advance moves p by index elements of type t.
func (p place) advance(t *types.Type, index value.Value) (place, error) {
	pointer := types.PointerTo(t)
	moved, err := value.Binary("+", pointer, value.FromBits(pointer, p.at.Bits()), index)
	if err != nil {
		return place{}, err
	}
	if index.State() == value.Known && moved.State() != value.Known {
		return place{}, fmt.Errorf("index %s is outside any object", index)
	}
	return place{at: moved.Pointer(), state: max(p.state, moved.State())}, nil
}

func (m *machine) indexedLane(e *ir.Lane) (place, error) {
	p, err := m.place(e.X)
	if err != nil {
		return place{}, err
	}
	switch index, err := m.eval(e.Index); {
	case err != nil:
		return place{}, err
	case index.State() != value.Known:
		return place{state: index.State()}, nil
	case index.Bits() >= uint64(e.X.Type().Len):
		return place{}, fmt.Errorf("%s has no lane %d", e.X.Type().Unqualified(), index.Int())
	default:
		return p.pick(e.X.Type(), []int{int(index.Int())}), nil
	}
}

func (m *machine) address(e *ir.Addr) (value.Value, error) {
	p, err := m.place(e.X)
	if err != nil {
		return value.Value{}, err
	}
	if p.lanes != nil {
		p.at = p.lane(0)
	}
	return value.Build(e.T, func(int) (uint64, value.State) { return p.at.Bits(), p.state }), nil
}

func (m *machine) variable(v *ir.Var) (value.Pointer, error) {
	if at, ok := m.locals[v]; ok {
		return at, nil
	}
	at, err := m.env.Variable(v)
	constant := (v.Type.Const || v.Type.Space == types.Constant) && !v.Type.Volatile
	if errors.Is(err, ErrNotConstant) && constant && v.Init != nil && !v.Param {
		return m.declare(v)
	}
	return at, err
}

// declare gives v a temporary place before it is initialised, so that an initialiser that names v ends.
func (m *machine) declare(v *ir.Var) (value.Pointer, error) {
	if err := checkSize(v.Type); err != nil {
		return value.Pointer{}, err
	}
	if m.locals == nil {
		m.locals = map[*ir.Var]value.Pointer{}
	}
	at := m.spill(value.Missing(v.Type, value.Unset))
	m.locals[v] = at
	if v.Init == nil {
		return at, nil
	}
	initial, err := m.initial(v.Type, v.Init)
	if err != nil {
		return value.Pointer{}, err
	}
	return at, m.write(at, initial)
}

func (m *machine) load(p place, t *types.Type) (value.Value, error) {
	switch err := checkSize(t); {
	case err != nil:
		return value.Value{}, err
	case p.state != value.Known:
		return value.Missing(t, p.state), nil
	case p.lanes == nil:
		return m.read(p.at, t)
	}
	whole, err := m.read(p.at, p.vector)
	if err != nil {
		return value.Value{}, err
	}
	return value.Build(t, func(i int) (uint64, value.State) {
		lane := whole.Lane(p.lanes[i])
		return lane.Bits(), lane.State()
	}), nil
}

func (m *machine) store(p place, v value.Value) error {
	switch {
	case p.state != value.Known:
		return fmt.Errorf("cannot store at an address that is %s", p.state)
	case p.lanes == nil:
		return m.write(p.at, v)
	}
	for i, lane := range p.lanes {
		if lane < p.vector.Len {
			if err := m.write(p.lane(i), v.Lane(i)); err != nil {
				return err
			}
		}
	}
	return nil
}

func checkSize(t *types.Type) error {
	if size := t.Size(); size < 0 || size > MaxSize {
		return fmt.Errorf("a value of type %s is larger than the limit of %d MiB", t.Unqualified(), MaxSize>>20)
	}
	return nil
}
