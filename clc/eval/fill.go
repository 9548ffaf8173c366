package eval

import (
	"cmp"
	"fmt"
	"runtime"
	"sync"

	"github.com/cldbg/cldbg/clc/builtin"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/clc/value"
)

// leastPerWorker is the number of elements that is worth a goroutine.
const leastPerWorker = 4096

// Fill stores the values of e from the index first on in dst, as many as fit. Every
// ir.Extern in e is the index of the element. A float that its integer type
// cannot hold saturates. Arithmetic on scalars, vectors and lists of them is
// compiled once and runs on every core without allocating.
func Fill(dst []byte, e ir.Expr, first int) error {
	size := e.Type().Size()
	if size == 0 {
		return nil
	}
	count := len(dst) / size
	workers := min(runtime.GOMAXPROCS(0), 1+count/leastPerWorker)
	errs := make([]error, workers)
	var group sync.WaitGroup
	for w := range workers {
		from, to := count*w/workers, count*(w+1)/workers
		group.Go(func() { errs[w] = fillRange(dst[from*size:], e, first+from, first+to) })
	}
	group.Wait()
	return cmp.Or(errs...)
}

// CannotFail reports whether Fill of e is sure to succeed at every index.
func CannotFail(e ir.Expr) bool {
	safe := true
	ir.Walk(e, func(n ir.Node) bool {
		switch n := n.(type) {
		case *ir.Const, *ir.Extern, *ir.Convert, *ir.Unary, *ir.VectorLit, *ir.InitList, *ir.Cond:
		case *ir.Binary:
			safe = safe && !mayDivideByZero(n)
		case *ir.Builtin:
			safe = safe && (&compiler{}).builtin(n, 0) != nil
		default:
			safe = false
		}
		return safe
	})
	return safe
}

func mayDivideByZero(e *ir.Binary) bool {
	if !value.Divides(e.Op, e.X.Type().Lane().Kind) {
		return false
	}
	divisor, err := Int(e.Y)
	return err != nil || divisor == 0
}

func fillRange(dst []byte, e ir.Expr, from, to int) error {
	size := e.Type().Size()
	c := &compiler{}
	c.layout(e, 0)
	clear(dst[:(to-from)*size])
	for i := from; i < to; i++ {
		element := dst[(i-from)*size:]
		for _, s := range c.stores {
			value.PutBits(element[s.offset:][:s.size], s.bits(uint64(i)))
		}
		for _, part := range c.rest {
			copy(element[part.offset:], c.interpret(part.expr, uint64(i)).Bytes)
		}
		if c.err != nil {
			return fmt.Errorf("element %d: %w", i, c.err)
		}
	}
	return nil
}

// compiled gives the bits of one lane of an expression for the index i.
type compiled func(i uint64) uint64

// compiler turns an element's expression into one closure for each of its lanes.
// It only joins the functions on lanes that Eval uses, and leaves all else to Eval.
type compiler struct {
	stores []laneStore
	rest   []restStore

	err error // the first
}

type laneStore struct {
	offset, size int
	bits         compiled
}

// restStore is a part of the element that has no lanes.
type restStore struct {
	offset int
	expr   ir.Expr
}

func (c *compiler) layout(e ir.Expr, offset int) {
	t := e.Type()
	if list, ok := e.(*ir.InitList); ok {
		for _, elem := range list.Elems {
			partType, inner := value.Part(t, elem.Index)
			if text, ok := elem.Value.(*ir.String); ok {
				elem.Value = &ir.String{Typed: ir.Typed{T: partType}, Value: text.Value}
			}
			c.layout(elem.Value, offset+inner)
		}
		return
	}
	if !t.IsNumeric() {
		c.rest = append(c.rest, restStore{offset, e})
		return
	}
	for lane, size := 0, t.Lane().Size(); lane < t.Lanes(); lane++ {
		c.stores = append(c.stores, laneStore{offset + lane*size, size, c.lane(e, lane)})
	}
}

