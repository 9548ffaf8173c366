package capture

import (
	"strings"
	"unicode"
)

// splitOptions splits build options into one word each, as drivers do and unlike a shell: double quotes keep
// spaces together and are dropped unless a backslash comes first, and any other character stands for itself.
func splitOptions(text string) (options []string) {
	var word strings.Builder
	end := func() {
		last := len(options) - 1
		switch {
		case word.Len() == 0:
		case last >= 0 && (options[last] == "-D" || options[last] == "-I" || options[last] == "-U"):
			options[last] += word.String()
		default:
			options = append(options, word.String())
		}
		word.Reset()
	}
	quoted := false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case strings.HasPrefix(text[i:], `\"`):
			word.WriteByte('"')
			i++
		case c == '"':
			quoted = !quoted
		case c <= unicode.MaxASCII && unicode.IsSpace(rune(c)) && !quoted:
			end()
		default:
			word.WriteByte(c)
		}
	}
	end()
	return options
}
