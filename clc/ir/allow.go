package ir

import (
	"strings"

	"github.com/cldbg/cldbg/diag"
)

// Allowances are the findings that a unit's "cldbg: allow KIND" comments accept. The zero value accepts none.
type Allowances struct{ accepted map[allowance]bool }

type allowance struct {
	file *diag.File
	line int32
	kind diag.Kind
}

// Allows reports whether a finding of that kind is accepted on the line of pos.
func (a Allowances) Allows(kind diag.Kind, pos diag.Pos) bool {
	return a.accepted[allowance{pos.File, pos.Line, kind}]
}

// Allowances reads the unit's comments. One that has its line to itself covers the next line of code.
func (u *Unit) Allowances() Allowances {
	accepted := map[allowance]bool{}
	var covered diag.Pos
	for _, comment := range u.Comments {
		words := strings.Fields(strings.ReplaceAll(comment.Text, ",", " "))
		if len(words) < 2 || words[0] != "allow" {
			continue
		}
		if at := comment.Pos; at.File != covered.File || at.Line > covered.Line {
			covered = nextCode(at) // once for a run of comments, which keeps the time linear
		}
		for _, word := range words[1:] {
			accepted[allowance{covered.File, covered.Line, diag.Kind(word)}] = true
		}
	}
	return Allowances{accepted}
}

// nextCode returns the first line, from that of pos on, that is more than a comment.
func nextCode(pos diag.Pos) diag.Pos {
	for isComment(strings.TrimSpace(pos.File.Line(int(pos.Line)))) {
		pos.Line++
	}
	return pos
}

func isComment(line string) bool {
	_, after, closed := strings.Cut(line, "*/")
	return strings.HasPrefix(line, "//") || strings.HasPrefix(line, "/*") && closed && after == ""
}

// Any reports whether some finding is accepted somewhere.
func (a Allowances) Any() bool { return len(a.accepted) > 0 }
