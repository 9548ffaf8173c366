package eval

import (
	"cmp"
	"fmt"
	"runtime"
	"slices"
	"sync"

	"github.com/cldbg/cldbg/clc/builtin"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/clc/value"
)

const (
	leastPerWorker = 1 << 15 // elements that are worth a goroutine
	columnLength   = 512     // elements that each operator is applied to at once
)

// Fill stores the values of e from the index first on in dst, as many as fit. Every
// ir.Extern in e is the index of the element. A float that its integer type
// cannot hold saturates. Arithmetic on scalars, vectors and lists of them is
// compiled once, and runs on every core a column of elements at a time.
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
			safe = safe && builtinLane(n) != nil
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
	var allIndexes, allLanes column
	for first := from; first < to; first += columnLength {
		count, elements := min(columnLength, to-first), dst[(first-from)*size:]
		indexes, lanes := allIndexes[:count], allLanes[:count]
		clear(elements[:count*size]) // for padding
		for i := range indexes {
			indexes[i] = uint64(first + i)
		}
		for _, s := range c.stores {
			s.bits(lanes, indexes)
			value.PutLanes(elements[s.offset:], s.size, size, lanes)
		}
		for _, part := range c.rest {
			for i, index := range indexes {
				copy(elements[i*size+part.offset:], c.interpret(part.expr, index).Bytes)
			}
		}
		if c.err != nil {
			return fmt.Errorf("element %d: %w", c.failedAt, c.err)
		}
	}
	return nil
}

type column [columnLength]uint64

// compiled sets out to the bits of one lane of an expression, for each of as many indexes.
type compiled func(out, indexes []uint64)

// compiler turns an element's expression into one closure for each of its lanes.
// It only joins the functions on lanes that Eval uses, and leaves all else to Eval.
type compiler struct {
	stores []laneStore
	rest   []restStore
	depth  int       // of the operand that is being compiled
	spare  []*column // by depth

	err      error // of the first element that fails
	failedAt uint64
}

func (c *compiler) fail(index uint64, err error) {
	if c.err == nil || index < c.failedAt {
		c.err, c.failedAt = err, index
	}
}

// borrow returns a column that nothing compiled before the call of giveBack uses.
func (c *compiler) borrow() *column {
	if c.depth == len(c.spare) {
		c.spare = append(c.spare, new(column))
	}
	c.depth++
	return c.spare[c.depth-1]
}

func (c *compiler) giveBack(columns int) { c.depth -= columns }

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
		return constant(e.Bits)
	case *ir.Extern:
		if e.T.Kind >= types.Int && e.T.Kind <= types.ULong {
			return func(out, indexes []uint64) { copy(out, indexes) }
		}
	case *ir.VectorLit:
		return c.literal(e.Parts, lane)
	case *ir.Convert:
		if from := e.X.Type(); from.IsNumeric() {
			return c.converted(e.X, lane, e.T.Lane().Kind)
		}
	case *ir.Unary:
		if e.X.Type().IsNumeric() {
			apply := value.UnaryLane(e.Op, e.X.Type())
			return c.call(func(x, _, _ uint64) uint64 { return apply(x) }, []ir.Expr{e.X}, lane)
		}
	case *ir.Binary:
		if e.Op != "," && e.X.Type().IsNumeric() && e.Y.Type().IsNumeric() {
			return c.binary(e, lane)
		}
	case *ir.Cond:
		if t := e.Cond.Type(); t.IsNumeric() && t.Kind != types.Vector {
			return c.choice(e.Cond, func() (compiled, compiled) { return c.lane(e.Then, lane), c.lane(e.Else, lane) })
		}
	case *ir.Builtin:
		if f := builtinLane(e); f != nil {
			return c.call(f, e.Args, lane)
		}
	}
	return func(out, indexes []uint64) {
		for i, index := range indexes {
			out[i] = c.interpret(e, index).Lane(lane).Bits()
		}
	}
}

func constant(bits uint64) compiled {
	all := slices.Repeat([]uint64{bits}, columnLength)
	return func(out, _ []uint64) { copy(out, all) }
}

func (c *compiler) converted(e ir.Expr, lane int, to types.Kind) compiled {
	from := e.Type().Lane().Kind
	if number, ok := e.(*ir.Const); ok {
		return constant(value.Converter(from, to)(number.Bits))
	}
	x, convert := c.lane(e, lane), value.LanesConverter(from, to)
	return func(out, indexes []uint64) {
		x(out, indexes)
		convert(out)
	}
}

// choice computes each of two arms only for the indexes that take it, since it may fail for the others.
func (c *compiler) choice(cond ir.Expr, arms func() (then, otherwise compiled)) compiled {
	test := c.lane(cond, 0)
	if cond.Type().Kind.IsFloat() { // whose negative zero is false
		test = c.converted(cond, 0, types.Bool)
	}
	sorted, results := c.borrow(), c.borrow()
	defer c.giveBack(2)
	then, otherwise := arms()
	return func(out, indexes []uint64) {
		test(out, indexes)
		front, back := 0, len(out)
		for i, holds := range out {
			if holds != 0 {
				sorted[front], out[i] = indexes[i], uint64(front)
				front++
			} else {
				back--
				sorted[back], out[i] = indexes[i], uint64(back)
			}
		}
		then(results[:front], sorted[:front])
		otherwise(results[back:len(out)], sorted[back:len(out)])
		for i, at := range out {
			out[i] = results[at]
		}
	}
}

func (c *compiler) literal(parts []ir.Expr, lane int) compiled {
	if width := parts[0].Type().Lanes(); lane >= width {
		return c.literal(parts[1:], lane-width)
	}
	return c.lane(parts[0], lane)
}

func (c *compiler) binary(e *ir.Binary, lane int) compiled {
	if (e.Op == "&&" || e.Op == "||") && e.T.Kind != types.Vector {
		return c.choice(e.X, func() (compiled, compiled) {
			if e.Op == "&&" {
				return c.converted(e.Y, lane, types.Bool), constant(0)
			}
			return constant(1), c.converted(e.Y, lane, types.Bool)
		})
	}
	x, room := c.lane(e.X, lane), c.borrow()
	defer c.giveBack(1)
	y, apply, mayFail := c.lane(e.Y, lane), value.BinaryLanes(e.Op, e.X.Type()), mayDivideByZero(e)
	return func(out, indexes []uint64) {
		right := room[:len(out)]
		x(out, indexes)
		y(right, indexes)
		for i := 0; mayFail && i < len(right); i++ {
			if right[i] == 0 {
				c.fail(indexes[i], value.ErrDivisionByZero)
				right[i] = 1
			}
		}
		apply(out, right)
	}
}

// call applies a function to one lane of up to three arguments.
func (c *compiler) call(f laneFunc, args []ir.Expr, lane int) compiled {
	rooms := [3]*column{c.borrow(), c.borrow(), c.borrow()}
	defer c.giveBack(len(rooms))
	operands := make([]compiled, len(args))
	for i, arg := range args {
		operands[i] = c.lane(arg, lane)
	}
	return func(out, indexes []uint64) {
		for i, operand := range operands {
			operand(rooms[i][:len(out)], indexes)
		}
		for i := range out {
			out[i] = f(rooms[0][i], rooms[1][i], rooms[2][i])
		}
	}
}

// builtinLane returns what a call does to one lane, or nil if it is no function of lanes.
func builtinLane(e *ir.Builtin) laneFunc {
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
	return f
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
