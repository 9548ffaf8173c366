package pass

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/cldbg/cldbg/instrument"
	"github.com/cldbg/cldbg/instrument/recorder"
	"github.com/cldbg/cldbg/launch"
	"github.com/cldbg/cldbg/profile"
)

// logRoom is the most events that one run logs, which bounds the memory of a profile.
const logRoom = 1 << 22

// An examiner logs the events of a sample of groups, as many at a time as fit, and has their lanes compared.
// A history that does not fit goes on in the next run, from where the comparison stopped.
type examiner struct {
	profile.Measured
	profiler Profiler
	warp     int
	log      *recorder.Log
	job      *run   // once its build has been compared with the survey's
	guess    uint64 // the events of a work-item, until a run has shown them
	long     bool   // the launch takes longer than vouching by one group
	queue    []*loggedGroup

	examined uint64 // warps
	late     bool   // the time ran out
}

type loggedGroup struct {
	rank  uint64
	lanes []profile.Stream
	into  *profile.Warps
	begun bool
}

func streamsOf(l *launch.Launch, group uint64) (lanes []profile.Stream) {
	for _, item := range profile.ItemsOf(l, group) {
		lanes = append(lanes, profile.Stream{Item: item})
	}
	return lanes
}

func newExaminer(p Profiler, c counted, warp int) *examiner {
	m := c.Measured
	const slack = 4 // over the mean, for a work-item whose total is not known yet
	l, events := p.runner.Launch(), m.Layout.TotalEvents(m.Counts)
	m.Sample, m.Spare = profile.NewWarps(m.Layout), profile.NewWarps(m.Layout)
	e := &examiner{Measured: m, profiler: p, warp: warp, long: c.isLong()}
	longest := float64(events) * float64(m.Counts.MaxSteps) / float64(max(m.Layout.TotalSteps(m.Counts), 1))
	e.guess = min(uint64(longest*1.05), slack*events/l.Items()) + 4

	queued := map[uint64]bool{}
	enqueue := func(group uint64, into *profile.Warps) {
		if !queued[group] {
			queued[group], e.queue = true, append(e.queue, &loggedGroup{rank: group, lanes: streamsOf(l, group), into: into})
		}
	}
	for _, group := range profile.Sample(l, events) {
		enqueue(group, m.Sample)
	}
	for _, item := range m.Layout.Witnesses(m.Counts) {
		enqueue(l.GroupOf(min(item, l.Items()-1)), m.Spare)
	}
	return e
}

// examine runs until the queue is empty, or the time for a pass is up.
func (e *examiner) examine(ctx context.Context) error {
	e.log = &recorder.Log{}
	var start time.Time
	for len(e.queue) > 0 && !e.late {
		batch := e.nextBatch()
		if err := e.run(ctx, batch); err != nil {
			return err
		}
		if start.IsZero() { // building does not count
			start = time.Now()
		}
		if err := e.compare(batch); err != nil {
			return err
		}
		e.queue = append(slices.DeleteFunc(batch, e.conclude), e.queue...)
		e.late = len(e.queue) > 0 && time.Since(start) > e.profiler.runner.options.Timeout
	}
	return nil
}

// nextBatch takes from the queue the groups that fit in the log. The first always does, with a share for each lane.
func (e *examiner) nextBatch() (batch []*loggedGroup) {
	l := e.profiler.runner.Launch()
	if e.job == nil {
		e.log.Room = min(logRoom, uint64(len(e.queue))*l.GroupSize()*(recorder.LogHead+e.guess)+logRoom/16)
	}
	e.log.Clear(l)
	e.queue = slices.DeleteFunc(e.queue, func(g *loggedGroup) bool {
		wanted := func(s *profile.Stream) uint64 {
			if g.begun {
				return s.Total - s.Done
			}
			return e.guess
		}
		most := e.log.Room
		for ; !e.log.Add(g.rank, g.lanes, func(s *profile.Stream) uint64 { return min(wanted(s), most) }); most = most * 3 / 4 {
			if len(batch) > 0 {
				return false
			}
		}
		batch = append(batch, g)
		return true
	})
	return batch
}

// run logs a batch. Only its own groups are launched, if they do not depend on the others and the build has been vouched for.
func (e *examiner) run(ctx context.Context, batch []*loggedGroup) error {
	counter := &recorder.Profile{Leaves: e.log, Sound: e.profiler.sound}
	read := func(done finished) error { return e.log.Read(done.bulk) }
	if e.job == nil && e.long && e.profiler.groupsStandAlone() {
		e.job = e.vouchByGroup(ctx, counter, batch[0].rank)
	}
	if e.job == nil {
		return e.profiler.query(ctx, counter, func(done finished, job *run) error {
			e.job = job
			return read(done)
		})
	}
	e.profiler.runner.options.Progress("comparing the lanes of warps")
	job := *e.job
	e.log.Alone = e.profiler.groupsStandAlone()
	job.settings = e.log.Settings(job.settings)
	return e.profiler.runner.execute(ctx, &job, read)
}

// vouchByGroup returns a job of the log's build if one group's outputs are the survey's. Otherwise the whole launch must decide.
func (e *examiner) vouchByGroup(ctx context.Context, counter *recorder.Profile, group uint64) *run {
	r, known, batch := e.profiler.runner, e.profiler.runner.known(), *e.log
	job, err := r.rewrite(ctx, instrument.Plan{Recorder: counter, Detail: known.detail()})
	if err != nil || known.baseline == nil {
		return nil
	}
	defer func() { *e.log = batch }()
	lanes := streamsOf(job.launch, group)
	e.log.Clear(job.launch)
	e.log.Add(group, lanes, func(*profile.Stream) uint64 { return 1 })
	e.log.Alone, job.settings.Budget = true, known.budget
	got, want := job, *known.baseline.survey.untagged
	got.settings, want.settings.OneGroup, want.settings.Item = e.log.Settings(job.settings), true, lanes[0].Item
	if found, err := known.baseline.comparer.compareJobs(ctx, &want, &got); found != nil || err != nil {
		return nil
	}
	return &job
}

// compare goes through what a run has logged.
func (e *examiner) compare(batch []*loggedGroup) error {
	warps := map[*profile.Warps][][]profile.Stream{}
	for _, g := range batch {
		warps[g.into] = slices.AppendSeq(warps[g.into], slices.Chunk(g.lanes, e.warp))
	}
	return cmp.Or(e.Sample.AddAll(warps[e.Sample]), e.Spare.AddAll(warps[e.Spare]))
}

// conclude reports whether all of a group's events have been compared.
func (e *examiner) conclude(g *loggedGroup) (finished bool) {
	g.begun, finished = true, true
	for i := range g.lanes {
		g.lanes[i].Events = nil
		finished = finished && g.lanes[i].Done == g.lanes[i].Total
	}
	if finished && g.into == e.Sample {
		e.examined += uint64((len(g.lanes) + e.warp - 1) / e.warp)
	}
	return finished
}
