package emit

// A stretch of a function's lines can become a function of its own. It takes the variables that it shares with the rest by address.

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
)

// Storage says how a stretch gets at one of its function's variables.
type Storage uint8

// The kinds of storage.
const (
	Unknown   Storage = iota // a stretch cannot, so the function stays whole
	Register                 // only its name reaches it, so a stretch works on a copy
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
}

type stretch struct {
	name     string
	from, to int      // in the body
	own      []string // the registers that come into being there
}

// Define adds a variable to the top of the function.
func (w *Writer) Define(v Variable) { w.variables = append(w.variables, v) }

// Parameter makes one of the function's parameters known.
func (w *Writer) Parameter(v Variable) {
	v.isParameter = true
	w.Define(v)
}

// Stretch writes statements that no jump enters or leaves, and that become a function with the given name.
// It is declared CLDBG_OUTLINED, and takes the context too. own names the registers that the statements declare.
func (w *Writer) Stretch(name string, own []string, body func()) {
	w.openGuard()
	from := len(w.body)
	body()
	w.stretches = append(w.stretches, stretch{name, from, len(w.body), own})
}

// word matches a name, and with what precedes it a member's, which is no variable's.
var word = regexp.MustCompile(`(\.|->)?\b[A-Za-z_]\w*`)

// splitOff adds the stretches to the program, and leaves calls in their place.
func (w *Writer) splitOff() {
	if len(w.stretches) == 0 || slices.ContainsFunc(w.variables, func(v Variable) bool { return v.Storage == Unknown }) {
		return
	}
	index := map[string]int{}
	for i, v := range w.variables {
		index[v.Name] = i
	}
	users := make([]int, len(w.variables)) // how many pieces of the function name each
	named := func(lines []Line) (found []int) {
		for _, l := range lines {
			for _, name := range word.FindAllString(l.text, -1) {
				if i, ok := index[name]; ok {
					found = append(found, i)
				}
			}
		}
		slices.Sort(found)
		found = slices.Compact(found)
		for _, i := range found {
			users[i]++
		}
		return found
	}
	used, next := make([][]int, len(w.stretches)), 0
	for i, s := range w.stretches {
		named(w.body[next:s.from])
		used[i], next = named(w.body[s.from:s.to]), s.to
	}
	named(w.body[next:])

	var rest []Line
	moved := map[string]bool{}
	next = 0
	for i, s := range w.stretches {
		var own, shared []Variable
		for _, at := range used[i] {
			if v := w.variables[at]; users[at] == 1 && (v.Storage == temporary || slices.Contains(s.own, v.Name)) {
				own, moved[v.Name] = append(own, v), true
			} else {
				shared = append(shared, v)
			}
		}
		rest = append(rest, w.body[next:s.from]...)
		if s.from < s.to {
			rest = append(rest, Line{w.defineStretch(s, own, shared), w.body[s.from].pos})
		}
		next = s.to
	}
	w.body = append(rest, w.body[next:]...)
	w.variables = slices.DeleteFunc(w.variables, func(v Variable) bool { return moved[v.Name] })
}

// defineStretch writes a stretch's function, and returns the statement that calls it.
func (w *Writer) defineStretch(s stretch, own, shared []Variable) (call string) {
	params, args := []string{"CLDBG_C"}, []string{"c"}
	var top, bottom []string
	reached := map[string]string{}
	for _, v := range shared {
		if v.Storage == Handle {
			params, args = append(params, v.Declaration), append(args, v.Name)
			continue
		}
		pointer := "_at_" + v.Name
		params = append(params, rename(v.Declaration, map[string]string{v.Name: "__private (*" + pointer + ")"}))
		args = append(args, "&"+v.Name)
		if v.Storage == Register {
			top = append(top, fmt.Sprintf("%s = *%s;", v.Declaration, pointer))
			bottom = append(bottom, fmt.Sprintf("*%s = %s;", pointer, v.Name))
		} else {
			reached[v.Name] = "(*" + pointer + ")"
		}
	}
	lines := w.body[s.from:s.to]
	for _, text := range slices.Concat([]string{"", "CLDBG_OUTLINED void " + Call(s.name, params...) + " {"}, top, declarations(own)) {
		w.Code = append(w.Code, Line{text, lines[0].pos})
	}
	for _, l := range lines {
		w.Code = append(w.Code, Line{rename(l.text, reached), l.pos})
	}
	for _, text := range append(bottom, "}") {
		w.Code = append(w.Code, Line{text: text})
	}
	return Call(s.name, args...) + ";"
}

func rename(code string, names map[string]string) string {
	if len(names) == 0 {
		return code
	}
	return word.ReplaceAllStringFunc(code, func(name string) string { return cmp.Or(names[name], name) })
}

func declarations(variables []Variable) (texts []string) {
	for _, v := range variables {
		if !v.isParameter {
			texts = append(texts, v.Declaration+v.Initializer+";")
		}
	}
	return texts
}
