package eval

import (
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/clc/value"
)

// Buffers have millions of elements, so the usual arithmetic is done a column of
// indexes at a time, in tight loops. The rest goes element by element.

const columnLength = 256

type column [columnLength]uint64

// columns gives the bits of one lane for the indexes from first on. The next call overwrites them.
type columns func(first uint64) *column

func (c *compiler) columns(e ir.Expr, lane int) columns {
	out := new(column)
	switch e := e.(type) {
	case *ir.Const:
		for i := range out {
			out[i] = e.Bits
		}
		return func(uint64) *column { return out }
	case *ir.Extern:
		if e.T.Kind == types.Int {
			return func(first uint64) *column {
				for i := range out {
					out[i] = first + uint64(i)
				}
				return out
			}
		}
	case *ir.Convert:
		if from := e.X.Type(); from.IsNumeric() {
			x, convert := c.columns(e.X, lane), convertColumn(from.Lane().Kind, e.T.Lane().Kind)
			return func(first uint64) *column { return convert(out, x(first)) }
		}
	case *ir.Binary:
		if apply := binaryColumn(e); apply != nil {
			x, y := c.columns(e.X, lane), c.columns(e.Y, lane)
			return func(first uint64) *column { return apply(out, x(first), y(first)) }
		}
	}
	one := c.lane(e, lane)
	return func(first uint64) *column {
		for i := range out {
			out[i] = one(first + uint64(i))
		}
		return out
	}
}

func convertColumn(from, to types.Kind) func(out, x *column) *column {
	convert := value.Converter(from, to)
	return func(out, x *column) *column {
		for i := range out {
			out[i] = convert(x[i])
		}
		return out
	}
}

// binaryColumn returns nil for an operator that may fail or may skip an operand.
func binaryColumn(e *ir.Binary) func(out, x, y *column) *column {
	t := e.X.Type()
	if !t.IsNumeric() || !e.Y.Type().IsNumeric() || e.Op == "," || e.Op == "&&" || e.Op == "||" || mayDivideByZero(e) {
		return nil
	}
	apply := value.BinaryLane(e.Op, t)
	return func(out, x, y *column) *column {
		for i := range out {
			out[i] = apply(x[i], y[i])
		}
		return out
	}
}
