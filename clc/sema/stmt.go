package sema

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/syntax"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/diag"
)

// stmtChecker checks statements.
type stmtChecker struct{ *checker }

// body is the state of the function being checked.
type body struct {
	*ir.Func
	targets
	labels map[labelKey]*ir.Label
	owners map[string]*syntax.Block // of the names that __label__ declares here
	gotos  []pendingGoto
}

func newBody(f *ir.Func) *body {
	return &body{Func: f, labels: map[labelKey]*ir.Label{}, owners: map[string]*syntax.Block{}}
}

// targets are the innermost statements of each sort.
type targets struct {
	breaks ir.Stmt
	loop   *ir.Loop
	cases  *ir.Switch
}

type pendingGoto struct {
	jump  *ir.Jump
	label labelKey
}

// labelKey tells apart labels of one name. The owner is nil for one that the whole function sees.
type labelKey struct {
	name  string
	owner *syntax.Block
}

func (b *body) labelNamed(name string) labelKey { return labelKey{name, b.owners[name]} }

// ownLabels gives block the labels that it declares, until release is called.
func (b *body) ownLabels(block *syntax.Block) (release func()) {
	hidden := make([]labelKey, len(block.Labels))
	for i, name := range block.Labels {
		hidden[i], b.owners[name] = b.labelNamed(name), block
	}
	return func() {
		for _, key := range slices.Backward(hidden) {
			b.owners[key.name] = key.owner
		}
	}
}

func (b *body) resolveGotos() {
	for _, g := range b.gotos {
		label := b.labels[g.label]
		if label == nil {
			failf(g.jump.Pos, "use of undeclared label '%s'", g.label.name)
		}
		g.jump.Target = label
	}
}

// start returns the index of a statement's first token.
func start(s syntax.Stmt) int {
	switch s := s.(type) {
	case *syntax.If:
		return s.Pos.Offset
	case *syntax.While:
		return s.Pos.Offset
	case *syntax.Do:
		return s.Pos.Offset
	case *syntax.For:
		return s.Pos.Offset
	case *syntax.Switch:
		return s.Pos.Offset
	case *syntax.Case:
		return s.Pos.Offset
	case *syntax.Label:
		return s.Name.Pos.Offset
	case *syntax.Jump:
		return s.Pos.Offset
	case *syntax.Return:
		return s.Pos.Offset
	case *syntax.Asm:
		return s.Pos.Offset
	case *syntax.StaticAssert:
		return s.Pos.Offset
	}
	return s.(syntax.Expr).Token()
}

// passing describes a statement that does nothing itself, so markers wait for the next.
func (c *stmtChecker) passing(token int) ir.StmtInfo {
	pos := c.pos(token)
	return ir.StmtInfo{Pos: pos, Scope: c.scopeAt(pos)}
}

// stopping describes a statement that the markers before it stop at.
func (c *stmtChecker) stopping(token int) ir.StmtInfo {
	info := c.passing(token)
	info.Markers = c.takeMarkers(token)
	return info
}

func (c *stmtChecker) takeMarkers(token int) (taken []ir.Marker) {
	for ; len(c.markers) > 0 && c.markers[0].Before <= token; c.markers = c.markers[1:] {
		taken = append(taken, ir.Marker{Pos: c.markers[0].Pos, Name: c.markers[0].Text})
	}
	return taken
}

// statements checks list, which is all of block or its start, up to the token end and in the scope that is open.
func (c *stmtChecker) statements(block *syntax.Block, list []syntax.Stmt, end int) *ir.Block {
	defer c.body.ownLabels(block)()
	b := &ir.Block{StmtInfo: c.passing(block.Token()), List: make([]ir.Stmt, 0, len(list))}
	for _, s := range list {
		b.List = append(b.List, c.takePragmas(start(s))...)
		if checked := c.stmt(s); checked != nil {
			b.List = append(b.List, checked)
		}
	}
	b.List = append(b.List, c.takePragmas(end)...)
	b.End = c.stopping(end)
	return b
}

