package emit

import (
	"slices"

	"github.com/cldbg/cldbg/diag"
)

// Storage says how code that is moved out of a function gets at one of its variables.
type Storage uint8

// The kinds of storage.
const (
	Unknown   Storage = iota // it cannot, so the code stays
	Register                 // only its name reaches it, so the code works on a copy
	InMemory                 // it must stay where it is
	Handle                   // it never changes and has no address, as an image
	temporary                // it lives for one statement
)

// Variable is a parameter or a variable of the function.
type Variable struct {
	Name, Declaration string
	Initializer       string // with its " = ", or ""
	Storage           Storage

	isParameter bool
	maker       *piece // of a temporary, or nil
}

// declaredAs returns the variable's declaration with something else in place of its name.
func (v Variable) declaredAs(declarator string) string {
	return rename(v.Declaration, map[string]string{v.Name: declarator})
}

// A function is kept in parts until the program is complete, when some of its code may move out. One without a signature is only text.
type function struct {
	signature string
	pragmas   []string
	pos       diag.Pos
	copies    float64 // that the compiler will make by inlining it
	variables []Variable
	stretches []stretch
	body      []Line
}

// lines returns the function's stretches, and then itself.
func (f *function) lines() []Line {
	if f.signature == "" {
		return f.body
	}
	lines := f.splitOff()
	for _, text := range slices.Concat([]string{"", f.signature + " {"}, f.pragmas, declarations(f.variables)) {
		lines = append(lines, Line{text: text, pos: f.pos})
	}
	return append(append(lines, written(f.body)...), Line{text: "}"})
}

// byName returns where each variable is in the list.
func (f *function) byName() map[string]int {
	index := make(map[string]int, len(f.variables))
	for i, v := range f.variables {
		index[v.Name] = i
	}
	return index
}

// written leaves out the lines that have moved to a routine.
func written(lines []Line) []Line {
	return slices.DeleteFunc(slices.Clone(lines), func(l Line) bool { return l.text == "" })
}

func declarations(variables []Variable) (texts []string) {
	for _, v := range variables {
		if !v.isParameter {
			texts = append(texts, v.Declaration+v.Initializer+";")
		}
	}
	return texts
}
