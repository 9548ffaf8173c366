package cl

import (
	"cmp"
	"fmt"
	"time"
	"unsafe"

	"github.com/cldbg/cldbg/device"
)

// readSmall queues reads of the small memories that a job may have written into its reply, which saves an exchange for each.
func (w *worker) readSmall(args []wireArg, r *reply) (err error) {
	const maxReturned = 16 << 10
	r.Left = map[uint64][]byte{}
	for _, arg := range args {
		if a := w.memory[arg.Memory]; err == nil && arg.Writes && a.Image == nil && a.Size > 0 && a.Size <= maxReturned && r.Left[arg.Memory] == nil {
			r.Left[arg.Memory] = make([]byte, a.Size)
			err = a.readLater(r.Left[arg.Memory])
		}
	}
	return err
}

// run makes the memory pristine, runs the kernel, and fills in r.
func (w *worker) run(req request, r *reply) error {
	for _, name := range req.Launch.Free {
		w.release(name)
	}
	w.memoryMu.Lock()
	defer w.memoryMu.Unlock()
	if req.Batch != nil {
		return w.runBatch(req.Batch, r)
	}
	d := w.driver
	for _, s := range req.Launch.Store {
		a, err := d.allocateWith(s.Layout, s.Data)
		if err != nil {
			return err
		}
		w.memory[s.Memory] = a
	}
	for _, name := range req.Launch.Restore {
		if err := w.memory[name].restore(); err != nil {
			return err
		}
	}
	for _, arg := range req.Launch.Args {
		if arg.Writes {
			if err := w.memory[arg.Memory].backUp(); err != nil {
				return err
			}
		}
	}
	program := w.program(req.Program)
	defer w.environment.enter(d.facts, program.options)()
	kernel, err := d.kernel(program.handle, req.Kernel)
	if err != nil {
		return err
	}
	defer d.ReleaseKernel(kernel)
	for i, arg := range req.Launch.Args {
		release, code := w.bind(kernel, uint32(i), arg)
		defer release()
		if code != 0 {
			return code.during("setting argument %d of %s", i, req.Kernel)
		}
	}
	w.output.take() // what the compiler printed is not the kernel's
	defer func() { r.Result.Output, r.Result.OutputCut = w.output.take() }()
	started := req.ID
	if req.Launch.Repeats {
		started = 0
	}
	once := func(part launch) (time.Duration, error) {
		event, code := w.enqueue(kernel, part, started)
		if code != 0 {
			return 0, code.during("launching %s %s", req.Kernel, req.Launch.shape())
		}
		defer d.ReleaseEvent(event)
		unread := w.readSmall(req.Launch.Args, r) // before the wait, which then serves both
		elapsed, code := d.await(event)
		started = 0
		r.Result.KernelTime += elapsed
		r.Result.Longest = max(r.Result.Longest, elapsed)
		if code != 0 {
			r.Broken = true // after a fault on a GPU, every later call in the context fails too
			return 0, &Error{Op: "running " + req.Kernel, Code: code, Running: true}
		}
		return elapsed, unread
	}
	if req.Launch.hasUnequalGroups() {
		return runUnequal(req.Launch, once)
	}
	split := req.Launch.Split
	if split == nil {
		_, err = once(req.Launch)
		return err
	}
	announce := func(words []byte) error {
		buffer := w.memory[req.Launch.Args[split.Arg].Memory].buffer
		code := d.EnqueueWriteBuffer(d.queue, buffer, blocking, uintptr(split.Offset), uintptr(len(words)), &words[0], 0, nil, nil)
		return code.during("splitting the launch of %s", req.Kernel)
	}
	return runSplit(req.Launch, announce, func(global [3]uint64) (time.Duration, error) {
		box := req.Launch
		box.Global = global
		return once(box)
	})
}

