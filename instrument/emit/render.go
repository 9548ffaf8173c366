package emit

import (
	"fmt"
	"strings"

	"github.com/cldbg/cldbg/diag"
)

// Line is one line of generated code, and the user's statement that it comes from.
type Line struct {
	text  string
	pos   diag.Pos
	piece *piece // that it is part of, or nil
}

// Render indents lines by their braces, with a #line wherever the user's line changes, or if pinned everywhere.
func Render(lines []Line, pinned bool) string {
	var b strings.Builder
	var last diag.Pos
	depth := 0
	for _, l := range lines {
		if l.pos.IsValid() && (pinned || l.pos.Line != last.Line || l.pos.File != last.File) {
			fmt.Fprintf(&b, "#line %d", l.pos.Line)
			if l.pos.File != last.File {
				b.WriteString(" " + Quote(l.pos.File.Name))
			}
			b.WriteByte('\n')
			last = l.pos
		}
		if strings.HasPrefix(l.text, "}") {
			depth--
		}
		b.WriteString(strings.Repeat("  ", min(max(depth, 0), 16)) + l.text + "\n")
		if strings.HasSuffix(l.text, "{") {
			depth++
		}
	}
	return b.String()
}

// Quote writes text as a C string literal of plain ASCII.
func Quote(text string) string {
	var b strings.Builder
	b.WriteByte('"')
	for _, c := range []byte(text) {
		switch {
		case c == '\n':
			b.WriteString(`\n`)
		case c < ' ' || c > '~' || strings.IndexByte(`"\?`, c) >= 0:
			fmt.Fprintf(&b, `\%03o`, c)
		default:
			b.WriteByte(c)
		}
	}
	return b.String() + `"`
}
