package cl

import (
	"fmt"
	"slices"
	"strings"
)

// OpenCL C 3.1 is 3.0 with some extensions made core, so a device without it builds such a program as 3.0.
// Its compiler then names any function that it lacks.
const standIn31 = `#undef __OPENCL_C_VERSION__
#define __OPENCL_C_VERSION__ 310
#undef CL_VERSION_3_1
#define CL_VERSION_3_1 310
#line 1
`

// inKnownStandard adapts a build to a version of OpenCL C that the device has.
func (d Device) inKnownStandard(source, options string) (string, string) {
	words := strings.Split(options, " ")
	asks31 := func(word string) bool { return strings.EqualFold(word, "-cl-std=CL3.1") }
	if !slices.ContainsFunc(words, asks31) || d.hasOpenCL31() {
		return source, options
	}
	for i, word := range words {
		if asks31(word) {
			words[i] = "-cl-std=CL3.0"
		}
	}
	return standIn31 + source, strings.Join(words, " ")
}

func (d Device) hasOpenCL31() bool {
	var major, minor int
	_, _ = fmt.Sscanf(d.Version, "OpenCL %d.%d", &major, &minor) // any other text counts as old
	return major > 3 || major == 3 && minor >= 1
}
