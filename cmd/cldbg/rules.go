package main

import (
	"cmp"

	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/lint"
)

var kindDescriptions = map[diag.Kind]string{
	diag.Assert:            "An assertion failed.",
	diag.OutOfBounds:       "An access lies outside its object.",
	diag.Misaligned:        "An access is not aligned for its type.",
	diag.AccessMode:        "Read-only memory is written, or write-only memory is read.",
	diag.DataRace:          "Two work-items use the same memory in no fixed order, and one of them writes.",
	diag.BarrierDivergence: "The work-items of a group do not all reach the same barrier.",
	diag.AsyncCopy:         "An asynchronous copy is not made or awaited as OpenCL requires.",
	diag.Uninitialized:     "A value is used before it is set.",
	diag.DivisionByZero:    "An integer is divided by zero.",
	diag.NaN:               "A NaN that the kernel made reaches memory.",
	diag.Overflow:          "The result of a signed operation that overflowed is used.",
	diag.Conversion:        "A float is converted to a type that cannot hold it, and the result is used.",
	diag.Shift:             "A shift's count is negative, or at least the width of its type.",
	diag.InvalidArgument:   "A built-in function is called outside what its specification defines.",
	diag.DanglingPointer:   "A variable is accessed after its block or call has ended.",
	diag.Aliasing:          "Memory is reached through two names that must not share it.",
	diag.EndlessLoop:       "A loop does not end.",
	diag.API:               "An OpenCL call of the host failed, or was not made as OpenCL requires.",
	diag.HostRace:          "Two commands, or a command and the host, use the same bytes in no fixed order, and one of them writes.",
	diag.Unchecked:         "Some code or launch could not be checked.",
	diag.Mismatch:          "An output differs from what --expect gives.",
	diag.Miscompile:        "The kernel gives another result when optimised: a driver's bug, or undefined behaviour.",
}

// describeKind says in one sentence what a kind of finding means.
func describeKind(kind diag.Kind) string {
	for _, rule := range lint.Rules() {
		if rule.Kind == kind {
			return rule.Doc
		}
	}
	return cmp.Or(kindDescriptions[kind], string(kind))
}
