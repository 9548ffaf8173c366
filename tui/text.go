package tui

import (
	"image/color"
	"strings"

	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"
	"github.com/clipperhouse/displaywidth"

	"github.com/cldbg/cldbg/diag"
)

// A span is text in one style. The text may be the user's: it is cleaned when drawn.
type span struct {
	text  string
	style uv.Style
}

// A line is one row of spans.
type line []span

func (l line) width() (cells int) {
	for _, s := range l {
		cells += textWidth(s.text)
	}
	return cells
}

// printable returns text as it is drawn: with control characters spelled out, and with compound
// emoji taken apart, since terminals disagree on their width and the rest of the row would shift.
func printable(text string) string {
	const joiner, asEmoji, firstSkinTone, lastSkinTone = 0x200d, 0xfe0f, 0x1f3fb, 0x1f3ff
	return strings.Map(func(r rune) rune {
		if r == joiner || r == asEmoji || r >= firstSkinTone && r <= lastSkinTone {
			return -1
		}
		return r
	}, diag.CleanLine(text))
}

func textWidth(text string) int { return displaywidth.String(printable(text)) }

func padRight(text string, width int) string {
	return text + strings.Repeat(" ", max(width-textWidth(text), 0))
}

func padLeft(text string, width int) string {
	return strings.Repeat(" ", max(width-textWidth(text), 0)) + text
}

// wrap breaks text into rows of at most width cells, at spaces where it can.
func wrap(text string, width int) []string {
	width = max(width, 1)
	var rows []string
	for row := range strings.Lines(diag.Clean(text)) {
		row = printable(strings.TrimSuffix(row, "\n"))
		// ansi.Wrap would also break at hyphens, which cuts flags and negative numbers.
		for displaywidth.String(row) > width {
			head := ansi.Truncate(row, width, "")
			if head == "" {
				break
			}
			if space := strings.LastIndexByte(row[:len(head)+1], ' '); space > len(head)/3 {
				head = row[:space]
			}
			rows, row = append(rows, head), strings.TrimPrefix(row[len(head):], " ")
		}
		rows = append(rows, row)
	}
	return rows
}

// wrapHanging is wrap for one line of text, with the rows after the first indented.
func wrapHanging(text string, width int) []string {
	const indent = "      "
	rows := wrap(text, width)
	if len(rows) < 2 {
		return rows
	}
	rest := strings.TrimPrefix(printable(strings.TrimSuffix(diag.Clean(text), "\n")), rows[0])
	rows = rows[:1]
	for _, row := range wrap(strings.TrimLeft(rest, " "), width-len(indent)) {
		rows = append(rows, indent+row)
	}
	return rows
}

// wrapAtMost is wrap with a limit. If text is longer, the last row is left too wide, so that drawing cuts it.
func wrapAtMost(text string, width, limit int) []string {
	rows := wrap(text, width)
	if len(rows) > limit {
		rows[limit-1] += " " + rows[limit]
	}
	return rows[:min(len(rows), limit)]
}

func bold(style uv.Style) uv.Style {
	style.Attrs |= uv.AttrBold
	return style
}

func on(style uv.Style, background color.Color) uv.Style {
	style.Bg = background
	return style
}