// stmt returns nil for a declaration of no variable.
func (c *stmtChecker) stmt(node syntax.Stmt) ir.Stmt {
	at := start(node)
	c.enter(at)
	defer c.leave()
	switch s := node.(type) {
	case *syntax.ExprStmt:
		if s.X == nil {
			return &ir.Block{StmtInfo: c.passing(at), End: c.passing(at)}
		}
		return &ir.ExprStmt{StmtInfo: c.stopping(at), X: c.verbatim.valueAs(s.X, types.Scalar(types.Void))}
	case *syntax.Declaration:
		waiting := c.markers
		info := c.stopping(at)
		if vars := c.decls.declaration(s); vars != nil {
			return &ir.Decl{StmtInfo: info, Vars: vars}
		}
		c.markers = waiting
		return nil
	case *syntax.StaticAssert:
		c.decls.staticAssert(s)
		return nil
	case *syntax.Block:
		c.openScope()
		b := c.statements(s, s.List, s.End.Token())
		c.closeScope()
		return b
	case *syntax.If:
		branch := &ir.If{StmtInfo: c.stopping(at), Cond: c.exprs.condition(s.Cond), Then: c.stmt(s.Then)}
		if s.Else != nil {
			branch.Else = c.stmt(s.Else)
		}
		return branch
	case *syntax.While:
		loop := c.newLoop(at)
		loop.Inner, loop.Cond = loop.Scope, c.exprs.condition(s.Cond)
		c.loopBody(loop, s.Body)
		return loop
	case *syntax.Do:
		loop := c.newLoop(at)
		loop.TestsLast = true
		c.loopBody(loop, s.Body)
		loop.Inner, loop.Cond = loop.Scope, c.exprs.condition(s.Cond)
		return loop
	case *syntax.For:
		return c.forLoop(s)
	case *syntax.Switch:
		return c.switchStmt(s)
	case *syntax.Case:
		return c.caseLabel(s)
	case *syntax.Label:
		return c.label(s)
	case *syntax.Jump:
		return c.jump(s)
	case *syntax.Return:
		return c.returnStmt(s)
	case *syntax.Asm:
		return &ir.Asm{
			StmtInfo: c.stopping(at), Volatile: slices.Contains(s.Words, "volatile"), Template: strings.Join(s.Template, " "),
			Outputs: asmOperands(s.Outputs, c.exprs.modifiable), Inputs: asmOperands(s.Inputs, c.exprs.value), Clobbers: s.Clobbers,
		}
	}
	panic(fmt.Sprintf("sema: unknown statement %T", node))
}

func asmOperands(written []*syntax.AsmOperand, check func(syntax.Expr) ir.Expr) (operands []ir.AsmOperand) {
	for _, operand := range written {
		operands = append(operands, ir.AsmOperand{Constraint: strings.Join(operand.Constraint, ""), X: check(operand.X)})
	}
	return operands
}

func (c *stmtChecker) forLoop(s *syntax.For) ir.Stmt {
	loop := c.newLoop(s.Pos.Offset)
	c.openScope()
	if simple, ok := s.Init.(*syntax.ExprStmt); !ok || simple.X != nil {
		loop.Init = c.stmt(s.Init)
	}
	loop.Inner = c.scopeAt(loop.Pos)
	if s.Cond != nil {
		loop.Cond = c.exprs.condition(s.Cond)
	}
	if s.Post != nil {
		loop.Post = c.exprs.value(s.Post)
	}
	c.loopBody(loop, s.Body)
	c.closeScope()
	return loop
}

func (c *stmtChecker) loopBody(loop *ir.Loop, body syntax.Stmt) {
	outer := c.body.targets
	c.body.breaks, c.body.loop = loop, loop
	loop.Body = c.stmt(body)
	c.body.targets = outer
}

