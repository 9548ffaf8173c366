package analysis

import (
	"strings"
	"unicode"

	"github.com/cldbg/cldbg/clc/builtin"
	"github.com/cldbg/cldbg/clc/ir"
)

// A function that the front end cannot model has no tree, so only the words of its text say what it may do.

// Words returns the names and numbers in the text of such a function.
func Words(fn *ir.Func) map[string]bool {
	words := map[string]bool{}
	for word := range strings.FieldsFuncSeq(fn.Text, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		words[word] = true
	}
	return words
}

// mayMeet reports whether its text, or that of a function in scope which it names, has a barrier or the like.
func mayMeet(fn *ir.Func, scope *ir.Scope, seen map[*ir.Func]bool) bool {
	if seen[fn] {
		return false
	}
	seen[fn] = true
	words := Words(fn)
	for word := range words {
		if builtin.MayMeet(word) {
			return true
		}
	}
	for entry := scope; entry != nil; entry = entry.Outer {
		if entry.Func != nil && words[entry.Name] && mayMeet(entry.Func, scope, seen) {
			return true
		}
	}
	return false
}
