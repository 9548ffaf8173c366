package cl

import (
	"bytes"
	"cmp"
	"regexp"
	"strings"
)

// A batchRun is the worker's side of one batch. It waits for the device only at the end, and to sum up large memory.
type batchRun struct {
	*worker
	kernels map[kernelName]*boundKernel
	sums    []string
	copies  map[int][]byte // of the small memories, by their place in sums
	room    []byte         // for more of them
	release []func()

	settings string // the options that decide the environment now
	leave    func()
}

var workerOption = regexp.MustCompile(SafeBuild + "|" + QuickBuild)

type kernelName struct {
	program uint64
	name    string
}

// A boundKernel has the arguments of its last launch.
type boundKernel struct {
	handle
	settings string // those of its options that speak to the worker
	args     []wireArg
}

func (a wireArg) equal(b wireArg) bool {
	return bytes.Equal(a.Value, b.Value) && a.Local == b.Local && a.Memory == b.Memory && a.Offset == b.Offset && a.Size == b.Size && a.Sampler == b.Sampler
}

// runBatch runs the steps of a batch, and fills in r. The caller holds the worker's memory.
func (w *worker) runBatch(b *batch, r *reply) error {
	d := w.driver
	run := &batchRun{worker: w, kernels: map[kernelName]*boundKernel{}, copies: map[int][]byte{}, room: d.copyRoom, leave: func() {}}
	defer w.output.take()
	defer func() { run.leave() }()
	var err error
	for i := 0; i < len(b.Steps) && err == nil; i++ {
		err = run.step(b.Steps[i])
	}
	r.Left = map[uint64][]byte{}
	for i := 0; i < len(b.Logs) && err == nil; i++ {
		log := w.memory[b.Logs[i]]
		r.Left[b.Logs[i]] = make([]byte, log.Size)
		err = log.readLater(r.Left[b.Logs[i]])
	}
	finished := d.Finish(d.queue)
	for _, release := range run.release {
		release()
	}
	for i, data := range run.copies {
		run.sums[i] = Checksum(data)
	}
	r.Sums = run.sums
	return cmp.Or(err, finished.during("running %d launches", len(b.Steps)))
}

func (b *batchRun) step(s step) error {
	d, l := b.driver, s.Launch
	for _, stored := range l.Store {
		if err := b.fill(stored); err != nil {
			return err
		}
	}
	kernel, err := b.kernel(s)
	if err != nil {
		return err
	}
	b.enter(kernel.settings)
	if code := d.EnqueueNDRangeKernel(d.queue, kernel.handle, uint32(l.Dims), sizes(l.Offset), sizes(l.Global), sizes(l.Local), 0, nil, nil); code != 0 {
		return code.during("launching %s %s", s.Kernel, l.shape())
	}
	for _, name := range s.Sums {
		if err := b.sum(b.memory[name]); err != nil {
			return err
		}
	}
	return nil
}

// enter changes the environment, once the driver has read it for the steps so far.
func (b *batchRun) enter(settings string) {
	if settings != b.settings {
		_ = b.driver.Finish(b.driver.queue) // a failure shows again at the end
		b.leave()
		b.settings, b.leave = settings, b.environment.enter(b.driver.facts, settings)
	}
}

func (b *batchRun) fill(s inlined) error {
	if b.memory[s.Memory] == nil {
		made, err := b.driver.allocate(s.Layout)
		if err != nil {
			return err
		}
		b.memory[s.Memory] = made
	}
	return b.memory[s.Memory].storeLater(s.Data)
}

// kernel returns a step's kernel with its arguments set.
func (b *batchRun) kernel(s step) (*boundKernel, error) {
	name := kernelName{s.Program, s.Kernel}
	k := b.kernels[name]
	if k == nil {
		program := b.program(s.Program)
		made, err := b.driver.kernel(program.handle, s.Kernel)
		if err != nil {
			return nil, err
		}
		k = &boundKernel{handle: made, settings: strings.Join(workerOption.FindAllString(program.options, -1), " ")}
		b.kernels[name], b.release = k, append(b.release, func() { b.driver.ReleaseKernel(made) })
	}
	for i, arg := range s.Launch.Args {
		if k.args != nil && k.args[i].equal(arg) {
			continue
		}
		release, code := b.bind(k.handle, uint32(i), arg)
		b.release = append(b.release, release)
		if code != 0 {
			return nil, code.during("setting argument %d of %s", i, s.Kernel)
		}
	}
	k.args = s.Launch.Args
	return k, nil
}

func (b *batchRun) sum(a *allocation) error {
	at := len(b.sums)
	b.sums = append(b.sums, "")
	if a.Size > maxInlined || a.Image != nil {
		return a.read(0, a.Size, func(data []byte) { b.sums[at] = Checksum(data) })
	}
	if uint64(len(b.room)) < a.Size {
		b.driver.copyRoom = make([]byte, max(2*len(b.driver.copyRoom), 4*maxInlined))
		b.room = b.driver.copyRoom
	}
	b.copies[at], b.room = b.room[:a.Size], b.room[a.Size:]
	return a.readLater(b.copies[at])
}
