package capture

import _ "embed"

//go:embed cldbg.h
var header string

// Header returns an OpenCL C header that gives kernels cldbg's asserts when they run without it.
func Header() string { return header }
