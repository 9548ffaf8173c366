// Mutants breaks correct kernels at random, and holds cldbg's verdict on each
// against Oclgrind's. docs/testing.md describes its three commands.
package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime"

	"github.com/alecthomas/kong"

	"github.com/cldbg/cldbg/cl"
)

type commands struct {
	Make    makeCommand    `cmd:"" help:"Write a corpus of mutants with Oclgrind's verdicts."`
	Judge   judgeCommand   `cmd:"" help:"Check a corpus with cldbg on one device."`
	Compare compareCommand `cmd:"" help:"Sum up result files, and compare their drivers."`
}

func main() {
	cl.RunWorkerIfAsked()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	parser := kong.Parse(&commands{}, kong.Name("mutants"), kong.Vars{"cores": fmt.Sprint(runtime.NumCPU())},
		kong.BindTo(ctx, (*context.Context)(nil)), kong.BindTo(os.Stdout, (*io.Writer)(nil)))
	parser.FatalIfErrorf(parser.Run())
}
