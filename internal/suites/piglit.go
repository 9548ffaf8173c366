package main

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/cldbg/cldbg/cl"
	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/internal/suites/piglit"
	"github.com/cldbg/cldbg/launch"
	"github.com/cldbg/cldbg/launch/pixel"
	"github.com/cldbg/cldbg/pass"
)

const (
	sameWhenPlain    = "same output under Plain"
	sameWhenSurveyed = "same output under Survey"
	sameWhenTraced   = "same output under Trace"
	noFalseFinding   = "no false finding"
)

// piglitTests has one test for each launch.
func piglitTests(dir string) (tests []test, err error) {
	err = filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		if ext := filepath.Ext(path); err != nil || ext != ".cl" && ext != ".program_test" {
			return err
		}
		launches, err := piglit.Read(path)
		for i, l := range launches {
			if !l.MustFail {
				tests = append(tests, test{
					name:     fmt.Sprintf("%s/%s#%d %s", filepath.Base(filepath.Dir(path)), filepath.Base(path), i+1, l.Kernel),
					request:  func() (*launch.Request, error) { return piglitRequest(l) },
					measures: []string{sameWhenPlain, sameWhenSurveyed, sameWhenTraced, noFalseFinding},
					run:      func(t *trial) error { return runPiglit(t, l) },
				})
			}
		}
		return err
	})
	return tests, err
}

// runPiglit compares each pass with the untouched source, if that gives the expected output on this device.
func runPiglit(t *trial, l piglit.Launch) error {
	want, err := runUntouched(t, l)
	if err != nil {
		return skip{fmt.Errorf("fails without cldbg: %w", err)}
	}
	runner, err := t.openRunner()
	if err != nil {
		return err
	}
	if err := uncheckedFunctions(runner.Program.Unit); err != nil {
		return err
	}
	report, err := runner.Survey(t.ctx)
	if err != nil {
		return err
	}
	fault := judgeFindings(t, report.Findings, l, want)
	compare := func(measure string, err error) {
		if err == nil {
			err = compareOutputs(t, runner, l, want)
			if err != nil && fault != "" {
				err = skip{fmt.Errorf("the output is undefined, since %s: %w", fault, err)}
			}
		}
		t.report(measure, err)
	}
	compare(sameWhenSurveyed, nil)
	_, err = runner.Plain(t.ctx)
	compare(sameWhenPlain, err)
	compare(sameWhenTraced, runner.TraceAll(t.ctx))
	return nil
}

// runUntouched gives the test's source straight to the driver, and returns the outputs by argument.
func runUntouched(t *trial, l piglit.Launch) (map[int][]byte, error) {
	job := cl.Job{
		Source: l.Source, Options: l.Options, Kernel: l.Kernel, Fresh: true,
		Dims: l.Dims, Global: l.Global, Local: l.Local, Offset: l.Offset,
	}
	for _, a := range l.Args {
		arg, err := deviceArg(a)
		if err != nil {
			return nil, err
		}
		job.Args = append(job.Args, arg)
	}
	if _, err := t.client.Run(t.ctx, job); err != nil {
		return nil, err
	}
	outputs := map[int][]byte{}
	for i, a := range l.Args {
		if a.Expected == nil {
			continue
		}
		output, err := t.client.Read(t.ctx, job.Args[i].Memory, 0, uint64(a.Size))
		if err != nil {
			return nil, err
		}
		if err := a.Meets(output); err != nil {
			return nil, fmt.Errorf("argument %d: %w", i, err)
		}
		outputs[i] = output
	}
	return outputs, nil
}

func compareOutputs(t *trial, runner *pass.Runner, l piglit.Launch, want map[int][]byte) error {
	for i, output := range want {
		got, err := runner.Output(t.ctx, i)
		if err != nil {
			return err
		}
		if err := l.Args[i].Same(got, output); err != nil {
			return fmt.Errorf("argument %d: %w", i, err)
		}
	}
	return nil
}

func piglitRequest(l piglit.Launch) (*launch.Request, error) {
	options, err := launch.SplitOptions(l.Options)
	recording := launch.Recording{
		Files: []*diag.File{diag.NewFile(l.SourcePath, []byte(l.Source))}, Options: options, Kernel: l.Kernel,
		Dims: l.Dims, Global: l.Global, Local: l.Local, Offset: l.Offset,
	}
	for _, a := range l.Args {
		arg, argErr := launchArg(a)
		recording.Args, err = append(recording.Args, arg), errors.Join(err, argErr)
	}
	if err != nil {
		return nil, err
	}
	return recording.Request(launch.Flags{})
}

func launchArg(a piglit.Arg) (arg launch.Arg, err error) {
	arg.Size = uint64(a.Size)
	memory := &launch.Memory{Size: arg.Size, Data: slices.Concat(a.Data, make([]byte, max(a.Size-len(a.Data), 0)))}
	switch a.Kind {
	case piglit.Value:
		arg.Kind, arg.Value = launch.Value, a.Data
	case piglit.Buffer:
		arg.Kind, arg.Memory = launch.Buffer, memory
	case piglit.Local:
		arg.Kind = launch.Local
	case piglit.Image:
		arg.Kind, arg.Memory = launch.Image, memory
		arg.Image = pixel.Layout{Shape: pixel.Image2D}.WithAxes([]uint64{uint64(a.Extent("image_width")), uint64(a.Extent("image_height"))})
		arg.Image.Format, err = pixel.ParseFormat(a.Settings["image_channel_order"] + "/" + a.Settings["image_channel_data_type"])
	case piglit.Sampler:
		s := deviceSampler(a)
		arg.Kind, arg.Sampler = launch.Sampler, launch.NewSampling(s.Normalized, int(s.Addressing), s.Linear)
	}
	return arg, err
}

func deviceArg(a piglit.Arg) (cl.Arg, error) {
	switch a.Kind {
	case piglit.Value:
		return cl.Arg{Value: a.Data}, nil
	case piglit.Local:
		return cl.Arg{Local: uint64(a.Size)}, nil
	case piglit.Sampler:
		return cl.Arg{Sampler: deviceSampler(a)}, nil
	}
	arg, err := launchArg(a)
	memory := &cl.Memory{Size: arg.Size, Data: arg.Memory.Data}
	if image := arg.Image; a.Kind == piglit.Image {
		memory.Image = &cl.ImageDesc{
			Type: cl.Image2D, Width: image.Width, Height: image.Height,
			ChannelOrder: uint32(image.Order), ChannelType: uint32(image.Type),
		}
	}
	return cl.Arg{Memory: memory}, err
}

func deviceSampler(a piglit.Arg) *cl.Sampler {
	return &cl.Sampler{
		Normalized: a.Settings["normalized_coords"] == "1",
		Linear:     a.Settings["filter_mode"] == "LINEAR",
		Addressing: map[string]cl.Addressing{
			"CLAMP_TO_EDGE": cl.AddressClampToEdge, "CLAMP": cl.AddressClamp,
			"REPEAT": cl.AddressRepeat, "MIRRORED_REPEAT": cl.AddressMirroredRepeat,
		}[a.Settings["addressing_mode"]],
	}
}
