package main

import (
	"fmt"
	"strings"

	"github.com/alecthomas/kong"
)

type completionCmd struct {
	Shell string `arg:"" enum:"bash,zsh,fish" help:"The shell: ${enum}."`
}

// Each script offers commands as the first word, the command's flags after a dash, and otherwise files.
// Its verbs take the case arms that set the flags, and then the commands.
const (
	bashScript = `_cldbg() {
	local word=${COMP_WORDS[COMP_CWORD]} flags
	case ${COMP_WORDS[1]} in
%s	esac
	COMPREPLY=()
	if [[ $word == -* ]]; then
		mapfile -t COMPREPLY < <(compgen -W "$flags" -- "$word")
	elif ((COMP_CWORD == 1)); then
		compopt -o filenames 2>/dev/null
		mapfile -t COMPREPLY < <(compgen -f -W "%s" -- "$word")
	fi
}
complete -o default -F _cldbg cldbg
`
	zshScript = `#compdef cldbg
_cldbg() {
	local flags
	case $words[2] in
%s	esac
	if [[ $PREFIX == -* ]]; then
		compadd -- ${=flags}
	else
		((CURRENT == 2)) && compadd -- %s
		_files
	fi
}
if [[ $funcstack[1] == _cldbg ]]; then _cldbg "$@"; else compdef _cldbg cldbg; fi
`
)

func (c *completionCmd) Run(a *app, parsed *kong.Context) error {
	root := parsed.Model.Node
	var names []string
	var arms strings.Builder
	for _, node := range root.Children {
		names = append(names, node.Name)
		fmt.Fprintf(&arms, "\t%s) flags=%q ;;\n", node.Name, flagNames(node))
	}
	fmt.Fprintf(&arms, "\t*) flags=%q ;;\n", flagNames(root.DefaultCmd)+" --version")
	commands := strings.Join(names, " ")
	switch c.Shell {
	case "bash":
		a.stdout.print(fmt.Sprintf(bashScript, &arms, commands))
	case "zsh":
		a.stdout.print(fmt.Sprintf(zshScript, &arms, commands))
	default:
		a.stdout.print(fishScript(root, commands))
	}
	return nil
}

func flagNames(node *kong.Node) string {
	names := "--help"
	for _, flag := range visibleFlags(node) {
		names += " --" + flag.Name
	}
	return names
}

func fishScript(root *kong.Node, commands string) string {
	var script strings.Builder
	escape := strings.NewReplacer(`\`, `\\`, `'`, `\'`).Replace
	for _, node := range root.Children {
		fmt.Fprintf(&script, "complete -c cldbg -n __fish_use_subcommand -a %s -d '%s'\n", node.Name, escape(node.Help))
		when := "__fish_seen_subcommand_from " + node.Name
		if node == root.DefaultCmd {
			when += "; or not __fish_seen_subcommand_from " + commands
		}
		for _, flag := range visibleFlags(node) {
			fmt.Fprintf(&script, "complete -c cldbg -n '%s' -l %s -d '%s'\n", when, flag.Name, escape(flag.Help))
		}
	}
	return script.String()
}
