package check

import (
	"fmt"
	"slices"

	"github.com/cldbg/cldbg/clc/builtin"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/findings"
	"github.com/cldbg/cldbg/instrument/lower"
	"github.com/cldbg/cldbg/record"
)

// The group makes each asynchronous copy at once, through the other checks. To the
// race check the copy is a work-item of its own, so a use before the wait is a race.
var asyncCopy = Check{
	Name: "copies", Kinds: []diag.Kind{diag.AsyncCopy},
	Doc: "An asynchronous copy whose arguments differ within the group, or that is never waited for; a wait for no copy.",
	Attach: func(k *lower.Kernel) {
		c := copyCheck{k}
		k.C.OwnEvents, k.Group.Lockstep = true, k.Group.Lockstep || slices.ContainsFunc(k.Group.Meetings, c.argumentsVary)
		k.Runtime.Limit("EVENTS", "the waits for some asynchronous copies: one was still pending 64 events later")
		k.Runtime.Include(source("copies"), "ulong copies, pending, copy_event; uint copy_count, copy_waits, pending_site;")
		k.On.End.Do(func() { k.C.Line("cldbg_end_copies(c);") })
		k.On.Copy.Do(func(b *lower.Builtin) {
			if b.Call.Class == builtin.Wait {
				c.wait(b.Call, b.Args)
			} else {
				b.Result.Code = c.copy(b.Call, b.Args)
			}
		})
	},
}

type copyCheck struct{ *lower.Kernel }

func isAsyncCopy(node ir.Node) bool {
	call, ok := node.(*ir.Builtin)
	return ok && call.Class == builtin.AsyncCopy
}

func (c copyCheck) site(e *ir.Builtin, message string) *record.Site {
	return c.Faults.Site(message, record.Site{Kind: diag.AsyncCopy, Node: e, Describe: says(message)})
}

// argumentsVary reports whether a call whose arguments the group must agree on may be given different ones.
func (c copyCheck) argumentsVary(e *ir.Builtin) bool {
	return isAsyncCopy(e) && slices.ContainsFunc(e.Args, c.Group.Uniform.Varies)
}

// copy returns the copy's event.
func (c copyCheck) copy(e *ir.Builtin, args []lower.Value) string {
	count, event, strided := args[2].Code, args[len(args)-1], len(args) == 5
	if c.argumentsVary(e) {
		c.checkAgreement(e, args)
	}
	c.Use(lower.Join(args[2].Unset, event.Unset), e, "an argument of "+e.Name)
	i := c.C.Scratch("ulong")
	var ends [2]lower.Place
	for side := range ends {
		p, index := c.Memory.Deref(e.Args[side], args[side]), i
		p.Object, p.Expr = c.Objects.Resolve(p, p.Pointer), e
		if p.Space == types.Local {
			// One element past the object is enough to report it, however long the copy claims to be.
			count = c.C.Set("ulong", fmt.Sprintf("min((ulong)%s, %s.size / %d + 1)", count, p.Object, p.Size()))
		} else if strided {
			index = fmt.Sprintf("(%s * %s)", i, args[3].Code)
		}
		ends[side] = p.Element(index)
	}
	unawaited := c.site(e, "the kernel ends without a wait_group_events for this copy")
	started := c.C.Set("ulong", fmt.Sprintf("cldbg_start_copy(c, %s, %d)", event.Code, unawaited.ID))
	c.C.Nest(fmt.Sprintf("for (%[1]s = c->lane; %[1]s < %[2]s; %[1]s += c->group_size)", i, count), func() {
		c.Memory.Store(ends[0], c.Memory.Load(ends[1], e), e)
	})
	return started
}

