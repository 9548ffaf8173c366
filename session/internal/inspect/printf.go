package inspect

import (
	"bytes"
	"context"
	"fmt"
	"strings"

	"github.com/cldbg/cldbg/clc/builtin"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/clc/value"
	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/replay"
)

// Result is the value of a whole expression that the user typed.
func (v *Viewpoint) Result(ctx context.Context, e ir.Expr) (d Datum, err error) {
	if isPrintf(e) {
		v.Output, err = v.formatted(ctx, e.(*ir.Builtin))
		return Datum{Value: value.Zero(e.Type())}, err
	}
	d, err = v.Eval(ctx, e)
	// C makes 'a' an int, but GDB prints it as a char.
	if c, ok := e.(*ir.Const); ok && err == nil && strings.HasPrefix(c.Text, "'") && d.Int() == int64(int8(d.Int())) {
		d.Value = d.Convert(types.Scalar(types.Char))
	}
	return d, err
}

func isPrintf(e ir.Expr) bool {
	call, ok := e.(*ir.Builtin)
	return ok && call.Class == builtin.Printf
}

// formatted returns what a call of printf prints.
func (v *Viewpoint) formatted(ctx context.Context, call *ir.Builtin) (string, error) {
	values := make([]value.Value, len(call.Args))
	for i, arg := range call.Args {
		// A literal is in no memory, so it travels as the array itself.
		if literal := stringLiteral(arg); literal != nil {
			arg = literal
		}
		d, err := v.Eval(ctx, arg)
		if err == nil && d.State() != value.Known {
			err = fmt.Errorf("%s is %s", ir.Text(arg), d.State())
		}
		if err != nil {
			return "", err
		}
		if d.Doubt != replay.Certain {
			v.env.Note("%s: %s.", ir.Text(arg), caveats[d.Doubt].one)
		}
		values[i] = d.Value
	}
	return diag.Clean(v.printf(values)), nil
}

func stringLiteral(e ir.Expr) *ir.String {
	switch e := e.(type) {
	case *ir.Convert:
		return stringLiteral(e.X)
	case *ir.Addr:
		literal, _ := e.X.(*ir.String)
		return literal
	}
	return nil
}

func (v *Viewpoint) printf(args []value.Value) string {
	// Each string becomes a pointer whose offset says which it is.
	texts := make([]string, len(args))
	for i, arg := range args {
		if arg.Type.Kind == types.Pointer {
			if x, err := v.Run.extent(arg.Pointer(), types.Scalar(types.Char)); err == nil {
				arg = v.stringAt(x).Value
			}
		}
		if arg.Type.Kind == types.Array {
			texts[i], _, _ = strings.Cut(string(arg.Bytes), "\x00")
			args[i] = value.FromBits(types.PointerTo(arg.Type.Elem), uint64(i))
		}
	}
	return value.Printf(texts[0], args[1:], func(v value.Value) string {
		if v.Bits() == 0 || v.Bits() >= uint64(len(texts)) {
			return "(null)"
		}
		return texts[v.Bits()]
	})
}

// stringAt reads characters through the first zero.
func (v *Viewpoint) stringAt(x replay.Extent) Datum {
	x.Size = min(longestString, v.Run.Layout.Size(x.Object)-x.Offset)
	if end := bytes.IndexByte(v.At.Read(x).Data, 0); end >= 0 {
		x.Size = int64(end + 1)
	}
	return readDatum(v.At, x, types.ArrayOf(types.Scalar(types.Char), int(x.Size)))
}