func (c *stmtChecker) switchStmt(s *syntax.Switch) ir.Stmt {
	sw := &ir.Switch{StmtInfo: c.stopping(s.Pos.Offset)}
	tag := c.exprs.value(s.Tag)
	if !tag.Type().Kind.IsInteger() {
		failf(tag.Pos(), "a switch needs an integer, not %s", tag.Type())
	}
	sw.Tag = promote(tag)
	outer := c.body.targets
	c.body.breaks, c.body.cases = sw, sw
	sw.Body = c.stmt(s.Body)
	c.body.targets = outer
	distinctCases(sw)
	return sw
}

func distinctCases(sw *ir.Switch) {
	var fallback, last *ir.Case
	for _, label := range slices.SortedStableFunc(slices.Values(sw.Cases), func(a, b *ir.Case) int { return cmp.Compare(a.Low, b.Low) }) {
		switch {
		case label.Default && fallback != nil:
			failSeeing(fallback.Pos, "the other is here", diag.Errorf(label.Pos, "a switch has two default labels"))
		case label.Default:
			fallback = label
		case last != nil && label.Low <= last.High:
			failSeeing(last.Pos, "the other is here", diag.Errorf(label.Pos, "duplicate case value %d", label.Low))
		default:
			last = label
		}
	}
}

func (c *stmtChecker) caseLabel(s *syntax.Case) ir.Stmt {
	label, sw := &ir.Case{StmtInfo: c.passing(s.Pos.Offset), Default: s.Low == nil}, c.body.cases
	if sw == nil {
		failf(label.Pos, "this label is not inside a switch")
	}
	bound := func(e syntax.Expr) int64 {
		const what = "a case's value"
		return c.fold(coerce(needInteger(c.exprs.value(e), what), sw.Tag.Type()), what)
	}
	if s.Low != nil {
		label.Low = bound(s.Low)
	}
	label.High = label.Low
	if s.High != nil {
		label.High = bound(s.High)
	}
	sw.Cases = append(sw.Cases, label)
	label.Body = c.stmt(s.Body)
	return label
}

func (c *stmtChecker) label(s *syntax.Label) ir.Stmt {
	label := &ir.Label{StmtInfo: c.passing(start(s)), Name: s.Name.Text}
	key := c.body.labelNamed(label.Name)
	if old := c.body.labels[key]; old != nil {
		redefined(label.Name, label.Pos, old.Pos)
	}
	c.body.labels[key] = label
	label.Body = c.stmt(s.Body)
	return label
}

func (c *stmtChecker) jump(s *syntax.Jump) ir.Stmt {
	jump := &ir.Jump{StmtInfo: c.stopping(s.Pos.Offset), Continue: s.Keyword == "continue"}
	switch {
	case s.Label != nil:
		c.body.gotos = append(c.body.gotos, pendingGoto{jump, c.body.labelNamed(s.Label.Text)})
	case jump.Continue && c.body.loop == nil:
		failf(jump.Pos, "'continue' is not inside a loop")
	case jump.Continue:
		jump.Target = c.body.loop
	case c.body.breaks == nil:
		failf(jump.Pos, "'break' is not inside a loop or a switch")
	default:
		jump.Target = c.body.breaks
	}
	return jump
}

func (c *stmtChecker) returnStmt(s *syntax.Return) ir.Stmt {
	ret, result := &ir.Return{StmtInfo: c.stopping(s.Pos.Offset)}, c.body.Result
	if s.X == nil {
		if result.Kind != types.Void {
			failf(ret.Pos, "'%s' must return a value of type %s", c.body.Name, result)
		}
		return ret
	}
	x := c.verbatim.valueAs(s.X, result)
	if result.Kind == types.Void && x.Type().Kind != types.Void {
		failf(x.Pos(), "'%s' returns void, so it cannot return a value", c.body.Name)
	}
	ret.X = c.casts.assignable(x, result)
	return ret
}
