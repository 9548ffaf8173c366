package inspect

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cldbg/cldbg/clc/builtin"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/clc/value"
	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/launch"
	"github.com/cldbg/cldbg/replay"
)

// Value is the result of an expression. Its texts hold no control characters.
type Value struct {
	Type *types.Type
	Text string // as GDB prints it: 123 '{', {1, 2.5}, &a[12], <uninitialized>
	Note string // "" or a caveat, such as "initial value; other work-items may have written it"
}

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

// Show prints a value. letter is one of GDB's formats, or 0.
func (sy *symbols) Show(d Datum, letter byte) Value {
	format := value.Format{Letter: letter, Describe: sy.describe}
	if sy.Limits != nil {
		format.Elements, format.Repeats = sy.Limits.Elements, sy.Limits.Repeats
	}
	return Value{Type: d.Type, Text: format.Sprint(d.Value), Note: caveats[d.Doubt].one}
}

// ShowOrError prints a value, or else the error in angle brackets.
func (sy *symbols) ShowOrError(d Datum, err error) Value {
	if err != nil {
		return Value{Type: types.Scalar(types.Void), Text: "<" + diag.CleanLine(err.Error()) + ">"}
	}
	return sy.Show(d, 0)
}

// FormatLetter checks what follows the slash of a command, and returns 0 for nothing.
func FormatLetter(format string) (byte, error) {
	if format == "" {
		return 0, nil
	}
	if len(format) != 1 || !strings.Contains(value.Letters, format) {
		return 0, fmt.Errorf("undefined output format %q; the letters are %s", format, value.Letters)
	}
	return format[0], nil
}

// describe spells the values that mean something only within a launch.
func (sy *symbols) describe(v value.Value) string {
	if v.State() != value.Known {
		return ""
	}
	if v.Type.Kind == types.Sampler {
		return samplerText(v.Bits())
	}
	if v.Type.Kind != types.Pointer && v.Type.Kind != types.Image {
		return ""
	}
	o, err := sy.object(v.Pointer())
	switch {
	case err != nil:
		return ""
	case o.Arg >= 0 && sy.Launch.Args[o.Arg].Kind == launch.Image:
		return fmt.Sprintf("<image %s, %s>", o.Name, sy.Launch.Args[o.Arg].Image)
	case o.Arg >= 0 && sy.Launch.Args[o.Arg].Kind == launch.Null && v.Pointer().Offset == 0:
		return "0x0"
	case v.Type.Kind == types.Image:
		return ""
	}
	return sy.address(o, v.Pointer().Offset, v.Type.Elem)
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
