package cl

import (
	"bytes"
	"context"
	"slices"
)

// A Trial is a job whose result is expected. Many run in one request, with no wait between them.
type Trial struct {
	// Job is shared by the trials that differ only in their Args. It is neither split nor fresh, and its groups are equal.
	Job  *Job
	Args []TrialArg // one for each of the job's

	// Log is the argument that is made pristine only for the job's first trial in a batch, and read after the last.
	Log int
}

// A TrialArg is what one trial puts in place of its job's Value or Data, if that is not nil.
type TrialArg struct {
	Data []byte

	// Before is the Checksum of all that the memory holds. If it is given, memory on the device that has that checksum serves.
	Before string
	// After is the checksum that the trial should leave, or "" if any will do.
	After string
}

// An Outcome is what a batch of trials gives.
type Outcome struct {
	// Agreed counts the first trials, which left what was expected. Each later one may have had wrong inputs.
	Agreed int
	Logs   map[*Job][]byte
}

// What stays on the device between batches, at most.
const (
	maxPooled      = 512
	maxPooledBytes = 256 << 20

	// coldAfter is the number of trials after which contents that none has used give way to others.
	coldAfter = 32
)

// A Batcher runs batches of trials. A trial's output mostly is a later one's input, and then never leaves the device.
type Batcher struct {
	client *Client
	pool   *pool
}

// NewBatcher returns a Batcher on the client's device.
func NewBatcher(client *Client) *Batcher { return &Batcher{client: client} }

// Run runs the trials in order. Cancelling ctx kills the worker.
func (b *Batcher) Run(ctx context.Context, trials []Trial) (Outcome, error) {
	if err := b.client.takeTurn(ctx); err != nil {
		return Outcome{}, err
	}
	defer b.client.endTurn()
	return use(ctx, b.client, func(l *link) (Outcome, error) {
		stopWatching := context.AfterFunc(ctx, func() { l.stop(errInterrupted) })
		defer stopWatching()
		if b.pool == nil || b.pool.link != l {
			b.pool = &pool{link: l}
		}
		outcome, err := b.pool.run(trials)
		if err != nil {
			l.stop(errInterrupted) // nobody knows what it holds now
		}
		return outcome, err
	})
}

// A pool is the memory that one worker holds for trials.
type pool struct {
	link    *link
	members []*pooled
	trials  int // so far
	first   int // of the current batch
}

type pooled struct {
	name   uint64
	layout layout
	sum    string // of what it holds once the trials so far have run as expected, or ""
	used   int    // the trial that last used it
	isLog  bool   // of the current batch
}

func (l layout) equal(other layout) bool {
	sameImage := l.Image == other.Image || l.Image != nil && other.Image != nil && *l.Image == *other.Image
	return l.Size == other.Size && l.Scratch == other.Scratch && l.Access == other.Access && sameImage && bytes.Equal(l.Fill, other.Fill)
}

// A batched job has its program and its log.
type batched struct {
	program *program
	log     *pooled
}

func (p *pool) run(trials []Trial) (Outcome, error) {
	l, jobs := p.link, map[*Job]*batched{}
	req := request{Op: opRun, Launch: launch{Free: p.trim()}, Batch: &batch{Steps: make([]step, len(trials))}}
	p.first = p.trials + 1
	expected := make([][]string, len(trials))
	for i, t := range trials {
		job := jobs[t.Job]
		if job == nil {
			job = &batched{program: l.acquire(t.Job.Source, t.Job.Options, false)}
			defer l.releaseProgram(job.program)
			jobs[t.Job] = job
		}
		var err error
		if req.Batch.Steps[i], expected[i], err = p.step(t, job); err != nil {
			return Outcome{}, err
		}
	}
	for _, job := range jobs {
		if err := job.program.wait(context.Background()); err != nil {
			return Outcome{}, err
		}
		req.Batch.Logs, job.log.isLog = append(req.Batch.Logs, job.log.name), false
	}
	r, err := l.call(context.Background(), req, nil, nil)
	if err != nil {
		return Outcome{}, err
	}
	outcome, sums := Outcome{Logs: map[*Job][]byte{}}, r.Sums
	for key, job := range jobs {
		outcome.Logs[key] = r.Left[job.log.name]
	}
	for _, want := range expected {
		if !slices.Equal(sums[:len(want)], want) {
			for _, m := range p.members {
				m.sum = ""
			}
			break
		}
		outcome.Agreed, sums = outcome.Agreed+1, sums[len(want):]
	}
	return outcome, nil
}

