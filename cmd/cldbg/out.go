package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/internal/files"
	"github.com/cldbg/cldbg/launch"
	"github.com/cldbg/cldbg/pass"
)

// errOut marks a failure of the disk, as against one of the device.
var errOut = errors.New("--out")

// outFlag is --out.
type outFlag struct {
	Out string `placeholder:"DIR" help:"Write each global buffer and image, as the run left it, to DIR/PARAMETER.npy."`
}

func (f outFlag) writeBuffers(ctx context.Context, runner *pass.Runner) error {
	if f.Out == "" {
		return nil
	}
	if err := os.MkdirAll(f.Out, 0o777); err != nil {
		return fmt.Errorf("%w: %w", errOut, err)
	}
	for i, arg := range runner.Launch().Args {
		if arg.Kind != launch.Image && (arg.Kind != launch.Buffer || arg.Param.Type.Elem.Space != types.Global) {
			continue
		}
		data, err := runner.Output(ctx, i)
		if err != nil {
			return err
		}
		write := func(w io.Writer) error { return arg.WriteNPY(w, data) }
		if err := files.WriteAtomically(filepath.Join(f.Out, arg.Param.Name+".npy"), write); err != nil {
			return fmt.Errorf("%w: %w", errOut, err)
		}
	}
	return nil
}
