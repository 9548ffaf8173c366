package instrument

// An assignment to memory that work-items share cannot be a store by one of them: which of the others saw it
// would depend on the order in which they ran. So the memory is left alone, and the value lies over it. Once a
// work-item has come to the assignment's place or passed it, its loads give the value, until some work-item that
// has also passed stores to those bytes. A flag for each byte, after the work-items' answers, says that one has.

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
)

// overlay is an edit with a Place.
type overlay struct {
	Edit
	name  string // of its value in the source, and the prefix of its fields in the context
	flags uint64 // where its flags begin among those of all overlays
}

// overlaysOf returns the edits that have a Place, in the order in which work-items pass them.
func overlaysOf(edits []Edit) (all []overlay) {
	var flags uint64
	for i, edit := range edits {
		if edit.Place != nil {
			all = append(all, overlay{edit, fmt.Sprint("cldbg_edit", i), flags})
			flags += uint64(len(edit.Value))
		}
	}
	slices.SortStableFunc(all, func(a, b overlay) int { return slices.Compare(a.Place, b.Place) })
	return all
}

// overlayFlags returns how many flags the plan's overlays have.
func (p *Plan) overlayFlags() (count uint64) {
	for _, o := range overlaysOf(p.Edits) {
		count += uint64(len(o.Value))
	}
	return count
}

func (p *Program) firstOverlayFlag() uint64 { return p.Needs().Items - p.plan.overlayFlags() }

// ApplyOverlays writes into data, which is what a run left in an argument, the assigned bytes that nothing replaced.
func (p *Program) ApplyOverlays(items Reader, arg int, data []byte) error {
	flags, err := items(p.firstOverlayFlag(), p.plan.overlayFlags())
	if err != nil {
		return err
	}
	target := p.table.Buffer(p.table.Kernel.Params[arg])
	for _, o := range overlaysOf(p.plan.Edits) {
		offset, shared := p.offsetIn(target, o.Object, o.Offset)
		for i, b := range o.Value {
			if at := offset + int64(i); shared && flags[o.flags+uint64(i)] == 0 && at >= 0 && at < int64(len(data)) {
				data[at] = b
			}
		}
	}
	return nil
}

// offsetIn turns an offset in one object into an offset in target, if they are the same or parts of one allocation.
func (p *Program) offsetIn(target, o *Object, offset int64) (_ int64, shared bool) {
	if o.ID == target.ID || o.Arg < 0 || target.Arg < 0 {
		return offset, o.ID == target.ID
	}
	from, to := p.plan.Launch.Args[o.Arg], p.plan.Launch.Args[target.Arg]
	return offset + int64(from.Offset) - int64(to.Offset), from.Memory != nil && from.Memory == to.Memory
}

// eachSharedByte prints what body gives for each byte that an access shares with a span, if the condition holds.
// body gets the code of the byte's index in the span and in the access.
func (g *generator) eachSharedByte(p place, span Span, when string, body func(inSpan, inAccess string) string) {
	for _, o := range g.table.Objects[1:] {
		offset, shared := g.offsetIn(o, span.Object, span.Offset)
		if !shared || !g.facts.Has(p.targets, o.target) {
			continue
		}
		g.nest(fmt.Sprintf("if (%s && %s.id == %d)", when, p.object, o.ID), func() {
			start, i := g.keep("long", fmt.Sprintf("(long)(%s) - (long)%s", p.where(), g.parameter(uint64(offset)))), g.helper("long")
			g.emit("for (%[1]s = %[2]s < 0 ? 0 : %[2]s; %[1]s < %[2]s + %[3]d && %[1]s < (long)%[4]s; %[1]s++) { %[5]s }",
				i, start, p.size(), g.parameter(uint64(span.Size)), body(i, i+" - "+start))
		})
	}
}

// overlayAccess gives a load the bytes that lie over its place, or notes that a store replaces them.
func (g *generator) overlayAccess(kind EventKind, p place, v value) {
	t := p.t.Unqualified()
	if !g.isData(t) {
		return
	}
	for _, o := range overlaysOf(g.plan.Edits) {
		flag := func(i string) string {
			return fmt.Sprintf("((volatile __global uchar *)c->items)[%d + %s]", g.firstOverlayFlag()+o.flags, i)
		}
		held := ""
		g.eachSharedByte(p, Span{o.Object, o.Offset, int64(len(o.Value))}, "c->"+o.name+"_passed", func(inSpan, inAccess string) string {
			if kind == Store {
				return flag(inSpan) + " = 1; mem_fence(CLK_GLOBAL_MEM_FENCE);"
			}
			// A lane has no address, so the bytes go through a copy.
			if held == "" {
				held = g.temp(t)
			}
			return fmt.Sprintf("if (!%s) { %[2]s = %[3]s; ((__private uchar *)&%[2]s)[%[4]s] = %[5]s[%[6]s]; %[3]s = %[2]s; }",
				flag(inSpan), held, v.code, inAccess, o.name, inSpan)
		})
	}
}

// passOverlays sets one component of the current place, as cldbg_enter does, and lays down the overlays that this comes to.
func (g *generator) passOverlays(depth int, component string) {
	for _, o := range overlaysOf(g.plan.Edits) {
		start, onPath := g.table.frameStart(o.Place, g.fn)
		at := start + depth
		if !onPath || at >= len(o.Place) {
			continue
		}
		g.declareOverlay(o)
		matched, passed := "c->"+o.name+"_matched", "c->"+o.name+"_passed"
		g.nest(fmt.Sprintf("if (!c->quiet && !%s && %s >= %d)", passed, matched, at), func() {
			g.emit("%s = %d + (%s == %du);", matched, at, component, o.Place[at])
			comes := fmt.Sprintf("(%s > %du || %s == %d)", component, o.Place[at], matched, len(o.Place))
			if l := g.plan.Launch; o.Object.Space == types.Local {
				comes += fmt.Sprintf(" && c->group == %d", linear(l.WorkItem(o.Item).Group, l.Groups()))
			}
			g.nest("if ("+comes+")", func() {
				held, i := g.temp(o.Type.Unqualified()), g.helper("uint")
				g.emit("%s = 1;", passed)
				g.emit("for (%[1]s = 0; %[1]s < %[2]d; %[1]s++) ((__private uchar *)&%[3]s)[%[1]s] = %[4]s[%[1]s];", i, len(o.Value), held, o.name)
				g.noteEdit(o.Edit, held)
			})
		})
	}
}

func (g *generator) declareOverlay(o overlay) {
	fields := fmt.Sprintf("uint %[1]s_matched, %[1]s_passed;", o.name)
	if slices.Contains(g.fields, fields) {
		return
	}
	bytes := make([]string, len(o.Value))
	for i, b := range o.Value {
		bytes[i] = fmt.Sprint(b)
	}
	g.fields = append(g.fields, fields)
	g.globals = append(g.globals, fmt.Sprintf("__constant uchar %s[] = {%s};", o.name, strings.Join(bytes, ", ")))
}

// frameStart returns where the components of a function's frame begin in a place, if it has one.
func (t *Table) frameStart(place Place, fn *ir.Func) (start int, found bool) {
	for ; start < len(place); start++ {
		point := t.Points[place[start]]
		if point.Func == fn {
			return start, true
		}
		if point.Kind == LoopPoint {
			start++ // its iteration
		}
	}
	return 0, false
}
