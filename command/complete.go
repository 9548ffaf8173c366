package command

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// completer returns the ways to finish a command's arguments, each as the whole arguments.
type completer func(in *Interpreter, args string) []string

// Complete returns the lines that line could become, sorted.
func (in *Interpreter) Complete(line string) []string {
	lines := in.completeIn(in.commands, line, true)
	slices.Sort(lines)
	return slices.Compact(lines)
}

// completeIn finishes a command's name or, if withArgs, its arguments.
func (in *Interpreter) completeIn(commands []command, line string, withArgs bool) []string {
	text := strings.TrimLeft(line, " \t")
	if !strings.ContainsAny(text, " \t/") {
		var names []string
		for _, cmd := range commands {
			names = append(names, cmd.word())
		}
		return prefixed(line[:len(line)-len(text)], startingWith(text, names))
	}
	cmd, _, err := lookup(commands, "", text)
	if err != nil {
		return nil
	}
	word, _ := cutWord(text)
	args := strings.TrimLeft(text[len(word):], " \t")
	found := in.completeIn(cmd.subs, args, withArgs)
	if len(found) == 0 && withArgs && cmd.complete != nil {
		found = cmd.complete(in, args)
	}
	return prefixed(line[:len(line)-len(args)], found)
}

func completeCommand(in *Interpreter, args string) []string {
	return in.completeIn(in.commands, args, false)
}

func completeWords(words ...string) completer {
	return func(_ *Interpreter, args string) []string { return startingWith(args, words) }
}

// completeExpr finishes the last name in an expression: a member after a dot or an arrow, else anything in scope.
func completeExpr(in *Interpreter, args string) []string {
	head := strings.TrimRightFunc(args, isNamePart)
	operand, isMember := strings.CutSuffix(head, ".")
	if !isMember {
		operand, isMember = strings.CutSuffix(head, "->")
	}
	if isMember {
		return prefixed(head, startingWith(args[len(head):], in.session.Members(lastOperand(operand))))
	}
	return prefixed(head, startingWith(args[len(head):], in.session.Names()))
}

// lastOperand returns the name, with any members and subscripts, that text ends in.
func lastOperand(text string) string {
	depth := 0
	before := strings.TrimRightFunc(text, func(r rune) bool {
		switch r {
		case ']':
			depth++
		case '[':
			depth--
			return depth >= 0
		}
		return depth > 0 || isNamePart(r) || strings.ContainsRune(".->", r)
	})
	return strings.TrimLeft(text[len(before):], "->")
}

func completeLocation(in *Interpreter, args string) []string {
	if _, condition := cutCondition(args); condition != "" {
		return completeExpr(in, args)
	}
	var files []string
	for _, file := range in.session.View().Files {
		files = append(files, filepath.Base(file.Name)+":")
	}
	functions := slices.DeleteFunc(startingWith(args, in.session.Names()), func(name string) bool {
		_, err := in.session.Locate(name)
		return err != nil
	})
	return append(functions, startingWith(args, files)...)
}

func completeFile(_ *Interpreter, args string) []string {
	dir, start := filepath.Split(args)
	entries, err := os.ReadDir(filepath.Clean(dir))
	if err != nil {
		return nil
	}
	var names []string
	for _, entry := range entries {
		switch {
		case !strconv.CanBackquote(entry.Name()): // the line editor would echo its control characters
		case entry.IsDir():
			names = append(names, entry.Name()+string(filepath.Separator))
		default:
			names = append(names, entry.Name())
		}
	}
	return prefixed(dir, startingWith(start, names))
}

func startingWith(start string, words []string) []string {
	return slices.DeleteFunc(slices.Clone(words), func(word string) bool { return !strings.HasPrefix(word, start) })
}

func prefixed(head string, tails []string) []string {
	for i := range tails {
		tails[i] = head + tails[i]
	}
	return tails
}
