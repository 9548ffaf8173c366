package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/cldbg/cldbg/cl"
	"github.com/cldbg/cldbg/clc"
	"github.com/cldbg/cldbg/launch"
	"github.com/cldbg/cldbg/pass"
)

// size names how much work a launch does.
type size string

const (
	small size = "small"
	usual size = "usual" // takes Oclgrind 15 to 40 seconds
	large size = "large" // ten times the usual work
	huge  size = "huge"  // keeps a large GPU busy for long enough to time
)

// extents gives a kernel's n at each size.
type extents map[size]int

// kernel is a source in testdata/bench and the way to launch it.
type kernel struct {
	name     string
	heldBack bool // not to be looked at while tuning
	hasSim   bool // its usual launch is the .sim file beside it
	n        extents
	sim      func(n int) []string // a .sim file's lines, from the ranges on
}

const (
	largeFactor = 10
	groupSize   = 256
	tileSide    = 16
	perItem     = 16 // the elements that a work-item loops over
)

func kernels() []kernel {
	matrices := func(n int) []string {
		return []string{square(n), filled(n*n, 1.5), filled(n*n, 2), filled(n*n, 0), scalar(n)}
	}
	return []kernel{
		{name: "mandelbrot", hasSim: true, n: extents{small: 32, large: 1616, huge: 8192}, sim: func(n int) []string {
			return []string{square(n), filled(n*n, 0), scalar(n), scalar(256)}
		}},
		{name: "matmul", hasSim: true, n: extents{small: 32, large: 560, huge: 2048}, sim: matrices},
		{name: "saxpy", hasSim: true, n: extents{small: 1 << 12, large: 10 << 22, huge: 1 << 26}, sim: saxpy},
		{name: "tiled", hasSim: true, n: extents{small: 32, large: 560, huge: 2048}, sim: matrices},
		{name: "stencil", n: extents{small: 64, usual: 1280, large: 4048, huge: 8192}, sim: func(n int) []string {
			return []string{square(n), filled(n*n, 20), filled(n*n, 0), scalar(0.125), scalar(n)}
		}},
		{name: "reduction", n: extents{small: 1 << 9, usual: 3 << 16, large: 30 << 16, huge: 1 << 23}, sim: func(n int) []string {
			return []string{line(n), filled(n*perItem, 0.5), filled(n/groupSize, 0), scalar(n * perItem)}
		}},
		{name: "histogram", n: extents{small: 1 << 9, usual: 3 << 16, large: 30 << 16, huge: 1 << 22}, sim: func(n int) []string {
			return []string{line(n), counting(n*perItem, 29), filled(256, 0), scalar(n * perItem)}
		}},
		{name: "hash", n: extents{small: 1 << 9, usual: 1 << 18, large: 10 << 18, huge: 1 << 22}, sim: func(n int) []string {
			return []string{line(n), counting(n*perItem, 29), filled(n, 0), scalar(42)}
		}},
		{name: "scan", n: extents{small: 1 << 10, usual: 1 << 18, large: 10 << 18, huge: 1 << 25}, sim: func(n int) []string {
			return []string{line(n), filled(n, 3), filled(n, 0), filled(n/groupSize, 0)}
		}},
		{name: "gather", n: extents{small: 1 << 9, usual: 1 << 17, large: 10 << 17, huge: 1 << 22}, sim: func(n int) []string {
			return []string{
				line(n), counting(n+1, perItem), counting(n*perItem, 29), filled(n*perItem, 0.25), filled(n, 2), filled(n, 0), scalar(n), scalar(n),
			}
		}},
		{name: "filter", n: extents{small: 32, usual: 384, large: 1216, huge: 8192}, sim: func(n int) []string {
			const grey = "<size=%d fill=%d>"
			return []string{square(n), fmt.Sprintf(grey, n*n, 200), fmt.Sprintf(grey, n*n, 0), scalar(n), scalar(n)}
		}},
		{name: "bitonic", n: extents{small: 1 << 9, usual: 1 << 16, large: 10 << 16, huge: 1 << 24}, sim: func(n int) []string {
			return []string{line(n), counting(n, 1)}
		}},
		{name: "fft", n: extents{small: 1 << 9, usual: 3 << 15, large: 30 << 15, huge: 1 << 24}, sim: func(n int) []string {
			return []string{line(n), filled(2*n, 0.5), filled(2*n, 0.25)}
		}},
		{name: "nbody", n: extents{small: 256, usual: 1536, large: 4864, huge: 1 << 16}, sim: func(n int) []string {
			return []string{line(n), fmt.Sprintf("<size=%d float range=0:1:%d>", 16*n, 4*n-1), filled(3*n, 0), scalar(0.5), scalar(n)}
		}},
		{name: "kmeans", n: extents{small: 256, usual: 1 << 15, large: 10 << 15, huge: 1 << 23}, sim: func(n int) []string {
			const features, centres = 8, 16
			return []string{line(n), filled(n*features, 70), counting(centres*features, 1), filled(n, 0), scalar(centres)}
		}},
		{name: "convolve", heldBack: true, n: extents{small: 32, usual: 960, large: 3040, huge: 8192}, sim: func(n int) []string {
			return []string{square(n), filled(n*n, 20), filled(n*n, 0), scalar(n), scalar(n)}
		}},
		{name: "radix", heldBack: true, n: extents{small: 1 << 9, usual: 5 << 15, large: 50 << 15, huge: 1 << 24}, sim: func(n int) []string {
			return []string{line(n), counting(n, 29), filled(n, 0), scalar(4)}
		}},
		{name: "lattice", heldBack: true, n: extents{small: 32, usual: 560, large: 1776, huge: 4096}, sim: func(n int) []string {
			const speeds = 9
			return []string{square(n), filled(speeds*n*n, 0.125), filled(speeds*n*n, 0), scalar(1.5), scalar(n)}
		}},
		{name: "springs", heldBack: true, n: extents{small: 1 << 9, usual: 1 << 19, large: 10 << 19, huge: 1 << 23}, sim: func(n int) []string {
			const links, floats = 8, 8
			particles := func(init string) string { return fmt.Sprintf("<size=%d float %s>", 4*floats*n, init) }
			return []string{line(n), particles("fill=2"), counting(n*links, 3), particles("fill=0"), scalar(0.125), scalar(n)}
		}},
	}
}

