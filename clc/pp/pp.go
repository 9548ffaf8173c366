// Package pp is the C99 preprocessor, with OpenCL's options and predefined macros.
//
// A reader (reader.go) obeys directives and yields the tokens of live lines. An
// expander (expand.go) replaces macros among them. Whatever a macro's body
// yields stands at the outermost use; arguments keep their own positions.
package pp

import (
	"github.com/cldbg/cldbg/clc/token"
	"github.com/cldbg/cldbg/diag"
)

// Input is a program to preprocess.
type Input struct {
	Main     *diag.File
	Options  []string                          // build options, one word each; those for the compiler are ignored
	ReadFile func(path string) ([]byte, error) // nil if nothing can be included
	Macros   map[string]string                 // the device's; nil stands for a device that has everything
}

// Output is a preprocessed program.
type Output struct {
	Tokens   []token.Token // ending with one EOF
	Markers  []Annotation  // marker comments, in order; Text is the name or ""
	Pragmas  []Annotation  // in order; Text is what follows "#pragma"
	Comments []Annotation  // "cldbg:" comments, in order; Text is what follows, trimmed
	Files    []*diag.File  // the main file first
	Version  int           // of OpenCL C, as 120, 200 or 300
	Asked    []string      // reserved-looking names that conditionals tested and nobody defined, sorted
	Macros   *Macros

	asserts []string
}

// Annotation is something that stands between two tokens.
type Annotation struct {
	Before int // the index in Tokens of the token that follows
	Pos    diag.Pos
	Text   string
}

// AssertText returns the argument, as the user wrote it, of the call that starts
// with name: an assert, assert_r or assert_r0 among o.Tokens.
func (o *Output) AssertText(name token.Token) string {
	if name.Note == 0 {
		return ""
	}
	return o.asserts[name.Note-1]
}
