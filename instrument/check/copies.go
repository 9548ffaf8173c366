package check

import (
	"fmt"
	"slices"

	"github.com/cldbg/cldbg/clc/builtin"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/diag"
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
	return isAsyncCopy(e) && slices.ContainsFunc(e.Args[:len(e.Args)-1], c.Group.Uniform.Varies)
}

// copy returns the copy's event.
func (c copyCheck) copy(e *ir.Builtin, args []lower.Value) string {
	count, event, strided := args[2].Code, args[len(args)-1], len(args) == 5
	if c.argumentsVary(e) {
		c.checkAgreement(e, args[:len(args)-1])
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

// checkAgreement compares the sum of a hash of the arguments with what it is if all are equal.
func (c copyCheck) checkAgreement(e *ir.Builtin, args []lower.Value) {
	hash, sum := c.C.Scratch("uint"), c.C.Scratch("uint")
	c.C.Everyone("%s = 0;", hash)
	for _, arg := range args {
		c.C.Line("%[1]s = (uint)((%[1]s ^ (ulong)%[2]s) * 0x9e3779b97f4a7c15ul >> 32);", hash, arg.Code)
	}
	c.C.Everyone("%s = cldbg_vote(c, %s);", sum, hash)
	s := c.site(e, "the work-items of a group give "+e.Name+" different arguments")
	c.C.If(fmt.Sprintf("%s != %s * c->group_size", sum, hash), func() { c.C.Line("%s", c.Faults.Report(s, lower.SpoilsMemory, "0", "0")) })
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
