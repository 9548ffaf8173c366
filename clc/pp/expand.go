package pp

// Expansion keeps a stack of frames, each the replacement of one macro. A macro
// is active while its frame is on the stack, and a name met while its macro is
// active is flagged Final for good. That gives C's rules with no hide sets.

import (
	"github.com/cldbg/cldbg/clc/token"
	"github.com/cldbg/cldbg/diag"
)

// host answers an expander's questions about the program around it.
type host interface {
	lookup(name string) *macro
	canInclude(h header) bool
	presumed(pos diag.Pos) (file string, line int) // for __FILE__ and __LINE__
	count() int                                    // for __COUNTER__
}

type expander struct {
	host    host
	budget  *budget
	source  func() token.Token     // read when the stack is empty
	defined func(name string) bool // set only in an #if, where "defined" is an operator

	frames  []frame
	active  []bool // by macro id
	nesting int
	spare   [][]token.Token // released lists, to spare the garbage collector
	asserts []string
}

type frame struct {
	tokens []token.Token
	next   int
	macro  *macro // or nil
	fence  bool   // reading stops at its end, and the tokens are only borrowed
}

// list returns an empty list for add.
func (x *expander) list() []token.Token {
	if len(x.spare) == 0 {
		return nil
	}
	last := len(x.spare) - 1
	list := x.spare[last]
	x.spare = x.spare[:last]
	return list
}

func (x *expander) add(list []token.Token, t token.Token) []token.Token {
	x.budget.spend(t.Pos, t.Text)
	x.budget.hold(t.Pos, 1)
	return append(list, t)
}

func (x *expander) release(list []token.Token) {
	const largestSpare = 1 << 14
	x.budget.held -= len(list)
	if size := cap(list); size > 0 && size <= largestSpare {
		x.spare = append(x.spare, list[:0])
	}
}

func (x *expander) push(tokens []token.Token, m *macro) {
	if m != nil {
		for len(x.active) <= m.id {
			x.active = append(x.active, false)
		}
		x.active[m.id] = true
	}
	x.frames = append(x.frames, frame{tokens: tokens, macro: m})
}

func (x *expander) isActive(m *macro) bool { return m.id < len(x.active) && x.active[m.id] }

// raw returns the next token without expanding it.
func (x *expander) raw() token.Token {
	for len(x.frames) > 0 {
		top := &x.frames[len(x.frames)-1]
		if top.next < len(top.tokens) {
			top.next++
			return top.tokens[top.next-1]
		}
		if top.fence {
			return token.Token{}
		}
		if top.macro != nil {
			x.active[top.macro.id] = false
		}
		x.release(top.tokens)
		x.frames = x.frames[:len(x.frames)-1]
	}
	return x.source()
}

// next returns the next token that is not a macro's use.
func (x *expander) next() token.Token {
	for {
		t := x.raw()
		if t.Kind != token.Ident || t.Flags&token.Final != 0 {
			return t
		}
		switch m := x.host.lookup(t.Text); {
		case m == nil:
			return x.plainName(t)
		case m.builtin:
			return x.builtin(t)
		case x.isActive(m):
			t.Flags |= token.Final
			return t
		case !x.replace(t, m):
			return t
		}
	}
}

// plainName handles the identifiers that are special without being macros.
func (x *expander) plainName(t token.Token) token.Token {
	switch t.Text {
	case "assert", "assert_r", "assert_r0":
		if call, found := x.parenthesised(t); found {
			x.asserts = append(x.asserts, token.Spell(call[1:len(call)-1]))
			t.Note = int32(len(x.asserts))
			t.Flags |= token.Final
			x.push(call, nil)
		}
	case "defined":
		if x.defined != nil {
			return x.definedOperator(t)
		}
	}
	return t
}

// expandAll returns the full expansion of tokens, as if nothing followed them.
func (x *expander) expandAll(tokens []token.Token, at diag.Pos) []token.Token {
	x.enter(at)
	x.frames = append(x.frames, frame{tokens: tokens, fence: true})
	out := x.list()
	for t := x.next(); t.Kind != token.EOF; t = x.next() {
		out = x.add(out, t)
	}
	x.frames = x.frames[:len(x.frames)-1]
	x.nesting--
	return out
}

func (x *expander) enter(at diag.Pos) {
	x.nesting++
	if x.nesting > MaxNesting {
		exceedf(at, "macro calls nest more than %d deep, the limit", MaxNesting)
	}
}

// parenthesised reads "(" … ")" unexpanded, if that is what follows name.
func (x *expander) parenthesised(name token.Token) ([]token.Token, bool) {
	t := x.raw()
	if !t.Is("(") {
		if t.Kind != token.EOF {
			x.push(x.add(x.list(), t), nil)
		}
		return nil, false
	}
	call := x.add(x.list(), t)
	for depth := 1; depth > 0; {
		t = x.raw()
		switch {
		case t.Kind == token.EOF:
			failf(name.Pos, `the arguments of %s have no closing ")"`, name.Text)
		case t.Kind == token.Ident && t.Flags&token.Expanded != 0:
			// The frame that it came from may be gone by the time it is looked at again.
			if m := x.host.lookup(t.Text); m != nil && x.isActive(m) {
				t.Flags |= token.Final
			}
		default:
			depth += depthChange(t)
		}
		call = x.add(call, t)
	}
	return call, true
}

func depthChange(t token.Token) int {
	switch {
	case t.Is("("):
		return 1
	case t.Is(")"):
		return -1
	}
	return 0
}

// replace pushes the replacement of m, unless m needs arguments and has none.
func (x *expander) replace(name token.Token, m *macro) bool {
	if !m.function {
		x.push(x.substitute(name, m, nil), m)
		return true
	}
	call, found := x.parenthesised(name)
	if !found {
		return false
	}
	var room [8]argument
	args := splitArguments(room[:0], name, m, call[1:len(call)-1])
	result := x.substitute(name, m, args)
	for _, arg := range args {
		x.release(arg.expanded)
	}
	x.release(call)
	x.push(result, m)
	return true
}
