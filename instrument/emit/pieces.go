package emit

// A piece is the few lines that probes add for one event, such as a guarded load. This file finds what a piece
// needs from its function, and what it leaves there, so that it can become the call of a routine.

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A piece is known by its address, which its lines and its temporaries hold.
type piece struct {
	stays bool // it has a line that the whole group must run
}

// Piece writes lines that may move to a routine. They stay if they jump, or assign to a register or temporary that they have not made.
func (w *Writer) Piece(body func()) {
	if w.piece != nil {
		body()
		return
	}
	w.openGuard()
	w.piece = &piece{}
	body()
	w.piece = nil
}

// A template is a piece with its variables and numbers taken out. Pieces of equal templates differ only in those.
type template struct {
	text   string // its lines
	inputs []Variable
	own    []Variable
}

// A result is one of a template's own variables that the function goes on to use.
type result struct {
	Variable
	target string // the function's name for it
}

// An instance is one piece as a use of a template.
type instance struct {
	template
	function *function
	lines    []*Line
	args     []string // for the inputs
	results  []result
	locals   []string // the function's names for own
	numbers  []int64
}

// numberMark stands for each number in a template's text.
const numberMark = "\x00"

var (
	assignment = regexp.MustCompile(`^(?:(?:[-+*/%&|^]|<<|>>)?=(?:[^=]|$)|\+\+|--)`)
	plainLine  = regexp.MustCompile(`^\w+ = .*;$`)
	leaves     = []string{"goto", "return", "break", "continue", "case", "default", "barrier", "__asm__"}
)

// readOnly is how probes take the address of a value that they only read.
const readOnly = "(__private const uchar *)&"

// instances returns the pieces of a function that could move.
func (f *function) instances() (found []*instance) {
	if !slices.ContainsFunc(f.body, func(l Line) bool { return l.piece != nil }) {
		return nil
	}
	var pieces []*piece
	linesOf := map[*piece][]*Line{}
	index, outlives := f.byName(), map[string]bool{}
	for i := range f.body {
		l := &f.body[i]
		for _, name := range tokens(l.text) {
			if at, ok := index[name]; ok && f.variables[at].maker != l.piece {
				outlives[name] = true
			}
		}
		if l.piece != nil && linesOf[l.piece] == nil {
			pieces = append(pieces, l.piece)
		}
		linesOf[l.piece] = append(linesOf[l.piece], l)
	}
	for _, p := range pieces {
		in := &instance{function: f, lines: linesOf[p]}
		if !p.stays && in.abstract(p, index, outlives) {
			found = append(found, in)
		}
	}
	return f.joinEvents(found)
}

// abstract makes the template, and reports whether the piece can move.
func (in *instance) abstract(p *piece, index map[string]int, outlives map[string]bool) bool {
	moves, names := true, map[string]string{}
	for _, l := range in.lines {
		in.text += rewrite(l.text, func(at int, token string) string {
			before, after := l.text[:at], l.text[at+len(token):]
			if number, isInt := intLiteral(token); isInt {
				in.numbers = append(in.numbers, number)
				return numberMark
			}
			i, isVariable := index[token]
			if !isVariable {
				isLabel := before == "" && strings.HasPrefix(after, ":")
				moves = moves && !isLabel && !slices.Contains(leaves, token)
				return token
			}
			v := in.function.variables[i]
			if names[token] == "" {
				names[token] = in.adopt(v, v.maker == p, outlives[token])
			}
			moves = moves && allows(v, v.maker == p, outlives[token], before, after)
			return names[token]
		}) + "\n"
	}
	// The value was made before its companions, and is the one to return.
	slices.SortFunc(in.results, func(a, b result) int { return index[a.target] - index[b.target] })
	return moves && in.canReturn()
}

// intLiteral returns the value of a literal whose type is int.
func intLiteral(text string) (int64, bool) {
	if !isDigit(text[0]) {
		return 0, false
	}
	number, err := strconv.ParseInt(text, 0, 32)
	return number, err == nil
}