// bind sets one argument. The caller releases what it made once the kernel has run.
func (w *worker) bind(kernel handle, index uint32, arg wireArg) (release func(), code Code) {
	const (
		addressNone   = 0x1130
		filterNearest = 0x1140
		bufferRegion  = 0x1220
	)
	d := w.driver
	release = func() {}
	var object handle
	switch {
	case len(arg.Value) > 0:
		return release, d.SetKernelArg(kernel, index, uintptr(len(arg.Value)), unsafe.Pointer(&arg.Value[0]))
	case arg.Local > 0:
		return release, d.SetKernelArg(kernel, index, uintptr(arg.Local), nil)
	case arg.IsSampler:
		s := arg.Sampler
		object = d.CreateSampler(d.context, bit(s.Normalized), addressNone+uint32(s.Addressing), filterNearest+bit(s.Linear), &code)
		release = func() { d.ReleaseSampler(object) }
	case arg.Memory != 0 && arg.Size == w.memory[arg.Memory].Size:
		object = w.memory[arg.Memory].object
	case arg.Memory != 0:
		region := [2]uintptr{uintptr(arg.Offset), uintptr(arg.Size)}
		object = d.CreateSubBuffer(w.memory[arg.Memory].object, 0, bufferRegion, &region, &code)
		release = func() { d.ReleaseMemObject(object) }
	}
	if code != 0 {
		return func() {}, code
	}
	return release, d.SetKernelArg(kernel, index, unsafe.Sizeof(object), unsafe.Pointer(&object))
}

func bit(b bool) uint32 {
	if b {
		return 1
	}
	return 0
}

// enqueue starts the kernel and tells the client of a call, unless that is 0, when it begins: a crash before that is the compiler's.
//
// PoCL compiles it for its group size only now, on a thread of its own, so there an event callback
// tells, and a user event holds the kernel back until that is in place. Other drivers may put off
// the callback until the kernel has ended.
func (w *worker) enqueue(kernel handle, l launch, call uint64) (event handle, code Code) {
	const complete, running = 0, 1
	d := w.driver
	enqueue := func(waits uint32, wait *handle) Code {
		return d.EnqueueNDRangeKernel(d.queue, kernel, uint32(l.Dims), sizes(l.Offset), sizes(l.Global), sizes(l.Local), waits, wait, &event)
	}
	if call == 0 || !d.facts.Quirks().Has(device.CompilesAtLaunch) {
		if call != 0 {
			w.send(reply{ID: call, Started: true}, nil)
		}
		code = enqueue(0, nil)
		return event, code
	}
	gate := d.CreateUserEvent(d.context, &code)
	if code != 0 {
		return 0, code
	}
	defer d.ReleaseEvent(gate)
	code = enqueue(1, &gate)
	if code == 0 {
		code = d.SetEventCallback(event, running, w.onStart, uintptr(call))
	}
	opened := d.SetUserEventStatus(gate, complete)
	return event, cmp.Or(code, opened)
}

// sizes converts a range to size_t; all zeros is the null pointer.
func sizes(r [3]uint64) *[3]uintptr {
	if r == [3]uint64{} {
		return nil
	}
	return &[3]uintptr{uintptr(r[0]), uintptr(r[1]), uintptr(r[2])}
}

func (d *driver) await(event handle) (time.Duration, Code) {
	const (
		status  = 0x11D3
		started = 0x1282
		ended   = 0x1283
	)
	if code := d.Finish(d.queue); code != 0 {
		return 0, code
	}
	if code := info[Code](d.GetEventInfo, event, status); code < 0 {
		return 0, code
	}
	at := func(name uint32) uint64 { return info[uint64](d.GetEventProfilingInfo, event, name) }
	return time.Duration(at(ended) - at(started)), 0
}

func (l launch) shape() string {
	if l.Local == [3]uint64{} {
		return fmt.Sprintf("with global size %v", l.Global[:l.Dims])
	}
	return fmt.Sprintf("with global size %v and local size %v", l.Global[:l.Dims], l.Local[:l.Dims])
}
