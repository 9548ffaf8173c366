package main

// The rows that time "check -- PROGRAM" beside the program alone.

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"time"
)

// A hostProgram is a program that uses OpenCL.
type hostProgram struct {
	name    string
	prepare string // a command that builds it, or that fails if it is not installed
	command string
}

func syntheticPrograms() []hostProgram {
	launches := func(name, args string) hostProgram {
		return hostProgram{name, "cc -O2 -o launches peers/launches.c -lOpenCL", "./launches " + args}
	}
	return []hostProgram{
		launches("4,000 launches of 1,024 work-items", "same 4000 1024 0"),
		launches("with a new scalar each", "scalar 4000 1024 0"),
		launches("between two buffers", "ping-pong 4000 1024 0"),
		launches("of three kernels in turn", "turns 4000 1024 0"),
		launches("with clFinish after each", "finish 4000 1024 0"),
		launches("with a read after each", "read 4000 1024 0"),
		launches("of 64 ranges in turn", "ranges 4000 4096 0"),
		launches("200 launches of a million work-items", "same 200 1048576 0"),
		launches("30 small launches on a 64 MiB buffer", "same 30 1024 64"),
	}
}

func realPrograms() []hostProgram {
	const python = "/usr/bin/python3" // which has Debian's packages
	return []hostProgram{
		{"ffmpeg", "ffmpeg -v error -init_hw_device opencl=o:0.0 -f lavfi -i nullsrc=d=0.04 -f null -",
			"ffmpeg -nostdin -v error -init_hw_device opencl=o:0.0 -filter_hw_device o -f lavfi -i testsrc=s=320x240:d=1 " +
				"-vf format=yuv420p,hwupload,avgblur_opencl=2,unsharp_opencl,sobel_opencl,transpose_opencl,hwdownload,format=yuv420p -f null -"},
		{"OpenCV", python + " -c __import__('cv2')", python + " peers/pictures.py"},
		{"ViennaCL", "c++ -O1 -o solver peers/solver.cpp -lOpenCL", "./solver"},
		{"PyOpenCL", python + " -c __import__('pyopencl')", python + " peers/arrays.py"},
		{"clpeak", "clpeak --version", "clpeak -p 0 -d 0 --kernel-latency"},
	}
}

func (b *wholeRuns) syntheticRow(ctx context.Context) error {
	b.say("\nWhole processes with warm caches. Every launch is checked.")
	b.checkPrograms(ctx, syntheticPrograms(), false)
	return nil
}

func (b *wholeRuns) realRow(ctx context.Context) error {
	b.say("\nWhole processes, on the first device of the first platform. Every launch is checked. " +
		"The cold figures are of one run each, with empty caches of cldbg's, the driver's and the program's.")
	b.checkPrograms(ctx, realPrograms(), true)
	return nil
}

var checkedLaunches = regexp.MustCompile(`checked (\d+) of (\d+) launches`)

func (b *wholeRuns) checkPrograms(ctx context.Context, programs []hostProgram, withCold bool) {
	header := []string{"Program", "Launches", "Alone", "`check`", "of alone"}
	if withCold {
		header = append(header, "Cold: alone", "`check`", "of alone")
	}
	t := b.newTable(header...)
	defer t.close()
	prepared := map[string]bool{}
	for _, p := range programs {
		if b.Kernels != nil && !b.Kernels.MatchString(p.name) {
			continue
		}
		t.measure(p.name, func() ([]any, error) {
			if !prepared[p.prepare] {
				if _, err := b.execute(ctx, program{words: strings.Fields(p.prepare), dir: b.dir}); err != nil {
					return nil, fmt.Errorf("%w, since it is not installed: %w", errSkipped, err)
				}
				prepared[p.prepare] = true
			}
			return b.checkProgram(ctx, p, withCold)
		})
	}
	t.summarize()
}

func (b *wholeRuns) checkProgram(ctx context.Context, p hostProgram, withCold bool) ([]any, error) {
	caches, err := b.coldCache()
	if err != nil {
		return nil, err
	}
	words := strings.Fields(p.command)
	alone, checked := b.cldbg(filepath.Join(caches, "alone")), b.cldbg(filepath.Join(caches, "checked"), append([]string{"check", "--"}, words...)...)
	alone.words = words
	for _, run := range []*program{&alone, &checked} {
		run.env = append(run.env, "CLDBG_DEVICE=", "DEVICE_NAME="+b.device.Name, "OPENCV_OPENCL_DEVICE=:ALL:0")
	}
	var launches string
	check := func() (time.Duration, error) {
		o, err := b.execute(ctx, checked) // a finding is an error here, and does not matter
		counts := checkedLaunches.FindStringSubmatch(o.output)
		if counts == nil || counts[1] != counts[2] {
			return 0, errors.Join(fmt.Errorf("not every launch was checked: %s", excerpt(o.output)), err)
		}
		launches = counts[1]
		return o.elapsed, nil
	}
	var cold [2]time.Duration
	timers := []timer{b.timer(ctx, alone), check}
	for i, measure := range timers {
		if cold[i], err = measure(); err != nil {
			return nil, err
		}
	}
	warm, err := b.medians(timers...)
	if err != nil {
		return nil, err
	}
	cells := []any{launches, warm[0], warm[1], times(warm[1], warm[0])}
	if withCold {
		cells = append(cells, cold[0], cold[1], times(cold[1], cold[0]))
	}
	return cells, nil
}
