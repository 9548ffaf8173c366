package diag

import (
	"encoding/binary"
	"math"
	"sort"
	"strings"
	"sync"
	"unicode/utf16"
	"unicode/utf8"
)

// File is one source file, in UTF-8 or as the user saved it, without a byte-order mark.
type File struct {
	Name string
	Text string

	split, surveyed sync.Once
	lines           []string
	landmarks       []landmark
}

// landmark is a character's place. A file keeps one for every landmarkGap bytes,
// so finding a place costs the same however long or short the lines are.
type landmark struct{ offset, line, col int }

const landmarkGap = 256

// NewFile returns the file that holds data.
func NewFile(name string, data []byte) *File { return TextFile(name, string(data)) }

// TextFile returns the file that holds text: UTF-8, or UTF-16 if its byte-order mark says so.
func TextFile(name, text string) *File {
	switch {
	case strings.HasPrefix(text, "\xff\xfe"):
		text = fromUTF16([]byte(text), binary.LittleEndian)
	case strings.HasPrefix(text, "\xfe\xff"):
		text = fromUTF16([]byte(text), binary.BigEndian)
	}
	return &File{Name: name, Text: strings.TrimPrefix(text, "\uFEFF")}
}

func fromUTF16(data []byte, order binary.ByteOrder) string {
	units := make([]uint16, len(data)/2)
	for i := range units {
		units[i] = order.Uint16(data[2*i:])
	}
	return string(utf16.Decode(units))
}

// Lines returns the file's lines without their endings.
func (f *File) Lines() []string {
	f.split.Do(func() {
		text := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(f.Text)
		f.lines = strings.Split(strings.TrimSuffix(text, "\n"), "\n")
	})
	return f.lines
}

// Line returns line n, counted from 1, or "" if there is none.
func (f *File) Line(n int) string { return f.between(n, 1, math.MaxInt) }

// between returns what a line has from one column up to another.
func (f *File) between(line, from, to int) string {
	if line < 1 {
		return ""
	}
	return f.Text[f.offset(line, from):f.offset(line, to)]
}

// offset returns where a column starts, or else where its line or the file ends.
func (f *File) offset(line, col int) int {
	f.surveyed.Do(f.survey)
	beyond := func(m landmark) bool { return m.line > line || m.line == line && m.col > col }
	at := f.landmarks[max(sort.Search(len(f.landmarks), func(i int) bool { return beyond(f.landmarks[i]) })-1, 0)]
	for at.offset < len(f.Text) {
		next := f.after(at)
		if beyond(next) {
			break
		}
		at = next
	}
	return at.offset
}

func (f *File) survey() {
	at := landmark{0, 1, 1}
	f.landmarks = append(make([]landmark, 0, len(f.Text)/landmarkGap+1), at)
	for ; at.offset < len(f.Text); at = f.after(at) {
		if at.offset >= len(f.landmarks)*landmarkGap {
			f.landmarks = append(f.landmarks, at)
		}
	}
}

// after returns the place that follows a character or a line's ending.
func (f *File) after(at landmark) landmark {
	switch rest := f.Text[at.offset:]; {
	case strings.HasPrefix(rest, "\r\n"):
		return landmark{at.offset + 2, at.line + 1, 1}
	case rest[0] == '\n' || rest[0] == '\r':
		return landmark{at.offset + 1, at.line + 1, 1}
	default:
		_, size := utf8.DecodeRuneInString(rest)
		return landmark{at.offset + size, at.line, at.col + 1}
	}
}
