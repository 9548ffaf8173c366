package check

import (
	"slices"

	"github.com/cldbg/cldbg/clc/ir"
)

// A timeline lists some nodes of a kernel in the order in which they run, through calls. Loops run once.
type timeline []moment

type moment struct {
	node ir.Node
	arms []arm // of the branches around it, from the outermost
}

// arm is one side of one run of an if statement.
type arm struct {
	branch int
	isElse bool
}

func timelineOf(kernel *ir.Func, wanted func(ir.Node) bool) (line timeline) {
	const maxVisits = 1 << 20 // nested calls can multiply a kernel's size
	visits := 0
	var visit func(n ir.Node, arms []arm)
	visit = func(n ir.Node, arms []arm) {
		visits++
		if visits > maxVisits {
			return
		}
		if branch, ok := n.(*ir.If); ok && branch.Else != nil {
			id := visits
			visit(branch.Cond, arms)
			visit(branch.Then, append(slices.Clip(arms), arm{id, false}))
			visit(branch.Else, append(slices.Clip(arms), arm{id, true}))
			return
		}
		ir.Children(n, func(child ir.Node) { visit(child, arms) })
		if call, ok := n.(*ir.Call); ok && call.Func.Body != nil {
			visit(call.Func.Body, arms)
		}
		if wanted(n) {
			line = append(line, moment{n, arms})
		}
	}
	visit(kernel.Body, nil)
	return line
}

// excludes reports whether two moments lie on different sides of a branch.
func (m moment) excludes(other moment) bool {
	return slices.ContainsFunc(m.arms, func(a arm) bool { return slices.Contains(other.arms, arm{a.branch, !a.isElse}) })
}

// after returns what can run after a node's first moment, the nearest first.
func (line timeline) after(n ir.Node) (later []ir.Node) {
	at := slices.IndexFunc(line, func(m moment) bool { return m.node == n })
	if at < 0 {
		return nil
	}
	for _, m := range line[at+1:] {
		if !m.excludes(line[at]) {
			later = append(later, m.node)
		}
	}
	return later
}

// before returns what can run before a node's last moment, the nearest first.
func (line timeline) before(n ir.Node) []ir.Node {
	backwards := slices.Clone(line)
	slices.Reverse(backwards)
	return backwards.after(n)
}
