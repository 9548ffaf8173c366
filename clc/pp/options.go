package pp

import (
	"strconv"
	"strings"

	"github.com/cldbg/cldbg/diag"
)

// options are the build options that concern the preprocessor.
type options struct {
	includeDirs []string
	macros      []macroOption // in order
	version     int           // from -cl-std, or 0
}

// macroOption is one -D or -U.
type macroOption struct {
	operand  string
	undefine bool
}

func parseOptions(words []string) options {
	var o options
	for i := 0; i < len(words); i++ {
		word := words[i]
		if standard, found := strings.CutPrefix(word, "-cl-std="); found {
			o.version = parseStandard(standard)
		}
		if word == "-cl-fast-relaxed-math" {
			o.macros = append(o.macros, macroOption{operand: "__FAST_RELAXED_MATH__"})
		}
		flag := word[:min(2, len(word))]
		if flag != "-D" && flag != "-U" && flag != "-I" {
			continue
		}
		operand := word[2:]
		if operand == "" {
			i++
			if i == len(words) {
				failf(diag.Pos{}, "the option %s needs a value", flag)
			}
			operand = words[i]
		}
		if flag == "-I" {
			o.includeDirs = append(o.includeDirs, operand)
		} else {
			o.macros = append(o.macros, macroOption{operand, flag == "-U"})
		}
	}
	return o
}

func parseStandard(name string) int {
	version := map[string]int{"CL": 100, "CL1.0": 100, "CL1.1": 110, "CL1.2": 120, "CL2.0": 200, "CL3.0": 300, "CL3.1": 310}[strings.ToUpper(name)]
	if version == 0 {
		err := diag.Errorf(diag.Pos{}, "-cl-std=%s is not a version of OpenCL C", name)
		err.Hint = "use CL1.1, CL1.2, CL2.0, CL3.0 or CL3.1"
		diag.Fail(err)
	}
	return version
}

// languageVersion returns the version asked for, else the device's default.
func (o options) languageVersion(device map[string]string) int {
	if o.version != 0 {
		return o.version
	}
	if device == nil {
		return 300
	}
	if version, err := strconv.Atoi(device["__OPENCL_C_VERSION__"]); err == nil {
		return version
	}
	return 120
}

func (r *reader) applyOption(option macroOption) {
	name, body, hasBody := strings.Cut(option.operand, "=")
	if !hasBody {
		body = "1"
	}
	err := diag.Catch(func() {
		if option.undefine {
			r.macros.set(macroName(diag.Pos{}, lexText(name)).Text, nil)
		} else {
			r.defineText(name + " " + body)
		}
	})
	if err != nil {
		failf(diag.Pos{}, "in the macro option %q: %v", option.operand, err)
	}
}
