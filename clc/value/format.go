package value

import (
	"bytes"
	"cmp"
	"fmt"
	"strings"

	"github.com/cldbg/cldbg/clc/types"
)

// Letters are the format letters of print/FMT.
const Letters = "xduotcfazs"

// GDB's defaults.
const (
	defaultElements = 200
	defaultRepeats  = 10
	maxDepth        = 20
)

// Format says how to print values. The zero Format is GDB's default.
type Format struct {
	Letter   byte // one of Letters, or 0
	Elements int  // at most this many elements are shown; 0 for 200
	Repeats  int  // longer runs of equal elements are folded; 0 for 10

	// Describe, if set, spells pointers, images, samplers and opaque values. It
	// may return "" to leave one to the default.
	Describe func(Value) string
}

// String prints v in the default format.
func (v Value) String() string { return Format{}.Sprint(v) }

// String returns how a value in this state prints.
func (s State) String() string { return [...]string{"<known>", "<unknown>", "<uninitialized>"}[s] }

// Sprint prints v on one line, as GDB does.
func (f Format) Sprint(v Value) string {
	f.Elements, f.Repeats = cmp.Or(f.Elements, defaultElements), cmp.Or(f.Repeats, defaultRepeats)
	if f.Letter == 's' {
		f.Letter = 0
	}
	p := printer{Format: f}
	p.value(v)
	return p.text.String()
}

type printer struct {
	Format
	text  strings.Builder
	shown int // elements so far, in all the arrays of the value
	depth int
}

func (p *printer) value(v Value) {
	p.depth++
	defer func() { p.depth-- }()
	switch t := v.Type; {
	case t.Kind == types.Void:
		p.text.WriteString("void")
	case t.Record != nil && !t.Record.Complete:
		p.text.WriteString("<incomplete type>")
	case t.Kind != types.Vector && !t.IsAggregate():
		p.text.WriteString(p.scalar(v))
	case allUnset(v):
		p.text.WriteString(Unset.String())
	case p.depth > maxDepth:
		p.text.WriteString("{...}")
	case t.Record != nil:
		p.record(v)
	case t.Kind == types.Array && isCharacter(t.Elem) && p.Letter == 0 && v.State() == Known:
		p.characters(v.Bytes)
	default:
		p.sequence(v)
	}
}

func allUnset(v Value) bool { return len(v.Unset) > 0 && bytes.IndexByte(v.Unset, 0) < 0 }

func isCharacter(t *types.Type) bool { return t.Kind == types.Char || t.Kind == types.UChar }

func (p *printer) record(v Value) {
	p.text.WriteByte('{')
	for i, field := range v.Type.Record.Fields {
		if i > 0 {
			p.text.WriteString(", ")
		}
		if field.Name != "" {
			p.text.WriteString(field.Name + " = ")
		}
		p.value(v.At(i))
	}
	p.text.WriteByte('}')
}

// sequence prints an array or a vector. The limit never cuts a vector short.
func (p *printer) sequence(v Value) {
	vector := v.Type.Kind == types.Vector
	p.text.WriteByte('{')
	for i := 0; i < v.Len(); {
		if p.shown >= p.Elements && !vector {
			p.text.WriteString("...")
			break
		}
		if i > 0 {
			p.text.WriteString(", ")
		}
		element, run, before := v.At(i), 1, p.shown
		for i+run < v.Len() && element.Same(v.At(i+run)) {
			run++
		}
		if vector && isCharacter(element.Type) && p.Letter == 0 {
			element = element.Convert(types.Scalar(types.Int))
		}
		p.value(element)
		p.shown = max(p.shown, before+1)
		if run > p.Repeats {
			fmt.Fprintf(&p.text, " <repeats %d times>", run)
			p.shown = max(p.shown, before+p.Repeats)
			i += run
		} else {
			i++
		}
	}
	p.text.WriteByte('}')
}

// Same reports whether two values of one type print alike: their parts have the
// same states, and the known ones the same bits.
func (v Value) Same(w Value) bool {
	if bytes.Equal(v.Bytes, w.Bytes) && bytes.Equal(v.Unset, w.Unset) && bytes.Equal(v.Unknown, w.Unknown) {
		return true
	}
	if v.Len() == 0 {
		return v.State() == w.State() && (v.State() != Known || bytes.Equal(v.Bytes, w.Bytes))
	}
	for i := range v.Len() {
		if !v.At(i).Same(w.At(i)) {
			return false
		}
	}
	return true
}

// characters prints an array of char as quoted pieces and long runs, without one final zero.
func (p *printer) characters(text []byte) {
	text = bytes.TrimSuffix(text, []byte{0})
	var pieces []string
	var quoted strings.Builder
	flush := func() {
		if quoted.Len() > 0 {
			pieces = append(pieces, `"`+quoted.String()+`"`)
			quoted.Reset()
		}
	}
	for shown := 0; len(text) > 0 && shown < p.Elements; {
		run := 1
		for run < len(text) && text[run] == text[0] {
			run++
		}
		if run > p.Repeats {
			flush()
			pieces = append(pieces, fmt.Sprintf("'%s' <repeats %d times>", escape(text[0], '\''), run))
			text, shown = text[run:], shown+p.Repeats
		} else {
			quoted.WriteString(escape(text[0], '"'))
			text, shown = text[1:], shown+1
		}
		p.shown++
	}
	flush()
	p.text.WriteString(cmp.Or(strings.Join(pieces, ", "), `""`))
	if len(text) > 0 {
		p.text.WriteString("...")
	}
}

func escape(c, quote byte) string {
	switch i := strings.IndexByte("\a\b\f\n\r\t\v", c); {
	case i >= 0:
		return `\` + "abfnrtv"[i:i+1]
	case c == quote || c == '\\':
		return `\` + string(rune(c))
	case c < ' ' || c > '~':
		return fmt.Sprintf(`\%03o`, c)
	}
	return string(rune(c))
}
