package lint

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cldbg/cldbg/clc/builtin"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/clc/value"
	"github.com/cldbg/cldbg/diag"
)

var printfFormat = Rule{
	Kind:       "printf-format",
	Doc:        "A printf format does not suit its arguments.",
	BesideRun:  true,
	inFunction: printfFormats,
}

const (
	integerVerbs = "diouxX"
	floatVerbs   = "fFeEgGaA"
)

// vectorLengths gives the length modifier for a vector's lanes of each size.
var vectorLengths = map[int]string{1: "hh", 2: "h", 4: "hl", 8: "l"}

func printfFormats(fn *function) (findings []diag.Finding) {
	for call := range each[*ir.Builtin](fn) {
		if call.Class != builtin.Printf {
			continue
		}
		if format := literalString(call.Args[0]); format != nil {
			findings = append(findings, checkFormat(fn, format, call.Args[1:])...)
		}
	}
	return findings
}

func literalString(e ir.Expr) *ir.String {
	decayed, ok := unconverted(e).(*ir.Addr)
	if !ok {
		return nil
	}
	text, _ := decayed.X.(*ir.String)
	return text
}

func checkFormat(fn *function, format *ir.String, args []ir.Expr) (findings []diag.Finding) {
	for _, c := range value.Conversions(format.Value) {
		if c.Verb == 0 {
			return append(findings, fn.warn(format.At, "`%s` is no conversion of OpenCL C; write one such as `%%d` or `%%v4hlf`, or `%%%%` for a percent sign", c.Text))
		}
		if len(args) <= c.Stars() {
			return append(findings, fn.warn(format.At, "`%s` has no argument; pass one, or remove it", c.Text))
		}
		arg := args[c.Stars()]
		args = args[c.Stars()+1:]
		if !suits(c, arg.Type()) {
			findings = append(findings, fn.warn(arg.Pos(), "`%s` does not suit `%s`, of type %s, so the output is undefined; %s",
				c.Text, ir.Text(arg), unconverted(arg).Type().Unqualified(), formatFix(c, arg.Type())))
		}
	}
	if len(args) > 0 {
		findings = append(findings, fn.warn(args[0].Pos(), "the format has no conversion for `%s`; %s",
			ir.Text(args[0]), formatFix(value.Conversion{Prefix: "%"}, args[0].Type())))
	}
	return findings
}

// suits reports whether a conversion is defined for a promoted argument. Signedness does not count.
func suits(c value.Conversion, t *types.Type) bool {
	lane := t.Lane().Kind
	agrees := lane.IsInteger() && hasVerb(c, integerVerbs) || lane.IsFloat() && hasVerb(c, floatVerbs)
	switch {
	case t.Kind == types.Vector:
		return agrees && c.Lanes == t.Len && c.Length == vectorLengths[lane.Size()]
	case c.Lanes != 0:
		return false
	case t.Kind == types.Pointer:
		return c.Length == "" && (c.Verb == 'p' || c.Verb == 's' && isString(t))
	case lane.IsFloat():
		return agrees && slices.Contains([]string{"", "l"}, c.Length)
	case lane.IsInteger() && lane.Size() == types.Long.Size():
		return agrees && slices.Contains([]string{"l", "z", "t"}, c.Length)
	}
	return agrees && slices.Contains([]string{"", "h", "hh"}, c.Length) || lane.IsInteger() && c.Verb == 'c'
}

func hasVerb(c value.Conversion, verbs string) bool { return strings.IndexByte(verbs, c.Verb) >= 0 }

// isString reports whether a pointer can point to a literal, which is all that %s may print.
func isString(t *types.Type) bool {
	return t.Elem.Space == types.Constant && t.Elem.Kind.Unsigned() == types.UChar
}

// formatFix suggests the conversion for a type that is most like c.
func formatFix(c value.Conversion, t *types.Type) string {
	lane, length, verb := t.Lane().Kind, "", c.Verb
	switch {
	case t.Kind == types.Pointer && isString(t):
		verb = 's'
	case t.Kind == types.Pointer && verb == 's':
		return "`%s` takes only a string literal, so print each character with `%c`"
	case t.Kind == types.Pointer:
		verb = 'p'
	case !t.IsNumeric():
		return "print its members one by one"
	case lane.IsFloat() && !hasVerb(c, floatVerbs):
		verb = 'f'
	case lane.IsInteger() && !hasVerb(c, "oxX") && lane.IsSigned():
		verb = 'd'
	case lane.IsInteger() && !hasVerb(c, "oxX"):
		verb = 'u'
	}
	switch {
	case t.Kind == types.Vector:
		length = fmt.Sprint("v", t.Len, vectorLengths[lane.Size()])
	case lane.IsInteger() && lane.Size() == types.Long.Size():
		length = "l"
	}
	return fmt.Sprintf("write `%s%s%c`", c.Prefix, length, verb)
}
