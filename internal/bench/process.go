package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/cldbg/cldbg/cl"
)

// workspace is where and how programs are run: the folder with their inputs, and the device.
type workspace struct {
	config
	dir    string // temporary
	device cl.Device
}

// program is a process to run.
type program struct {
	words []string
	dir   string
	env   []string // on top of this process's

	// watchEvery is how often to look at its memory; 0 for never. Looking takes time, so quick programs are timed apart.
	watchEvery time.Duration
}

// outcome is how a process went.
type outcome struct {
	elapsed time.Duration
	peak    megabytes
	output  string // of both streams
}

// cldbg returns a run of cldbg on the chosen device, with every cache in one folder.
func (b *workspace) cldbg(cache string, args ...string) program {
	return program{words: append([]string{b.Cldbg}, args...), dir: b.dir, env: []string{
		"CLDBG_DEVICE=" + b.Device, "TERM=dumb", "XDG_CACHE_HOME=" + cache,
		"POCL_CACHE_DIR=" + filepath.Join(cache, "pocl"), "CUDA_CACHE_PATH=" + filepath.Join(cache, "cuda"),
	}}
}

// warmCache is the cache folder that warm runs share.
func (b *workspace) warmCache() string { return filepath.Join(b.dir, "warm") }

func (b *workspace) coldCache() (string, error) { return os.MkdirTemp(b.dir, "cold") }

func (p program) command(ctx context.Context) *exec.Cmd {
	cmd := exec.CommandContext(ctx, p.words[0], p.words[1:]...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = p.dir, append(os.Environ(), p.env...), time.Second
	return cmd
}

// execute runs a program to its end. Any exit code but 0 is an error.
func (b *workspace) execute(ctx context.Context, p program) (o outcome, err error) {
	ctx, cancel := context.WithTimeout(ctx, b.Timeout)
	defer cancel()
	var output bytes.Buffer
	cmd := p.command(ctx)
	cmd.Stdout, cmd.Stderr = &output, &output
	start := time.Now()
	if err := cmd.Start(); err != nil {
		return o, err
	}
	peak := func() megabytes { return 0 }
	if p.watchEvery > 0 {
		peak = watchMemory(cmd.Process.Pid, p.watchEvery)
	}
	err = cmd.Wait()
	o = outcome{elapsed: time.Since(start), peak: peak(), output: output.String()}
	if err != nil {
		return o, fmt.Errorf("%s: %w: %s", filepath.Base(p.words[0]), errors.Join(ctx.Err(), err), excerpt(o.output))
	}
	return o, nil
}

// excerpt puts the start of a program's output on one line.
func excerpt(output string) string {
	return fmt.Sprintf("%.1000s", strings.Join(strings.Fields(output), " "))
}

// require skips a row unless the programs are installed.
func require(names ...string) error {
	for _, name := range names {
		if _, err := exec.LookPath(name); err != nil {
			return fmt.Errorf("%w, since %s is not on the PATH", errSkipped, name)
		}
	}
	return nil
}

// timer measures something once.
type timer func() (time.Duration, error)

// medians runs the timers in turns, so that a change of load falls on all alike.
func (b *workspace) medians(timers ...timer) ([]time.Duration, error) {
	samples := make([][]time.Duration, len(timers))
	for range b.Runs {
		for i, measure := range timers {
			d, err := measure()
			if err != nil {
				return nil, err
			}
			samples[i] = append(samples[i], d)
		}
	}
	middle := make([]time.Duration, len(timers))
	for i := range middle {
		middle[i] = percentile(samples[i], 50)
	}
	return middle, nil
}

// conversation is a running program that answers on standard output.
type conversation struct {
	to     io.WriteCloser
	from   io.Reader
	stderr bytes.Buffer
}

// converse starts a program, lets talk use it, and waits for it to end once its input has.
func (b *workspace) converse(ctx context.Context, p program, talk func(*conversation) error) (err error) {
	ctx, cancel := context.WithTimeout(ctx, b.Timeout)
	defer cancel()
	var c conversation
	cmd := p.command(ctx)
	cmd.Stderr = &c.stderr
	if c.to, err = cmd.StdinPipe(); err != nil {
		return err
	}
	if c.from, err = cmd.StdoutPipe(); err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	err = errors.Join(talk(&c), c.to.Close())
	_, drained := io.Copy(io.Discard, c.from)
	if err = errors.Join(err, drained, cmd.Wait()); err != nil {
		return fmt.Errorf("%w %s", err, excerpt(c.stderr.String()))
	}
	return nil
}
