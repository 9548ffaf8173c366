package capture

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/cldbg/cldbg/cl"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/history"
	"github.com/cldbg/cldbg/launch"
	"github.com/cldbg/cldbg/launch/span"
)

// The arguments of clEnqueueNDRangeKernel.
const (
	launchQueue = iota
	launchKernel
	launchDims
	launchOffset
	launchGlobal
	launchLocal
)

// maxFollowed is how many launches of a kernel are captured, although they are not selected, because they may
// be the first to write some bytes. Past it, all that they may write counts as written.
const maxFollowed = 32

// A launcher follows the launches of one process.
type launcher struct {
	*process
	begun    map[word]*pending // by the call's id
	ones     map[word]word     // by context: the buffer that flags are set from
	followed map[string]int    // by kernel
	grants   grants
}

// A pending launch has been described, and the driver is yet to take it.
type pending struct {
	*step
	objects  []*object // by binding
	function *ir.Func  // or nil

	trimmedBy *reach // if how much of a buffer is copied depends on the ranges, and on the integers that steer
}

// before decides whether a launch is captured, and plans the copies if so.
func (l *launcher) before(r *report, reply *answer) {
	k, q := l.kernels.get(r.thread, r.args[launchKernel]), l.schedule.queue(r.thread, r.args[launchQueue])
	p := l.outline(r, k)
	l.begun[r.id] = p
	c := &copier{context: q.context}
	if r.grant != 0 {
		c.granted, c.blocks = l.grants.take(r.grant - 1)
	}
	dims, global := r.args[launchDims], r.triple(launchGlobal)
	p.Launch.Selected = l.Select.Has(k.name, r.number) && (l.Want == nil || l.wants(p.Launch))
	if k.name == "" || dims < 1 || dims > 3 || slices.Contains(global[:dims], 0) {
		return // OpenCL refuses such a call, or it has no work-items
	}
	if !p.Launch.Selected {
		unwanted := l.Select.Has(k.name, r.number) || l.Select.isOver(r.number)
		fills := slices.ContainsFunc(p.objects, func(o *object) bool { return len(o.unwritten) > 0 })
		if unwanted || l.followed[k.name] >= maxFollowed || !fills && !l.memories.anyUnwritten() {
			reply.quietUntil = l.Select.next(k.name, r.number)
			if l.RefusalsHold && l.Select.Has(k.name, r.number) {
				reply.quietUntil = math.MaxUint64
			}
			return
		}
		if !fills {
			return
		}
		l.followed[k.name]++
	}
	p.Device = q.device
	p.Err = l.describe(r, k, p)
	if p.Err != nil {
		return
	}
	c.snapshot, c.ones = p.snapshot, l.onesFor(r.thread, q.context)
	p.Err = l.planCopies(r, k, p, c, reply)
}

// planCopies gives a launch the copies of its grant, or else new ones, with a grant if its kernel keeps being launched.
func (l *launcher) planCopies(r *report, k *kernel, p *pending, c *copier, reply *answer) (err error) {
	order := l.schedule.preview(l.schedule.queue(nil, r.args[launchQueue]), r.waits())
	if r.grant != 0 {
		l.grants.count(k)
		c.plan(order, allCopies)
		return c.useGrant()
	}
	l.pipeline.makeRoom()
	var uses word
	mask, grantable := grantMask(p)
	if grantable && c.ones != 0 && p.Launch.Selected && l.Want == nil && l.Select.Last == 0 {
		uses = min(l.grants.count(k), maxGrantUses) // few, until grants have paid
	}
	switch {
	case uses > 1:
		c.plan(order, allCopies)
		reply.grant, err = l.grants.offer(r.thread, l.arena, c, min(uses, maxGrantBytes/c.size), mask)
	case p.Launch.Selected:
		c.plan(order, unknownInputsAndOutputs)
		err = c.allocate(r.thread, l.arena)
	default:
		c.plan(order, unknownInputs)
		err = c.allocate(r.thread, l.arena)
	}
	if err == nil {
		reply.copies = c.orders
	}
	return err
}

