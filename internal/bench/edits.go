package main

// The rows that time what a user waits for after an edit, and before the first step of a long history.

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// A shape is a large kernel, as a head, a body of any length, and a result.
type shape struct {
	name, head, result string
	length             int
	statement          func(n int) string
}

func shapes() []shape {
	const signature = "kernel void k(global const int *in, global int *out) {\n    int id = get_global_id(0), lane = get_local_id(0);\n"
	return []shape{
		{
			name: "statements", length: 1000, result: "x",
			head: signature + "    int at = in[id];\n    float x = id, y = EDIT, z = 0;\n",
			statement: func(n int) string {
				forms := []string{"y = y * 0.5f + in[at ^ %d];", "z = fmax(z - x, -%d.0f);", "if (z < y) x += z * 1e-3f + %d;", "x = x * 0.25f - y * %de-3f;", "y -= z * %de-4f;"}
				return fmt.Sprintf(forms[n%len(forms)], n%256)
			},
		},
		{
			name: "calls", length: 300, result: "state[0]",
			head: "void stir(uint *state, global const int *table, int n) { state[n % 8] ^= rotate(state[(n + 3) % 8], 7u) + table[state[(n + 5) % 8] & 255]; }\n" +
				signature + "    uint state[8];\n    for (int i = 0; i < 8; i++) state[i] = in[i] + id + EDIT;\n",
			statement: func(n int) string { return fmt.Sprintf("stir(state, in, %d);", n) },
		},
	}
}

// A variant adds to a shape what makes its builds slower.
type variant struct {
	name           string
	barrier, fault bool
	scale          int
}

func variants() []variant {
	return []variant{
		{scale: 1},
		{name: ", a barrier", barrier: true, scale: 1},
		{name: ", a fault", fault: true, scale: 1},
		{name: ", both", barrier: true, fault: true, scale: 1},
		{scale: 4},
	}
}

// source returns the kernel after some edit, which no cache has seen.
func (s shape) source(v variant, edit int) string {
	var b strings.Builder
	b.WriteString("// cldbg: --global 256 --local 64 --arg in[256]=255-i --arg out[256]\n")
	b.WriteString(strings.ReplaceAll(s.head, "EDIT", fmt.Sprint(edit)))
	length := s.length * v.scale
	for n := range length {
		if v.barrier && n == length/2 {
			fmt.Fprintf(&b, "    local int tile[64];\n    tile[lane] = %[1]s;\n    barrier(CLK_LOCAL_MEM_FENCE);\n    %[1]s += tile[63 - lane];\n", s.result)
		}
		b.WriteString("    " + s.statement(n) + "\n")
	}
	if v.fault { // a read, which run survives
		fmt.Fprintf(&b, "    %s += in[id + 1] & 1;\n", s.result)
	}
	fmt.Fprintf(&b, "    out[id] = %s;\n}\n", s.result)
	return b.String()
}

func (b *wholeRuns) editRow(ctx context.Context) error {
	b.say("\nWhole processes, each on a kernel that was just edited; the driver's macros and the self-test are cached. " +
		"The first prompt is `cldbg FILE --batch` with no commands.")
	path, edits := filepath.Join(b.dir, "edited.cl"), 0
	afterEdit := func(s shape, v variant, args ...string) timer {
		return func() (time.Duration, error) {
			edits++
			if err := os.WriteFile(path, []byte(s.source(v, edits)), 0o600); err != nil {
				return 0, err
			}
			o, err := b.execute(ctx, b.cldbg(b.warmCache(), args...))
			if v.fault && strings.Contains(o.output, "read of in[256]") {
				err = nil
			}
			return o.elapsed, err
		}
	}
	tiny := shapes()[0]
	tiny.length = 2
	if _, err := afterEdit(tiny, variant{barrier: true, scale: 1}, "check", path)(); err != nil {
		return err
	}
	t := b.newTable("Kernel", "`run`", "`check`", "of `run`", "First prompt", "of `run`")
	defer t.close()
	for _, s := range shapes() {
		for _, v := range variants() {
			name := fmt.Sprintf("%d %s%s", s.length*v.scale, s.name, v.name)
			if b.Kernels != nil && !b.Kernels.MatchString(name) {
				continue
			}
			t.measure(name, func() ([]any, error) {
				took, err := b.medians(afterEdit(s, v, "run", path), afterEdit(s, v, "check", path), afterEdit(s, v, path, "--batch"))
				if err != nil {
					return nil, err
				}
				return []any{took[0], took[1], times(took[1], took[0]), took[2], times(took[2], took[0])}, nil
			})
		}
	}
	t.summarize()
	return nil
}

func (b *wholeRuns) firstStepRow(ctx context.Context) error {
	const rounds = 1 << 18
	b.say("\nWhole processes with warm caches, where each work-item loops %d times in mandelbrot.", rounds)
	launch := []string{
		b.source("mandelbrot"), "--global", fmt.Sprintf("%d,1", columns), "--offset", fmt.Sprintf("%d,%d", firstColumn, middleRow),
		"--arg", "out[512*512]", "--arg", "n=512", "--arg", fmt.Sprintf("limit=%d", rounds),
	}
	run, _, err := b.warmUp(ctx, append([]string{"run"}, launch...)...)
	if err != nil {
		return err
	}
	step, _, err := b.warmUp(ctx, append(launch, "--batch", "--ex", "step")...)
	if err != nil {
		return err
	}
	took, err := b.medians(run, step)
	if err != nil {
		return err
	}
	b.newTable("Kernel", "`run`", "First step", "of `run`").print("mandelbrot", []any{took[0], took[1], times(took[1], took[0])})
	return nil
}
