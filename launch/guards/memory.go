package guards

import (
	"github.com/cldbg/cldbg/clc/eval"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/clc/value"
)

// maxVariable is the size in bytes of the largest variable whose value is followed.
const maxVariable = 4 << 10

// object is a variable, or what a pointer parameter points to.
type object struct {
	arg    int         // the argument that it starts as, or -1
	shared bool        // a store to it is work
	stable bool        // nobody stores to it
	held   value.Value // its contents; without a Type they are the argument's, or else unknown
}

// memory is what one work-item after another reads and writes. Shared memory never changes, since the first store to it ends the run.
type memory struct {
	launch  Launch
	kernel  *ir.Func
	objects []object // the first stands for null, and one for each argument follows
	numbers map[*ir.Var]int

	trail
}

// trail is what the current work-item has met.
type trail struct {
	reads   []Read
	unknown bool // it has a value that the host does not know
	strayed bool // it read outside a buffer
	waited  bool // it passed a barrier, so others may have stored
}

func newMemory(kernel *ir.Func, l Launch) *memory {
	m := &memory{launch: l, kernel: kernel, objects: []object{{arg: -1, shared: true}}, numbers: map[*ir.Var]int{}}
	for i, param := range kernel.Params {
		elem := param.Type.Elem
		stable := param.Type.Kind == types.Pointer && (elem.Const || elem.Space == types.Constant)
		m.objects = append(m.objects, object{arg: i, shared: true, stable: stable})
	}
	return m
}

// reset gives the parameters their arguments again.
func (m *memory) reset() {
	m.trail = trail{reads: m.reads[:0]}
	for i, param := range m.kernel.Params {
		switch t := param.Type; {
		case m.launch.Args[i].Null:
			m.set(param, value.Zero(t))
		case t.Kind == types.Pointer || t.Kind == types.Image:
			m.set(param, value.FromBits(t, value.Pointer{Object: i + 1}.Bits()))
		default:
			m.objects[m.number(param)] = object{arg: i, stable: true}
		}
	}
}

func (m *memory) number(v *ir.Var) int {
	if m.numbers[v] != 0 {
		return m.numbers[v]
	}
	o := object{arg: -1, shared: v.Static || v.Type.Space == types.Local}
	if v.Type.Space == types.Constant && v.Init != nil && v.Type.Size() <= maxVariable {
		o.held, _ = eval.Initial(v.Type, v.Init, nil) // or else it is unknown
	}
	m.numbers[v], m.objects = len(m.objects), append(m.objects, o)
	return m.numbers[v]
}

func (m *memory) set(v *ir.Var, to value.Value) {
	n := m.number(v)
	m.objects[n] = object{arg: -1, held: to}
}

// imageAxes returns the size of the image that v names, or nil.
func (m *memory) imageAxes(v value.Value) []uint64 {
	if v.Type.Kind != types.Image {
		return nil
	}
	if i := v.Pointer().Object - 1; i >= 0 && i < len(m.launch.Args) {
		return m.launch.Args[i].Axes
	}
	return nil
}

func (m *memory) missing(t *types.Type) value.Value {
	m.unknown = true
	return value.Missing(t, value.Unknown)
}

func (m *memory) Variable(v *ir.Var) (value.Pointer, error) {
	return value.Pointer{Object: m.number(v)}, nil
}

func (m *memory) Read(p value.Pointer, t *types.Type) (value.Value, error) {
	if p.Object >= len(m.objects) || t.Size() > maxVariable {
		return value.Value{}, errUndecided
	}
	o := &m.objects[p.Object]
	switch {
	case o.held.Type != nil && !o.holds(p, t):
		return value.Value{}, errUndecided
	case o.held.Type != nil:
		v := o.held.Slice(int(p.Offset), t)
		m.unknown = m.unknown || v.State() != value.Known
		return v, nil
	case o.arg < 0 || m.launch.Args[o.arg].Contents == nil || !o.stable && (m.waited || t.Volatile):
		return m.missing(t), nil
	}
	v := value.Zero(t)
	if n, _ := m.launch.Args[o.arg].Contents.ReadAt(v.Bytes, p.Offset); n < len(v.Bytes) {
		m.strayed = true
		return m.missing(t), nil
	}
	m.reads = append(m.reads, Read{o.arg, int(p.Offset), t.Size()})
	return v, nil
}

func (m *memory) Write(p value.Pointer, v value.Value) error {
	if p.Object >= len(m.objects) {
		return errUndecided
	}
	o := &m.objects[p.Object]
	if o.shared {
		return errBusy
	}
	if o.held.Type == nil && o.arg >= 0 { // a parameter is changed for the first time
		whole, err := m.Read(value.Pointer{Object: p.Object}, m.kernel.Params[o.arg].Type)
		if err != nil {
			return err
		}
		o.held = whole
	}
	switch {
	case o.held.Type == nil:
	case !o.holds(p, v.Type):
		return errUndecided
	default:
		o.held.Put(int(p.Offset), v)
	}
	return nil
}

func (o *object) holds(p value.Pointer, t *types.Type) bool {
	return p.Offset >= 0 && p.Offset+int64(t.Size()) <= int64(len(o.held.Bytes))
}
