package capture

import (
	"net"
	"slices"
	"strings"

	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/history"
	"github.com/cldbg/cldbg/launch/span"
)

// A process is one of the program's. One goroutine reads its reports, in the order of its calls.
type process struct {
	*server
	arena    *arena
	schedule *schedule
	memories *memories
	builds   *builds
	kernels  kernels
	watcher  *watcher
	symbols  *symbolizer

	firstThread word        // to enqueue a command
	lent        []span.Span // host memory that a device may write with no read command
}

// follow reads a process's reports until it has gone.
func (s *server) follow(conn net.Conn) {
	t := meet(conn)
	reports, err := newRing(t)
	if err != nil {
		s.cancel(err)
		return
	}
	defer reports.close()
	p := &process{
		server: s, arena: &arena{}, schedule: newSchedule(&s.ids), builds: newBuilds(s.folder), kernels: kernels{},
		memories: &memories{ids: &s.ids, objects: map[word]*object{}, created: s.pipeline.note, host: -s.ids.processes.next()},
		watcher:  &watcher{fault: s.pipeline.note},
	}
	l := &launcher{process: p, begun: map[word]*pending{}, ones: map[word]word{}, followed: map[string]int{}}
	p.symbols = &symbolizer{pid: t.pid, layer: s.layer, modules: map[string]*module{}, sites: map[[stackDepth]word]history.Site{}}
	for r := new(report); r.next(reports); {
		if r.mode&revokes != 0 {
			l.grants.revoke()
		}
		r.site = p.symbols.site(r.stack)
		reply := answer{args: r.args}
		if r.before != 0 {
			p.before(l, r, &reply)
		} else {
			p.after(l, r)
		}
		if r.thread != nil {
			reply.watching = len(p.watcher.writes) > 0
			t.leave(reply)
		}
	}
	l.abandon()
	s.pipeline.retire(p.arena)
}

func (p *process) before(l *launcher, r *report, reply *answer) {
	switch r.slot {
	case enqueueKernel:
		l.before(r, reply)
	case buildProgram, compileProgram:
		p.builds.begin(r, reply)
	case releaseContext:
		l.releaseOnes(r.thread, r.args[0])
	default:
		p.watcher.overwrite(r.thread, decoder{r, p.memories}.decode().to.region)
	}
}

func (p *process) after(l *launcher, r *report) {
	isCommand := r.index("q") >= 0
	if isCommand {
		p.noteThread(r.threadID)
	}
	switch {
	case r.slot == enqueueKernel:
		l.after(r)
	case isCommand:
		p.transfer(r)
	case r.slot == buildProgram || r.slot == compileProgram:
		p.builds.end(r)
	case r.status != 0 && (r.slot == setKernelArg || r.slot == setKernelArgSVM):
		l.refusedArgument(r)
	case r.status != 0: // programs try what memory they can get, and see what a query answers
	case r.slot == exiting:
		p.pipeline.awaitLaunches()
	case r.slot == createQueue || r.slot == createQueueWithProperties:
		delete(p.schedule.queues, r.result)
		p.schedule.queue(r.thread, r.result)
	case r.slot == getExtension || r.slot == getPlatformExtension:
		p.noteExtension(r)
	default:
		p.noteLending(r)
		p.schedule.learn(r)
		p.memories.note(r)
		p.kernels.note(r, p.memories)
		p.builds.note(r)
	}
	if r.blocks() || r.slot == finish || r.slot == waitForEvents || r.slot == eventComplete {
		p.watcher.settle(r.thread, p.schedule.seen)
	}
}

// noteExtension follows a program that looks up a function, whose calls the layer does not see.
func (p *process) noteExtension(r *report) {
	name := r.thread.peekText(r.args[r.index("R")-1])
	hidesLaunches := strings.HasPrefix(name, "clEnqueueCommandBuffer")
	if r.result == 0 || !hidesLaunches && !strings.HasPrefix(name, "clEnqueueWaitSemaphores") {
		return
	}
	p.schedule.blind = true
	c := r.command(history.Other)
	c.Faults = []history.Fault{{
		Kind: diag.Unchecked, Severity: diag.SeverityWarning, Subject: name,
		Message: "not checked: unwritten bytes, races between commands, and any launch in a command buffer, since the program may call " + name,
	}}
	p.pipeline.note(c)
}

func (p *process) noteThread(id word) {
	if p.firstThread == 0 {
		p.firstThread = id
	}
	if id != p.firstThread {
		p.threaded.Store(true)
	}
}

// noteLending keeps the host memory that a buffer uses as its own, or that a map has given.
func (p *process) noteLending(r *report) {
	var lent span.Span
	switch {
	case r.slot == createBuffer && r.args[1]&useHostPointer != 0:
		lent = span.Line(r.args[3], r.args[2]).Hull()
	case r.slot == mapBuffer && r.args[2] == 0:
		lent = span.Line(r.result, r.args[5]).Hull()
	default:
		return
	}
	if !slices.Contains(p.lent, lent) {
		p.lent = append(p.lent, lent)
	}
}

// transfer adds a command other than a launch to the history.
func (p *process) transfer(r *report) {
	d := decoder{r, p.memories}
	t := d.decode()
	c := r.command(t.kind)
	if c.Failed {
		c.Faults = []history.Fault{transferRefusal(r, t)}
		p.pipeline.note(c)
		return
	}
	q, order := p.schedule.enqueue(r)
	c.Queue, c.Order = q.id, order
	if r.slot == enqueueNativeKernel {
		p.nativeKernel(r, c)
	}
	if t.kind == history.Other {
		return
	}
	d.noteMapping(&t, c)
	p.noteLending(r)
	c.From, c.To = t.from.region, t.to.region
	if a := t.to.allocation; a != nil && c.To != nil {
		a.contents.change(order, c.To.Hull())
		if len(a.unwritten) > 0 && t.kind != history.Copy { // which may bring unwritten bytes
			a.unwritten = a.unwritten.Minus(c.To.Set())
		}
	}
	p.pipeline.note(c)
	if !r.blocks() && t.kind != history.Map {
		p.watcher.note(r.thread, c, func(s span.Span) bool { return slices.ContainsFunc(p.lent, s.Overlaps) })
	}
}

// nativeKernel takes a function of the host's to write all the memory that it is given, at a time that is not known.
func (p *process) nativeKernel(r *report, c *history.Command) {
	const count, list = 4, 5
	for _, handle := range r.thread.peekWords(r.args[list], r.args[count]) {
		if o := p.memories.object(r.thread, handle); o != nil {
			o.contents.change(c.Order, o.box.Hull())
			write := *c
			write.Kind, write.To, write.Order.Gated = history.Write, o.part(span.Line(0, o.box.Len())), true
			p.pipeline.note(&write)
		}
	}
}