// step puts a trial in the worker's terms, and returns the checksums that it should give.
func (p *pool) step(t Trial, job *batched) (s step, expected []string, err error) {
	p.trials++
	s = step{Program: job.program.name, Kernel: t.Job.Kernel, Launch: t.Job.ranges()}
	s.Launch.Args = make([]wireArg, len(t.Args))
	held := make([]*pooled, len(t.Args))
	for i, arg := range t.Job.Args {
		alias := slices.IndexFunc(t.Job.Args, func(other Arg) bool { return other.Memory == arg.Memory })
		switch {
		case arg.Memory == nil:
			if t.Args[i].Data != nil {
				arg.Value = t.Args[i].Data
			}
			s.Launch.Args[i] = arg.wire(0)
			continue
		case alias < i:
			held[i] = held[alias]
		case i == t.Log && job.log != nil:
			held[i] = job.log
		default:
			if held[i], err = p.place(arg.Memory, t.Args[i], &s.Launch); err != nil {
				return s, nil, err
			}
		}
		s.Launch.Args[i] = arg.wire(held[i].name)
	}
	job.log = held[t.Log]
	job.log.isLog = true
	for i, m := range held {
		if m == nil || t.Job.Args[i].Unchanged || slices.Contains(s.Sums, m.name) {
			continue
		}
		m.sum = t.Args[i].After
		if m.sum != "" {
			s.Sums, expected = append(s.Sums, m.name), append(expected, m.sum)
		}
	}
	return s, expected, nil
}

// place returns memory that has an argument's contents when the trial starts, and that its other arguments do not use.
func (p *pool) place(m *Memory, arg TrialArg, to *launch) (*pooled, error) {
	data, shape := arg.Data, m.layout()
	if data == nil {
		data = m.Data
	}
	travelsAhead := len(data) > maxInlined
	var spare *pooled
	for _, member := range p.members {
		if member.used == p.trials || member.isLog || !member.layout.equal(shape) {
			continue
		}
		if member.sum == arg.Before && arg.Before != "" {
			member.used = p.trials
			return member, nil
		}
		isCold := member.sum == "" || member.used < p.trials-coldAfter
		if spare == nil && isCold && (member.used < p.first || !travelsAhead) {
			spare = member
		}
	}
	if spare == nil {
		p.link.lastName++
		spare = &pooled{name: p.link.lastName, layout: shape}
		p.members = append(p.members, spare)
	}
	spare.sum, spare.used = arg.Before, p.trials
	if !travelsAhead {
		to.Store = append(to.Store, inlined{spare.name, shape, data})
		return spare, nil
	}
	_, err := p.link.call(context.Background(), request{Op: opStore, Memory: spare.name, Layout: shape}, bytes.NewReader(data), nil)
	return spare, err
}

// trim gives up the memory that was used longest ago, if there is too much, and returns its names.
func (p *pool) trim() (freed []uint64) {
	slices.SortFunc(p.members, func(a, b *pooled) int { return b.used - a.used })
	var size uint64
	for i, m := range p.members {
		size += m.layout.Size
		if m.used < p.first && (size > maxPooledBytes || i >= maxPooled) {
			freed, p.members[i] = append(freed, m.name), nil
		}
	}
	p.members = slices.DeleteFunc(p.members, func(m *pooled) bool { return m == nil })
	return freed
}