// checkAgreement has each work-item compare the arguments that may vary with those of its group's first.
func (c copyCheck) checkAgreement(e *ir.Builtin, args []lower.Value) {
	differs := c.C.Scratch("uint")
	c.C.Everyone("%s = 0;", differs)
	for i, arg := range e.Args {
		if !c.Group.Uniform.Varies(arg) {
			continue
		}
		own, first := c.C.Scratch("ulong"), c.C.Scratch("ulong")
		c.C.Everyone("%s = 0;", own)
		c.C.Line("%s = %s;", own, c.word(arg, args[i]))
		c.C.Everyone("%s = cldbg_broadcast(c, %s);", first, own)
		s := c.Faults.Site(i, record.Site{Kind: diag.AsyncCopy, Node: e, Describe: func(f record.Failure) record.Description {
			return c.describeDisagreement(e, i, f)
		}})
		c.C.If(own+" != "+first, func() { c.C.Line("%s %s = 1;", c.Faults.Report(s, lower.SpoilsMemory, own, first), differs) })
	}
	// The copy is the whole group's, so it spoils them all.
	c.C.Everyone("%[1]s = cldbg_vote(c, %[1]s);", differs)
	c.C.Line("c->spoiled |= %s ? %s : 0;", differs, c.spoils(e))
}

// spoils returns the code of how a disagreement spoils the work-items that do not report it.
func (c copyCheck) spoils(e *ir.Builtin) string {
	if c.Selects(diag.AsyncCopy) && !c.Allowed.Allows(diag.AsyncCopy, e.At) {
		return "CLDBG_SPOILED_MEMORY | CLDBG_SPOILER_REPORTED"
	}
	return "CLDBG_SPOILED_MEMORY"
}

// word returns the code of an argument as findings.Value takes it.
func (c copyCheck) word(arg ir.Expr, v lower.Value) string {
	if arg.Type().Kind != types.Pointer {
		return "(ulong)" + v.Code
	}
	packed, _ := c.Objects.Pack(v, arg.Type())
	return packed
}

func (c copyCheck) describeDisagreement(e *ir.Builtin, i int, f record.Failure) record.Description {
	arg, role := e.Args[i], "event"
	if i < len(e.Args)-1 {
		role = [...]string{"destination", "source", "number of elements", "stride"}[i]
	}
	message := fmt.Sprintf("the work-items of a group give %s different arguments: the %s, `%s`,", e.Name, role, ir.Text(arg))
	item := c.Launch.WorkItem(f.Item)
	ownID, firstID := diag.FormatID(item.Global, c.Launch.Dims), diag.FormatID(c.Launch.FirstOfGroup(item), c.Launch.Dims)
	if i == len(e.Args)-1 {
		return record.Description{Message: fmt.Sprintf("%s differs between work-items %s and %s", message, ownID, firstID), Cause: e}
	}
	value := func(word uint64) string { return findings.Value(c.Legend, arg.Type(), []uint64{word}) }
	return record.Description{Message: fmt.Sprintf("%s is %s in work-item %s but %s in work-item %s", message, value(f.A), ownID, value(f.B), firstID), Cause: e}
}

func (c copyCheck) wait(e *ir.Builtin, args []lower.Value) {
	i := c.C.Scratch("int")
	p, s := c.Memory.Deref(e.Args[1], args[1]).Element(i), c.site(e, "wait_group_events is given an event that no copy returned")
	c.C.Nest(fmt.Sprintf("for (%[1]s = 0; %[1]s < %[2]s; %[1]s++)", i, args[0].Code), func() {
		event := c.Memory.Load(p, e).Code
		c.C.If(fmt.Sprintf("!(%s & c->copies)", event), func() {
			c.C.Line("cldbg_fault(c, %d, %[2]d, %[2]d, 0, 0, 0); c->pending = 0; break;", s.ID, lower.SpoilsMemory)
		})
		c.C.Line("c->pending &= ~%s;", event)
	})
	c.C.Everyone("barrier(CLDBG_ALL_FENCES);")
	// A wait is no fence: it orders only the memory that copies use.
	c.C.Line("c->copy_waits++;")
	c.Group.Met(e, "0")
}
