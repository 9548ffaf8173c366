package value

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/cldbg/cldbg/clc/types"
)

// maxField bounds the width and the precision of one printf conversion.
const maxField = 4096

var conversionPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`%([-+ #0]*)(\d+|\*)?(\.(?:\*|\d*))?(v\d+)?(hh|hl|h|ll|l|z|t)?([diouxXfFeEgGaAcsp%])`)
})

// directive is one conversion of a printf format.
type directive struct {
	flags     string
	width     int
	precision int // -1 if there is none
	length    string
	verb      byte
}

// Printf formats as OpenCL C's printf does, vector specifiers included. str
// gives the text that a %s argument points to. A conversion that is malformed,
// or lacks an argument that suits it, is left as it was written.
func Printf(format string, args []Value, str func(Value) string) string {
	next := func() (arg Value, ok bool) {
		if len(args) == 0 {
			return arg, false
		}
		arg, args = args[0], args[1:]
		return arg, true
	}
	field := func(text string) int {
		n, _ := strconv.Atoi(text) // zero if empty, and saturated if huge
		if text == "*" {
			if arg, ok := next(); ok {
				n = int(arg.Lane(0).Int())
			}
		}
		return max(min(n, maxField), -maxField)
	}
	return conversionPattern().ReplaceAllStringFunc(format, func(written string) string {
		parts := conversionPattern().FindStringSubmatch(written)
		d := directive{flags: parts[1], width: field(parts[2]), precision: -1, length: parts[5], verb: parts[6][0]}
		if d.verb == '%' {
			return "%"
		}
		if parts[3] != "" {
			d.precision = max(field(parts[3][1:]), -1)
		}
		if d.width < 0 {
			d.flags, d.width = d.flags+"-", -d.width
		}
		arg, ok := next()
		if !ok || !d.suits(arg.Type.Lane()) {
			return written
		}
		lanes := make([]string, arg.Type.Lanes())
		for i := range lanes {
			lanes[i] = d.format(arg.Lane(i), arg.Type.Kind == types.Vector, str)
		}
		return strings.Join(lanes, ",")
	})
}

// PortableFormat replaces the lengths z and t, which drivers before OpenCL 3.1 need not know, by l, which is as wide.
func PortableFormat(format string) string {
	return conversionPattern().ReplaceAllStringFunc(format, strings.NewReplacer("z", "l", "t", "l").Replace)
}

func (d directive) has(flag string) bool { return strings.Contains(d.flags, flag) }

func (d directive) among(verbs string) bool { return strings.IndexByte(verbs, d.verb) >= 0 }

func (d directive) suits(t *types.Type) bool {
	switch {
	case d.among("sp"):
		return t.Kind == types.Pointer
	case d.among("diouxXc"):
		return t.Kind.IsInteger()
	}
	return t.Kind.IsFloat()
}

func (d directive) format(v Value, inVector bool, str func(Value) string) string {
	switch {
	case v.State() != Known:
		return d.pad("", v.State().String(), false)
	case d.verb == 's':
		text := str(v)
		if d.precision >= 0 {
			text = text[:min(len(text), d.precision)]
		}
		return d.pad("", text, false)
	case d.verb == 'p':
		return d.pad("", v.String(), false)
	case d.verb == 'c':
		return d.pad("", string(v.Bytes[:1]), false)
	case v.Type.Kind.IsFloat():
		return d.float(v.Float())
	}
	kind := types.Int
	switch {
	case d.length == "hh":
		kind = types.Char
	case d.length == "h":
		kind = types.Short
	case d.length == "" && inVector:
		kind = v.Type.Kind
	case d.length != "" && d.length != "hl":
		kind = types.Long
	}
	return d.integer(kind, v.Bits())
}

func (d directive) integer(kind types.Kind, x uint64) string {
	prefix, magnitude, base := "", Wrap(kind.Unsigned(), x), 10
	switch {
	case d.among("di"):
		n := int64(Wrap(kind.Signed(), x))
		prefix = d.sign(n < 0)
		if n < 0 {
			magnitude = -uint64(n)
		}
	case d.verb == 'o':
		base = 8
	case d.among("xX"):
		base = 16
		if d.has("#") && magnitude != 0 {
			prefix = "0x"
		}
	}
	digits := strconv.FormatUint(magnitude, base)
	if magnitude == 0 && d.precision == 0 {
		digits = ""
	}
	digits = strings.Repeat("0", max(d.precision-len(digits), 0)) + digits
	if d.verb == 'o' && d.has("#") && !strings.HasPrefix(digits, "0") {
		digits = "0" + digits
	}
	return d.pad(prefix, digits, d.precision < 0)
}

func (d directive) float(x float64) string {
	sign := d.sign(math.Signbit(x))
	x = math.Abs(x)
	switch {
	case math.IsNaN(x):
		return d.pad(sign, "nan", false)
	case math.IsInf(x, 0):
		return d.pad(sign, "inf", false)
	case d.among("aA"):
		// Go writes at least two digits of the exponent, and C at least one.
		mantissa, exponent, _ := strings.Cut(strconv.FormatFloat(x, 'x', d.precision, 64), "p")
		return d.pad(sign+"0x", mantissa[2:]+"p"+exponent[:1]+strings.TrimPrefix(exponent[1:], "0"), true)
	}
	precision, alternate := d.precision, ""
	if precision < 0 {
		precision = 6
	}
	if d.has("#") {
		alternate = "#"
	}
	return d.pad(sign, fmt.Sprintf("%"+alternate+".*"+strings.ToLower(string(d.verb)), precision, x), true)
}

func (d directive) sign(negative bool) string {
	switch {
	case negative:
		return "-"
	case d.has("+"):
		return "+"
	case d.has(" "):
		return " "
	}
	return ""
}

// pad fills the field: with zeros after the prefix if they are asked for and allowed, else with spaces.
func (d directive) pad(prefix, text string, zeros bool) string {
	if d.among("XFEGA") && !strings.HasPrefix(text, "<") {
		prefix, text = strings.ToUpper(prefix), strings.ToUpper(text)
	}
	room := max(d.width-len(prefix)-len(text), 0)
	switch {
	case d.has("-"):
		return prefix + text + strings.Repeat(" ", room)
	case zeros && d.has("0"):
		return prefix + strings.Repeat("0", room) + text
	}
	return strings.Repeat(" ", room) + prefix + text
}
