package pass

import (
	"bytes"
	"context"
	"slices"

	"github.com/cldbg/cldbg/cl"
	"github.com/cldbg/cldbg/findings"
	"github.com/cldbg/cldbg/instrument"
	"github.com/cldbg/cldbg/instrument/recorder"
	"github.com/cldbg/cldbg/launch"
	"github.com/cldbg/cldbg/launch/span"
	"github.com/cldbg/cldbg/record"
)

// A trial is the quick survey that serves all the launches of one shape.
type trial struct {
	runner   *Runner
	survey   *run
	job      cl.Job
	compared map[int]record.Freedom
	params   string // their checksum

	unwritten []span.Set // by argument, in the latest launch,
	bulk      []byte     // and the marks that say so
}

// newTrial returns nil if Survey would need more than one run for such a launch, clean or not.
func newTrial(ctx context.Context, r *Runner) *trial {
	d, err := r.resources.client.Device(ctx)
	if err != nil {
		return nil
	}
	survey, err := r.rewrite(ctx, instrument.Plan{Recorder: recorder.Survey{}})
	if err != nil {
		return nil
	}
	survey.settings = record.Settings{Budget: firstBudget, GiveUp: true}
	if r.options.watchdogOf(d) != 0 {
		survey.settings.Budget = watchedBudget
	}
	l, comparer := r.Launch(), newComparer(r.executor)
	job, probes := r.deviceJob(&survey, d)
	needsSecondOpinion := r.Table.MayHaveBarriers() && !comparer.seesAll()
	isSplit := job.Split != nil && l.GroupCount() > job.Split.Least
	spills := len(job.Args) != len(l.Args)+len(probes)
	if needsSecondOpinion || isSplit || spills || job.Fresh || l.HasUnequalGroups() || l.Guessed() || l.Kernel.Verbatim != nil {
		return nil
	}
	job.Split, job.Args[len(l.Args)+paramsProbe].Unchanged = nil, true
	return &trial{runner: r, survey: &survey, job: job, compared: comparer.freedoms, params: cl.Checksum(probes[paramsProbe].Memory.Data)}
}

// isDecidedBy reports whether the program's outputs are known for all that Survey would compare.
func (t *trial) isDecidedBy(c *Candidate) bool {
	for arg := range t.compared {
		if c.Sums[arg].After == "" {
			return false
		}
	}
	return true
}

func (t *trial) of(c *Candidate) cl.Trial {
	args := make([]cl.TrialArg, len(t.job.Args))
	own, probes := args[:len(c.Args)], args[len(c.Args):]
	for i, arg := range c.Args {
		own[i].Data = arg.Value
		if arg.Memory == nil {
			continue
		}
		own[i] = cl.TrialArg{Data: arg.Memory.Data, Before: c.Sums[i].Before}
		if _, compared := t.compared[i]; compared {
			own[i].After = c.Sums[i].After
		}
	}
	probes[paramsProbe].Before, probes[bulkProbe].Data = t.params, t.initialBulk(c.Args)
	return cl.Trial{Job: &t.job, Args: args, Log: len(own) + outProbe}
}

func (t *trial) initialBulk(args []launch.Arg) []byte {
	unwritten := make([]span.Set, len(args))
	for i, arg := range args {
		if arg.Memory != nil {
			unwritten[i] = arg.Memory.Unwritten
		}
	}
	if !slices.EqualFunc(unwritten, t.unwritten, slices.Equal) {
		filled := *t.survey.launch
		filled.Args = args
		t.unwritten, t.bulk = unwritten, t.survey.program.InitialBulk(&filled)
	}
	return t.bulk
}

// cleanSummary reads what some launches have left in one output. It returns nil unless Survey would have asked no more of any.
func (t *trial) cleanSummary(out []byte) *record.Summary {
	summary, err := t.survey.program.Summarize(func(offset, size uint64) ([]byte, error) { return out[offset:][:size], nil })
	if err != nil || summary.Suspects != 0 {
		return nil
	}
	v := verifier{runner: t.runner}
	if !v.isSound(&surveyed{Summary: summary, job: t.survey, findings: findings.Of(summary)}) {
		return nil
	}
	return summary
}

// A family is the launches of a kernel that differ only in their values and contents. Knowing an integer may spare
// probes, so each gets a rewriting of its own at first. One that keeps changing, such as a time step, is then left open.
type family struct {
	first   [][]byte // the values of its first launch
	changed []bool
	isOpen  bool
	trials  map[string]*trial // by shape; nil for one that cannot be screened
}

// Integers are left open after few rewritings if the source stays the same, and after many if that takes another build.
const (
	fewRewritings  = 4
	manyRewritings = 256
)

func newFamily(r *launch.Recording) *family {
	f := &family{changed: make([]bool, len(r.Args)), trials: map[string]*trial{}}
	for _, arg := range r.Args {
		f.first = append(f.first, arg.Value)
	}
	return f
}

func (f *family) trialOf(r *launch.Recording, prepare func(*launch.Recording) *trial) *trial {
	for i, value := range f.first {
		f.changed[i] = f.changed[i] || !bytes.Equal(value, r.Args[i].Value)
	}
	find := func(isOpen bool) *trial {
		// Rewriting looks at no values but integers.
		varies := func(arg int) bool { return isOpen && f.changed[arg] || !r.Args[arg].Param.Type.Kind.IsInteger() }
		key := r.ShapeKey(varies)
		if _, known := f.trials[key]; !known {
			blank := r.Blank()
			for i := range blank.Args {
				blank.Args[i].Varies = varies(i)
			}
			f.trials[key] = prepare(blank)
		}
		return f.trials[key]
	}
	t := find(f.isOpen)
	if !f.isOpen && len(f.trials) >= fewRewritings {
		open := find(true)
		f.isOpen = t == nil || open != nil && open.job.Source == t.job.Source || len(f.trials) >= manyRewritings
	}
	return t
}
