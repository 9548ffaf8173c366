package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/cldbg/cldbg/command"
)

// visibleFlags returns the flags of a command that its help shows.
func visibleFlags(node *kong.Node) []*kong.Flag {
	return slices.DeleteFunc(slices.Clone(node.Flags), func(f *kong.Flag) bool { return f.Hidden })
}

type manualCmd struct{}

// Run writes the page in roff, from the command line's grammar and the debugger's command table.
func (manualCmd) Run(a *app, parsed *kong.Context) error {
	var page strings.Builder
	escape := strings.NewReplacer(`\`, `\e`, "-", `\-`, "\n\n", "\n.PP\n\\&", "\n", " ", "`", "", "'", `\(aq`, `"`, `\(dq`).Replace
	macro := func(name, text string) { fmt.Fprintf(&page, ".%s \"%s\"\n", name, escape(text)) }
	paragraph := func(text string) { fmt.Fprintf(&page, ".PP\n\\&%s\n", escape(text)) }
	item := func(tag, text string) { fmt.Fprintf(&page, ".TP\n.B \"%s\"\n\\&%s\n", escape(tag), escape(text)) }

	fmt.Fprintf(&page, ".TH CLDBG 1 \"\" \"cldbg %s\"\n.SH NAME\ncldbg \\- debug and check OpenCL C kernels\n", escape(version()))
	page.WriteString(".nh\n.ad l\n.SH SYNOPSIS\n.B cldbg\n[COMMAND] FILE [flags]\n.br\n.B cldbg\n[COMMAND] [flags] \\-\\- PROGRAM ARGS\n.SH DESCRIPTION\n")
	paragraph(description)
	macro("SH", "COMMANDS")
	var launchFlags []*kong.Flag
	for _, node := range parsed.Model.Children {
		macro("SS", "cldbg "+node.Summary())
		paragraph(node.Help)
		for _, flag := range visibleFlags(node) {
			if flag.Group == nil {
				item(flag.String(), flag.Help)
			} else if node == parsed.Model.DefaultCmd {
				launchFlags = append(launchFlags, flag)
			}
		}
	}
	macro("SH", "LAUNCH FLAGS")
	for _, flag := range launchFlags {
		item(flag.String(), flag.Help)
	}
	macro("SH", "DEBUGGER COMMANDS")
	for _, group := range command.Help() {
		macro("SS", group.Name)
		for _, d := range group.Commands {
			item(strings.Join(append([]string{d.Usage()}, d.Aliases...), ", "), strings.TrimSpace(d.Summary+" "+d.Detail))
		}
	}
	macro("SH", "ENVIRONMENT")
	item("CLDBG_DEVICE", "The default for --device.")
	item("CLDBG_HISTORY", "The file that keeps typed commands; if empty, they are not kept.")
	item("NO_COLOR", "If not empty, nothing is coloured.")
	macro("SH", "EXIT STATUS")
	item(fmt.Sprint(exitClean), "Nothing was found.")
	item(fmt.Sprint(exitFound), "There are findings of severity error; for lint, any; for diff, a difference. With --batch, a command failed.")
	item(fmt.Sprint(exitBadInput), "Bad usage, input or source.")
	item(fmt.Sprint(exitDevice), "There is no device, or it failed or timed out.")
	item(fmt.Sprintf("%d, %d, %d", exitInterrupted, exitClosedPipe, exitTerminated), "Ended by Ctrl-C, by a closed output pipe, or by SIGTERM or SIGHUP.")
	a.stdout.print(page.String())
	return nil
}
