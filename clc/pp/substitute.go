package pp

import (
	"fmt"
	"strings"

	"github.com/cldbg/cldbg/clc/token"
	"github.com/cldbg/cldbg/diag"
)

// argument is one argument of a macro call.
type argument struct {
	written  []token.Token
	expanded []token.Token // made on first use
	ready    bool
}

// splitArguments appends the arguments that stand between a call's parentheses.
func splitArguments(args []argument, name token.Token, m *macro, tokens []token.Token) []argument {
	start, depth := 0, 0
	for i, t := range tokens {
		depth += depthChange(t)
		if depth == 0 && t.Is(",") && (!m.variadic || len(args) < m.params-1) {
			args = append(args, argument{written: tokens[start:i]})
			start = i + 1
		}
	}
	if m.params > 0 || len(tokens) > 0 {
		args = append(args, argument{written: tokens[start:]})
	}
	if m.variadic && len(args) == m.params-1 {
		args = append(args, argument{})
	}
	if len(args) != m.params {
		wanted := fmt.Sprint(m.params)
		if m.variadic {
			wanted = fmt.Sprint("at least ", m.params-1)
		}
		err := diag.Errorf(name.Pos, "wrong number of arguments for macro %s: it takes %s and is given %d", m.name, wanted, len(args))
		err.Notes = []diag.Note{{Pos: m.pos, Message: m.name + " is defined here"}}
		diag.Fail(err)
	}
	return args
}

// substitute returns m's body with the arguments in place and # and ## carried out.
func (x *expander) substitute(name token.Token, m *macro, args []argument) []token.Token {
	out := x.list()
	pasting := false  // ## stands before the current item
	haveLeft := false // and what stands before that is not empty
	for i := range m.body {
		item := &m.body[i]
		x.budget.spend(name.Pos, "")
		single := [1]token.Token{item.Token}
		single[0].Pos = name.Pos
		piece := single[:]
		switch {
		case item.optional && len(x.expanded(&args[m.params-1], name.Pos)) == 0:
			piece = nil
		case item.param == notParam:
		case item.stringify:
			single[0].Kind, single[0].Text = token.String, x.stringify(args[item.param].written)
		case pasting || item.paste:
			piece = args[item.param].written
		default:
			piece = x.expanded(&args[item.param], name.Pos)
		}

		filled := len(piece) > 0
		start := len(out)
		switch {
		case !pasting || !haveLeft:
		case m.variadic && !item.optional && item.param == m.params-1 && out[start-1].Is(","):
			// GNU C: in ", ## __VA_ARGS__" the comma goes if nothing follows it.
			if !filled {
				out = out[:start-1]
				x.budget.held--
				haveLeft = false
			}
		case filled:
			out[start-1] = x.paste(out[start-1], piece[0], name)
			piece = piece[1:]
		}
		for _, t := range piece {
			out = x.add(out, t)
		}
		if !pasting && filled {
			setSpacing(&out[start], item.Flags)
		}
		haveLeft = filled || pasting && haveLeft
		pasting = item.paste
	}
	if len(out) > 0 {
		setSpacing(&out[0], name.Flags)
	}
	return out
}

func setSpacing(t *token.Token, like token.Flags) {
	t.Flags = t.Flags&^token.Spaced | like&token.Spaced
}

func (x *expander) expanded(arg *argument, at diag.Pos) []token.Token {
	if !arg.ready {
		arg.expanded, arg.ready = x.expandAll(arg.written, at), true
	}
	return arg.expanded
}

func (x *expander) paste(left, right, name token.Token) token.Token {
	text := left.Text + right.Text
	x.budget.spend(name.Pos, text)
	kind, size := token.Scan(text)
	if size != len(text) || kind == token.EOF || kind > token.Punct {
		failf(name.Pos, "in macro %s, pasting %q and %q does not give one token", name.Text, left.Text, right.Text)
	}
	return token.Token{Kind: kind, Text: token.Respell(text), Pos: name.Pos, Flags: left.Flags&token.Spaced | token.Expanded}
}

// stringify is the # operator.
func (x *expander) stringify(tokens []token.Token) string {
	var text strings.Builder
	text.WriteByte('"')
	for i, t := range tokens {
		x.budget.spend(t.Pos, t.Text)
		if i > 0 && t.Flags&token.Spaced != 0 {
			text.WriteByte(' ')
		}
		if t.Kind == token.String || t.Kind == token.Char {
			t.Text = escape(t.Text)
		}
		text.WriteString(t.Text)
	}
	text.WriteByte('"')
	literal := text.String()
	if kind, size := token.Scan(literal); kind != token.String || size != len(literal) {
		failf(tokens[0].Pos, "# does not give a valid string for this argument")
	}
	return literal
}

// escape makes text fit between double quotes.
func escape(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, `\`, `\\`), `"`, `\"`)
}
