package emit

// A stretch of a function's lines can become a function of its own. It takes the variables that it shares with the rest by address.

import (
	"fmt"
	"slices"
)

type stretch struct {
	name     string
	from, to int      // in the body
	own      []string // the registers that come into being there
}

// Stretch writes statements that no jump enters or leaves, and that become a function with the given name.
// It is declared CLDBG_OUTLINED, and takes the context too. own names the registers that the statements declare.
func (w *Writer) Stretch(name string, own []string, body func()) {
	w.openGuard()
	from := len(w.body)
	body()
	w.stretches = append(w.stretches, stretch{name, from, len(w.body), own})
}

// splitOff returns the stretches as functions, and leaves calls in their place.
func (f *function) splitOff() (code []Line) {
	if len(f.stretches) == 0 || slices.ContainsFunc(f.variables, func(v Variable) bool { return v.Storage == Unknown }) {
		return nil
	}
	index := f.byName()
	users := make([]int, len(f.variables)) // how many parts of the function name each
	named := func(lines []Line) (found []int) {
		for _, l := range lines {
			for _, name := range tokens(l.text) {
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
	used, next := make([][]int, len(f.stretches)), 0
	for i, s := range f.stretches {
		named(f.body[next:s.from])
		used[i], next = named(f.body[s.from:s.to]), s.to
	}
	named(f.body[next:])

	var rest []Line
	moved := map[string]bool{}
	next = 0
	for i, s := range f.stretches {
		var own, shared []Variable
		for _, at := range used[i] {
			if v := f.variables[at]; users[at] == 1 && (v.Storage == temporary || slices.Contains(s.own, v.Name)) {
				own, moved[v.Name] = append(own, v), true
			} else {
				shared = append(shared, v)
			}
		}
		rest = append(rest, f.body[next:s.from]...)
		if s.from < s.to {
			definition, call := s.define(f.body[s.from:s.to], own, shared)
			code, rest = append(code, definition...), append(rest, Line{text: call, pos: f.body[s.from].pos})
		}
		next = s.to
	}
	f.body = append(rest, f.body[next:]...)
	f.variables = slices.DeleteFunc(f.variables, func(v Variable) bool { return moved[v.Name] })
	return code
}

// define returns a stretch's function, and the statement that calls it.
func (s stretch) define(lines []Line, own, shared []Variable) (code []Line, call string) {
	params, args := []string{"CLDBG_C"}, []string{"c"}
	var top, bottom []string
	reached := map[string]string{}
	for _, v := range shared {
		if v.Storage == Handle {
			params, args = append(params, v.Declaration), append(args, v.Name)
			continue
		}
		pointer := "_at_" + v.Name
		params = append(params, v.declaredAs("__private (*"+pointer+")"))
		args = append(args, "&"+v.Name)
		if v.Storage == Register {
			top = append(top, fmt.Sprintf("%s = *%s;", v.Declaration, pointer))
			bottom = append(bottom, fmt.Sprintf("*%s = %s;", pointer, v.Name))
		} else {
			reached[v.Name] = "(*" + pointer + ")"
		}
	}
	for _, text := range slices.Concat([]string{"", "CLDBG_OUTLINED void " + Call(s.name, params...) + " {"}, top, declarations(own)) {
		code = append(code, Line{text: text, pos: lines[0].pos})
	}
	for _, l := range written(lines) {
		code = append(code, Line{text: rename(l.text, reached), pos: l.pos})
	}
	for _, text := range append(bottom, "}") {
		code = append(code, Line{text: text})
	}
	return code, Call(s.name, args...) + ";"
}