// adopt gives one of the function's variables its part in the template, and returns what stands for it there.
func (in *instance) adopt(v Variable, isOwn, outlives bool) string {
	as := func(name, declarator string) Variable {
		return Variable{Name: name, Declaration: v.declaredAs(declarator), Initializer: v.Initializer}
	}
	if isOwn {
		name := fmt.Sprintf("_own%d", len(in.own))
		in.own, in.locals = append(in.own, as(name, name)), append(in.locals, v.Name)
		if outlives {
			in.results = append(in.results, result{as(name, name), v.Name})
		}
		return name
	}
	name := fmt.Sprintf("_in%d", len(in.inputs))
	if v.travelsByAddress() {
		in.inputs, in.args = append(in.inputs, as(name, "__private (*"+name+")")), append(in.args, "&"+v.Name)
		return "(*" + name + ")"
	}
	// It is const, so that a write which allows has missed is the compiler's error, and never a wrong value.
	in.inputs, in.args = append(in.inputs, as(name, "const "+name)), append(in.args, v.Name)
	return name
}

func (v Variable) travelsByAddress() bool {
	return v.Storage == InMemory || strings.Contains(v.Declaration, v.Name+"[") || strings.HasPrefix(v.Declaration, "cldbg_object ")
}

// allows reports whether a routine can do what a line does with a variable, given the text on each side of its name.
func allows(v Variable, isOwn, outlives bool, before, after string) bool {
	takesAddress := strings.HasSuffix(before, "&") && !strings.HasSuffix(before, readOnly)
	switch {
	case v.Storage == Unknown || v.Storage == Handle:
		return false
	case isOwn:
		return !outlives || !takesAddress
	case v.travelsByAddress():
		return true
	case takesAddress || strings.HasSuffix(before, "++") || strings.HasSuffix(before, "--"):
		return false
	case !strings.Contains(v.Declaration, "*"):
		after = afterParts(after)
	case strings.HasSuffix(before, "*"):
		return true
	}
	return !assignment.MatchString(strings.TrimLeft(after, " "))
}

// afterParts skips the members and indexes that follow a name.
func afterParts(text string) string {
	depth := 0
	end := strings.IndexFunc(text, func(r rune) bool {
		switch r {
		case '[':
			depth++
		case ']':
			depth--
			return depth < 0
		}
		return depth == 0 && strings.ContainsRune(" ,;)+-", r)
	})
	if end < 0 {
		return ""
	}
	return text[end:]
}

// MaxSpareResults is how many integers a routine may leave in the context's field spare, beside the result that it returns.
const MaxSpareResults = 2

func (in *instance) canReturn() bool {
	for i, v := range in.results {
		isInteger := v.Declaration == "uint "+v.Name || v.Declaration == "ulong "+v.Name
		if strings.Contains(v.Declaration, v.Name+"[") || i > MaxSpareResults || i > 0 && !isInteger {
			return false
		}
	}
	return true
}

// joinEvents makes a piece that needs no variable, such as a step, the start of the next one, if only plain arithmetic lies between them.
func (f *function) joinEvents(all []*instance) (joined []*instance) {
	starting := map[*Line]*instance{}
	for _, in := range all {
		starting[in.lines[0]] = in
	}
	isEdge := map[int]bool{}
	for _, s := range f.stretches {
		isEdge[s.from], isEdge[s.to] = true, true
	}
	var waiting *instance
	for i := 0; i < len(f.body); i++ {
		l := &f.body[i]
		in := starting[l]
		if isEdge[i] || in == nil && (!plainLine.MatchString(l.text) || mentions(l.text, "c")) {
			waiting = nil
		}
		if in == nil {
			continue
		}
		i += len(in.lines) - 1
		if waiting != nil {
			in.text, in.lines, in.numbers = waiting.text+in.text, append(waiting.lines, in.lines...), append(waiting.numbers, in.numbers...)
			joined = joined[:len(joined)-1]
		}
		joined, waiting = append(joined, in), nil
		if len(in.inputs) == 0 && len(in.own) == 0 && len(in.lines) < maxJoined {
			waiting = in
		}
	}
	return joined
}

// maxJoined keeps the number of templates small.
const maxJoined = 3
