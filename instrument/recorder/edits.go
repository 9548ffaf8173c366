package recorder

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cldbg/cldbg/clc/analysis"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	values "github.com/cldbg/cldbg/clc/value"
	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/instrument/lower"
	"github.com/cldbg/cldbg/record"
)

// Edits are the assignments made in the debugger. They go with any recorder, and get each event before it.
//
// An assignment to memory that work-items share cannot be a store by one of them: which of the others saw it
// would depend on the order in which they ran. So the memory is left alone, and the value lies over it. Once a
// work-item has come to the assignment's place or passed it, its loads give the value, until some work-item that
// has also passed stores to those bytes. A flag for each byte, after the work-items' answers, says that one has.
type Edits []record.Edit

// overlay is an edit with a Place.
type overlay struct {
	record.Edit
	name  string // of its value in the source, and the prefix of its fields in the context
	flags uint64 // where its flags begin among those of all overlays
}

func (o overlay) span() record.Span {
	return record.Span{Object: o.Object, Offset: o.Offset, Size: int64(len(o.Value))}
}

// overlays returns them in the order in which work-items pass them, and how many flags they have.
func (edits Edits) overlays() (all []overlay, flags uint64) {
	for i, edit := range edits {
		if edit.Place != nil {
			all = append(all, overlay{edit, fmt.Sprint("cldbg_edit", i), flags})
			flags += uint64(len(edit.Value))
		}
	}
	slices.SortStableFunc(all, func(a, b overlay) int { return slices.Compare(a.Place, b.Place) })
	return all, flags
}

// Extend tells the analysis what the edits change.
func (edits Edits) Extend(table *record.Table, extras *analysis.Extras) error {
	for _, e := range edits {
		if e.Object.Space == types.Constant || e.Object.Type.Kind >= types.Image || e.Type.IsAggregate() && e.Type.Contains(types.IsPointer) {
			return diag.Errorf(diag.Pos{}, "a change to %s cannot be replayed: only numbers and single pointers in writable memory can", e.Object.Name)
		}
		extras.Changed = append(extras.Changed, e.Object.Target)
		if o, _ := pointee(table, e); o != nil {
			extras.Pointees = append(extras.Pointees, o.Target)
		}
	}
	return nil
}

// pointee returns where the pointer that an edit assigns leads. The object is nil for null, and for any other type.
func pointee(table *record.Table, e record.Edit) (*record.Object, int64) {
	if types.IsPointer(e.Type) {
		if pointer := values.New(e.Type, e.Value).Pointer(); pointer.Object != 0 && pointer.Object < len(table.Objects) {
			return table.Objects[pointer.Object], pointer.Offset
		}
	}
	return nil, 0
}

// ApplyOverlays writes into data, which is what a run of p left in an argument, the assigned bytes that nothing replaced.
func (edits Edits) ApplyOverlays(p *lower.Program, items record.Reader, arg int, data []byte) error {
	overlays, count := edits.overlays()
	replaced, err := items(p.Needs().Items-count, count)
	if err != nil {
		return err
	}
	for _, o := range overlays {
		offset, shared := offsetIn(p.Launch, p.Table.Buffer(p.Table.Kernel.Params[arg]), o.span())
		for i, b := range o.Value {
			if at := offset + int64(i); shared && replaced[o.flags+uint64(i)] == 0 && at >= 0 && at < int64(len(data)) {
				data[at] = b
			}
		}
	}
	return nil
}

type editor struct {
	*lower.Kernel
	overlays []overlay
	flags    uint64 // where the first is in the work-items' buffer
}

// Attach is their lower.Probe.
func (edits Edits) Attach(k *lower.Kernel) {
	if len(edits) == 0 {
		return
	}
	overlays, count := edits.overlays()
	e := editor{k, overlays, k.Runtime.ReserveItems(count)}
	for _, edit := range edits {
		if edit.Object.Space == types.Private {
			k.Objects.Shadows[edit.Object.ID].Registered = true
		}
	}
	k.Runtime.Field("ulong steps;")
	k.On.Step.Do(func(at lower.Visit) {
		for _, edit := range edits {
			if edit.Place == nil && edit.Point.ID == at.ID {
				e.assign(edit)
			}
		}
		e.move(lower.Move{Depth: at.Depth, Code: fmt.Sprint(at.ID)})
		k.C.Line("c->steps += !c->quiet;")
	})
	if len(overlays) == 0 {
		return
	}
	for _, o := range overlays {
		k.Runtime.Field("uint %[1]s_matched, %[1]s_passed;", o.name)
		texts := make([]string, len(o.Value))
		for i, b := range o.Value {
			texts[i] = fmt.Sprint(b)
		}
		k.C.Global("__constant uchar %s[] = {%s};", o.name, strings.Join(texts, ", "))
	}
	k.On.Call.Do(func(at lower.Visit) { e.move(lower.Move{Depth: at.Depth, Code: fmt.Sprint(at.ID)}) })
	k.On.Move.Do(e.move)
	k.On.Load.Do(e.access)
	k.On.Store.Do(e.access)
}

