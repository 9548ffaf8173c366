package pp

import (
	_ "embed"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/cldbg/cldbg/clc/token"
	"github.com/cldbg/cldbg/diag"
)

// The lists hold one macro a line, as it would follow "#define".
var (
	//go:embed macros/standard.txt
	standardMacros string // the same on every device
	//go:embed macros/half.txt
	halfMacros string // those of cl_khr_fp16
	//go:embed macros/valued.txt
	valuedMacros string // on every device, but with values of its own
	//go:embed macros/valued2.txt
	valuedMacrosSince2 string // likewise, from OpenCL C 2.0 on
	//go:embed macros/optional.txt
	optionalMacros string // only on some devices; with no device, all are assumed
	//go:embed macros/vendor.txt
	vendorMacros string // only on some devices; with no device, none is assumed
)

// DeviceMacroNames lists the macros to ask a device for, sorted.
func DeviceMacroNames() []string {
	names := []string{"__OPENCL_C_VERSION__"}
	for line := range strings.Lines(valuedMacros + valuedMacrosSince2 + optionalMacros + vendorMacros) {
		names = append(names, strings.Fields(line)[0])
	}
	slices.Sort(names)
	return names
}

// predefine sets up the macros that the first line of a program sees.
func (r *reader) predefine(device map[string]string, version int, o options) {
	for name := range strings.FieldsSeq(builtinMacros) {
		r.macros.define(&macro{name: name, builtin: true})
	}
	r.defineList(standardMacros + valuedMacros)
	if version >= 200 {
		r.defineList(valuedMacrosSince2)
	}
	if version >= 310 { // under an older version, only a compiler that knows 3.1 has it
		r.defineText("CL_VERSION_3_1 310")
	}
	if device == nil {
		r.defineList(optionalMacros)
	}
	// NVIDIA has these as enumerators, with other values than clang's, so their names must reach the device.
	for line := range strings.Lines(valuedMacros) {
		if name := strings.Fields(line)[0]; device != nil && isSamplerFlag(name) {
			r.defineText(name + " " + name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(device)) {
		r.adopt(name, device[name])
	}
	r.defineText(fmt.Sprint("__OPENCL_C_VERSION__ ", version))
	if r.lookup("cl_khr_fp16") != nil {
		r.defineHalfConstants()
	}
	for _, option := range o.macros {
		r.applyOption(option)
	}
}

func isSamplerFlag(name string) bool {
	return slices.ContainsFunc([]string{"CLK_NORMALIZED_COORDS_", "CLK_ADDRESS_", "CLK_FILTER_"}, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

func (r *reader) defineText(text string) { r.macros.define(parseMacro(diag.Pos{}, lexText(text))) }

// defineList defines those macros of a list that have no definition yet.
func (r *reader) defineList(list string) {
	for line := range strings.Lines(list) {
		if m := parseMacro(diag.Pos{}, lexText(line)); r.lookup(m.name) == nil {
			r.macros.define(m)
		}
	}
}

// defineHalfConstants runs when a program gets half, from the device or by the pragma.
// Before that, names such as HALF_MAX are the program's to use.
func (r *reader) defineHalfConstants() {
	if !r.hasHalf {
		r.hasHalf = true
		r.defineList(halfMacros)
	}
}

// adopt takes a device's macro. A body that mentions names may lean on the
// driver's private headers, so then ours stays, or the name stands for itself.
func (r *reader) adopt(name, body string) {
	selfContained := !slices.ContainsFunc(lexText(body), func(t token.Token) bool {
		return t.Kind == token.Ident || t.Kind == token.Invalid || t.Is("##")
	})
	if selfContained {
		r.defineText(name + " " + body)
	} else if r.lookup(name) == nil {
		r.defineText(name + " " + name)
	}
}

// looksReserved reports whether name is of a kind that drivers define.
func looksReserved(name string) bool {
	return slices.ContainsFunc([]string{"_", "cl_", "cles_", "CL_", "CLK_", "POCL_"}, func(prefix string) bool {
		return strings.HasPrefix(name, prefix)
	})
}

// unanswered lists the tested names that neither the program nor DeviceMacroNames covers.
func (r *reader) unanswered() []string {
	covered := DeviceMacroNames()
	return slices.DeleteFunc(slices.Sorted(maps.Keys(r.missed)), func(name string) bool {
		_, asked := slices.BinarySearch(covered, name)
		return asked || len(r.macros.history[name]) > 0
	})
}
