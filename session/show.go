package session

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/cldbg/cldbg/clc/builtin"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/clc/value"
	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/launch"
	"github.com/cldbg/cldbg/record"
	"github.com/cldbg/cldbg/replay"
)

// caveats put each doubt in words, for one value and for several.
var caveats = [...]struct{ one, several string }{
	replay.MayBeStale: {
		"initial value; other work-items may have written it",
		"Some of these are initial values; other work-items may have written them.",
	},
	replay.Assigned: {
		"as assigned; other work-items may have written it since",
		"Some of these are as assigned; other work-items may have written them since.",
	},
	replay.Scheduled: {
		"may depend on the order of atomics",
		"Some of these may depend on the order of atomics.",
	},
	replay.Unordered: {
		"as last seen; other work-items write it in no fixed order",
		"Some of these are as last seen; other work-items write them in no fixed order.",
	},
}

// PrintLimits say how much of an array is printed. Zero stands for GDB's default.
type PrintLimits struct {
	Elements int // at most this many are shown
	Repeats  int // longer runs of equal ones are folded
}

// SetPrintLimits changes how values are printed from now on.
func (s *Session) SetPrintLimits(limits PrintLimits) error {
	return s.update(func() error {
		s.limits = limits
		return nil
	})
}

// show prints a value. letter is one of GDB's formats, or 0.
func (r *run) show(d datum, letter byte) Value {
	format := value.Format{Letter: letter, Describe: r.describe}
	if r.limits != nil {
		format.Elements, format.Repeats = r.limits.Elements, r.limits.Repeats
	}
	return Value{Type: d.Type, Text: format.Sprint(d.Value), Note: caveats[d.doubt].one}
}

func (r *run) showOrError(d datum, err error) Value {
	if err != nil {
		return Value{Type: types.Scalar(types.Void), Text: "<" + diag.CleanLine(err.Error()) + ">"}
	}
	return r.show(d, 0)
}

func formatLetter(format string) (byte, error) {
	if format == "" {
		return 0, nil
	}
	if len(format) != 1 || !strings.Contains(value.Letters, format) {
		return 0, fmt.Errorf("undefined output format %q; the letters are %s", format, value.Letters)
	}
	return format[0], nil
}

// describe spells the values that mean something only within a launch.
func (r *run) describe(v value.Value) string {
	if v.State() != value.Known {
		return ""
	}
	if v.Type.Kind == types.Sampler {
		return samplerText(v.Bits())
	}
	if v.Type.Kind != types.Pointer && v.Type.Kind != types.Image {
		return ""
	}
	o, err := r.object(v.Pointer())
	switch {
	case err != nil:
		return ""
	case o.Arg >= 0 && r.launch.Args[o.Arg].Kind == launch.Image:
		return fmt.Sprintf("<image %s, %s>", o.Name, r.launch.Args[o.Arg].Image)
	case o.Arg >= 0 && r.launch.Args[o.Arg].Kind == launch.Null && v.Pointer().Offset == 0:
		return "0x0"
	case v.Type.Kind == types.Image:
		return ""
	}
	return r.address(o, v.Pointer().Offset, v.Type.Elem)
}

// address spells a pointer to a t, as &a[12].
func (r *run) address(o *record.Object, offset int64, t *types.Type) string {
	if _, isString := o.Init.(*ir.String); isString && o.Var == nil && offset == 0 {
		return diag.CleanLine(o.Name)
	}
	name, _, rest := pathTo(o, offset, t)
	size := int64(max(o.Type.Size(), 1))
	switch {
	case rest == 0:
		return "&" + name
	case rest%size == 0:
		return fmt.Sprintf("&%s %s", name, signed(rest/size))
	}
	return fmt.Sprintf("(char *)&%s %s", name, signed(rest))
}

func signed(n int64) string {
	if n < 0 {
		return fmt.Sprintf("- %d", -n)
	}
	return fmt.Sprintf("+ %d", n)
}

// nameOf spells the t at x, as tile[2][3], p.mass, a[4]@2 or *(global uint *)&bytes[4].
func (r *run) nameOf(x replay.Extent, t *types.Type) string {
	if o := x.Object; o.Arg >= 0 && o.Type.Kind == types.Image {
		image := r.launch.Args[o.Arg].Image
		i := uint64(x.Offset) / uint64(image.PixelSize())
		var at []string
		for _, size := range image.Axes() {
			at, i = append(at, strconv.FormatUint(i%size, 10)), i/size
		}
		return fmt.Sprintf("pixel (%s) of %s", strings.Join(at, ", "), o.Name)
	}
	name, part, rest := pathTo(x.Object, x.Offset, t)
	switch {
	case rest == 0 && (t == nil || types.Identical(part, t)):
		return name
	case t == nil:
		return "*(" + r.address(x.Object, x.Offset, t) + ")"
	case t.Kind == types.Array:
		return fmt.Sprintf("%s@%d", r.nameOf(x, t.Elem), t.Len)
	}
	space := ""
	if x.Object.Space != types.Private {
		space = strings.TrimPrefix(x.Object.Space.String(), "__") + " "
	}
	if rest != 0 {
		return fmt.Sprintf("*(%[1]s%[2]s *)((%[1]schar *)&%[3]s %[4]s)", space, t.Unqualified(), name, signed(rest))
	}
	return fmt.Sprintf("*(%s%s *)&%s", space, t.Unqualified(), name)
}

