package symbolic

import (
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
)

// branch runs two arms, which work-items may be in at the same time. There may be no second.
func (x *executor) branch(cond ir.Expr, then, otherwise func()) {
	yes, no := x.split(cond)
	first := len(x.memory.races.all)
	x.at = yes
	then()
	yes, x.at = x.at, no
	if otherwise != nil && !no.isEmpty() {
		x.at.beside(x.memory.races.all[first:])
		otherwise()
	}
	x.at = join(yes, x.at)
}

// choose returns the value of e, which is that of one of two arms.
func (x *executor) choose(e, cond ir.Expr, then, otherwise func() value) value {
	arm := func(evaluate func() value) func() {
		return func() {
			v := evaluate()
			x.at.hold(e, v)
		}
	}
	x.branch(cond, arm(then), arm(otherwise))
	return x.at.take(e)
}

// truth returns the value of a test that split takes apart.
func (x *executor) truth(e ir.Expr) value {
	return x.choose(e, e, func() value { return number(constant(1)) }, func() value { return number(constant(0)) })
}

// split uses up the current path, and returns those on which a condition holds and fails.
func (x *executor) split(cond ir.Expr) (yes, no path) {
	if x.isStopped() {
		return x.at, x.at.fork()
	}
	switch test, _ := cond.(*ir.Binary); {
	case test != nil && isLogical(test):
		yes, no = x.splitLogical(test)
	case test != nil && test.Op.Compares() && isInteger(test.X.Type()):
		left := x.expr(test.X)
		yes, no = x.compare(test.Op, test.X.Type(), left, x.expr(test.Y))
	default:
		if not, ok := cond.(*ir.Unary); ok && not.Op == "!" {
			no, yes = x.split(not.X)
		} else {
			yes, no = x.compare("!=", cond.Type(), x.expr(cond), number(constant(0)))
		}
	}
	if !x.probing {
		holds, fails, seen := !yes.isEmpty(), !no.isEmpty(), x.proof.tests[cond]
		x.proof.tests[cond] = outcomes{seen.holds || holds, seen.fails || fails, seen.divides || holds && fails}
	}
	return yes, no
}

func (x *executor) splitLogical(e *ir.Binary) (yes, no path) {
	more, done := x.split(e.X)
	if e.Op == "||" {
		more, done = done, more
	}
	x.at = more
	yes, no = x.split(e.Y)
	if e.Op == "||" {
		yes = join(yes, done)
	} else {
		no = join(no, done)
	}
	// Some may still be in the second operand while others have gone on.
	if !yes.isEmpty() && !no.isEmpty() {
		yes.beside(no.open)
		no.beside(yes.open)
	}
	return yes, no
}

func (x *executor) compare(op ir.Op, t *types.Type, left, right value) (yes, no path) {
	a, ok1 := x.exact(left, t)
	b, ok2 := x.exact(right, t)
	if !ok1 || !ok2 {
		return x.at, x.at.fork()
	}
	if op == ">" || op == "<=" {
		a, b = b, a
	}
	var holds, fails region
	if op == "==" || op == "!=" {
		holds, fails = x.at.whereAtMost(a, b).whereAtMost(b, a), x.at.whereUnequal(a, b)
	} else {
		holds, fails = x.at.whereLess(a, b), x.at.whereAtMost(b, a)
	}
	if op == "!=" || op == "<=" || op == ">=" {
		holds, fails = fails, holds
	}
	return x.at.divided(holds, fails)
}
