package ir

import (
	"math"
	"strconv"
	"strings"

	"github.com/x448/float16"

	"github.com/cldbg/cldbg/clc/types"
)

// How tightly expressions bind; the binary operators lie between conditional and prefix.
const (
	bindsComma = iota + 1
	bindsAssign
	bindsCond
	bindsPrefix  = bindsCond + 11
	bindsPostfix = bindsPrefix + 1
)

// Precedence returns how tightly a binary operator binds: 1 for "||", up to 10
// for "*", "/" and "%". It is 0 for anything else.
func (op Op) Precedence() int {
	switch op {
	case "*", "/", "%":
		return 10
	case "+", "-":
		return 9
	case "<<", ">>":
		return 8
	case "<", ">", "<=", ">=":
		return 7
	case "==", "!=":
		return 6
	case "&":
		return 5
	case "^":
		return 4
	case "|":
		return 3
	case "&&":
		return 2
	case "||":
		return 1
	}
	return 0
}

// Text returns e as C for people to read: implicit conversions are hidden, and
// there are only the parentheses that it needs.
func Text(e Expr) string {
	var w textWriter
	w.expr(e, bindsComma)
	return w.String()
}

type textWriter struct{ strings.Builder }

// written returns e without the nodes that the user did not write.
func written(e Expr) Expr {
	for {
		switch x := e.(type) {
		case *Load:
			e = x.X
		case *Convert:
			if x.Explicit {
				return e
			}
			e = x.X
		case *Addr:
			if !x.Decay {
				return e
			}
			e = x.X
		default:
			return e
		}
	}
}

func binding(e Expr) int {
	switch e := e.(type) {
	case *Binary:
		if e.Op == "," {
			return bindsComma
		}
		return bindsCond + e.Op.Precedence()
	case *Assign:
		switch {
		case e.Postfix:
			return bindsPostfix
		case e.Step:
			return bindsPrefix
		}
		return bindsAssign
	case *Cond, *Repeat:
		return bindsCond
	case *Unary, *Deref, *Addr, *Convert:
		return bindsPrefix
	case *Const:
		if strings.HasPrefix(constText(e), "-") {
			return bindsPrefix
		}
	}
	return bindsPostfix
}

func (w *textWriter) print(parts ...string) {
	for _, part := range parts {
		w.WriteString(part)
	}
}

// expr writes e where the context needs at least the given binding.
func (w *textWriter) expr(e Expr, needs int) {
	e = written(e)
	binds := binding(e)
	if binds < needs {
		w.print("(")
		defer w.print(")")
	}
	switch e := e.(type) {
	case *Binary:
		w.expr(e.X, binds)
		if e.Op != "," {
			w.print(" ")
		}
		w.print(string(e.Op), " ")
		w.expr(e.Y, binds+1)
	case *Assign:
		w.assign(e)
	case *Cond:
		w.expr(e.Cond, bindsCond+1)
		w.print(" ? ")
		w.expr(e.Then, bindsAssign)
		w.print(" : ")
		w.expr(e.Else, bindsCond)
	case *Repeat:
		w.expr(e.X, bindsPrefix)
		w.print("@", strconv.Itoa(e.T.Len))
	case *Unary:
		w.print(string(e.Op))
		if e.Op == "+" || e.Op == "-" {
			w.expr(e.X, bindsPostfix) // so that two signs never read as ++ or --
		} else {
			w.expr(e.X, bindsPrefix)
		}
	case *Deref:
		w.print("*")
		w.expr(e.X, bindsPrefix)
	case *Addr:
		w.print("&")
		w.expr(e.X, bindsPrefix)
	case *Convert:
		w.print("(", e.T.String(), ")")
		w.expr(e.X, bindsPrefix)
	default:
		w.postfix(e)
	}
}

