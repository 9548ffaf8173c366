package main

import (
	"errors"
	"fmt"

	"github.com/cldbg/cldbg/clc"
	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/launch"
	"github.com/cldbg/cldbg/lint"
)

// buildFlags are the launch flags that matter with no device.
type buildFlags struct {
	Defines  launch.Words `short:"D" name:"define" placeholder:"N=V" help:"Define a macro."`
	Includes launch.Words `short:"I" name:"include" placeholder:"DIR" help:"Look for #include files in DIR."`
	Options  launch.Words `placeholder:"TEXT" help:"Build options, such as '-cl-std=CL2.0'."`
}

// compile checks a file for no device in particular.
func (f buildFlags) compile(path string) (*clc.Program, error) {
	request, err := launch.Load(path, launch.Flags{Defines: f.Defines, Includes: f.Includes, Options: f.Options})
	if err != nil {
		return nil, err
	}
	return clc.Compile(request.Input(nil))
}

type typesCmd struct {
	File string `arg:"" help:"A .cl source."`
	JSON bool   `help:"Write the list as JSON."`
	buildFlags
}

func (c *typesCmd) Run(a *app) error {
	program, err := c.compile(c.File)
	if err != nil {
		return err
	}
	variables := append([]clc.Variable{}, program.Variables()...)
	if c.JSON {
		return diag.Encode(a.stdout, map[string]any{"variables": variables})
	}
	rows := [][]string{{"Line", "Function", "Name", "Type", "Class", "Space", "Size", ""}}
	for _, v := range variables {
		atomic := ""
		if v.Atomic {
			atomic = "atomic"
		}
		rows = append(rows, []string{fmt.Sprint(v.Line), v.Function, v.Name, v.Type, v.Class, v.AddressSpace, fmt.Sprint(v.Size), atomic})
	}
	a.stdout.print(diag.Table(rows))
	return nil
}

type lintCmd struct {
	Files []string `arg:"" name:"file" help:"The .cl sources."`
	formatFlags
	AOCVersion int `name:"aoc-version" default:"1600" help:"The Intel FPGA offline compiler's version, for single-work-item-barrier."`
	buildFlags
}

// Run checks every file, even after one that does not compile.
func (c *lintCmd) Run(a *app) error {
	var findings []diag.Finding
	var faults []error
	for _, path := range c.Files {
		program, err := c.compile(path)
		if err != nil {
			faults = append(faults, err)
			continue
		}
		findings = append(findings, lint.Check(program.Unit, lint.Options{AOCVersion: c.AOCVersion})...)
	}
	if c.isText() {
		for _, f := range findings {
			a.stdout.print(diag.Printer{Color: a.stdout.color}.Finding(f, ""))
		}
	} else {
		faults = append(faults, c.encode(a, diag.Report{Findings: findings}))
	}
	if err := errors.Join(faults...); err != nil || len(findings) == 0 {
		return err
	}
	return errFound
}
