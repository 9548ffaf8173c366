package command

import (
	"slices"
	"strings"
)

// unlisted is the group of the commands that the help leaves out.
const unlisted = "-"

// Doc describes one command.
type Doc struct {
	Name    string // as "print" or "info locals"
	Args    string // as "[/FMT] EXPR"
	Summary string // one sentence
	Detail  string // may be empty
	Aliases []string
}

// Usage returns the command's name with its arguments.
func (d Doc) Usage() string {
	if strings.HasPrefix(d.Args, "[/") {
		return d.Name + d.Args
	}
	return strings.TrimSpace(d.Name + " " + d.Args)
}

// Group is a section of the help.
type Group struct {
	Name     string
	Commands []Doc
}

// Help returns every command, in the order of the manual.
func Help() []Group {
	commands := table()
	var groups []Group
	for _, cmd := range commands {
		if cmd.group != unlisted && (len(groups) == 0 || groups[len(groups)-1].Name != cmd.group) {
			groups = append(groups, Group{Name: cmd.group})
		}
	}
	var leaves []command
	for _, cmd := range commands {
		leaves = append(leaves, cmd.subs...)
		if cmd.subs == nil {
			leaves = append(leaves, cmd)
		}
	}
	for _, cmd := range leaves {
		if i := slices.IndexFunc(groups, func(g Group) bool { return g.Name == cmd.group }); i >= 0 {
			groups[i].Commands = append(groups[i].Commands, cmd.Doc)
		}
	}
	return groups
}

const conventions = `A command may be cut to any prefix that is unique. An empty line repeats a move, a ` + "`print`, an `x` or a `list`" + `.`

// helpOn explains a command or a group, or lists everything if topic is empty.
func helpOn(c *call, topic string) error {
	if topic == "" {
		for _, group := range Help() {
			listCommands(c, group)
			c.say("")
		}
		c.say("%s\nType \"help COMMAND\" for more.", conventions)
		return nil
	}
	cmd, _, err := resolve(c.commands, topic)
	if err != nil {
		for _, group := range Help() {
			if strings.EqualFold(group.Name, topic) {
				listCommands(c, group)
				return nil
			}
		}
		return err
	}
	c.say("Usage: %s", cmd.Usage())
	if len(cmd.Aliases) > 0 {
		c.say("Also: %s", strings.Join(cmd.Aliases, ", "))
	}
	c.say("%s", strings.TrimSpace(cmd.Summary+"\n"+cmd.Detail))
	if cmd.subs != nil {
		group := Group{Name: "\nSubcommands"}
		for _, sub := range cmd.subs {
			group.Commands = append(group.Commands, sub.Doc)
		}
		listCommands(c, group)
	}
	return nil
}

func listCommands(c *call, group Group) {
	c.say("%s:", group.Name)
	for _, d := range group.Commands {
		name := d.Name
		if len(d.Aliases) > 0 && !strings.Contains(name, " ") {
			name += ", " + d.Aliases[0]
		}
		c.say("  %-21s %s", name, d.Summary)
	}
}

// instead says what takes the place of a GDB command that cldbg lacks, or returns "".
func instead(name string) string {
	switch name {
	case "jump", "return":
		return `A recorded run keeps its path; use "set variable" to change it, or "goto" to move in it.`
	case "kill", "detach", "attach":
		return `No kernel is left running; "run" starts again, and "quit" leaves.`
	case "rwatch", "awatch":
		return `Only changes can be watched; see "watch" and "history".`
	case "dprintf":
		return `Give a breakpoint the "commands" silent, printf and continue.`
	case "catch":
		return `Failed asserts and faults are always stops; see "info findings".`
	case "disassemble", "info registers":
		return `The device's machine code is out of reach; see "list" and "info locals".`
	case "file", "symbol-file":
		return `Use "reload" to read the source again.`
	}
	return ""
}
