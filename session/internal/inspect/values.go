package inspect

// The value history and the convenience variables.

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/cldbg/cldbg/cl"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/clc/value"
	"github.com/cldbg/cldbg/pass"
)

// Environment is what outlasts a run and a move: earlier values, the user's settings, and the device that calls run on.
type Environment struct {
	Client  *cl.Client
	Options pass.Options
	Note    func(format string, args ...any) // tells the user something
	Limits  PrintLimits

	Values   []Datum          // the value history
	Named    map[string]Datum // convenience variables
	examined examination
}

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

// ConvenienceAssignment reads "$name = value", which declares $name, and "$name += value".
func ConvenienceAssignment(text string) (name, source string, ok bool) {
	switch match := assignsToName.FindStringSubmatch(text); {
	case match == nil:
		return "", "", false
	case match[2] == "":
		return match[1], match[3], true
	default:
		return match[1], fmt.Sprintf("%s %s (%s)", match[1], match[2], match[3]), true
	}
}

// ConvenienceSteps takes the ++ and -- of convenience variables out of an expression such as a[$i++].
func ConvenienceSteps(text string) (plain string, assignments []string) {
	plain = stepOrQuoted.ReplaceAllStringFunc(text, func(found string) string {
		match := stepOrQuoted.FindStringSubmatch(found)
		name, op := match[1]+match[4], match[2]+match[3]
		if name == "" {
			return found
		}
		assignments = append(assignments, name+op[:1]+"=1")
		if match[1] != "" {
			return name
		}
		return "(" + name + op[:1] + "1)"
	})
	return plain, assignments
}

// extern looks up $, $$, $$n, $n and convenience variables.
func (env *Environment) extern(name string) (Datum, bool) {
	if d, ok := env.Named[name]; ok || !strings.HasPrefix(name, "$") {
		return d, ok
	}
	number := len(env.Values)
	switch digits := strings.TrimLeft(name, "$"); {
	case name == "$$":
		number--
	case name != "$":
		n, err := strconv.Atoi(digits)
		if err != nil {
			return Datum{}, false
		}
		if strings.HasPrefix(name, "$$") || n == 0 {
			n = number - n
		}
		number = n
	}
	if number < 1 || number > len(env.Values) {
		return Datum{}, false
	}
	return env.Values[number-1], true
}

// ForgetPointers is for when the program has changed, and its objects may have other numbers.
func (env *Environment) ForgetPointers() {
	forget := func(d Datum) Datum {
		if holdsPointers(d.Type) {
			d.Value = value.Missing(d.Type, value.Unknown)
		}
		return d
	}
	for i, d := range env.Values {
		env.Values[i] = forget(d)
	}
	for name, d := range env.Named {
		env.Named[name] = forget(d)
	}
	env.examined = examination{}
}

// BindValues writes out the numbers that $1 and the like hold now, since the device knows no such names.
func (env *Environment) BindValues(text string) string {
	return nameOrQuoted.ReplaceAllStringFunc(text, func(name string) string {
		if d, ok := env.extern(name); ok && d.Type.IsNumeric() && d.State() == value.Known {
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
