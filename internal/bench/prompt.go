package main

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"strings"
)

// prompt drives cldbg's line prompt through pipes. It runs commands as --batch does, but one at a time.
type prompt struct {
	*conversation
	in *bufio.Reader
}

// atPrompt opens a launch, and calls use at the first prompt.
func (b *workspace) atPrompt(ctx context.Context, cache string, launch []string, use func(prompt) error) error {
	return b.converse(ctx, b.cldbg(cache, append([]string{"--no-tui"}, launch...)...), func(c *conversation) error {
		p := prompt{c, bufio.NewReader(c.from)}
		if _, err := p.reply(); err != nil {
			return err
		}
		return use(p)
	})
}

// reply reads up to the next prompt.
func (p prompt) reply() (string, error) {
	var text []byte
	for !bytes.HasSuffix(text, []byte("(cldbg) ")) {
		more, err := p.in.ReadBytes(' ')
		text = append(text, more...)
		if err != nil {
			return "", fmt.Errorf("no prompt after %q: %w", text, err)
		}
	}
	return string(text), nil
}

// ask runs a command, whose output must hold want: a command that fails is quick, and must not count.
func (p prompt) ask(command, want string) error {
	if _, err := fmt.Fprintln(p.to, command); err != nil {
		return err
	}
	reply, err := p.reply()
	if err == nil && !strings.Contains(reply, want) {
		err = fmt.Errorf("%q printed %q, without %q", command, reply, want)
	}
	return err
}

// runTo runs to where a condition first holds at a line, and expects a variable's value there.
func (p prompt) runTo(line int, condition, variable string, value int) error {
	for _, exchange := range [][2]string{
		{fmt.Sprintf("break %d if %s", line, condition), "Breakpoint"},
		{"run", "Breakpoint"},
		{"print " + variable, fmt.Sprintf("= %d\n", value)},
		{"delete", ""},
	} {
		if err := p.ask(exchange[0], exchange[1]); err != nil {
			return err
		}
	}
	return nil
}

func (b *workspace) stopAtPrompt(ctx context.Context, launch []string, depth int, use func(debugger) error) error {
	return b.atPrompt(ctx, b.warmCache(), launch, func(p prompt) error {
		if err := p.runTo(loopLine, fmt.Sprint("steps == ", depth), "steps", depth); err != nil {
			return err
		}
		return use(p)
	})
}
