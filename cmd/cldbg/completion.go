package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/alecthomas/kong"
)

type completionCmd struct {
	Shell string `arg:"" enum:"bash,zsh,fish" help:"The shell: ${enum}."`
}

// Each script offers commands as the first word, the command's flags after a dash, the choices after a
// word that has some, and otherwise files. Its verbs take the case arms that set the flags, those that
// set the choices, and then the commands.
const (
	bashScript = `_cldbg() {
	local word=${COMP_WORDS[COMP_CWORD]} flags choices
	case ${COMP_WORDS[1]} in
%s	esac
	case ${COMP_WORDS[COMP_CWORD - 1]} in
%s	esac
	COMPREPLY=()
	if [[ $choices && $word != -* ]]; then
		mapfile -t COMPREPLY < <(compgen -P "${word%%"${word##*,}"}" -W "$choices" -- "${word##*,}")
	elif [[ $word == -* ]]; then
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
	local flags choices
	case $words[2] in
%s	esac
	case $words[CURRENT-1] in
%s	esac
	if [[ -n $choices && $PREFIX != -* ]]; then
		compset -P '*,'
		compadd -- ${=choices}
	elif [[ $PREFIX == -* ]]; then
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
	var choiceArms strings.Builder
	choices := choicesAfter(root)
	for _, word := range slices.Sorted(maps.Keys(choices)) {
		fmt.Fprintf(&choiceArms, "\t%s) choices=%q ;;\n", word, choices[word])
	}
	commands := strings.Join(names, " ")
	switch c.Shell {
	case "bash":
		a.stdout.print(fmt.Sprintf(bashScript, &arms, &choiceArms, commands))
	case "zsh":
		a.stdout.print(fmt.Sprintf(zshScript, &arms, &choiceArms, commands))
	default:
		a.stdout.print(fishScript(root, commands, choices))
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

// choicesAfter returns the values that may follow each flag or command that has a fixed set.
func choicesAfter(root *kong.Node) map[string]string {
	choices := map[string]string{}
	add := func(word string, value *kong.Value) {
		if value.Enum != "" {
			choices[word] = strings.Join(value.EnumSlice(), " ")
		}
	}
	for _, node := range root.Children {
		for _, value := range node.Positional {
			add(node.Name, value)
		}
		for _, flag := range node.Flags {
			add("--"+flag.Name, flag.Value)
		}
	}
	return choices
}

func fishScript(root *kong.Node, commands string, choices map[string]string) string {
	var script strings.Builder
	script.WriteString("complete -c cldbg -n __fish_use_subcommand -l version -d 'Print the version.'\n")
	escape := strings.NewReplacer(`\`, `\\`, `'`, `\'`).Replace
	for _, node := range root.Children {
		fmt.Fprintf(&script, "complete -c cldbg -n __fish_use_subcommand -a %s -d '%s'\n", node.Name, escape(node.Help))
		when := "__fish_seen_subcommand_from " + node.Name
		if values, ok := choices[node.Name]; ok {
			fmt.Fprintf(&script, "complete -c cldbg -n '%s' -f -a '%s'\n", when, values)
		}
		if node == root.DefaultCmd {
			when += "; or not __fish_seen_subcommand_from " + commands
		}
		for _, flag := range visibleFlags(node) {
			value := ""
			if values, ok := choices["--"+flag.Name]; ok {
				value = fmt.Sprintf(" -x -a '%s'", values)
			}
			fmt.Fprintf(&script, "complete -c cldbg -n '%s' -l %s%s -d '%s'\n", when, flag.Name, value, escape(flag.Help))
		}
	}
	return script.String()
}
