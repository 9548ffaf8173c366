package main

// The row that runs the same kernels in CUDA.

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/cldbg/cldbg/launch"
)

// cudaLimit is how long one launch may take.
const cudaLimit = 30 * time.Second

var errGaveUp = errors.New("a launch ran past its limit")

func (b *kernelTimer) sanitizerRow(ctx context.Context) error {
	if !strings.Contains(b.device.Vendor, "NVIDIA") {
		return fmt.Errorf("%w, since the device is not NVIDIA's", errSkipped)
	}
	if err := require("nvcc", "compute-sanitizer"); err != nil {
		return err
	}
	b.say("\nKernel time over that of the plain kernel: in CUDA for the sanitizer, in OpenCL for cldbg. " +
		"The last columns give the time that cldbg adds, as a share of what the sanitizer adds.")
	header := []string{
		"CUDA", "OpenCL", "memcheck", "racecheck", "Asserts and bounds", "All checks", "Bounds / memcheck", "All / memcheck", "All / racecheck",
	}
	b.eachKernel(ctx, huge, header, b.compareSanitizer)
	return nil
}

func (b *kernelTimer) compareSanitizer(ctx context.Context, w workload) ([]any, error) {
	l, err := w.resolve()
	if err != nil {
		return nil, err
	}
	if err := b.writeArguments(l); err != nil {
		return nil, err
	}
	host, err := b.buildCUDA(ctx, w.name, "-O3")
	if err != nil {
		return nil, err
	}
	plain, err := b.timeCUDA(ctx, l, host)
	if err != nil {
		return nil, err
	}
	var slowdowns []slowdown
	for _, tool := range []string{"memcheck", "racecheck"} {
		t, err := b.timeCUDA(ctx, l, "compute-sanitizer", "--tool", tool, "--error-exitcode", "1", host)
		switch {
		case errors.Is(err, errGaveUp):
			slowdowns = append(slowdowns, slowdown{times(cudaLimit, plain), true})
		case err != nil:
			return nil, fmt.Errorf("%w, since %s failed: %w", errSkipped, tool, err)
		default:
			slowdowns = append(slowdowns, slowdown{times(t, plain), false})
		}
	}
	ours, err := b.timeKernel(ctx, w)
	memcheck, racecheck, bounds, all := slowdowns[0], slowdowns[1], times(ours.bounds, ours.own), times(ours.all, ours.own)
	return []any{
		plain, ours.own, memcheck.cell(), racecheck.cell(), bounds, all,
		memcheck.share(bounds), memcheck.share(all), racecheck.share(all),
	}, err
}

// slowdown is a sanitizer's kernel time over the plain one.
type slowdown struct {
	factor  ratio
	atLeast bool // the launch was cut short
}

func (s slowdown) cell() any {
	if s.atLeast {
		return "over " + s.factor.String()
	}
	return s.factor
}

// share returns the time that cldbg adds, as a part of what the sanitizer adds.
func (s slowdown) share(ours ratio) string {
	if s.factor <= 1 {
		return "it adds none"
	}
	percent := fmt.Sprintf("%.1f%%", float64(100*max(ours-1, 0)/(s.factor-1)))
	if s.atLeast {
		return "under " + percent
	}
	return percent
}

// cudaSource respells vector literals, which C++ would take for a cast of a comma expression.
func cudaSource(openCL string) string {
	return regexp.MustCompile(`\((float2)\)\s*\(`).ReplaceAllString(openCL, "$1(")
}

// buildCUDA compiles a kernel's OpenCL text into the timing host, with a flag of nvcc.
func (b *kernelTimer) buildCUDA(ctx context.Context, name, flag string) (host string, err error) {
	text, err := os.ReadFile(b.source(name))
	if err != nil {
		return "", err
	}
	dir, err := os.MkdirTemp(b.dir, name)
	if err != nil {
		return "", err
	}
	if err := os.WriteFile(filepath.Join(dir, "kernel.inc"), []byte(cudaSource(string(text))), 0o600); err != nil {
		return "", err
	}
	host = filepath.Join(dir, "timer")
	limit := fmt.Sprintf("-DLIMIT_SECONDS=%.0f", cudaLimit.Seconds())
	_, err = b.execute(ctx, program{
		words: []string{"nvcc", flag, "-arch=native", "-I" + dir, "-DKERNEL=" + name, limit, "-o", host, "timer.cu"}, dir: filepath.Join(b.dir, "peers"),
	})
	return host, err
}

// writeArguments saves the initial contents of all arguments where the timing host reads them.
func (b *kernelTimer) writeArguments(l *launch.Launch) error {
	var contents []byte
	for _, arg := range l.Args {
		contents = append(contents, arg.Bytes()...)
	}
	return os.WriteFile(filepath.Join(b.dir, "arguments.bin"), contents, 0o600)
}

// cudaArguments describes a launch to the timing host; see peers/timer.cu.
func cudaArguments(l *launch.Launch, runs int) []string {
	words := []string{strconv.Itoa(runs)}
	for _, extent := range [][3]uint64{l.Groups(), l.Local} {
		words = append(words, fmt.Sprintf("%d,%d,%d", extent[0], extent[1], extent[2]))
	}
	for _, arg := range l.Args {
		kind := "value"
		if arg.Kind == launch.Buffer {
			kind = "buffer"
		}
		words = append(words, fmt.Sprintf("%s=%d", kind, arg.Size))
	}
	return words
}

// timeCUDA gives a launch to the timing host that words start.
func (b *kernelTimer) timeCUDA(ctx context.Context, l *launch.Launch, words ...string) (time.Duration, error) {
	o, err := b.execute(ctx, program{words: append(words, cudaArguments(l, b.Runs)...), dir: b.dir})
	if strings.Contains(o.output, "gave up") {
		return 0, errGaveUp
	}
	if err != nil {
		return 0, err
	}
	return reportedTime(o.output)
}

// reportedTime returns the median of a host program's lines such as "took 1.5ms".
func reportedTime(output string) (time.Duration, error) {
	var samples []time.Duration
	for line := range strings.Lines(output) {
		if text, ok := strings.CutPrefix(strings.TrimSpace(line), "took "); ok {
			d, err := time.ParseDuration(text)
			if err != nil {
				return 0, err
			}
			samples = append(samples, d)
		}
	}
	if len(samples) == 0 {
		return 0, fmt.Errorf("the host program reported no time: %s", excerpt(output))
	}
	return percentile(samples, 50), nil
}
