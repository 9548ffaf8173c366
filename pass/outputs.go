package pass

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/cldbg/cldbg/cl"
	"github.com/cldbg/cldbg/instrument"
)

// original returns a run of the user's own text.
func (r *Runner) original(how recipe) *run {
	l := r.Launch()
	return &run{program: instrument.Original(r.Program, r.Table, l), recipe: how, launch: l}
}

// runOriginal runs such a job. Where only cldbg can build the text, as with emulated halves, the job becomes a Plain pass.
func (r *Runner) runOriginal(ctx context.Context, job *run, collect func(finished) error) error {
	err := r.attempt(ctx, job, collect)
	if _, rejected := errors.AsType[*cl.BuildError](err); !rejected {
		return err
	}
	if !r.Table.ComputesHalf() {
		r.note(rejection(err, "the driver rejects the source as it is written").Error())
	}
	plain, err := r.rewrite(ctx, instrument.Plan{Pass: instrument.Plain})
	if err != nil {
		return err
	}
	job.program, job.plan = plain.program, plain.plan
	return r.execute(ctx, job, collect)
}

// after calls use while the device's memory is as a job leaves it, which may take another run.
func (r *Runner) after(ctx context.Context, job *run, use func() error) error {
	if err := r.bench.take(ctx); err != nil {
		return err
	}
	defer r.bench.release()
	if r.bench.latest != job {
		if err := r.executeInTurn(ctx, job, nil); err != nil {
			return err
		}
	}
	return use()
}

// read returns an argument's memory as a job leaves it.
func (r *Runner) read(ctx context.Context, job *run, arg int) (data []byte, err error) {
	a := job.launch.Args[arg]
	if a.Memory == nil || !job.program.Writes(arg) {
		return a.Bytes(), nil
	}
	err = r.after(ctx, job, func() (err error) {
		data, err = r.bench.client.Read(ctx, r.bench.memory(a), a.Offset, a.Size)
		return err
	})
	return data, err
}

// outputs is what a job leaves in the buffers that can be compared between builds.
type outputs struct {
	job     *run
	digests map[int]string // by argument
}

// A comparer compares the outputs of different builds of one launch.
type comparer struct {
	runner   *Runner
	freedoms map[int]instrument.Freedom // of the arguments that it compares
	partial  bool                       // the kernel has other outputs too
}

func newComparer(r *Runner) *comparer {
	args, all := r.Launch().Args, r.Table.Freedoms()
	c := &comparer{runner: r, freedoms: map[int]instrument.Freedom{}}
	for i, freedom := range all {
		for j, other := range all {
			if args[j].Memory == args[i].Memory {
				freedom = max(freedom, other)
			}
		}
		if freedom == instrument.Unrepeatable {
			c.partial = true
		} else if args[i].Memory != nil {
			c.freedoms[i] = freedom
		}
	}
	return c
}

// outputsOf sums up a job's outputs where they lie.
func (c *comparer) outputsOf(ctx context.Context, job *run) (outputs, error) {
	b, o := c.runner.bench, outputs{job, map[int]string{}}
	return o, c.runner.after(ctx, job, func() (err error) {
		for arg := range c.freedoms {
			a := job.launch.Args[arg]
			if o.digests[arg], err = b.client.Digest(ctx, b.memory(a), a.Offset, a.Size); err != nil {
				return err
			}
		}
		return nil
	})
}

// compare returns where two jobs' outputs differ by more than a last digit, or nil. It prefers the buffer with the least freedom.
func (c *comparer) compare(ctx context.Context, want, got outputs) (*difference, error) {
	args := slices.Sorted(maps.Keys(c.freedoms))
	slices.SortStableFunc(args, func(a, b int) int { return int(c.freedoms[a]) - int(c.freedoms[b]) })
	args = slices.DeleteFunc(args, func(arg int) bool { return want.digests[arg] == got.digests[arg] })
	var contents [2][][]byte
	for side, job := range []*run{got.job, want.job} {
		for _, arg := range args {
			data, err := c.runner.read(ctx, job, arg)
			if err != nil {
				return nil, err
			}
			contents[side] = append(contents[side], data)
		}
	}
	for i, arg := range args {
		if d := firstDifference(want.job.launch.Args[arg], contents[1][i], contents[0][i]); d != nil {
			d.arg, d.freedom = arg, c.freedoms[arg]
			return d, nil
		}
	}
	return nil, nil
}

// compareJobs is compare for two jobs that have not been summed up.
func (c *comparer) compareJobs(ctx context.Context, want, got *run) (*difference, error) {
	var both [2]outputs
	for i, job := range []*run{want, got} {
		var err error
		if both[i], err = c.outputsOf(ctx, job); err != nil {
			return nil, err
		}
	}
	return c.compare(ctx, both[0], both[1])
}

// strictly returns a job like this one, in which nothing is fused.
func (job *run) strictly() *run {
	strict := *job
	strict.recipe.strict = true
	return &strict
}

// restart leaves behind whatever a kernel without guards may have overwritten.
func (b *bench) restart(ctx context.Context) {
	if b.take(ctx) == nil {
		defer b.release()
		b.latest = nil
		b.client.Restart()
	}
}
