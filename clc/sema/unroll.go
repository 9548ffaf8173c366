package sema

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cldbg/cldbg/clc/eval"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/pp"
	"github.com/cldbg/cldbg/clc/token"
	"github.com/cldbg/cldbg/diag"
)

// newLoop starts the loop whose keyword is the token at.
func (c *stmtChecker) newLoop(at int) *ir.Loop {
	return &ir.Loop{StmtInfo: c.stopping(at), Unroll: c.unrollHint(at)}
}

// unrollHint reads the pragma or the attribute that stands just before a loop.
func (c *stmtChecker) unrollHint(at int) string {
	if c.debugging() {
		return ""
	}
	pragmas := c.source.Pragmas
	i, _ := slices.BinarySearchFunc(pragmas, at, func(p pp.Annotation, at int) int { return p.Before - at })
	for ; i < len(pragmas) && pragmas[i].Before == at; i++ {
		if text := pragmas[i].Text; text == "nounroll" || text == "unroll" {
			return text
		} else if count, ok := strings.CutPrefix(text, "unroll "); ok {
			return c.unrollBy(count)
		}
	}
	// __attribute__((opencl_unroll_hint COUNT))
	const longest = 64
	for i := at - 3; i >= max(at-longest, 0) && c.tokens[at-1].Is(")") && !c.tokens[i].Is("for") && !c.tokens[i].Is("while"); i-- {
		if c.tokens[i].Is("opencl_unroll_hint") {
			return c.unrollBy(token.Spell(c.tokens[i+1 : at-2]))
		}
	}
	return ""
}

// unrollBy folds a count. One that makes no sense gives no hint.
func (c *stmtChecker) unrollBy(count string) string {
	if count == "" {
		return "unroll"
	}
	tokens, err := new(pp.Macros).Expand(&diag.File{Text: count}, diag.Pos{})
	if err != nil {
		return ""
	}
	x, err := Query{Dialect: c.Dialect, Tokens: tokens, Scopes: []*ir.Scope{c.scope}}.Expr()
	if err != nil {
		return ""
	}
	if n, err := eval.Int(x); err == nil && n > 0 {
		return fmt.Sprint("unroll ", n)
	}
	return ""
}
