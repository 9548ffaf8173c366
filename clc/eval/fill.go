package eval

import (
	encoding "encoding/binary"
	"fmt"
	"runtime"
	"sync"

	"github.com/cldbg/cldbg/clc/builtin"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/clc/value"
)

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
	workers := min(runtime.GOMAXPROCS(0), 1+count/(16*columnLength))
	errs := make([]error, workers)
	var group sync.WaitGroup
	for w := range workers {
		from, to := count*w/workers, count*(w+1)/workers
		group.Go(func() { errs[w] = fillRange(dst[from*size:], e, first+from, first+to) })
	}
	group.Wait()
	for _, err := range errs {
		if err != nil {
			return err
		}
	}
	return nil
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
	for first := from; first < to; first += columnLength {
		block := dst[(first-from)*size : (min(first+columnLength, to)-from)*size]
		clear(block)
		for _, s := range c.stores {
			s.store(block, size, s.values(uint64(first))[:len(block)/size])
		}
		for _, part := range c.rest {
			for i := range len(block) / size {
				copy(block[i*size+part.offset:], c.interpret(part.expr, uint64(first+i)).Bytes)
			}
		}
		if c.err != nil && c.failedAt < uint64(to) { // a last column runs past the end
			return fmt.Errorf("element %d: %w", c.failedAt, c.err)
		}
	}
	return nil
}

// compiled gives the bits of one lane of an expression for the index i.
type compiled func(i uint64) uint64

// compiler turns an element's expression into one closure for each of its lanes.
type compiler struct {
	stores []laneStore
	rest   []restStore

	err      error // of the first element that fails
	failedAt uint64
}

func (c *compiler) fail(i uint64, err error) {
	if c.err == nil || i < c.failedAt {
		c.err, c.failedAt = err, i
	}
}

type laneStore struct {
	offset, size int
	values       columns
}

// store puts one value in each element of a block.
func (s laneStore) store(block []byte, stride int, values []uint64) {
	if s.size == 4 && stride == 4 {
		for i, bits := range values {
			encoding.LittleEndian.PutUint32(block[4*i:], uint32(bits))
		}
		return
	}
	for i, bits := range values {
		value.PutBits(block[i*stride+s.offset:][:s.size], bits)
	}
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
		c.stores = append(c.stores, laneStore{offset + lane*size, size, c.columns(e, lane)})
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
			c.fail(i, value.ErrDivisionByZero)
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
		c.fail(i, err)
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
