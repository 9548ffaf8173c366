package pass

import (
	"context"
	"errors"

	"github.com/cldbg/cldbg/cl"
	"github.com/cldbg/cldbg/instrument"
)

// original returns a run of the user's own text.
func (x *executor) original(how recipe) *run {
	l := x.Launch()
	return &run{program: instrument.Original(x.Program, x.Table, l), recipe: how, launch: l}
}

// runOriginal runs such a job. Where only cldbg can build the text, as with emulated halves, the job becomes a Plain pass.
func (x *executor) runOriginal(ctx context.Context, job *run, collect func(finished) error) error {
	err := x.attempt(ctx, job, collect)
	if _, rejected := errors.AsType[*cl.BuildError](err); !rejected {
		return err
	}
	if !x.Table.ComputesHalf() {
		x.note(rejection(err, "the driver rejects the source as it is written").Error())
	}
	plain, err := x.rewrite(ctx, instrument.Plan{})
	if err != nil {
		return err
	}
	job.program, job.plan = plain.program, plain.plan
	return x.execute(ctx, job, collect)
}

// after calls use while the device's memory is as a job leaves it, which may take another run.
func (x *executor) after(ctx context.Context, job *run, use func() error) error {
	if err := x.resources.take(ctx); err != nil {
		return err
	}
	defer x.resources.release()
	if x.resources.latest != job {
		if err := x.executeInTurn(ctx, job, nil); err != nil {
			return err
		}
	}
	return use()
}

// read returns an argument's memory as a job leaves it.
func (x *executor) read(ctx context.Context, job *run, arg int) (data []byte, err error) {
	a := job.launch.Args[arg]
	if a.Memory == nil || !job.program.Writes(arg) {
		return a.Bytes(), nil
	}
	err = x.after(ctx, job, func() (err error) {
		data, err = x.resources.client.Read(ctx, x.resources.memory(a), a.Offset, a.Size)
		return err
	})
	return data, err
}
