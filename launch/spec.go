package launch

import (
	"strings"

	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/diag"
)

// spec is one --arg: NAME[SIZES]:FORMAT=VALUE, of which only the name is needed.
type spec struct {
	name, sizes, format, value string

	pos    diag.Pos // of the comment that holds it; invalid for the user's own
	period uint64   // an assumed value repeats after this many elements; 0 if unknown
}

var specSyntax = pattern(`(?s)^\s*([^\s\[\]:=]+)\s*(?:\[\s*([^\]\s][^\]]*)\])?\s*(?::\s*([\w/]+)\s*)?(?:=\s*(\S.*?)\s*)?$`)

func parseSpec(text string) (spec, bool) {
	parts := specSyntax().FindStringSubmatch(text)
	if parts == nil {
		return spec{}, false
	}
	return spec{name: parts[1], sizes: parts[2], format: parts[3], value: parts[4]}, true
}

func (s spec) String() string {
	text := s.name
	if s.sizes != "" {
		text += "[" + s.sizes + "]"
	}
	if s.format != "" {
		text += ":" + s.format
	}
	if s.value != "" {
		text += "=" + s.value
	}
	return text
}

func (s spec) isNull() bool { return s.value == "null" || s.value == "NULL" }

func (s spec) isFile() bool { return strings.HasPrefix(s.value, "@") }

// isList reports whether the value lists a buffer's elements, rather than giving each element.
func (s spec) isList() bool {
	return strings.HasPrefix(s.value, "{") && !s.isOneRecord() && !mentionsIndex().MatchString(s.value)
}

func (s spec) isOneRecord() bool {
	return strings.HasPrefix(strings.Join(strings.Fields(s.value[:min(len(s.value), 16)]), ""), "{.")
}

var mentionsIndex = pattern(`(^|[^\w.])i\b`)

// lacksSize reports whether nothing in s says how large the argument is.
func (s spec) lacksSize(param *ir.Var) bool {
	switch kindOf(param) {
	case Image:
		return s.sizes == "" && !s.isFile()
	case Buffer:
		return s.sizes == "" && !s.isFile() && !s.isNull() && !s.isList()
	}
	return false
}
