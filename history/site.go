package history

import (
	"fmt"
	"path/filepath"
	"strings"
)

// A Site is the host's call stack at a command, innermost first, from the caller of OpenCL on. It may be empty.
type Site []Frame

// A Frame is one call in the host. File and Line need debug information, and Function a symbol.
type Frame struct {
	Module   string `json:"module"`
	Address  uint64 `json:"address"` // in the module's file
	Function string `json:"function,omitempty"`
	File     string `json:"file,omitempty"`
	Line     int    `json:"line,omitempty"`
}

func (f Frame) String() string {
	place := fmt.Sprintf("%s+%#x", filepath.Base(f.Module), f.Address)
	if f.File != "" {
		place = fmt.Sprintf("%s:%d", f.File, f.Line)
	}
	if f.Function == "" {
		return place
	}
	return f.Function + " (" + place + ")"
}

// String gives the calls as in "upload (host.c:20), from main (host.c:51)".
func (s Site) String() string {
	if len(s) == 0 {
		return "an unknown place"
	}
	calls := make([]string, len(s))
	for i, frame := range s {
		calls[i] = frame.String()
	}
	return strings.Join(calls, ", from ")
}
