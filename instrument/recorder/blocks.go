package recorder

import (
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/instrument/lower"
	"github.com/cldbg/cldbg/record"
)

// A block is some steps that always run equally often. They need not be neighbours:
// what follows an if or a loop belongs to the block before it, unless a jump can leave or enter in between.
type block struct {
	_ byte // so that blocks are told apart by address
}

// blocks finds the block of each step.
type blocks struct {
	k     *lower.Kernel
	of    map[*record.Point]*block
	entry map[*ir.Func]*block
	taken map[ir.Expr]*block // what runs exactly when a condition holds
}

func findBlocks(k *lower.Kernel) *blocks {
	b := &blocks{k, map[*record.Point]*block{}, map[*ir.Func]*block{}, map[ir.Expr]*block{}}
	for _, fn := range k.Table.Funcs {
		if fn.Body == nil {
			continue
		}
		b.entry[fn] = &block{}
		b.stmt(fn.Body, b.entry[fn])
		if !b.mayStop(fn.Body) {
			b.of[k.Table.Point(fn.Body, record.EndPoint)] = b.entry[fn]
		}
	}
	return b
}

// at returns a step's block. One inside a statement expression has its own.
func (b *blocks) at(step *record.Point) *block {
	if b.of[step] == nil {
		b.of[step] = &block{}
	}
	return b.of[step]
}

// stmt places a statement that follows the steps of a block, and returns the block of what follows it.
func (b *blocks) stmt(s ir.Stmt, in *block) *block {
	switch s.(type) {
	case nil:
		return in
	case *ir.Label, *ir.Case:
		in = &block{}
	}
	b.of[b.k.Table.Point(s, record.StepPoint)] = in
	switch s := s.(type) {
	case *ir.Block:
		for _, inner := range s.List {
			in = b.stmt(inner, in)
		}
		return in
	case *ir.Label:
		return b.stmt(s.Body, in)
	case *ir.Case:
		return b.stmt(s.Body, in)
	case *ir.If:
		b.taken[s.Cond] = &block{}
		b.stmt(s.Then, b.taken[s.Cond])
		b.stmt(s.Else, &block{})
	case *ir.Switch:
		b.stmt(s.Body, &block{})
	case *ir.Loop:
		b.loop(s, in)
	}
	if b.mayJump(s) {
		return &block{}
	}
	return in
}

func (b *blocks) loop(s *ir.Loop, in *block) {
	b.stmt(s.Init, in)
	body := &block{}
	if !s.TestsLast && s.Cond != nil {
		b.taken[s.Cond] = body
	}
	end := b.stmt(s.Body, body)
	if s.Post != nil && !b.mayJump(s.Body) {
		b.of[b.k.Table.Point(s.Post, record.StepPoint)] = end
	}
}

// mayJump reports whether control may enter or leave a node other than at its ends.
func (b *blocks) mayJump(n ir.Node) bool {
	return b.mayStop(n) || ir.Has(n, func(n ir.Node) bool {
		switch n := n.(type) {
		case *ir.Return, *ir.Jump, *ir.Label, *ir.Case:
			return true
		case *ir.Assert:
			return n.Returns
		}
		return false
	})
}

// mayStop reports whether a work-item may be stopped for good in a node, at a barrier that only some of its group reach.
func (b *blocks) mayStop(n ir.Node) bool { return b.k.Group.Lockstep && b.k.Facts.Meets(n) }
