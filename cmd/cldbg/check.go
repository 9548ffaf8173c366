package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cldbg/cldbg/cl"
	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/internal/files"
	"github.com/cldbg/cldbg/internal/shell"
	"github.com/cldbg/cldbg/launch"
	"github.com/cldbg/cldbg/pass"
	"github.com/cldbg/cldbg/suppress"
)

// formatFlags choose how findings are written.
type formatFlags struct {
	JSON  bool `xor:"format" help:"Write the findings as JSON."`
	SARIF bool `xor:"format" name:"sarif" help:"Write the findings as SARIF 2.1.0."`
}

// isText reports whether the findings are for a person to read.
func (f formatFlags) isText() bool { return !f.JSON && !f.SARIF }

// encode writes a report in the chosen format for programs.
func (f formatFlags) encode(a *app, report diag.Report) error {
	if f.SARIF {
		report.Version, report.Describe = version(), describeKind
		return report.WriteSARIF(a.stdout)
	}
	return report.WriteJSON(a.stdout)
}

type checkCmd struct {
	Files []string `arg:"" optional:"" name:"file" sep:"none" help:"A .cl source, a .sim launch, a saved .cldbg, or a folder that record wrote; or several."`
	formatFlags
	checksFlag
	outFlag
	launchFlag
	First             uint   `placeholder:"N" help:"Of a program: check only the first N launches of each kernel."`
	Suppress          string `placeholder:"FILE" help:"Accept the findings that a file lists, one a line: KIND [kernel=NAME] [function=NAME] [file=PATH]."`
	WriteSuppressions string `placeholder:"FILE" help:"Write such a file, which accepts all that is found."`

	Launch launch.Flags `embed:"" group:"Launch flags"`
}

func (c *checkCmd) Run(ctx context.Context, a *app) (err error) {
	t := &tally{out: a, format: c.formatFlags}
	if c.Suppress != "" {
		if t.accepted, err = suppress.Read(c.Suppress); err != nil {
			return err
		}
	}
	if a.program != nil || c.usesProgram(a) && !slices.ContainsFunc(c.Files, isFolder) {
		err = c.checkProgram(ctx, a, t)
	} else {
		err = c.checkFiles(ctx, a, t)
	}
	if err == nil && c.WriteSuppressions != "" {
		write := func(w io.Writer) error { return suppress.Write(w, slices.Concat(t.suppressed, t.findings)) }
		if err = files.WriteAtomically(c.WriteSuppressions, write); err != nil {
			err = fmt.Errorf("--write-suppressions: %w", err)
		}
	}
	if err != nil {
		return err
	}
	return t.finish(ctx)
}

// checkFiles checks each file. Of several, one that cannot be checked does not stop the rest.
func (c *checkCmd) checkFiles(ctx context.Context, a *app, t *tally) error {
	if len(c.Files) == 0 {
		return c.checkFile(ctx, a, t, "") // which says what is missing
	}
	for _, path := range c.Files {
		check := c.checkFile
		if isFolder(path) {
			check = c.checkFolder
		}
		err := check(ctx, a, t, path)
		if len(c.Files) == 1 || ctx.Err() != nil || errors.Is(err, errOut) {
			return err
		}
		if err != nil {
			t.launches.Seen++
			t.launches.Unchecked++
			a.report(err)
			t.fail(fmt.Errorf("%s was not checked: %w", path, err))
		}
		a.closeClients(ctx)
	}
	return nil
}

func (c *checkCmd) checkFile(ctx context.Context, a *app, t *tally, path string) error {
	client, request, err := a.load(path, c.Launch)
	if err != nil {
		return err
	}
	runner, report, err := c.survey(ctx, a, client, request)
	if err != nil {
		return err
	}
	t.coverage.add(report.Reached, func(pos diag.Pos) diag.Pos { return pos })
	t.addLaunch(runner.Launch(), report.Findings, c.debugCommand(path))
	out := c.outFlag
	if len(c.Files) > 1 && out.Out != "" {
		out.Out = filepath.Join(out.Out, strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)))
	}
	return out.writeBuffers(ctx, runner)
}

// closeClients ends the workers so far.
func (a *app) closeClients(ctx context.Context) {
	for _, client := range a.clients {
		client.Finish(ctx)
	}
	a.clients = nil
}

// survey finds the faults of one launch.
func (c *checkCmd) survey(ctx context.Context, a *app, client *cl.Client, request *launch.Request) (*pass.Runner, *pass.Report, error) {
	runner, err := pass.Open(ctx, client, request, a.options(request, c.Checks))
	if err != nil {
		return nil, nil, err
	}
	report, err := runner.Survey(ctx)
	a.printNotes(runner)
	if err != nil {
		return nil, nil, err
	}
	return runner, report, nil
}

// commandAt extends the command debug to open at findings[i]. It is "" if no work-item has that finding.
func commandAt(debug string, findings []diag.Finding, i int) string {
	switch f := findings[i]; {
	case len(f.Occurrences) == 0:
		return ""
	case len(findings) == 1 && f.Severity == diag.SeverityError:
		return debug // it opens there by itself
	}
	return fmt.Sprintf("%s -ex 'finding %d'", debug, i+1)
}

// verdict returns errFound if any finding is an error.
func verdict(findings []diag.Finding) error {
	if diag.CountSeverity(findings, diag.SeverityError) > 0 {
		return errFound
	}
	return nil
}

// debugCommand returns the shell command that debugs a launch which c checks.
func (c *checkCmd) debugCommand(which string) string {
	words := []string{"cldbg", which}
	add := func(flag string, values ...string) {
		for _, value := range values {
			if value != "" {
				words = append(words, flag, value)
			}
		}
	}
	f := c.Launch
	add("--kernel", f.Kernel)
	add("--global", f.Global)
	add("--local", f.Local)
	add("--offset", f.Offset)
	add("-D", f.Defines...)
	add("-I", f.Includes...)
	add("--options", f.Options...)
	add("--arg", f.Args...)
	words = append(words, f.ExpectFlags()...)
	add("--device", f.Device)
	add("--remote", f.Remote)
	add("--checks", joinKinds(c.Checks))
	if f.Timeout != 0 {
		add("--timeout", f.Timeout.String())
	}
	return shell.Join(words)
}