// outline returns a launch as far as it is known without its source: any argument that looks like memory may be touched all over.
func (l *launcher) outline(r *report, k *kernel) *pending {
	p := &pending{step: &step{Entry: Entry{Command: r.command(history.Run)}}}
	given := ranges{r.triple(launchGlobal), r.triple(launchLocal), int(min(r.args[launchDims], 3))}
	if k.rangesText == "" || k.ranges != given {
		k.ranges, k.rangesText = given, rangesText(given.global, given.local, given.dims)
	}
	p.Launch = &history.Launch{Number: r.number, Kernel: k.name, Detail: k.rangesText}
	for i, arg := range k.args {
		if o := arg.object; o != nil {
			all := span.Span{End: o.box.Len()} // even if it is read-only, which drivers do not enforce
			p.bind(i, "", o, extent{all, all})
		}
	}
	return p
}

func (p *pending) bind(arg int, name string, o *object, e extent) {
	region := history.Region{Allocation: o.ID, Box: o.box}
	p.Launch.Args = append(p.Launch.Args, history.Binding{Arg: arg, Name: name, Region: region, MayRead: e.read, MayWrite: e.written})
	p.objects = append(p.objects, o)
}

// describe fills in the recording, but for the contents of its memory.
func (l *launcher) describe(r *report, k *kernel, p *pending) error {
	b := l.builds.of(k.program)
	c := l.compile(b, p.Device)
	reach, err := c.kernel(k.name)
	if err != nil {
		return err
	}
	p.function, p.SourcePath, p.Folder, p.Packages = reach.kernel, b.path, b.workingDir, l.symbols.packages
	if v := c.carried[k.name]; v != nil && r.number > 1 {
		return fmt.Errorf("an earlier launch may have changed the program-scope variable %s, which cannot be read", v.Name)
	}
	params := reach.kernel.Params
	if len(k.args) != len(params) {
		return fmt.Errorf("the driver gives it %d parameters, and cldbg %d", len(k.args), len(params))
	}
	made := &launch.Recording{
		Files: c.files, Options: b.options, Kernel: k.name, Device: p.Device, PointerSizes: launch.PointerSizesOf(c.program.Unit.Pointers),
		Dims: int(r.args[launchDims]), Offset: r.triple(launchOffset), Global: r.triple(launchGlobal), Local: r.triple(launchLocal),
		Args: make([]launch.Arg, len(params)),
	}
	objects := make([]*object, len(params))
	for i, param := range params {
		if made.Args[i], objects[i], err = readArg(r.thread, l.memories, i, param, k.args[i]); err != nil {
			return fmt.Errorf("its argument %s %w", param.Name, err)
		}
	}
	p.Launch.Detail += scalarsText(made.Args)
	p.Launch.Args, p.objects, p.Launch.Reinterprets = nil, nil, reach.reinterprets
	var regions []*region
	for i, e := range reach.extents(made) {
		o, arg := objects[i], &made.Args[i]
		if o == nil {
			continue
		}
		p.bind(i, arg.Param.Name, o, e)
		part := &region{Span: o.box.Hull(), allocation: o.allocation, args: []int{i}, written: e.written.Len() > 0}
		if o.isImage() {
			part.image = &o.box
		} else if l.Trim && arg.Size > maxGrantedInputs {
			arg.Size, p.trimmedBy = e.needed(*arg), reach
			part.End = part.Start + arg.Size
		}
		regions = append(regions, part)
	}
	p.Recording, p.snapshot = made, &snapshot{arena: l.arena, regions: mergeOverlapping(regions, made.Args)}
	p.Launch.Pattern = reach.pattern(made)
	p.Faithful = (made.Local[0] != 0 || !reach.seesGroups) && !c.seesCldbg
	return nil
}

func (l *launcher) onesFor(t *thread, context word) word {
	if l.ones[context] == 0 {
		l.ones[context], _ = t.invoke(t.table[createBuffer], []word{math.MaxUint64}, context, readOnlyMemory|copyHostPointer, wordSize, t.at(0), 0)
	}
	return l.ones[context]
}

