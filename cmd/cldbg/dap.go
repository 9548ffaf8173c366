package main

import (
	"context"
	"os"

	"github.com/cldbg/cldbg/dap"
)

type dapCmd struct{}

func (dapCmd) Run(ctx context.Context) error { return dap.Serve(ctx, os.Stdin, os.Stdout) }
