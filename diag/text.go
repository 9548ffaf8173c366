package diag

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/clipperhouse/displaywidth"
)

const (
	tabWidth = 8
	// excerptReach is how many characters of a long line are kept on each side of the caret.
	excerptReach = 100
)

// Clean makes text safe to show on a terminal. Tabs and newlines stay, other
// control characters are spelled out as escapes, and a byte that is not UTF-8
// is read as Latin-1.
func Clean(text string) string {
	if !strings.ContainsFunc(text, func(r rune) bool { return r == utf8.RuneError || isUnsafe(r) }) {
		return text
	}
	var b strings.Builder
	for _, r := range characters(strings.ReplaceAll(text, "\r\n", "\n")) {
		switch {
		case !isUnsafe(r):
			b.WriteRune(r)
		case r <= unicode.MaxLatin1:
			fmt.Fprintf(&b, `\x%02x`, r)
		default:
			fmt.Fprintf(&b, `\u%04x`, r)
		}
	}
	return b.String()
}

// CleanLine is Clean for text that must stay on one line: it also spells out
// newlines and turns tabs into spaces.
func CleanLine(text string) string {
	var b strings.Builder
	column := 0
	for i, part := range strings.Split(strings.ReplaceAll(Clean(text), "\n", `\n`), "\t") {
		if i > 0 {
			gap := tabWidth - column%tabWidth
			b.WriteString(strings.Repeat(" ", gap))
			column += gap
		}
		b.WriteString(part)
		column += displaywidth.String(part)
	}
	return b.String()
}

// Excerpt returns the line at p as CleanLine shows it, and how many terminal
// cells come before p's column. A very long line is cut to the part around p.
func (p Pos) Excerpt() (line string, cells int) {
	n, col := int(p.Line), max(int(p.Col), 1)
	before, after := p.File.between(n, max(col-excerptReach, 1), col), p.File.between(n, col, col+excerptReach)
	if col-excerptReach > 1 {
		before = "..." + before
	}
	if p.File.between(n, col+excerptReach, col+excerptReach+1) != "" {
		after += "..."
	}
	return CleanLine(before + after), displaywidth.String(CleanLine(before))
}

// Before returns what p's line has before p.
func (p Pos) Before() string { return p.File.between(int(p.Line), 1, max(int(p.Col), 1)) }

// isUnsafe reports whether r can move the cursor, start an escape sequence or reorder the line.
func isUnsafe(r rune) bool {
	return r != '\t' && r != '\n' && (unicode.IsControl(r) || r > unicode.MaxLatin1 && unicode.Is(unicode.Bidi_Control, r))
}

// characters splits text as columns are counted, reading stray bytes as Latin-1.
func characters(text string) []rune {
	chars := make([]rune, 0, len(text))
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		if r == utf8.RuneError && size == 1 {
			r = rune(text[0])
		}
		chars = append(chars, r)
		text = text[size:]
	}
	return chars
}

// Count returns n with its noun, as in "1 work-item" and "3 work-items".
func Count[N int | int64 | uint64](n N, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// FormatID spells an id or a size as the command line takes it: "11" or "3,4".
// It gives at least dims components, and more if they are not zero.
func FormatID(id [3]uint64, dims int) string {
	switch {
	case dims >= 3 || id[2] != 0:
		return fmt.Sprintf("%d,%d,%d", id[0], id[1], id[2])
	case dims == 2 || id[1] != 0:
		return fmt.Sprintf("%d,%d", id[0], id[1])
	}
	return fmt.Sprint(id[0])
}

// Table lays out rows in columns, safely for a terminal.
func Table(rows [][]string) string {
	var widths []int
	for _, row := range rows {
		for i, cell := range row {
			if i == len(widths) {
				widths = append(widths, 0)
			}
			widths[i] = max(widths[i], displaywidth.String(CleanLine(cell)))
		}
	}
	var b strings.Builder
	for _, row := range rows {
		line := ""
		for i, cell := range row {
			cell = CleanLine(cell)
			line += cell + strings.Repeat(" ", widths[i]-displaywidth.String(cell)+2)
		}
		b.WriteString(strings.TrimRight(line, " ") + "\n")
	}
	return b.String()
}
