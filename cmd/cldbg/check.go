package main

import (
	"context"
	"fmt"

	"github.com/cldbg/cldbg/cl"
	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/internal/shell"
	"github.com/cldbg/cldbg/launch"
	"github.com/cldbg/cldbg/pass"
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
	File string `arg:"" optional:"" help:"A .cl source, a .sim launch or a saved .cldbg."`
	formatFlags
	checksFlag
	outFlag
	launchFlag
	Launch launch.Flags `embed:"" group:"Launch flags"`
}

func (c *checkCmd) Run(ctx context.Context, a *app) error {
	if c.usesProgram(a) {
		return c.checkProgram(ctx, a)
	}
	client, request, err := a.load(c.File, c.Launch)
	if err != nil {
		return err
	}
	runner, findings, err := c.survey(ctx, a, client, request)
	if err != nil {
		return err
	}
	if c.isText() {
		printFindings(a, runner.Launch(), findings, c.debugCommand())
	} else if err := c.encode(a, launchReport(runner.Launch(), findings)); err != nil {
		return err
	}
	if err := c.writeBuffers(ctx, runner); err != nil {
		return err
	}
	return verdict(findings)
}

// survey finds the faults of one launch.
func (c *checkCmd) survey(ctx context.Context, a *app, client *cl.Client, request *launch.Request) (*pass.Runner, []diag.Finding, error) {
	runner, err := pass.Open(ctx, client, request, a.options(request, c.Checks))
	if err != nil {
		return nil, nil, err
	}
	report, err := runner.Survey(ctx)
	a.printNotes(runner)
	if err != nil {
		return nil, nil, err
	}
	return runner, report.Findings, nil
}

func launchReport(l *launch.Launch, findings []diag.Finding) diag.Report {
	report := diag.Report{Findings: findings, Subject: l.Kernel.Pos}
	if i := l.Idleness(); i != nil {
		report.Idle = &diag.IdleLaunch{WorkItems: l.Items(), Working: i.Working, Exact: !i.AtMost && !i.Estimated, Message: l.Notes()[0]}
	}
	return report
}

// printFindings reports on one launch as text. debug is the command that opens it in the debugger.
func printFindings(a *app, l *launch.Launch, findings []diag.Finding, debug string) {
	printer := diag.Printer{Color: a.stdout.color, Dims: l.Dims}
	for i, f := range findings {
		a.stdout.print(printer.Finding(f, commandAt(debug, findings, i)) + "\n")
	}
	caveat := ""
	if idleness := l.Idleness(); idleness != nil {
		caveat = ", but " + idleness.String()
	}
	a.stdout.say("%s: %s in a launch of %s%s.", l.Kernel.Name, diag.Summary(findings), diag.Count(l.Items(), "work-item"), caveat)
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

// debugCommand returns the shell command that debugs the launch which c checks.
func (c *checkCmd) debugCommand() string {
	words := []string{"cldbg", c.File}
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
