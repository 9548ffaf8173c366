package main

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"strings"

	"github.com/peterh/liner"

	"github.com/cldbg/cldbg/command"
)

const promptText = "(cldbg) "

// batch runs every command, even after one fails.
func (a *app) batch(ctx context.Context, in *command.Interpreter, script []string) error {
	in.Color = a.stdout.color
	if err := in.Open(ctx, a.stdout); err != nil {
		return err
	}
	var outcome error
	for _, line := range script {
		err := in.Execute(ctx, line, a.stdout)
		switch {
		case errors.Is(err, command.ErrQuit):
			return cmp.Or(chosenExit(err), outcome)
		case ctx.Err() != nil || a.stdout.err != nil:
			return ctx.Err()
		case err != nil:
			a.stderr.print(in.Describe(err))
			outcome = errFound
		}
	}
	return outcome
}

// prompt runs the script, and then commands from standard input until it ends or the user quits.
func (a *app) prompt(in *command.Interpreter, history *command.History, script []string) error {
	in.Color = a.stdout.color
	execute := func(line string) error {
		return a.interruptibly(in, func(ctx context.Context) error { return in.Execute(ctx, line, a.stdout) })
	}
	if err := a.interruptibly(in, func(ctx context.Context) error { return in.Open(ctx, a.stdout) }); err != nil {
		return err
	}
	for _, line := range script {
		if err := execute(line); err != nil {
			return chosenExit(err)
		}
	}

	editor := newEditor(in, history)
	defer func() { _ = editor.Close() }() // it fails only if the terminal is gone
	for prompt := promptText; ; {
		switch {
		case !in.Recording():
			prompt = promptText
		case prompt == promptText:
			prompt = "> "
			a.stdout.say(`Type commands, one per line. End with a line saying just "end".`)
		}
		line, err := readLine(a.lifetime, editor, prompt)
		switch {
		case errors.Is(err, liner.ErrPromptAborted):
			in.StopRecording()
			a.stderr.say("Quit")
			continue
		case errors.Is(err, io.EOF):
			a.stdout.say("quit")
			return nil
		case err != nil:
			return err
		}
		if line != "" {
			history.Add(line)
			editor.AppendHistory(line)
		}
		if err := execute(line); err != nil {
			return chosenExit(err)
		}
	}
}

// interruptibly does work that Ctrl-C cancels, prints its error, and returns only one that ends the debugger.
func (a *app) interruptibly(in *command.Interpreter, work func(context.Context) error) error {
	ctx, stop := signal.NotifyContext(a.lifetime, os.Interrupt)
	defer stop()
	err := work(ctx)
	a.progress.hide()
	if errors.Is(err, command.ErrQuit) {
		return err
	}
	if fatal := errors.Join(a.lifetime.Err(), a.stdout.err); fatal != nil || err == nil {
		return fatal
	}
	a.stderr.print(in.Describe(err))
	return nil
}

// newEditor returns the line editor, which reads plain lines if it has no capable terminal.
func newEditor(in *command.Interpreter, history *command.History) *liner.State {
	editor := liner.NewLiner()
	editor.SetCtrlCAborts(true)
	editor.SetTabCompletionStyle(liner.TabPrints)
	editor.SetWordCompleter(func(line string, at int) (head string, words []string, tail string) {
		chars := []rune(line)
		head, words = lastWords(string(chars[:at]), in.Complete(string(chars[:at])))
		return head, words, string(chars[at:])
	})
	for _, line := range history.Lines() {
		editor.AppendHistory(line)
	}
	return editor
}

// lastWords cuts the completions of a line to their last words, which are what Tab lists.
func lastWords(line string, completions []string) (head string, words []string) {
	head = line[:strings.LastIndexByte(line, ' ')+1]
	for _, completion := range completions {
		words = append(words, completion[len(head):])
	}
	return head, words
}

// readLine waits for a line, or for ctx to end.
func readLine(ctx context.Context, editor *liner.State, prompt string) (string, error) {
	type reply struct {
		line string
		err  error
	}
	replies := make(chan reply, 1)
	go func() {
		line, err := editor.Prompt(prompt)
		replies <- reply{line, err}
	}()
	select {
	case r := <-replies:
		return r.line, r.err
	case <-ctx.Done():
		return "", ctx.Err()
	}
}
