package session

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/clc/value"
	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/replay"
)

// Printf formats its arguments, a format string and expressions, as OpenCL C's printf does.
func (s *Session) Printf(ctx context.Context, args string) (string, error) {
	return look(ctx, s, func() (string, error) {
		e, err := s.checkPure("printf("+args+")", s.scope())
		if err != nil {
			return "", err
		}
		if !isPrintf(e) {
			return "", errors.New("printf takes a format string and expressions")
		}
		return s.formatted(ctx, s.inFrame(s.current()), e.(*ir.Builtin))
	})
}

func isPrintf(e ir.Expr) bool {
	call, ok := e.(*ir.Builtin)
	return ok && call.Name == "printf"
}

// formatted returns what a call of printf prints.
func (s *Session) formatted(ctx context.Context, v *viewpoint, call *ir.Builtin) (string, error) {
	values := make([]value.Value, len(call.Args))
	for i, arg := range call.Args {
		// A literal is in no memory, so it travels as the array itself.
		if literal := stringLiteral(arg); literal != nil {
			arg = literal
		}
		d, err := v.eval(ctx, arg)
		if err == nil && d.State() != value.Known {
			err = fmt.Errorf("%s is %s", ir.Text(arg), d.State())
		}
		if err != nil {
			return "", err
		}
		if d.doubt != replay.Certain {
			s.news.note("%s: %s.", ir.Text(arg), caveats[d.doubt].one)
		}
		values[i] = d.Value
	}
	return diag.Clean(s.printf(values)), nil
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

func (s *Session) printf(args []value.Value) string {
	// Each string becomes a pointer whose offset says which it is.
	texts := make([]string, len(args))
	for i, arg := range args {
		if arg.Type.Kind == types.Pointer {
			if x, err := s.run.extent(arg.Pointer(), types.Scalar(types.Char)); err == nil {
				arg = s.stringAt(x).Value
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
