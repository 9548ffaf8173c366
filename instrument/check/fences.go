package check

// What would have ordered a race: a barrier with other flags, or a fence before a lock or flag is released.

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/cldbg/cldbg/clc/analysis"
	"github.com/cldbg/cldbg/clc/builtin"
	"github.com/cldbg/cldbg/clc/eval"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/record"
)

// fenceFlag is the flag by which a barrier or a fence orders some memory.
type fenceFlag struct {
	name, memory string
	bit          int64
}

var (
	localFence  = fenceFlag{"CLK_LOCAL_MEM_FENCE", "local", 1}
	globalFence = fenceFlag{"CLK_GLOBAL_MEM_FENCE", "global", 2}
	imageFence  = fenceFlag{"CLK_IMAGE_MEM_FENCE", "image", 4}
)

func fenceFlagOf(o *record.Object) fenceFlag {
	switch {
	case o.Space == types.Local:
		return localFence
	case o.ID != 0 && o.Type.Kind == types.Image && o.Type.Access == types.ReadWrite:
		return imageFence
	}
	return globalFence
}

// isIn reports whether a barrier or fence has the flag. known is false if its flags are no constant.
func (f fenceFlag) isIn(call *ir.Builtin) (has, known bool) {
	flags, err := eval.Int(call.Args[0])
	return flags&f.bit != 0, err == nil
}

func noteAt(call *ir.Builtin, format string, args ...any) diag.Note {
	return diag.Note{Pos: call.At, Message: fmt.Sprintf(format, args...)}
}

func (f fenceFlag) lackedBy(call *ir.Builtin) diag.Note {
	return noteAt(call, "this %s does not order %s memory: its flags, `%s`, lack %s", call.Name, f.memory, spellFlags(call.Args[0]), f.name)
}

// spellFlags names constant flags, whose macros have become numbers.
func spellFlags(e ir.Expr) string {
	flags, _ := eval.Int(e) // 0 if they are no constant
	var names []string
	for _, flag := range []fenceFlag{localFence, globalFence, imageFence} {
		if flags&flag.bit != 0 {
			names = append(names, flag.name)
		}
	}
	return cmp.Or(strings.Join(names, " | "), ir.Text(e))
}

func tooNarrow(call *ir.Builtin, needed analysis.Scope) diag.Note {
	return noteAt(call, "this %s has %s, which does not reach the other work-item; it needs %s", call.Name, scopeOf(call), needed)
}

// blameBarrier says why a barrier that a group passed between two accesses did not order them.
func blameBarrier(barrier *ir.Builtin, flag fenceFlag) diag.Note {
	if has, _ := flag.isIn(barrier); has && scopeOf(barrier) < analysis.GroupScope {
		return tooNarrow(barrier, analysis.GroupScope)
	}
	return flag.lackedBy(barrier)
}

// A handover is a race as a lock or a flag may have been meant to order it.
type handover struct {
	facts *analysis.Facts
	flag  fenceFlag
	scope analysis.Scope // that takes in both work-items
}

// missingFences returns the notes on a lock or flag that lies between two accesses, but lacks its fences.
func (h handover) missingFences(a, b ir.Node) []diag.Note {
	if !h.facts.Calls(builtin.Atomic) {
		return nil
	}
	waits, accesses := analysis.Waits(h.facts), map[ir.Node]analysis.Access{}
	for _, access := range h.facts.Accesses {
		accesses[access.Node] = access
	}
	line := timelineOf(h.facts.Kernel, func(n ir.Node) bool {
		call, isCall := n.(*ir.Builtin)
		return n == a || n == b || waits[n] || isCall && (call.Class == builtin.Atomic || isFenceOrBarrier(call))
	})
	for _, pair := range [][2]ir.Node{{a, b}, {b, a}} {
		after, before := line.after(pair[0]), line.before(pair[1])
		for i, n := range after {
			release, isCall := n.(*ir.Builtin)
			if !isCall || release.Class != builtin.Atomic || !accesses[n].Writes || n == a || n == b {
				continue
			}
			j := slices.IndexFunc(before, func(wait ir.Node) bool {
				return waits[wait] && wait != a && wait != b && accesses[wait].Targets.Overlaps(accesses[n].Targets)
			})
			if j < 0 {
				continue
			}
			if notes := h.beforeRelease(release, after[:i]); notes != nil {
				return append(notes, h.afterAcquire(before[j], before[:j])...)
			}
			break
		}
	}
	return nil
}

func isFenceOrBarrier(call *ir.Builtin) bool {
	return analysis.IsFence(call) || call.Op == readFence || call.Class == builtin.Barrier
}

const readFence builtin.Op = "read_mem_fence"

func fencesAmong(nodes []ir.Node) (fences []*ir.Builtin) {
	for _, n := range nodes {
		if call, ok := n.(*ir.Builtin); ok && isFenceOrBarrier(call) {
			fences = append(fences, call)
		}
	}
	return fences
}

// beforeRelease says what is wrong between an access and the atomic that lets the other work-item go on. It is nil if nothing seems to be.
func (h handover) beforeRelease(release *ir.Builtin, between []ir.Node) []diag.Note {
	const lets = "this %s lets the other work-item go on, but no fence keeps the access before it; "
	blame := noteAt(release, lets+"put mem_fence(%s) before it", release.Name, h.flag.name)
	if release.OrderArg() >= 0 {
		blame = noteAt(release, lets+"give it memory_order_release, or put a fence with %s before it", release.Name, h.flag.name)
	}
	if analysis.OrderOf(release).Releases() && scopeOf(release) < h.scope {
		blame = tooNarrow(release, h.scope)
	} else if analysis.OrderOf(release).Releases() {
		if space := release.Args[0].Type().Elem.Space; space == types.Generic || space.String() == h.flag.memory {
			return nil
		}
		blame = noteAt(release, "this %s releases only the memory that it is in; put a fence with %s before it", release.Name, h.flag.name)
	}
	for _, fence := range fencesAmong(between) {
		switch has, known := h.flag.isIn(fence); {
		case known && !has:
			blame = h.flag.lackedBy(fence)
		case fence.Op == readFence:
			blame = noteAt(fence, "this %s orders only loads, so it releases nothing; use mem_fence", fence.Name)
		case fence.Class == builtin.Barrier:
			return nil
		case !analysis.OrderOf(fence).Releases():
			blame = noteAt(fence, "this %s releases nothing; give it memory_order_release", fence.Name)
		case scopeOf(fence) < h.scope:
			blame = tooNarrow(fence, h.scope)
		default:
			return nil
		}
	}
	return []diag.Note{blame}
}

// afterAcquire asks for the fence on the other side too, between a wait and the access that it guards.
func (h handover) afterAcquire(wait ir.Node, between []ir.Node) []diag.Note {
	if call, ok := wait.(*ir.Builtin); ok && analysis.OrderOf(call) != analysis.Relaxed {
		return nil
	}
	fences := fencesAmong(between)
	for _, fence := range fences {
		if has, known := h.flag.isIn(fence); has || !known {
			return nil
		}
	}
	if len(fences) > 0 {
		return []diag.Note{h.flag.lackedBy(fences[0])}
	}
	return []diag.Note{{Pos: wait.(ir.Expr).Pos(), Message: fmt.Sprintf("the other work-item waits here, and needs mem_fence(%s) once it may go on", h.flag.name)}}
}
