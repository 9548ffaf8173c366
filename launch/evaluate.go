package launch

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"math"

	"github.com/cldbg/cldbg/clc"
	"github.com/cldbg/cldbg/clc/eval"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/clc/value"
	"github.com/cldbg/cldbg/diag"
)

// evaluator computes the OpenCL C in flags, with the program's types and macros.
type evaluator struct{ program *clc.Program }

// vet passes on a checked initialiser if its size and its constants are in range.
func vet(expr ir.Expr, err error) (ir.Expr, error) {
	if placed, ok := errors.AsType[*diag.Error](err); ok {
		return nil, errors.New(placed.Message) // its place is in text, not in a file
	} else if err != nil {
		return nil, err
	}
	if expr.Type().Size() > MaxComputed {
		return nil, errTooMuchData
	}
	return expr, checkFits(expr)
}

// constant returns the bytes of text as a t.
func (e evaluator) constant(text string, t *types.Type) ([]byte, error) {
	expr, err := vet(e.program.Initializer(text, t, nil))
	if err != nil {
		return nil, err
	}
	if t.Kind == types.Array && t.Len < 0 {
		t = expr.Type()
	}
	v, err := eval.Initial(t, expr, nil)
	if errors.Is(err, eval.ErrNotConstant) {
		return nil, fmt.Errorf("%.80s is not a constant", text)
	}
	return v.Bytes, err
}

// list returns count elements, of which text lists the first; for 0, just those.
func (e evaluator) list(text string, elem *types.Type, count uint64) ([]byte, error) {
	if count*uint64(elem.Size()) > MaxComputed {
		return nil, errTooMuchData
	}
	data, err := e.constant(text, types.ArrayOf(elem, cmp.Or(int(count), -1)))
	if err == nil && len(data) == 0 {
		return nil, errors.New("the list is empty")
	}
	return data, err
}

// sizes reads one to three integers, each at least least, between commas.
func (e evaluator) sizes(text string, least uint64) ([]uint64, error) {
	data, err := e.constant("{"+text+"}", types.ArrayOf(types.Scalar(types.Long), -1))
	if err != nil {
		return nil, fmt.Errorf("expected sizes such as 512,512: %w", err)
	}
	if len(data) == 0 || len(data) > 3*8 {
		return nil, errors.New("expected one to three sizes")
	}
	var sizes []uint64
	for ; len(data) > 0; data = data[8:] {
		size := binary.LittleEndian.Uint64(data)
		if size < least || size > math.MaxInt64 {
			return nil, fmt.Errorf("a size must be at least %d, not %d", least, int64(size))
		}
		sizes = append(sizes, size)
	}
	return sizes, nil
}

// series computes s.value for each of count elements, or as many as it takes to repeat.
func (e evaluator) series(s spec, elem *types.Type, count uint64) (*Memory, error) {
	expr, err := vet(e.program.Element(s.value, elem))
	if err != nil {
		return nil, err
	}
	count = min(count, cmp.Or(s.period, count))
	if !ir.Contains[*ir.Extern](expr) {
		count = 1
	}
	size := uint64(elem.Size())
	if count > MaxComputed/size {
		return nil, errTooMuchData
	}
	if eval.CannotFail(expr) {
		return computedMemory(count*size, size, func(dst []byte, first uint64) { _ = eval.Fill(dst, expr, int(first)) }), nil
	}
	data := make([]byte, count*size)
	return dataMemory(data), eval.Fill(data, expr, 0)
}

// checkFits refuses a constant that C would silently cut to fit the object that it initialises.
func checkFits(expr ir.Expr) (err error) {
	ir.Walk(expr, func(n ir.Node) bool {
		switch n := n.(type) {
		case *ir.InitList, *ir.VectorLit:
			return err == nil
		case *ir.Convert:
			if n.Explicit || n.T.Kind == types.Vector {
				return !n.Explicit
			}
			if v, evalErr := eval.Eval(n.X, nil); evalErr == nil && v.Type.IsNumeric() && !fits(v, n.T) {
				err = fmt.Errorf("%s does not fit %s; cast it if that is meant", ir.Text(n.X), n.T)
			}
		}
		return false
	})
	return err
}

// fits reports whether a scalar keeps its value as a t, or for a float t its finiteness.
func fits(v value.Value, t *types.Type) bool {
	converted := v.Convert(t)
	if t.Kind.IsFloat() {
		return math.IsInf(v.Float(), 0) || !math.IsInf(converted.Float(), 0)
	}
	return converted.Float() == v.Float()
}
