package command

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// command is one entry of the table.
type command struct {
	Doc
	group    string
	run      func(*call) error
	subs     []command // "info locals" is a subcommand of "info"
	needs    string    // if an argument is required, what it is
	slash    bool      // takes /FMT
	repeat   repeat
	complete completer
}

// repeat says what an empty line does after a command.
type repeat uint8

const (
	repeatNever  repeat = iota
	repeatWhole         // runs it again
	repeatOnward        // runs it with no argument, so that it goes on from where it ended
)

// word returns the last word of the command's name.
func (c *command) word() string { return c.Name[strings.LastIndexByte(c.Name, ' ')+1:] }

func (c *command) repetition(line string) string {
	switch {
	case c.repeat == repeatWhole, c.repeat == repeatOnward && strings.HasSuffix(line, "-"):
		return line
	case c.repeat == repeatOnward:
		return c.Name
	}
	return ""
}

// parse splits what follows the command's name into the format and the arguments.
func (c *command) parse(rest string) (format, args string, err error) {
	if after, ok := strings.CutPrefix(rest, "/"); ok && c.slash {
		format, rest = cutWhile(after, func(r rune) bool { return r == '-' || unicode.IsLetter(r) || unicode.IsDigit(r) })
	}
	switch {
	case rest == "" && c.needs != "":
		return "", "", refuse("Argument required (%s).", c.needs)
	case rest != "" && c.Args == "":
		return "", "", refuse("The %q command does not take any arguments.", c.Name)
	}
	return format, rest, nil
}

// resolve finds the command that line begins with, and returns the rest of the line.
func resolve(commands []command, line string) (*command, string, error) {
	cmd, rest, err := lookup(commands, "", line)
	if err != nil || cmd.subs == nil || rest == "" {
		return cmd, rest, err
	}
	// "set n = 1" assigns to n, even if n abbreviates a setting.
	if cmd.Name == "set" && isAssignment(cmd.subs, rest) {
		return cmd, rest, nil
	}
	return lookup(cmd.subs, cmd.Name+" ", rest)
}

// isAssignment reports whether text, which follows "set", begins with an lvalue rather than a setting.
func isAssignment(settings []command, text string) bool {
	word, _ := cutWhile(text, isNamePart)
	after := strings.TrimSpace(text[len(word):])
	operator := strings.TrimLeft(after, "+-*/%&|^<>")
	if strings.HasPrefix(operator, "=") || strings.IndexAny(after, ".[") == 0 || strings.HasPrefix(after, "->") {
		return true
	}
	word, _ = cutWord(text)
	return len(candidates(settings, word)) == 0
}

// lookup finds a command by its name, an alias, or a prefix that no other name has.
func lookup(commands []command, parent, line string) (*command, string, error) {
	word, rest := cutWord(line)
	found := candidates(commands, word)
	switch len(found) {
	case 0:
		if word == "" {
			word = line
		}
		if advice := instead(parent + word); advice != "" {
			return nil, "", refuse("Undefined %scommand: %q.  %s", parent, word, advice)
		}
		return nil, "", refuse("Undefined %scommand: %q.  Try %q.", parent, word, strings.TrimSpace("help "+parent))
	case 1:
		return found[0], rest, nil
	}
	names := make([]string, len(found))
	for i, cmd := range found {
		names[i] = cmd.word()
	}
	slices.Sort(names)
	return nil, "", refuse("Ambiguous %scommand %q: %s.", parent, word, strings.Join(names, ", "))
}

func candidates(commands []command, word string) []*command {
	var found []*command
	for i := range commands {
		cmd := &commands[i]
		if cmd.word() == word || slices.Contains(cmd.Aliases, strings.TrimSuffix(cmd.Name, cmd.word())+word) {
			return []*command{cmd}
		}
		if word != "" && strings.HasPrefix(cmd.word(), word) {
			found = append(found, cmd)
		}
	}
	// A name that only extends another does not spoil its abbreviations: "pri" is print, not printf.
	for _, cmd := range found {
		if !slices.ContainsFunc(found, func(other *command) bool { return !strings.HasPrefix(other.Name, cmd.Name) }) {
			return []*command{cmd}
		}
	}
	return found
}

// cutWord splits off a command's name, which ends where GDB's would: "p/x", "p*a" and "wi+" need no space.
func cutWord(line string) (word, rest string) {
	word, _ = cutWhile(line, func(r rune) bool { return r == '-' || isNamePart(r) })
	word = strings.TrimRight(word, "-")
	return word, strings.TrimSpace(line[len(word):])
}

func cutWhile(text string, keep func(rune) bool) (head, rest string) {
	rest = strings.TrimLeftFunc(text, keep)
	return text[:len(text)-len(rest)], strings.TrimSpace(rest)
}

// cutField splits off the first argument, which ends at a space unless it is in quotes.
func cutField(text string) (field, rest string) {
	if text != "" && (text[0] == '"' || text[0] == '\'') {
		if field, rest, closed := strings.Cut(text[1:], text[:1]); closed {
			return field, strings.TrimSpace(rest)
		}
	}
	return cutWhile(text, func(r rune) bool { return !unicode.IsSpace(r) })
}

// unquote returns an argument that fills the line, without the quotes that it may stand in.
func unquote(text string) string {
	if field, rest := cutField(text); rest == "" {
		return field
	}
	return text
}

func isNamePart(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }

// number reads a whole number that is at least least.
func number(text string, least int) (int, error) {
	n, err := strconv.Atoi(text)
	if err != nil || n < least {
		return 0, refuse("Invalid number %q.", text)
	}
	return n, nil
}
