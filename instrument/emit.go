package instrument

import (
	"fmt"
	"strings"

	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/diag"
)

// line is one line of generated code, and the user's statement that it comes from.
type line struct {
	text string
	pos  diag.Pos
}

// function is the state of the function being printed. All its variables and
// temporaries are declared at its top, so no jump can pass a declaration.
type function struct {
	fn           *ir.Func
	static       bool // printing a constant initialiser, which can hold no statements
	pos          diag.Pos
	declarations []string
	body         []line
	serial       int
	result       value
	labels       map[target]string
	placed       map[ir.Node]bool // labels printed so far
	depth        int              // of a Place, within this function
	stepwise     stepwise
	returns      []*record
}

// value is an expression with no effects, and what travels with its result.
type value struct {
	code   string
	object string // for a pointer, image or sampler: its cldbg_object
	unset  string // its unset lanes, or for an aggregate its marks; "" if all is set
	holes  string // if it is unset, which bits are; "" for all
}

// emit prints a statement that only an active work-item runs.
func (g *generator) emit(format string, args ...any) {
	g.openGuard()
	g.raw(format, args...)
}

func (g *generator) raw(format string, args ...any) {
	g.body = append(g.body, line{fmt.Sprintf(format, args...), g.pos})
}

// nest prints body in braces after a head such as "if (x)".
func (g *generator) nest(head string, body func()) {
	g.emit("%s {", head)
	body()
	g.raw("}")
}

// aside returns the lines that body prints, instead of printing them.
func (g *generator) aside(body func()) []line {
	g.openGuard()
	before := g.body
	g.body = nil
	body()
	lines := g.body
	g.body = before
	return lines
}

func (g *generator) fresh(prefix string) string {
	g.serial++
	return fmt.Sprintf("_%s%d", prefix, g.serial)
}

func (g *generator) declareTemp(declaration, zero string) {
	// A waiting work-item passes its temporaries to calls, and the compiler may assume that arguments are defined.
	if g.stepwise.on {
		declaration += zero
	}
	g.declarations = append(g.declarations, declaration+";")
}

func (g *generator) temp(t *types.Type) string {
	name := g.fresh("t")
	g.declareTemp(g.names.declare(t.Unqualified(), name), g.zeroed(t))
	return name
}

// zeroed returns an initialiser of zeros, if t can have one.
func (g *generator) zeroed(t *types.Type) string {
	switch {
	case !g.isData(t) || hasAtomics(t):
		return ""
	case t.IsAggregate():
		return " = {}"
	}
	return " = 0"
}

// helper declares a temporary of a type that only probes use.
func (g *generator) helper(typeName string) string {
	name := g.fresh("t")
	g.declareTemp(typeName+" "+name, " = {0}")
	return name
}

// keep evaluates code into a helper, unless it is as cheap to repeat.
func (g *generator) keep(typeName, code string) string {
	if code == "" || isSimple(code) {
		return code
	}
	name := g.helper(typeName)
	g.emit("%s = %s;", name, code)
	return name
}

// bind makes v cheap to repeat.
func (g *generator) bind(v value, t *types.Type) value {
	if g.static || t.Kind == types.Void {
		return v
	}
	if !isSimple(v.code) {
		name := g.temp(t)
		g.emit("%s = %s;", name, v.code)
		v.code = name
	}
	if !t.IsAggregate() {
		v.unset = g.keep("uint", v.unset)
	}
	return v
}

// snapshot copies v into temporaries that later statements leave alone.
func (g *generator) snapshot(v value, t *types.Type) value {
	kept := g.newValue(t, v.object != "", v.unset != "")
	g.assignValue(kept, v, t)
	return kept
}

func (g *generator) newValue(t *types.Type, object, unset bool) (v value) {
	if t.Kind == types.Void {
		return v
	}
	v.code = g.temp(t)
	if object {
		v.object = g.helper("cldbg_object")
	}
	if unset && t.IsAggregate() {
		v.unset = g.temp(types.ArrayOf(types.Scalar(types.UChar), max(t.Size(), 1)))
	} else if unset {
		v.unset = g.helper("uint")
	}
	if unset && g.hasHoles(t) {
		v.holes = g.helper("ulong")
	}
	return v
}

// assignValue sets whichever parts to has.
func (g *generator) assignValue(to, from value, t *types.Type) {
	if to.object != "" && to.object != from.object {
		g.emit("%s = %s;", to.object, or(from.object, nowhere))
	}
	switch {
	case to.unset == "" || to.unset == from.unset:
	case !t.IsAggregate():
		g.emit("%s = %s;", to.unset, or(from.unset, "0"))
	case from.unset == "":
		g.emit("cldbg_fill(%s, 0, %d);", to.unset, t.Size())
	default:
		g.emit("cldbg_copy(%s, %s, %d);", to.unset, from.unset, t.Size())
	}
	if to.holes != "" && to.holes != from.holes {
		g.emit("%s = %s;", to.holes, or(from.holes, allHoles))
	}
	// The other parts may be computed from the old value.
	if to.code != "" {
		g.emit("%s = %s;", to.code, from.code)
	}
}

func (g *generator) zero(t *types.Type) value {
	if t.IsAggregate() {
		return value{code: "(" + g.names.spell(t) + "){}"}
	}
	return value{code: "(" + g.names.spell(t) + ")(0)"}
}

const nowhere = "cldbg_nowhere()"

func or(text, fallback string) string {
	if text == "" {
		return fallback
	}
	return text
}

// isSimple reports whether code is a name or a number.
func isSimple(code string) bool { return !strings.ContainsAny(code, " ([*&+-~!") }

// render indents lines by their braces, with a #line wherever the user's line changes, or if pinned everywhere.
func render(lines []line, pinned bool) string {
	var b strings.Builder
	var last diag.Pos
	depth := 0
	for _, l := range lines {
		if l.pos.IsValid() && (pinned || l.pos.Line != last.Line || l.pos.File != last.File) {
			fmt.Fprintf(&b, "#line %d", l.pos.Line)
			if l.pos.File != last.File {
				b.WriteString(" " + quote(l.pos.File.Name))
			}
			b.WriteByte('\n')
			last = l.pos
		}
		if strings.HasPrefix(l.text, "}") {
			depth--
		}
		b.WriteString(strings.Repeat("  ", min(max(depth, 0), 16)) + l.text + "\n")
		if strings.HasSuffix(l.text, "{") {
			depth++
		}
	}
	return b.String()
}

// quote writes text as a C string literal of plain ASCII.
func quote(text string) string {
	var b strings.Builder
	b.WriteByte('"')
	for _, c := range []byte(text) {
		switch {
		case c == '\n':
			b.WriteString(`\n`)
		case c < ' ' || c > '~' || strings.IndexByte(`"\?`, c) >= 0:
			fmt.Fprintf(&b, `\%03o`, c)
		default:
			b.WriteByte(c)
		}
	}
	return b.String() + `"`
}