func (w *textWriter) assign(e *Assign) {
	op := string(e.Op)
	switch {
	case e.Postfix:
		w.expr(e.X, bindsPostfix)
		w.print(op, op)
	case e.Step:
		w.print(op, op)
		w.expr(e.X, bindsPrefix)
	default:
		w.expr(e.X, bindsPrefix)
		w.print(" ", op, "= ")
		w.expr(e.Y, bindsAssign)
	}
}

func (w *textWriter) postfix(e Expr) {
	switch e := e.(type) {
	case *Const:
		w.print(constText(e))
	case *String:
		w.print(strconv.Quote(e.Value))
	case *VarRef:
		w.print(e.Var.Name)
	case *Extern:
		w.print(e.Name)
	case *Index:
		w.index(e.X, e.Index)
	case *Lane:
		w.index(e.X, e.Index)
	case *Member:
		w.selector(e.X, e.Field.Name)
	case *Swizzle:
		w.selector(e.X, laneNames(e))
	case *Call:
		w.call(e.Func.Name, e.Args)
	case *Builtin:
		w.call(e.Name, e.Args)
	case *Assert:
		w.print("assert(", e.Text, ")")
	case *VectorLit:
		w.call("("+e.T.String()+")", e.Parts)
	case *Compound:
		w.print("(", e.T.Unqualified().String(), ")")
		if list, ok := e.Init.(*InitList); ok {
			w.initList(list)
		} else {
			w.print("{", Text(e.Init), "}")
		}
	case *InitList:
		w.initList(e)
	case *StmtExpr:
		w.print("({ ... })")
	}
}

func (w *textWriter) index(x, index Expr) {
	w.expr(x, bindsPostfix)
	w.print("[")
	w.expr(index, bindsComma)
	w.print("]")
}

func (w *textWriter) selector(x Expr, name string) {
	x = written(x)
	if anonymous, ok := x.(*Member); ok && anonymous.Field.Name == "" {
		w.selector(anonymous.X, name)
	} else if deref, ok := x.(*Deref); ok {
		w.expr(deref.X, bindsPostfix)
		w.print("->", name)
	} else {
		w.expr(x, bindsPostfix)
		w.print(".", name)
	}
}

func (w *textWriter) call(name string, args []Expr) {
	w.print(name, "(")
	for i, arg := range args {
		if i > 0 {
			w.print(", ")
		}
		w.expr(arg, bindsAssign)
	}
	w.print(")")
}

func (w *textWriter) initList(list *InitList) {
	w.print("{")
	next := 0
	for i, elem := range list.Elems {
		if i > 0 {
			w.print(", ")
		}
		if elem.Index != next {
			if list.T.Kind == types.Array {
				w.print("[", strconv.Itoa(elem.Index), "] = ")
			} else if name := list.T.Record.Fields[elem.Index].Name; name != "" {
				w.print(".", name, " = ")
			}
		}
		w.expr(elem.Value, bindsAssign)
		next = elem.Index + 1
	}
	w.print("}")
}

func laneNames(e *Swizzle) string {
	prefix, names := "", "xyzw"
	if e.X.Type().Len > len(names) {
		prefix, names = "s", "0123456789abcdef"
	}
	text := []byte(prefix)
	for _, lane := range e.Lanes {
		text = append(text, names[lane])
	}
	return string(text)
}

func constText(c *Const) string {
	switch kind := c.T.Kind; {
	case c.Text != "":
		return c.Text
	case kind == types.Half:
		return strconv.FormatFloat(float64(float16.Frombits(uint16(c.Bits)).Float32()), 'g', -1, 32)
	case kind == types.Float:
		return strconv.FormatFloat(float64(math.Float32frombits(uint32(c.Bits))), 'g', -1, 32)
	case kind == types.Double:
		return strconv.FormatFloat(math.Float64frombits(c.Bits), 'g', -1, 64)
	case kind.IsSigned():
		return strconv.FormatInt(int64(c.Bits), 10)
	}
	return strconv.FormatUint(c.Bits, 10)
}
