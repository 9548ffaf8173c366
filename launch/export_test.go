package launch

import "github.com/cldbg/cldbg/diag"

// NewRequest returns the request for a source that is already in memory.
func NewRequest(main *diag.File, flags Flags) (*Request, error) {
	return (&Request{Source: Source{Main: main}, flags: flags}).configure()
}

// ReadRecordingFrom reads a .cldbg file that is in memory.
var ReadRecordingFrom = readRecording
