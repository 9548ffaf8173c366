package versions

import (
	"fmt"
	"strings"

	"github.com/cldbg/cldbg/clc/analysis"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/value"
	"github.com/cldbg/cldbg/record"
)

// A statement is one step of a function, as the words that survive a change of layout or of types.
type statement struct {
	point  *record.Point
	role   string   // what kind of step it is
	shape  string   // its words, with a blank for each variable and function
	names  []string // what the blanks stand for
	target string   // the variable that it assigns, "return" for a result, or ""
	calls  []*record.Point
}

// statementsOf lists the steps of a function in the order of the source.
func statementsOf(table *record.Table, fn *ir.Func) (all []*statement) {
	calls := map[ir.Node]*record.Point{}
	for _, p := range table.Points {
		if p.Kind == record.CallPoint {
			calls[p.Node] = p
		}
	}
	for _, p := range table.Points {
		if p.Func == fn && p.Kind == record.StepPoint {
			all = append(all, describe(p, calls))
		}
	}
	return all
}

func describe(p *record.Point, calls map[ir.Node]*record.Point) *statement {
	s := &statement{point: p, role: "expression"}
	var words strings.Builder
	var walk func(n ir.Node)
	walk = func(n ir.Node) {
		if _, nested := n.(ir.Stmt); nested {
			return
		}
		word, name := spell(n)
		words.WriteString(word)
		if name != "" {
			s.names = append(s.names, name)
		}
		if call := calls[n]; call != nil {
			s.calls = append(s.calls, call)
		}
		ir.Children(n, walk)
	}
	switch n := p.Node.(type) {
	case *ir.Decl: // spelled as the assignments that it makes
		for _, v := range n.Vars {
			if v.Init != nil {
				words.WriteString("= _ ")
				s.names, s.target = append(s.names, v.Name), v.Name
				walk(v.Init)
			}
		}
	case *ir.ExprStmt:
		s.target = assigned(n.X)
		walk(n.X)
	case *ir.Return:
		s.role, s.target = "return", "return"
		ir.Children(n, walk)
	case *ir.Jump:
		s.role = fmt.Sprintf("jump %T %t", n.Target, n.Continue)
	case ir.Stmt:
		s.role = fmt.Sprintf("%T", n)
		ir.Children(n, walk)
	case ir.Expr:
		s.role, s.target = "increment", assigned(n)
		if p.Branch {
			s.role, s.target = "test", ""
		}
		walk(n)
	}
	s.shape = s.role + ": " + words.String()
	return s
}

// spell returns the word for one node of an expression, and the name that it leaves blank.
func spell(n ir.Node) (word, name string) {
	switch n := n.(type) {
	case *ir.Load, *ir.Convert:
		return "", ""
	case *ir.VarRef:
		return "_ ", n.Var.Name
	case *ir.Call:
		return "call ", n.Func.Name + "()"
	case *ir.Const:
		if n.T.IsNumeric() {
			return fmt.Sprint(float32(value.ToFloat(n.T.Kind, n.Bits)), " "), ""
		}
	case *ir.Builtin:
		return string(n.Op) + " ", ""
	case *ir.Member:
		return "." + n.Field.Name + " ", ""
	case *ir.Swizzle:
		return fmt.Sprint(n.Lanes, " "), ""
	case *ir.Unary:
		return "unary" + string(n.Op) + " ", ""
	case *ir.Binary:
		return string(n.Op) + " ", ""
	case *ir.Assign:
		return string(n.Op) + "= ", ""
	}
	return fmt.Sprintf("%T ", n), ""
}

// assigned returns the variable that an expression stores to, or stores through, or "".
func assigned(e ir.Expr) (name string) {
	var destination ir.Expr
	switch e := e.(type) {
	case *ir.Assign:
		destination = e.X
	case *ir.Call:
		return e.Func.Name + "()"
	case *ir.Builtin:
		for _, arg := range e.Args {
			if analysis.Refers(arg.Type()) && destination == nil {
				destination = arg
			}
		}
	}
	if destination == nil {
		return ""
	}
	ir.Walk(destination, func(n ir.Node) bool {
		if ref, ok := n.(*ir.VarRef); ok && name == "" {
			name = ref.Var.Name
		}
		return name == ""
	})
	return name
}