// releaseOnes lets a context that the program is releasing end.
func (l *launcher) releaseOnes(t *thread, context word) {
	if l.ones[context] != 0 && len(l.begun) == 0 {
		t.call(releaseMemory, l.ones[context])
		delete(l.ones, context)
	}
}

// after adds a launch to the history.
func (l *launcher) after(r *report) {
	k, p := l.kernels.get(r.thread, r.args[launchKernel]), l.begun[r.id]
	if p == nil {
		p = l.outline(r, k)
	}
	delete(l.begun, r.id)
	l.launches.Add(1)
	switch wrong, isWrong := errors.AsType[*sizeError](p.Err); {
	case r.status != 0:
		p.Failed, p.Err = true, fmt.Errorf("the driver refused it with %w", r.code())
		p.Faults = append(p.Faults, launchRefusal(r, l.schedule.queue(r.thread, r.args[launchQueue]), k, declarations(p.function)))
	case isWrong && p.Launch.Selected:
		c := &history.Command{Kind: history.Other, Call: calls[setKernelArg].name, Site: k.args[wrong.arg].site}
		name := argumentName(wrong.arg, declarations(p.function))
		c.Faults = []history.Fault{{
			Kind: diag.API, Severity: diag.SeverityError, Kernel: k.name, Subject: name,
			Message: fmt.Sprintf("%s of %s has the wrong size in launch %d: %s", name, k.name, r.number, wrong.flaw),
		}}
		l.pipeline.note(c)
		p.Explained = true
	case r.copyStatus != 0:
		p.Err = fmt.Errorf("copying its memory failed with %w", cl.Code(r.copyStatus))
	}
	if p.Err != nil {
		p.Recording, p.snapshot, p.Explained = nil, nil, p.Explained || p.Failed
	}
	if !p.Failed {
		l.place(r, p)
	}
	l.pipeline.push(p.step)
}

// abandon adds the launches that a process has died in. A kernel can crash it before the call has returned.
func (l *launcher) abandon() {
	for _, p := range slices.SortedFunc(maps.Values(l.begun), func(a, b *pending) int { return cmp.Compare(a.Launch.Number, b.Launch.Number) }) {
		if p.Err != nil {
			p.Recording, p.snapshot = nil, nil
		}
		p.Order.Gated = true // its order is not known
		l.launches.Add(1)
		l.pipeline.push(p.step)
	}
}

// place gives a launch its order, and notes what it does to memory.
func (l *launcher) place(r *report, p *pending) {
	q, order := l.schedule.enqueue(r)
	p.Queue, p.Order = q.id, order
	var current []bool
	if p.snapshot != nil {
		current = p.snapshot.isCurrent()
	}
	for i, b := range p.Launch.Args {
		if b.MayWrite.Len() > 0 {
			p.objects[i].contents.change(order, b.Place(span.Set{b.MayWrite}).Hull())
		}
	}
	if p.snapshot != nil {
		p.snapshot.keep(order, current)
	}
}

// refusedArgument adds a failed clSetKernelArg to the history.
func (l *launcher) refusedArgument(r *report) {
	const programDevices = 0x1163
	k, i := l.kernels.get(r.thread, r.args[0]), int(r.args[1])
	var function *ir.Func
	if used := wordsOf(r.thread.infoBytes(getProgramInfo, k.program, programDevices)); len(used) > 0 {
		if reach, err := l.compile(l.builds.of(k.program), l.schedule.devices.of(r.thread, used[0])).kernel(k.name); err == nil {
			function = reach.kernel
		}
	}
	var reason string
	switch {
	case k.name == "":
		reason = "it was not given a kernel"
	case i >= len(k.args):
		reason = "the kernel has " + diag.Count(len(k.args), "parameter")
	case function != nil && i < len(function.Params) && r.slot == setKernelArg:
		reason = sizeFlaw(function.Params[i].Type, r.args[2])
	}
	name := argumentName(i, declarations(function))
	fault := refusal(r, fmt.Sprintf("%s of %s of %s", r.name, name, k.name), reason)
	fault.Kernel, fault.Subject = k.name, name
	c := r.command(history.Other)
	c.Faults = []history.Fault{fault}
	l.pipeline.note(c)
}
