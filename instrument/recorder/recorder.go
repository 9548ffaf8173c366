// Package recorder holds the things that a run can record. Each is one type in one file, with its probes in a .cl
// of the same name, and like a check it only subscribes to the events of package lower.
//
// What differs from one question to the next is in record.Settings, or passed as a Runtime.Number, so that it needs no new build.
package recorder

import (
	"embed"

	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/instrument/lower"
	"github.com/cldbg/cldbg/launch"
	"github.com/cldbg/cldbg/record"
)

// A Recorder decides what a run leaves behind. Nil stands for the plain kernel, which has no subscribers at all.
type Recorder interface {
	// Goal says what it needs of the checks and the buffers, for a launch and the suspects that are looked into.
	Goal(l *launch.Launch, detail record.Suspects) lower.Goal
	// Attach is its lower.Probe. It gets each event after the checks.
	Attach(k *lower.Kernel)
}

// All returns a recorder of each type, by name.
func All() map[string]Recorder {
	return map[string]Recorder{
		"survey":    Survey{},
		"trace":     Trace{},
		"skip":      Skip{},
		"stops":     Stops{},
		"across":    Across{},
		"digest":    Digest{},
		"footprint": Footprint{},
		"profile":   &Profile{Leaves: &Totals{}},
		"writers":   Writers{},
	}
}

// OverwritesBulk reports whether a recorder needs no zeros in its bulk memory, and at most TraceBytes of it, so that runs can share one.
func OverwritesBulk(r Recorder) bool {
	if counter, ok := r.(*Profile); ok {
		log, logs := counter.Leaves.(*Log)
		return logs && log.goal(nil).Bulk <= TraceBytes
	}
	return r == Trace{}
}

//go:embed *.cl
var sources embed.FS

func source(name string) string {
	text, _ := sources.ReadFile(name + ".cl") // embedded above
	return string(text)
}

// objectsAt returns the objects that a place may be in.
func objectsAt(k *lower.Kernel, p lower.Place) []*record.Object {
	if p.Named != nil {
		return []*record.Object{p.Named}
	}
	return k.Table.ObjectsIn(p.Targets)
}

// bitEach returns the size of a bit for each work-item, in whole words.
func bitEach(l *launch.Launch) uint64 { return 4 * lower.CeilDiv(l.Items(), 32) }

// The ways to answer with c->where at a work-item's end.
const (
	asBit  = "if (c->where & 1) atomic_or(c->items + c->item / 32, 1u << c->item % 32);"
	asWord = "c->items[c->item] = c->where;"
)

func answer(k *lower.Kernel, how string) {
	k.Runtime.Field("uint where;")
	k.On.End.Do(func() { k.C.Line("%s", how) })
}

// asValue makes one of the debugger's expressions a value.
func asValue(e ir.Expr) ir.Expr {
	if ir.IsLvalue(e) {
		return &ir.Load{Typed: ir.Typed{T: e.Type().Unqualified(), At: e.Pos()}, X: e}
	}
	return e
}

// asker returns what evaluates one of the debugger's expressions when a condition holds,
// without disturbing the kernel, and gives use the code of the result if that is known.
func asker(k *lower.Kernel) func(when string, e ir.Expr, use func(code string)) {
	reachCallers(k)
	var thresholds map[ir.Node]bool
	k.On.Evaluated.Do(func(e *lower.Evaluation) {
		if thresholds[e.Expr] && !k.C.Static {
			e.Value.Code = number(k, e.Expr.(*ir.Const))
		}
	})
	return func(when string, e ir.Expr, use func(string)) {
		if k.Facts.Meets(e) {
			k.Fail(e.Pos(), "%s waits at a barrier, so it cannot be evaluated in single work-items", ir.Text(e))
			return
		}
		k.C.If(when, func() {
			spoiled := k.C.Scratch("uint")
			k.C.Line("%s = c->spoiled; c->spoiled = 0; c->origins = 0; c->quiet++;", spoiled)
			thresholds = thresholdsOf(e)
			v := k.Values.Bind(k.Evaluate(e), e.Type())
			thresholds = nil
			k.C.If("!c->spoiled && !"+v.Mask(), func() { use(v.Code) })
			k.C.Line("c->spoiled = %s; c->quiet--;", spoiled)
		})
	}
}

// thresholdsOf returns the numbers that e compares with, which are what a user changes from one question to the next.
func thresholdsOf(e ir.Expr) map[ir.Node]bool {
	found := map[ir.Node]bool{}
	var note func(ir.Node)
	note = func(n ir.Node) {
		switch n := n.(type) {
		case *ir.Const:
			found[n] = !n.Builtin && n.Type().IsNumeric() && !types.IsHalf(n.Type())
		case *ir.Convert, *ir.Unary:
			ir.Children(n, note)
		}
	}
	ir.Walk(e, func(n ir.Node) bool {
		if test, ok := n.(*ir.Binary); ok && test.Op.Compares() && test.X.Type().IsNumeric() {
			ir.Children(test, note)
		}
		return true
	})
	return found
}

// number passes a constant in the parameters.
func number(k *lower.Kernel, c *ir.Const) string {
	bits := k.Runtime.Number(c.Bits)
	switch c.Type().Kind {
	case types.Float:
		return "as_float((uint)" + bits + ")"
	case types.Double:
		return "as_double(" + bits + ")"
	}
	return k.C.Cast(bits, c.Type())
}
