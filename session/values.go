package session

// The value history and the convenience variables.

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/clc/value"
)

const (
	quoted      = `'(?:\\.|[^'])*'|"(?:\\.|[^"])*"` // a literal, in which nothing is a name
	convenience = `\$[A-Za-z_]\w*`
)

var (
	nameOrQuoted    = regexp.MustCompile(`[\w$]+|` + quoted)
	convenienceName = regexp.MustCompile(`^` + convenience + `$`)
	assignsToName   = regexp.MustCompile(`^\s*(` + convenience + `)\s*([-+*/%&|^]|<<|>>|)=([^=].*)$`)
	stepOrQuoted    = regexp.MustCompile(`(` + convenience + `)\s*(\+\+|--)|(\+\+|--)\s*(` + convenience + `)|` + quoted)
)

// convenienceAssignment reads "$name = value", which declares $name, and "$name += value".
func convenienceAssignment(text string) (name, source string, ok bool) {
	switch match := assignsToName.FindStringSubmatch(text); {
	case match == nil:
		return "", "", false
	case match[2] == "":
		return match[1], match[3], true
	default:
		return match[1], fmt.Sprintf("%s %s (%s)", match[1], match[2], match[3]), true
	}
}

// convenienceSteps takes the ++ and -- of convenience variables out of an expression such as a[$i++].
func convenienceSteps(text string) (plain string, assignments []string) {
	plain = stepOrQuoted.ReplaceAllStringFunc(text, func(found string) string {
		match := stepOrQuoted.FindStringSubmatch(found)
		name, op := match[1]+match[4], match[2]+match[3]
		if name == "" {
			return found
		}
		if assignments = append(assignments, name+op[:1]+"=1"); match[1] != "" {
			return name
		}
		return "(" + name + op[:1] + "1)"
	})
	return plain, assignments
}

// extern looks up $, $$, $$n, $n and convenience variables.
func (s *Session) extern(name string) (datum, bool) {
	if d, ok := s.named[name]; ok || !strings.HasPrefix(name, "$") {
		return d, ok
	}
	number := len(s.values)
	switch digits := strings.TrimLeft(name, "$"); {
	case name == "$$":
		number--
	case name != "$":
		n, err := strconv.Atoi(digits)
		if err != nil {
			return datum{}, false
		}
		if strings.HasPrefix(name, "$$") || n == 0 {
			n = number - n
		}
		number = n
	}
	if number < 1 || number > len(s.values) {
		return datum{}, false
	}
	return s.values[number-1], true
}

// record adds a value to the history.
func (s *Session) record(d datum, letter byte) Printed {
	if d.Type.Kind == types.Void {
		return Printed{Value: s.run.show(d, letter)}
	}
	s.values = append(s.values, d)
	return Printed{Number: len(s.values), Value: s.run.show(d, letter)}
}

// forgetPointers is for when the program has changed, and its objects may have other numbers.
func (s *Session) forgetPointers() {
	forget := func(d datum) datum {
		if holdsPointers(d.Type) {
			d.Value = value.Missing(d.Type, value.Unknown)
		}
		return d
	}
	for i, d := range s.values {
		s.values[i] = forget(d)
	}
	for name, d := range s.named {
		s.named[name] = forget(d)
	}
	s.examined = examination{}
}

func holdsPointers(t *types.Type) bool {
	switch {
	case t.Kind == types.Array:
		return holdsPointers(t.Elem)
	case t.Record != nil:
		return slices.ContainsFunc(t.Record.Fields, func(f *types.Field) bool { return holdsPointers(f.Type) })
	}
	return t.Kind == types.Pointer || t.Kind == types.Image
}

// bindValues writes out the numbers that $1 and the like hold now, since the device knows no such names.
func (s *Session) bindValues(text string) string {
	return nameOrQuoted.ReplaceAllStringFunc(text, func(name string) string {
		if d, ok := s.extern(name); ok && d.Type.IsNumeric() && d.State() == value.Known {
			return literal(d.Value)
		}
		return name
	})
}

// literal spells a number or a vector as OpenCL C of the same type and value.
func literal(v value.Value) string {
	var parts []string
	for i := range v.Len() {
		parts = append(parts, literal(v.At(i)))
	}
	switch kind := v.Type.Kind; {
	case kind == types.Vector:
		return fmt.Sprintf("((%s%d)(%s))", types.Scalar(v.Type.Elem.Kind), v.Len(), strings.Join(parts, ", "))
	case kind == types.Int && v.Int() >= 0:
		return strconv.FormatInt(v.Int(), 10)
	case !kind.IsFloat():
		return fmt.Sprintf("((%s)%#xUL)", types.Scalar(kind), v.Bits())
	}
	return fmt.Sprintf("((%s)%s)", types.Scalar(v.Type.Kind), floatLiteral(v))
}

func floatLiteral(v value.Value) string {
	switch x := v.Float(); {
	case math.IsNaN(x):
		return "NAN"
	case math.IsInf(x, 0):
		return strings.Replace(fmt.Sprint(x), "Inf", "INFINITY", 1)
	case v.Type.Kind == types.Double:
		return strconv.FormatFloat(x, 'e', -1, 64)
	default:
		return strconv.FormatFloat(x, 'e', -1, 32) + "f"
	}
}
