package main

// The row that times --expect.

import (
	"context"
	"errors"
	"os/exec"
	"path/filepath"
	"slices"
	"time"
)

const expectKernel = `// cldbg: --global 16777216 --local 256 --arg 'in[16777216]=i%4096' --arg 'out[16777216]'
kernel void scale(global const float *in, global float *out)
{
    size_t i = get_global_id(0);
    out[i] = 2.0f * in[i] + 1.0f;
}
`

func (b *wholeRuns) expectRow(ctx context.Context) error {
	b.say("\nWhole processes with warm caches: `cldbg check` on 16 Mi floats, without a reference and with one.")
	source, err := b.write("scale.cl", expectKernel)
	if err != nil {
		return err
	}
	saved := filepath.Join(b.dir, "scaled")
	if _, err := b.execute(ctx, b.cldbg(b.warmCache(), "run", source, "--out", saved)); err != nil {
		return err
	}
	check := func(flags ...string) timer {
		p := b.cldbg(b.warmCache(), slices.Concat([]string{"check", source}, flags)...)
		return b.timer(ctx, p)
	}
	t := b.newTable("Reference", "`check`", "With `--expect`", "of `check`")
	for _, reference := range []struct {
		name, value string
		differs     bool
	}{
		{"A `.npy` file that agrees", "@" + filepath.Join(saved, "out.npy"), false},
		{"An expression that agrees within the tolerance", "(i%4096*2+1)*1.000001f", false},
		{"An expression that differs in every 4096th", "i%4096 ? i%4096*2+1 : 0", true},
	} {
		t.measure(reference.name, func() ([]any, error) {
			compared := check("--expect", "out="+reference.value)
			if reference.differs {
				compared = finding(compared)
			}
			if _, err := b.medians(check(), compared); err != nil { // to fill the caches
				return nil, err
			}
			medians, err := b.medians(check(), compared)
			if err != nil {
				return nil, err
			}
			return []any{medians[0], medians[1], times(medians[1], medians[0])}, nil
		})
	}
	t.close()
	return nil
}

// finding returns a timer of a check that must report an error.
func finding(check timer) timer {
	return func() (time.Duration, error) {
		elapsed, err := check()
		if exit, ok := errors.AsType[*exec.ExitError](err); !ok || exit.ExitCode() != 1 {
			return 0, errors.Join(errors.New("cldbg did not report the mismatch"), err)
		}
		return elapsed, nil
	}
}
