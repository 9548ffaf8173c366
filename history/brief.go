package history

import (
	"path/filepath"
	"slices"

	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/launch"
)

// briefCalls is enough to get past a helper that makes all of a program's calls of one kind.
const briefCalls = 2

// Brief is String for a table's row: the innermost calls, with files named without their folders.
func (s Site) Brief() string {
	calls := slices.Clone(s[:min(len(s), briefCalls)])
	for i, call := range calls {
		if call.File != "" {
			calls[i].File = filepath.Base(call.File)
		}
	}
	return calls.String()
}

// Explain returns a finding of the launch's replay with what only the history knows: where memory that nobody wrote was made.
func (l *Launch) Explain(f diag.Finding, replayed *launch.Launch) diag.Finding {
	f.Launch, f.Related = l.Number, slices.Clone(f.Related)
	for _, b := range l.Args {
		if f.Kind != diag.Uninitialized || b.Arg < 0 || b.Arg >= len(replayed.Args) {
			continue
		}
		if slices.ContainsFunc(f.Related, func(n diag.Note) bool { return n.Pos == replayed.Args[b.Arg].Param.Pos }) {
			for _, note := range b.Unwritten {
				f.Related = append(f.Related, note.Diag())
			}
		}
	}
	return f
}
