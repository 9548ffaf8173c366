package pass

import (
	"context"
	"maps"
	"slices"

	"github.com/cldbg/cldbg/record"
)

// outputs is what a job leaves in the buffers that can be compared between builds.
type outputs struct {
	job     *run
	digests map[int]string // by argument
}

// A comparer compares the outputs of different builds of one launch.
type comparer struct {
	executor *executor
	freedoms map[int]record.Freedom // of the arguments that it compares
	partial  bool                   // the kernel has other outputs too
}

func newComparer(x *executor) *comparer {
	args, all := x.Launch().Args, x.Table.Freedoms()
	c := &comparer{executor: x, freedoms: map[int]record.Freedom{}}
	for i, freedom := range all {
		for j, other := range all {
			if args[j].Memory == args[i].Memory {
				freedom = max(freedom, other)
			}
		}
		if freedom == record.Unrepeatable {
			c.partial = true
		} else if args[i].Memory != nil {
			c.freedoms[i] = freedom
		}
	}
	return c
}

// seesAll reports whether the user's own text can be compared on every output, so that a sound kernel needs no other opinion.
func (c *comparer) seesAll() bool { return len(c.freedoms) > 0 && !c.partial }

// outputsOf sums up a job's outputs where they lie.
func (c *comparer) outputsOf(ctx context.Context, job *run) (outputs, error) {
	res, o := c.executor.resources, outputs{job, map[int]string{}}
	return o, c.executor.after(ctx, job, func() (err error) {
		for arg := range c.freedoms {
			a := job.launch.Args[arg]
			if o.digests[arg], err = res.client.Digest(ctx, res.memory(a), a.Offset, a.Size); err != nil {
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
			data, err := c.executor.read(ctx, job, arg)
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
