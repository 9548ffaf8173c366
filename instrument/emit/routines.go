package emit

// A driver takes time for every line, and a large kernel repeats a few templates thousands of times.
// So each of those becomes a routine, and each of its pieces one call.

import (
	"fmt"
	"slices"
	"strings"
)

// A routine is a template and all its instances.
type routine []*instance

// shareRoutines leaves calls in a program's functions. It returns the routines by the function that is the first to call each.
func shareRoutines(functions []*function) map[*function][]Line {
	var routines []routine
	index := map[string]int{}
	for _, f := range functions {
		for _, in := range f.instances() {
			key := in.key()
			if _, seen := index[key]; !seen {
				index[key], routines = len(routines), append(routines, nil)
			}
			routines[index[key]] = append(routines[index[key]], in)
		}
	}
	code, moved := map[*function][]Line{}, map[*function]map[string]bool{}
	for i, r := range slices.DeleteFunc(routines, routine.isNotWorthACall) {
		name, first := fmt.Sprintf("cldbg_routine%d", i), r[0]
		numbers, varying := r.numbers()
		code[first.function] = append(code[first.function], first.define(name, numbers, len(varying))...)
		for _, in := range r {
			in.call(name, varying)
			if moved[in.function] == nil {
				moved[in.function] = map[string]bool{}
			}
			for _, local := range in.locals {
				moved[in.function][local] = !slices.ContainsFunc(in.results, func(r result) bool { return r.target == local })
			}
		}
	}
	for f, gone := range moved {
		f.variables = slices.DeleteFunc(f.variables, func(v Variable) bool { return gone[v.Name] })
	}
	return code
}

// key is the same for the instances that one routine can serve.
func (in *instance) key() string {
	parts := slices.Concat([]string{in.text}, declarations(in.inputs), declarations(in.own))
	for _, r := range in.results {
		parts = append(parts, r.Name)
	}
	return strings.Join(parts, "\n")
}

// isNotWorthACall reports whether the routine would be longer than what it saves.
func (r routine) isNotWorthACall() bool {
	const fewest = 3
	var uses float64
	for _, in := range r {
		uses += in.function.copies
	}
	// Without a probe it is only a few loads and stores, and NVIDIA's compiler takes ten times as long to follow them through calls.
	return uses < fewest || !mentions(r[0].text, "c") || len(r[0].lines) == 1 && strings.Count(r[0].text, "cldbg_") < 2
}

// numbers returns the code of each number in the template, and which of them are its parameters.
// One that is the same in all instances stays a literal, and one that keeps its distance from a parameter is worked out.
func (r routine) numbers() (codes []string, varying []int) {
	for i, first := range r[0].numbers {
		follows := func(j int) bool {
			return !slices.ContainsFunc(r, func(in *instance) bool { return in.numbers[i]-in.numbers[j] != first-r[0].numbers[j] })
		}
		switch leader := slices.IndexFunc(varying, follows); {
		case !slices.ContainsFunc(r, func(in *instance) bool { return in.numbers[i] != first }):
			codes = append(codes, fmt.Sprint(first))
		case leader < 0:
			codes, varying = append(codes, numberName(len(varying))), append(varying, i)
		case first == r[0].numbers[varying[leader]]:
			codes = append(codes, numberName(leader))
		default:
			codes = append(codes, fmt.Sprintf("(%s + %d)", numberName(leader), first-r[0].numbers[varying[leader]]))
		}
	}
	return codes, varying
}

func numberName(i int) string { return fmt.Sprintf("_number%d", i) }

// signature declares the template as a function, with more parameters after its inputs.
func (in *instance) signature(name string, more []string) string {
	params := []string{"CLDBG_C"}
	for _, v := range in.inputs {
		params = append(params, v.Declaration)
	}
	declarator := Call(name, append(params, more...)...)
	if len(in.results) == 0 {
		return "void " + declarator
	}
	return in.results[0].declaredAs(declarator)
}

// define returns the template as a function, with the given code for its numbers.
func (in *instance) define(name string, numbers []string, parameters int) (code []Line) {
	var params []string
	for i := range parameters {
		params = append(params, "int "+numberName(i))
	}
	var body strings.Builder
	for i, part := range strings.Split(strings.TrimSuffix(in.text, "\n"), numberMark) {
		if i > 0 {
			body.WriteString(numbers[i-1])
		}
		body.WriteString(part)
	}
	texts := slices.Concat([]string{"", "CLDBG_COLD " + in.signature(name, params) + " {"}, declarations(in.own), strings.Split(body.String(), "\n"))
	for i, v := range slices.Backward(in.results) {
		if i == 0 {
			texts = append(texts, "return "+v.Name+";")
		} else {
			texts = append(texts, fmt.Sprintf("c->spare[%d] = %s;", i-1, v.Name))
		}
	}
	for _, text := range append(texts, "}") {
		code = append(code, Line{text: text})
	}
	return code
}

// call puts a call in the place of the piece's last line, and blanks the others.
func (in *instance) call(name string, varying []int) {
	args := append([]string{"c"}, in.args...)
	for _, i := range varying {
		args = append(args, fmt.Sprint(in.numbers[i]))
	}
	text := Call(name, args...) + ";"
	for i, r := range in.results {
		if i == 0 {
			text = r.target + " = " + text
		} else {
			text += fmt.Sprintf(" %s = c->spare[%d];", r.target, i-1)
		}
	}
	for _, l := range in.lines {
		l.text = ""
	}
	in.lines[len(in.lines)-1].text = text
}
