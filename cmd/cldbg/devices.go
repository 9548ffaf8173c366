package main

import (
	"context"
	"fmt"

	"github.com/cldbg/cldbg/cl"
	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/launch"
)

type devicesCmd struct {
	JSON   bool   `help:"Write the list as JSON, with limits and extensions."`
	Device string `env:"CLDBG_DEVICE" placeholder:"TEXT|INDEX" help:"Mark the device that this would choose."`
	Remote string `placeholder:"COMMAND" help:"List the devices at the other end of this command, such as 'ssh gpubox'."`
}

func (c *devicesCmd) Run(ctx context.Context, a *app) error {
	client := a.connect(launch.Flags{Device: c.Device, Remote: c.Remote})
	devices, err := client.Devices(ctx)
	if err != nil {
		return err
	}
	if c.JSON {
		return diag.Encode(a.stdout, map[string]any{"devices": devices})
	}
	chosen, err := client.Device(ctx)
	rows := [][]string{{"", "Index", "Type", "Name", "Platform", "Language", "Memory"}}
	for _, d := range devices {
		mark := ""
		if err == nil && d.Index == chosen.Index {
			mark = "*"
		}
		rows = append(rows, []string{mark, fmt.Sprint(d.Index), d.Type, d.Name, d.Platform, d.CVersion, fmt.Sprintf("%d MiB", d.GlobalMemory>>20)})
	}
	a.stdout.print(diag.Table(rows))
	return err
}

type workerCmd struct{}

func (workerCmd) Run() error { return cl.Serve() }
