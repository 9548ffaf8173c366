package clc

import (
	"slices"
	"strings"

	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/token"
)

// Text returns the program as a driver's compiler sees it after preprocessing, without the bodies of
// functions that are not needed. It prints nothing: a call of printf only evaluates its arguments.
func (p *Program) Text(needed func(*ir.Func) bool) string {
	dropped := map[int]int{} // from an opening brace to the closing one
	for _, f := range p.Unit.Funcs {
		if !needed(f) && f.Text == "" {
			dropped[f.Braces[0]] = f.Braces[1]
		}
	}
	var b strings.Builder
	tokens, pragmas := p.source.Tokens, p.source.Pragmas
	var closers []string // for each open parenthesis
	for i := 0; i < len(tokens); i++ {
		for ; len(pragmas) > 0 && pragmas[0].Before <= i; pragmas = pragmas[1:] {
			if pragmas[0].Before == i { // others stood in a dropped body
				b.WriteString("\n#pragma " + pragmas[0].Text + "\n")
			}
		}
		text := tokens[i].Text
		switch end, drops := dropped[i]; {
		case drops:
			text, i = ";", end
		case p.callsPrintf(tokens[i:]):
			text, i = "(", i+1
			closers = append(closers, ", 0)")
		case tokens[i].Is("("):
			closers = append(closers, ")")
		case tokens[i].Is(")") && len(closers) > 0:
			text, closers = closers[len(closers)-1], closers[:len(closers)-1]
		}
		b.WriteString(text)
		if text == ";" {
			b.WriteByte('\n')
		} else {
			b.WriteByte(' ')
		}
	}
	return b.String()
}

func (p *Program) callsPrintf(tokens []token.Token) bool {
	return (tokens[0].Is("printf") || tokens[0].Is("PRINT")) && tokens[1].Is("(") && !p.Defines(tokens[0].Text)
}

// Defines reports whether the program has a function of its own with this name.
func (p *Program) Defines(name string) bool {
	return slices.ContainsFunc(p.Unit.Funcs, func(f *ir.Func) bool { return f.Name == name })
}
