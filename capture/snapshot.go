package capture

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/cldbg/cldbg/cl"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/launch"
)

// The arguments of clEnqueueNDRangeKernel.
const (
	launchQueue = iota
	launchKernel
	launchDims
	launchOffset
	launchGlobal
	launchLocal
	launchWaitCount
	launchWaitList
)

var errNeverStarted = errors.New("the program ended before the launch could start")

// A snapshot copies a launch's memory as the kernel will find it. The copies wait for what the kernel
// would have waited for, and the kernel waits for a gate, which opens once they have been read.
type snapshot struct {
	Launch
	queue, gate word
	copies      []staged
}

// A staged copy of a region is in a buffer of our own, since the program's may forbid the host to read it.
type staged struct {
	region
	buffer, mapping word
	mapped          word // an event
}

// onLaunch makes the program's clEnqueueNDRangeKernel call, and captures the launch if it is wanted.
func (s *server) onLaunch(t *thread) word {
	const kernelName = 0x1190
	l := Launch{Number: t.number, Kernel: t.infoText(getKernelInfo, t.args[launchKernel], kernelName)}
	dims := t.args[launchDims]
	// OpenCL refuses such a call, or it has no work-items.
	if l.Kernel == "" || dims < 1 || dims > 3 || slices.Contains(t.peekWords(t.args[launchGlobal], dims), 0) || !s.wants(l.Kernel) {
		return t.proceed()
	}
	l.Device = s.deviceOf(t, t.args[launchQueue])
	shot := &snapshot{Launch: l, queue: t.args[launchQueue]}
	regions, err := s.describe(t, &shot.Launch)
	if err == nil {
		err = shot.begin(t, regions)
	}
	status := t.proceed()
	if refused := cl.Code(status); refused != 0 {
		err = fmt.Errorf("the driver refused it with %w", refused)
	}
	switch {
	case err != nil:
		s.refuse(l, err)
		shot.end(t)
	case t.openEvents:
		s.postpone(t, shot)
	default:
		s.finish(t, shot)
	}
	return status
}

// describe fills in l.Recording, but for the contents of the regions that it returns.
func (s *server) describe(t *thread, l *Launch) ([]region, error) {
	const kernelProgram = 0x1194
	b := s.buildOf(t, t.info(getKernelInfo, t.args[launchKernel], kernelProgram))
	c := s.compile(b, l.Device)
	if c.err != nil {
		return nil, c.err
	}
	kernels := c.program.Unit.Kernels()
	i := slices.IndexFunc(kernels, func(f *ir.Func) bool { return f.Name == l.Kernel })
	if i < 0 {
		return nil, fmt.Errorf("cldbg finds no such kernel in %s", b.main.Name)
	}
	if v := c.carried[l.Kernel]; v != nil && l.Number > 1 {
		return nil, fmt.Errorf("an earlier launch may have changed the program-scope variable %s, which cannot be read", v.Name)
	}
	args, regions, err := readArgs(t, t.args[launchKernel], kernels[i].Params)
	dims := t.args[launchDims]
	r := &launch.Recording{Files: c.files, Options: b.options, Kernel: l.Kernel, Dims: int(dims), Args: args, Device: l.Device}
	r.PointerSizes = launch.PointerSizesOf(c.program.Unit.Pointers)
	copy(r.Offset[:], t.peekWords(t.args[launchOffset], dims))
	copy(r.Global[:], t.peekWords(t.args[launchGlobal], dims))
	copy(r.Local[:], t.peekWords(t.args[launchLocal], dims))
	l.Recording, l.SourcePath = r, b.path
	return regions, err
}