func (e editor) place(edit record.Edit) lower.Place {
	return e.Memory.Within(e.Table.Objects[edit.Object.ID], int(edit.Offset), edit.Type.Unqualified())
}

func (e editor) assign(edit record.Edit) {
	p := e.place(edit)
	e.C.If(fmt.Sprintf("c->item == %du && c->steps == %dul && !c->quiet && cldbg_inside(%s)", edit.Item, edit.Step, p.Span()), func() {
		held := e.C.Temp(p.Type)
		if to, offset := pointee(e.Table, edit); to != nil {
			e.C.Line("%s = (%s)(__%s void *)(%s.base + %dl);", held, e.C.Spell(p.Type), to.Space, e.Objects.Anywhere(to), offset)
		} else if types.IsPointer(p.Type) {
			e.C.Line("%s = 0;", held) // the device's null, whose bits need not be zero
		} else {
			for i, b := range edit.Value {
				e.C.Line("((__private uchar *)&%s)[%d] = %d;", held, i, b)
			}
		}
		for i := range edit.Value {
			e.C.Line("((__%s uchar *)%s.base)[%d] = ((__private uchar *)&%s)[%d];", p.Space, p.Object, p.At+i, held, i)
		}
		e.announce(edit, held)
	})
}

// announce marks the edited bytes as set, and tells the recorder.
func (e editor) announce(edit record.Edit, held string) {
	p := e.place(edit)
	e.Marks.Store(p, lower.Value{})
	e.On.Edit.Raise(lower.Edit{Access: lower.Access{Place: p, Kind: record.Writes, Value: lower.Value{Code: held}}, Point: edit.Point})
}

// access gives a load the bytes that lie over its place, or notes that a store replaces them.
func (e editor) access(a lower.Access) {
	if !e.C.IsData(a.Type) || a.Kind == record.Reads && a.Space == types.Private {
		return
	}
	for _, o := range e.overlays {
		eachSharedByte(e.Kernel, a.Place, o.span(), "c->"+o.name+"_passed", func(inSpan, inAccess string) string {
			replaced := fmt.Sprintf("((volatile __global uchar *)c->items)[%d + %s]", e.flags+o.flags, inSpan)
			if a.Kind == record.Writes {
				return replaced + " = 1; mem_fence(CLK_GLOBAL_MEM_FENCE);"
			}
			// A lane has no address, so the bytes go through a copy.
			return fmt.Sprintf("if (!%s) { %[2]s = %[3]s; ((__private uchar *)&%[2]s)[%[4]s] = %[5]s[%[6]s]; %[3]s = %[2]s; }",
				replaced, e.C.Temp(a.Type), a.Value.Code, inAccess, o.name, inSpan)
		})
	}
}

// move sets one component of the current place, and lays down the overlays that this comes to.
func (e editor) move(m lower.Move) {
	for _, o := range e.overlays {
		at := frameStart(e.Table, o.Place, e.C.Func) + m.Depth
		if at >= len(o.Place) {
			continue
		}
		matched, passed := "c->"+o.name+"_matched", "c->"+o.name+"_passed"
		comes := fmt.Sprintf("(%s > %du || %s == %d)", m.Code, o.Place[at], matched, len(o.Place))
		if o.Object.Space == types.Local {
			comes += fmt.Sprint(" && c->group == ", e.Launch.GroupOf(o.Item))
		}
		e.C.If(fmt.Sprintf("!c->quiet && !%s && %s >= %d", passed, matched, at), func() {
			e.C.Line("%s = %d + (%s == %du);", matched, at, m.Code, o.Place[at])
			e.C.If(comes, func() {
				held, i := e.C.Temp(o.Type), e.C.Scratch("uint")
				e.C.Line("%s = 1;", passed)
				e.C.Line("for (%[1]s = 0; %[1]s < %[2]d; %[1]s++) ((__private uchar *)&%[3]s)[%[1]s] = %[4]s[%[1]s];", i, len(o.Value), held, o.name)
				e.announce(o.Edit, held)
			})
		})
	}
}

// frameStart returns where the components of a function's frame begin in a place, or the place's end if it has none.
func frameStart(table *record.Table, place record.Place, fn *ir.Func) (start int) {
	for ; start < len(place) && table.Points[place[start]].Func != fn; start++ {
		if table.Points[place[start]].Kind == record.LoopPoint {
			start++ // its iteration
		}
	}
	return start
}