// lane compiles one lane of a numeric expression. What it has no closure for is interpreted.
func (c *compiler) lane(e ir.Expr, lane int) compiled {
	switch e := e.(type) {
	case *ir.Const:
		bits := e.Bits
		return func(uint64) uint64 { return bits }
	case *ir.Extern:
		if e.T.Kind >= types.Int && e.T.Kind <= types.ULong {
			return func(i uint64) uint64 { return i }
		}
	case *ir.VectorLit:
		return c.literal(e.Parts, lane)
	case *ir.Convert:
		if from := e.X.Type(); from.IsNumeric() {
			return compose(value.Converter(from.Lane().Kind, e.T.Lane().Kind), c.lane(e.X, lane))
		}
	case *ir.Unary:
		if e.X.Type().IsNumeric() {
			return compose(value.UnaryLane(e.Op, e.X.Type()), c.lane(e.X, lane))
		}
	case *ir.Binary:
		if e.Op != "," && e.X.Type().IsNumeric() && e.Y.Type().IsNumeric() {
			return c.binary(e, lane)
		}
	case *ir.Cond:
		if t := e.Cond.Type(); t.IsNumeric() && t.Kind != types.Vector {
			return choice(t.Kind, c.lane(e.Cond, 0), c.lane(e.Then, lane), c.lane(e.Else, lane))
		}
	case *ir.Builtin:
		if f := c.builtin(e, lane); f != nil {
			return f
		}
	}
	return func(i uint64) uint64 { return c.interpret(e, i).Lane(lane).Bits() }
}

func compose(f func(uint64) uint64, x compiled) compiled {
	return func(i uint64) uint64 { return f(x(i)) }
}

func choice(k types.Kind, cond, then, otherwise compiled) compiled {
	return func(i uint64) uint64 { return either(value.IsTrue(k, cond(i)), then, otherwise)(i) }
}

func (c *compiler) literal(parts []ir.Expr, lane int) compiled {
	if width := parts[0].Type().Lanes(); lane >= width {
		return c.literal(parts[1:], lane-width)
	}
	return c.lane(parts[0], lane)
}

func (c *compiler) binary(e *ir.Binary, lane int) compiled {
	x, y, k := c.lane(e.X, lane), c.lane(e.Y, lane), e.X.Type().Lane().Kind
	if (e.Op == "&&" || e.Op == "||") && e.T.Kind != types.Vector {
		right := compose(value.Converter(e.Y.Type().Kind, types.Bool), y)
		if e.Op == "&&" {
			return choice(k, x, right, func(uint64) uint64 { return 0 })
		}
		return choice(k, x, func(uint64) uint64 { return 1 }, right)
	}
	apply := value.BinaryLane(e.Op, e.X.Type())
	if !value.Divides(e.Op, k) {
		return func(i uint64) uint64 { return apply(x(i), y(i)) }
	}
	return func(i uint64) uint64 {
		divisor := y(i)
		if divisor == 0 {
			c.err = cmp.Or(c.err, value.ErrDivisionByZero)
			return 0
		}
		return apply(x(i), divisor)
	}
}

func (c *compiler) builtin(e *ir.Builtin, lane int) compiled {
	params := make([]*types.Type, len(e.Args))
	for i, arg := range e.Args {
		params[i] = arg.Type()
		if !params[i].IsNumeric() {
			return nil
		}
	}
	f := exactLane(e.Op, e.T, params)
	if conversion, ok := e.Conversion(); ok {
		f = conversionLane(conversion, params[0])
	} else if f == nil {
		f = approximateLane(e.Op, e.T)
	}
	if f == nil {
		return nil
	}
	zero := func(uint64) uint64 { return 0 }
	args := [3]compiled{zero, zero, zero}
	for i, arg := range e.Args {
		args[i] = c.lane(arg, lane)
	}
	return func(i uint64) uint64 { return f(args[0](i), args[1](i), args[2](i)) }
}

func conversionLane(conversion builtin.Conversion, from *types.Type) laneFunc {
	switch {
	case !conversion.Reinterpret:
		return func(x, _, _ uint64) uint64 {
			bits, _ := value.ConvertLane(conversion, from.Lane().Kind, x)
			return bits
		}
	case conversion.To.Lanes() == from.Lanes():
		return func(x, _, _ uint64) uint64 { return value.Wrap(conversion.To.Lane().Kind, x) }
	}
	return nil
}

func (c *compiler) interpret(e ir.Expr, i uint64) value.Value {
	v, err := Eval(e, indexEnv{index: i})
	if err != nil {
		c.err = cmp.Or(c.err, err)
		return value.Zero(e.Type())
	}
	return v
}

// indexEnv gives every extern the index of an element.
type indexEnv struct {
	Constants
	index uint64
}

func (env indexEnv) Extern(string) (value.Value, error) {
	return value.FromBits(types.Scalar(types.Long), env.index), nil
}
