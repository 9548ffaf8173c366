package sema

import (
	"math/bits"
	"strconv"
	"strings"

	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
)

// takePragmas obeys the pragmas up to a token, and returns those that the device must see.
func (c *checker) takePragmas(token int) (taken []ir.Stmt) {
	for ; len(c.pragmas) > 0 && c.pragmas[0].Before <= token; c.pragmas = c.pragmas[1:] {
		p := c.pragmas[0]
		words := strings.FieldsFunc(p.Text, func(r rune) bool { return strings.ContainsRune("(,) \t", r) })
		switch {
		case len(words) == 0:
		case words[0] == "OPENCL", words[0] == "STDC":
			taken = append(taken, &ir.Pragma{StmtInfo: ir.StmtInfo{Pos: p.Pos, Scope: c.scope}, Text: p.Text})
		case words[0] == "pack":
			c.packing.obey(words[1:])
		}
	}
	return taken
}

func (c *checker) filePragmas(token int) {
	for _, p := range c.takePragmas(token) {
		c.unit.Pragmas = append(c.unit.Pragmas, p.(*ir.Pragma).Text)
	}
}

// packing is the state of "#pragma pack".
type packing struct {
	limit  int // on a member's alignment, or 0
	pushed []int
}

// obey ignores what it does not understand, as compilers do.
func (p *packing) obey(words []string) {
	if len(words) == 0 {
		p.limit = 0
	}
	for _, word := range words {
		switch n, err := strconv.Atoi(word); {
		case word == "push":
			p.pushed = append(p.pushed, p.limit)
		case word == "pop" && len(p.pushed) > 0:
			last := len(p.pushed) - 1
			p.limit, p.pushed = p.pushed[last], p.pushed[:last]
		case err == nil && n >= 0 && n <= 16 && bits.OnesCount(uint(n)) <= 1:
			p.limit = n
		}
	}
}

// apply says the same with attributes, since the device never sees the pragma.
func (p *packing) apply(f *types.Field, inPacked bool) {
	align := f.Aligned
	if !f.Packed && !inPacked {
		align = max(align, f.Type.Align())
	}
	if p.limit > 0 && align > p.limit {
		f.Packed, f.Aligned = true, p.limit
	}
}
