package pp

import (
	"slices"

	"github.com/cldbg/cldbg/clc/token"
	"github.com/cldbg/cldbg/diag"
)

// macro is one definition. It never changes.
type macro struct {
	id       int // dense, to index an expander's active set
	name     string
	pos      diag.Pos
	function bool
	variadic bool // the last parameter takes the remaining arguments
	params   int
	body     []bodyToken
	builtin  bool // computed by expander.builtin
}

// bodyToken is a token of a replacement list, or a parameter's place in it.
type bodyToken struct {
	token.Token
	param     int  // or notParam
	stringify bool // # came before it
	paste     bool // ## comes after it
	optional  bool // it stands in __VA_OPT__( … )
}

const notParam = -1

// parseMacro reads what follows "#define".
func parseMacro(directive diag.Pos, line []token.Token) *macro {
	name := macroName(directive, line)
	if name.Text == "defined" {
		failf(name.Pos, `"defined" cannot be a macro's name`)
	}
	m := &macro{name: name.Text, pos: name.Pos}
	line = line[1:]
	var params map[string]int
	if len(line) > 0 && line[0].Is("(") && line[0].Flags&token.Spaced == 0 {
		params, line = m.parseParams(line[1:])
	}
	m.parseBody(params, line)
	return m
}

// macroName returns the identifier that must start a directive's line.
func macroName(directive diag.Pos, line []token.Token) token.Token {
	if len(line) == 0 {
		failf(directive, "expected a macro's name")
	}
	if line[0].Kind != token.Ident {
		failf(line[0].Pos, "expected a macro's name, found %q", line[0].Text)
	}
	return line[0]
}

// params = [ name { "," name } [ [ "," ] "..." ] | "..." ] ")"
func (m *macro) parseParams(line []token.Token) (params map[string]int, rest []token.Token) {
	m.function = true
	params = map[string]int{}
	accept := func(text string) bool {
		found := len(line) > 0 && line[0].Is(text)
		if found {
			line = line[1:]
		}
		return found
	}
	for !accept(")") {
		if m.variadic || m.params > 0 && !accept(",") {
			failf(m.pos, `expected ")" after the parameters of macro %s`, m.name)
		}
		name := "__VA_ARGS__"
		if len(line) > 0 && line[0].Kind == token.Ident {
			name, line = line[0].Text, line[1:]
			m.variadic = accept("...")
		} else if accept("...") {
			m.variadic = true
		} else {
			failf(m.pos, "expected a parameter's name in macro %s", m.name)
		}
		if _, twice := params[name]; twice {
			failf(m.pos, "macro %s has two parameters named %s", m.name, name)
		}
		params[name] = m.params
		m.params++
	}
	return params, line
}

func (m *macro) parseBody(params map[string]int, line []token.Token) {
	paramAt := func(i int) int {
		if i < len(line) {
			if index, found := params[line[i].Text]; found {
				return index
			}
		}
		return notParam
	}
	m.body = make([]bodyToken, 0, len(line))
	open := 0 // parentheses, from that of a __VA_OPT__ on
	for i := 0; i < len(line); i++ {
		item := bodyToken{Token: line[i], param: paramAt(i), optional: open > 0}
		if item.optional {
			open += depthChange(item.Token)
		}
		switch {
		case item.optional && open == 0:
			continue
		case m.variadic && open == 0 && item.Is("__VA_OPT__") && i+1 < len(line) && line[i+1].Is("("):
			i, open = i+1, 1
			continue
		case item.Is("##"):
			if len(m.body) == 0 || i == len(line)-1 {
				failf(item.Pos, "## cannot stand at either end of a macro")
			}
			m.body[len(m.body)-1].paste = true
			continue
		case item.Is("#") && m.function:
			i++
			item.param, item.stringify = paramAt(i), true
			if item.param == notParam {
				failf(item.Pos, "# must be followed by a parameter of macro %s", m.name)
			}
		}
		item.Flags |= token.Expanded
		m.body = append(m.body, item)
	}
}

// Macros is the history of a program's macros. It is safe for concurrent use.
type Macros struct {
	history map[string][]change
	clock   int // the number of changes so far
	marks   map[*diag.File][]mark
}

// change gives a name a definition, or none, from a time on.
type change struct {
	time  int
	macro *macro
}

// mark gives the time at which the reader passed a line.
type mark struct {
	line int32
	time int
}

// set defines name as m, or undefines it if m is nil.
func (ms *Macros) set(name string, m *macro) {
	ms.clock++
	ms.history[name] = append(ms.history[name], change{ms.clock, m})
}

func (ms *Macros) define(m *macro) {
	m.id = ms.clock
	ms.set(m.name, m)
}

// mark notes that what follows pos sees the macros as they are now.
func (ms *Macros) mark(pos diag.Pos) {
	ms.marks[pos.File] = append(ms.marks[pos.File], mark{pos.Line, ms.clock})
}

// timeAt returns when the reader first came to pos, or the end if it never did.
func (ms *Macros) timeAt(pos diag.Pos) int {
	best := mark{line: -1, time: ms.clock}
	for _, m := range ms.marks[pos.File] {
		if m.line > best.line && m.line < pos.Line {
			best = m
		}
	}
	return best.time
}

func (ms *Macros) lookupAt(name string, time int) *macro {
	for _, c := range slices.Backward(ms.history[name]) {
		if c.time <= time {
			return c.macro
		}
	}
	return nil
}

// Expand returns the tokens of text, ending with EOF, after replacing the macros
// that were defined at a place in the program. The zero Pos stands for its end.
func (ms *Macros) Expand(text *diag.File, at diag.Pos) ([]token.Token, error) {
	lexer := token.NewLexer(text)
	x := &expander{host: snapshot{ms, ms.timeAt(at), at}, budget: &budget{}}
	x.source = func() token.Token {
		for {
			if t := lexer.Next(); t.Kind != token.Comment && t.Kind != token.Newline {
				return t
			}
		}
	}
	var tokens []token.Token
	err := diag.Catch(func() {
		for len(tokens) == 0 || tokens[len(tokens)-1].Kind != token.EOF {
			if t := x.next(); t.Kind != token.Pragma {
				checkValid(t)
				t.Note = 0 // it would mean another assert to Output.AssertText
				tokens = x.add(tokens, t)
			}
		}
	})
	if err != nil {
		return nil, err
	}
	return tokens, nil
}

// snapshot is the host of an expansion after the program has been read.
type snapshot struct {
	macros *Macros
	time   int
	at     diag.Pos
}

func (s snapshot) lookup(name string) *macro { return s.macros.lookupAt(name, s.time) }

func (snapshot) canInclude(header) bool { return false }

func (snapshot) count() int { return 0 }

func (s snapshot) presumed(pos diag.Pos) (string, int) {
	if s.at.IsValid() {
		pos = s.at
	}
	return pos.File.Name, int(pos.Line)
}