func saxpy(n int) []string {
	return []string{line(n), filled(n, 1.5), filled(n, 2), scalar(3), scalar(n)}
}

func line(n int) string   { return fmt.Sprintf("%d 1 1\n%d 1 1\n", n, groupSize) }
func square(n int) string { return fmt.Sprintf("%d %[1]d 1\n%d %[2]d 1\n", n, tileSide) }

// filled is an argument of equal 4-byte elements.
func filled(count int, value any) string { return fmt.Sprintf("<size=%d fill=%v>", 4*count, value) }

func scalar(value any) string { return filled(1, value) }

// counting is an argument of 4-byte elements that rise from 0.
func counting(count, step int) string {
	return fmt.Sprintf("<size=%d range=0:%d:%d>", 4*count, step, (count-1)*step)
}

// workload is a kernel at one size.
type workload struct {
	kernel
	size size
	path string // of its .sim file, which has the source beside it
}

func (b *workspace) source(name string) string {
	return filepath.Join(b.Root, "testdata", "bench", name+".cl")
}

// prepare writes the launch of a kernel at a size.
func (b *workspace) prepare(k kernel, s size) (workload, error) {
	if k.hasSim && s == usual {
		return workload{k, s, strings.TrimSuffix(b.source(k.name), ".cl") + ".sim"}, nil
	}
	path, err := b.writeSim(k.name, string(s), k.sim(k.n[s]))
	return workload{k, s, path}, err
}

func (b *workspace) writeSim(name, variant string, lines []string) (path string, err error) {
	text, err := os.ReadFile(b.source(name))
	if err != nil {
		return "", err
	}
	if _, err := b.write(name+".cl", string(text)); err != nil {
		return "", err
	}
	return b.write(name+"-"+variant+".sim", fmt.Sprintf("%s.cl\n%[1]s\n%s\n", name, strings.Join(lines, "\n")))
}

// write makes a file in the temporary folder.
func (b *workspace) write(name, text string) (path string, err error) {
	path = filepath.Join(b.dir, name)
	return path, os.WriteFile(path, []byte(text), 0o600)
}

func (b *workspace) open(ctx context.Context, client *cl.Client, w workload, progress func(string)) (*pass.Runner, error) {
	request, err := launch.Load(w.path, launch.Flags{Timeout: b.Timeout})
	if err != nil {
		return nil, err
	}
	return pass.Open(ctx, client, request, pass.Options{Progress: progress})
}

// resolve returns the ranges and arguments, with no device.
func (w workload) resolve() (*launch.Launch, error) {
	request, err := launch.Load(w.path, launch.Flags{})
	if err != nil {
		return nil, err
	}
	program, err := clc.Compile(request.Input(nil))
	if err != nil {
		return nil, err
	}
	return request.Resolve(program, launch.Limits{})
}

// buffers returns the size of the inputs and outputs together.
func (w workload) buffers() (total megabytes, err error) {
	l, err := w.resolve()
	if err != nil {
		return 0, err
	}
	for _, arg := range l.Args {
		total += megabytes(arg.Size) / 1e6
	}
	return total, nil
}

// timedSize is the size at which the device's kernels take long enough to time.
func (b *workspace) timedSize() size {
	if b.device.Type == "gpu" {
		return huge
	}
	return usual
}
