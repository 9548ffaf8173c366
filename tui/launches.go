package tui

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"io"
	"path/filepath"
	"slices"

	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/history"
	"github.com/cldbg/cldbg/session"
)

// launchesPane lists a program's launches and transfers, in the order in which it gave them.
type launchesPane struct {
	listPane
	followed uint64 // the cursor's launch when the selection last went to it
}

func (p *launchesPane) name() string { return "Launches" }

func (p *launchesPane) commands() []*history.Command { return p.view.Program.History.Commands }

func (p *launchesPane) refresh(size image.Point) {
	p.list.count = len(p.commands())
	if program := p.view.Program; p.followed != program.Current {
		p.followed, p.list.selected = program.Current, program.History.Launch(program.Current).Index
		p.list.top = p.list.selected - size.Y/2
	}
}

func (p *launchesPane) keys() []binding {
	return slices.Concat(
		p.list.keys(),
		[]binding{bind("enter", "enter", "go to this launch", p.enter).hinted("go there")},
		hintFirst("launch", pair(",", ".", ", .", "select the previous, next launch", func(sign int) {
			if c := nextLaunch(p.commands(), p.list.selected, sign); c != nil {
				p.list.selected = c.Index
			}
		})),
		[]binding{bind("a", "a", "check all the launches", p.checkAll).hinted("check all")},
	)
}

// nextLaunch returns the saved launch after a command, or with a negative sign before it, or nil.
func nextLaunch(commands []*history.Command, from, sign int) *history.Command {
	for i := from + sign; i >= 0 && i < len(commands); i += sign {
		if l := commands[i].Launch; l != nil && l.File != "" {
			return commands[i]
		}
	}
	return nil
}

// step goes to the next or the previous launch from the cursor's.
func (p *launchesPane) step(sign int) {
	p.moveJob("launch", func(ctx context.Context) (*session.Stop, error) {
		program := p.session.View().Program
		c := nextLaunch(program.History.Commands, program.History.Launch(program.Current).Index, sign)
		if c == nil {
			return nil, fmt.Errorf("no launch was saved %s this one", map[int]string{-1: "before", 1: "after"}[sign])
		}
		return p.session.GotoLaunch(ctx, c.Launch.Number)
	})
}

func (p *launchesPane) enter() {
	if c := p.commands()[p.list.selected]; c.Launch != nil {
		p.command("launch %d", c.Launch.Number)
	} else {
		p.say(p.theme.plain, "%s in %s", c.Call, c.Site)
	}
}

func (p *launchesPane) checkAll() {
	p.work.submit(job{label: "check all launches", run: func(ctx context.Context, out io.Writer) error {
		findings, err := p.session.SurveyProgram(ctx)
		if err == nil {
			_, err = fmt.Fprintf(out, "The saved launches and the host have %s.\n", diag.Count(len(findings), "finding"))
		}
		return err
	}})
}

func (p *launchesPane) click(at image.Point) {
	if p.list.choose(at.Y) {
		p.enter()
	}
}

func (p *launchesPane) draw(r region, focused bool) {
	const nameColumn = 12
	t, program := &p.theme, p.view.Program
	digits := len(fmt.Sprint(len(p.commands())))
	p.list.draw(r, t, len(p.commands()), focused, func(i int) line {
		c := p.commands()[i]
		arrow, number, name := " ", "", span{string(c.Kind), t.dim}
		if c.Kind == history.Other {
			name.text = c.Call
		}
		if l := c.Launch; l != nil {
			number, name = fmt.Sprint(l.Number), span{l.Kernel, bold(t.function)}
			if l.Number == program.Current {
				arrow = "▶"
			}
		}
		name.text = padRight(name.text, nameColumn) + " "
		sign, verdict := p.verdict(c)
		detail := program.History.Describe(c)
		if verdict.text != "" && detail != "" {
			verdict.text += " · "
		}
		row := line{{arrow, t.accent}, sign, {" " + padLeft(number, digits) + " ", t.plain}, name, verdict, {detail, t.plain}}
		if len(c.Site) > 0 && c.Site[0].File != "" {
			row = append(row, span{fmt.Sprintf("  %s:%d", filepath.Base(c.Site[0].File), c.Site[0].Line), t.dim})
		}
		return row
	})
}

// verdict returns a command's sign, and what is known to be wrong with it. A launch that has not been checked has neither.
func (p *launchesPane) verdict(c *history.Command) (sign, words span) {
	t := &p.theme
	if len(c.Faults) > 0 {
		sign = t.severityMark(c.Faults[0].Severity)
		return sign, span{c.Faults[0].Message, sign.style}
	}
	if c.Launch == nil {
		return span{text: " "}, span{}
	}
	switch count, surveyed := p.view.Program.Findings(c.Launch.Number); {
	case c.Launch.File == "":
		return span{text: " "}, span{cmp.Or(c.Launch.Missing, "not saved"), t.dim}
	case count > 0:
		return span{faultGlyph, t.fault}, span{diag.Count(count, "finding"), t.fault}
	case surveyed:
		return span{"✓", t.good}, span{}
	}
	return span{text: " "}, span{}
}