// elementName is nameOf as findings spell it: the part of the object where the access begins, with no cast.
func (r *run) elementName(x replay.Extent, t *types.Type) string {
	if x.Object.Type.Kind == types.Image {
		return r.nameOf(x, t)
	}
	name, _, _ := pathTo(x.Object, x.Offset, t)
	return name
}

// pathTo names the part of an object that holds an offset, going in until it has type t. rest is how far the offset lies past the part's start.
func pathTo(o *record.Object, offset int64, t *types.Type) (name string, part *types.Type, rest int64) {
	name, rest = diag.CleanLine(o.Name), offset
	part = o.Type
	if o.Arg >= 0 {
		part = types.ArrayOf(o.Type, -1)
	}
	for outermost := true; ; outermost = false {
		sought := t != nil && (types.Identical(part, t) || part.Kind != types.Array && part.Size() <= t.Size() && t.Kind != types.Void && t.IsNumeric() == part.IsNumeric())
		inside := rest >= 0 && rest < int64(part.Size())
		switch {
		case sought && rest == 0 && part.Len >= 0, !inside && (!outermost || part.Kind != types.Array):
			return name, part, rest
		case part.Kind == types.Array:
			size := int64(max(part.Elem.Size(), 1))
			within := (rest%size + size) % size
			name, rest, part = fmt.Sprintf("%s[%d]", name, (rest-within)/size), within, part.Elem
		case part.Kind == types.Vector && t != nil && t.Kind != types.Void && rest < int64(part.Len*part.Elem.Size()):
			size := int64(part.Elem.Size())
			name, rest, part = name+"."+laneName(part, int(rest/size)), rest%size, part.Elem
		case part.Record != nil && (rest > 0 || t != nil && t.Kind != types.Void):
			field := fieldAt(part.Record, rest, t)
			if field == nil {
				return name, part, rest
			}
			if rest, part = rest-int64(field.Offset), field.Type; field.Name != "" {
				name += "." + field.Name
			}
		default:
			return name, part, rest
		}
	}
}

// fieldAt returns the field that holds an offset; in a union, one made of t if there is one.
func fieldAt(record *types.Record, offset int64, t *types.Type) (found *types.Field) {
	for _, f := range record.Fields {
		if int64(f.Offset) <= offset && offset < int64(f.Offset+f.Type.Size()) && (found == nil || t != nil && madeOf(f.Type, t)) {
			found = f
		}
	}
	return found
}

func laneName(vector *types.Type, lane int) string {
	if vector.Len <= 4 {
		return "xyzw"[lane : lane+1]
	}
	return fmt.Sprintf("s%x", lane)
}

// bounds says how large an object is.
func (r *run) bounds(o *record.Object) string {
	size := r.layout.Size(o)
	switch {
	case o.Arg >= 0 && r.launch.Args[o.Arg].Kind == launch.Null:
		return o.Name + " is null"
	case o.Arg >= 0:
		return o.Name + " has " + diag.Count(size/int64(max(o.Type.Size(), 1)), "element")
	case o.Type.Kind == types.Array:
		return o.Name + " has " + diag.Count(o.Type.Len, "element")
	}
	return o.Name + " has " + diag.Count(size, "byte")
}

// samplerText spells a sampler as the initialiser that makes it.
func samplerText(bits uint64) string {
	var words []string
	for _, choices := range [][]string{
		{"CLK_NORMALIZED_COORDS_FALSE", "CLK_NORMALIZED_COORDS_TRUE"},
		{"CLK_ADDRESS_NONE", "CLK_ADDRESS_CLAMP_TO_EDGE", "CLK_ADDRESS_CLAMP", "CLK_ADDRESS_REPEAT", "CLK_ADDRESS_MIRRORED_REPEAT"},
		{"CLK_FILTER_NEAREST", "CLK_FILTER_LINEAR"},
	} {
		var mask uint64
		for _, name := range choices {
			mask |= builtin.Constant(name).Bits
		}
		if i := slices.IndexFunc(choices, func(name string) bool { return builtin.Constant(name).Bits == bits&mask }); i >= 0 {
			words = append(words, choices[i])
		}
	}
	return strings.Join(words, " | ")
}