// begin queues the copies, and changes t's launch to wait for the gate as well.
func (shot *snapshot) begin(t *thread, regions []region) error {
	const queueContext, eventQueue = 0x1090, 0x11D0
	waits := t.peekWords(t.args[launchWaitList], t.args[launchWaitCount])
	for _, event := range waits {
		// The program may flush that queue only after this call, which waits for it.
		if queue := t.info(getEventInfo, event, eventQueue); queue != 0 {
			t.call(flush, queue)
		}
	}
	context := t.info(getQueueInfo, shot.queue, queueContext)
	shot.gate = t.call(createUserEvent, context, 0)
	if shot.gate == 0 {
		return errors.New("the driver has no user events")
	}
	t.call(retainQueue, shot.queue)
	for _, r := range regions {
		shot.copies = append(shot.copies, staged{region: r})
		if code := shot.copies[len(shot.copies)-1].enqueue(t, context); code != 0 {
			return fmt.Errorf("copying %d bytes of its memory failed with %w", r.size, code)
		}
	}
	t.args[launchWaitCount], t.args[launchWaitList] = word(len(waits)+1), t.lend(append(waits, shot.gate))
	return nil
}

func (c *staged) enqueue(t *thread, context word) cl.Code {
	const inHostMemory, mapRead = 1 << 4, 1
	queue, waitCount, waitList := t.args[launchQueue], t.args[launchWaitCount], t.args[launchWaitList]
	var status word
	var out [scratchWords]word
	c.buffer, out = t.invoke(t.table[createBuffer], nil, context, inHostMemory, c.size, 0, t.at(0))
	if c.buffer == 0 {
		return cl.Code(out[0])
	}
	if c.image == nil || c.backing != 0 {
		status, out = t.invoke(t.table[copyBuffer], nil, queue, cmp.Or(c.backing, c.object), c.buffer, c.offset, 0, c.size, waitCount, waitList, t.at(0))
	} else {
		scratch := []word{0, 0, 0, 0, 1, 1, 1} // the event, the origin and the extent
		copy(scratch[4:], c.image.Axes())
		status, out = t.invoke(t.table[copyImageToBuffer], scratch, queue, c.object, c.buffer, t.at(1), t.at(4), 0, waitCount, waitList, t.at(0))
	}
	if code := cl.Code(status); code != 0 {
		return code
	}
	copied := out[0]
	defer t.call(releaseEvent, copied)
	c.mapping, out = t.invoke(t.table[mapBuffer], []word{copied}, queue, c.buffer, 0, mapRead, 0, c.size, 1, t.at(0), t.at(1), t.at(2))
	c.mapped = out[1]
	return cl.Code(out[2])
}

// ready reports whether finish would not have to wait.
func (shot *snapshot) ready(t *thread) bool {
	const executionStatus, complete = 0x11D3, 0 // errors are negative
	return !slices.ContainsFunc(shot.copies, func(c staged) bool {
		return int32(t.info(getEventInfo, c.mapped, executionStatus)) > complete
	})
}

// finish waits for the copies, hands the launch over, and lets the kernel start.
func (s *server) finish(t *thread, shot *snapshot) {
	defer shot.end(t)
	for _, c := range shot.copies {
		if status, _ := t.invoke(t.table[waitForEvents], []word{c.mapped}, 1, t.at(0)); cl.Code(status) != 0 {
			s.refuse(shot.Launch, fmt.Errorf("what it waited for failed with %w", cl.Code(status)))
			return
		}
		memory := &launch.Memory{Size: c.size, Data: t.peek(c.mapping, c.size)}
		for _, i := range c.args {
			arg := &shot.Recording.Args[i]
			arg.Memory, arg.Offset = memory, arg.Offset-c.offset
		}
	}
	if t.err != nil {
		s.refuse(shot.Launch, errNeverStarted)
		return
	}
	s.deliver(shot.Launch)
}

// end opens the gate and releases all that begin made.
func (shot *snapshot) end(t *thread) {
	if shot.gate == 0 {
		return
	}
	for _, c := range shot.copies {
		if c.mapped != 0 {
			t.invoke(t.table[unmapMemory], []word{c.mapped}, shot.queue, c.buffer, c.mapping, 1, t.at(0), 0)
			t.call(releaseEvent, c.mapped)
		}
		if c.buffer != 0 {
			t.call(releaseMemory, c.buffer)
		}
	}
	const complete = 0
	t.call(setUserEvent, shot.gate, complete)
	t.call(releaseEvent, shot.gate)
	t.call(releaseQueue, shot.queue)
}
