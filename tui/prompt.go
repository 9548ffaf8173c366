package tui

import (
	"cmp"
	"context"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"charm.land/bubbles/v2/key"
	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"

	"github.com/cldbg/cldbg/command"
)

const promptText = "(cldbg) "

// prompt is the command line.
type prompt struct {
	*shared
	input    textinput.Model
	history  *command.History
	back     int      // how many commands back in the history the line comes from
	draft    string   // the line before the history was called up
	listing  bool     // lines go to a breakpoint's commands, until "end"
	question question // if it has a label, the line is no command

	candidates []string // the lines that Tab offers
	candidate  int      // the one shown, or -1
	completing bool     // Tab has had no answer yet
}

// A question borrows the command line for other text.
type question struct {
	label, hint string // the hint is for Enter
	answer      func(text string)
}

func newPrompt(s *shared, history *command.History) *prompt {
	input := textinput.New()
	input.SetVirtualCursor(false)
	input.KeyMap.Paste.SetEnabled(false) // it would start a clipboard program; the terminal pastes by itself
	return &prompt{shared: s, input: input, history: history}
}

func (p *prompt) open() bool { return p.input.Focused() }

// edits reports whether a key with Alt is one that the open command line uses.
func (p *prompt) edits(msg tea.KeyPressMsg) bool {
	keys := p.input.KeyMap
	return p.open() && key.Matches(msg, keys.WordForward, keys.WordBackward, keys.DeleteWordForward)
}

// ask opens the command line with the start of a command.
func (p *prompt) ask(start string) {
	p.input.Focus()
	p.back, p.question = 0, question{}
	p.set(start)
}

func (p *prompt) askFor(q question) {
	p.ask("")
	p.question = q
}

func (p *prompt) close() {
	p.input.Blur()
	p.candidates, p.question = nil, question{}
	if p.listing {
		p.listing = false
		p.work.submit(job{label: "(commands given up)", run: func(context.Context, io.Writer) error {
			p.interpreter.StopRecording()
			return nil
		}})
	}
}

// followListing keeps the line open while a breakpoint's commands are typed, so that
// no key's command ends up among them. It must be called between jobs.
func (p *prompt) followListing() {
	if listing := p.interpreter.Recording(); listing != p.listing && !p.work.moving() {
		p.listing = listing
		if listing {
			p.ask("")
		} else {
			p.close()
		}
	}
}

func (p *prompt) set(text string) {
	p.input.SetValue(text)
	p.input.CursorEnd()
}

func (p *prompt) keys() []binding {
	leave := bind("esc", "esc", "leave the command line", p.close).hinted("close")
	if answer := p.question.answer; answer != nil {
		return []binding{bind("enter ctrl+j", "enter", "", func() {
			answer(p.input.Value())
			p.close()
		}).hinted(p.question.hint), leave}
	}
	return slices.Concat(
		[]binding{
			bind("enter ctrl+j", "enter", "run it; if empty, repeat the last", p.enter).hinted("run"),
			bind("tab", "tab", "complete; again for the next choice", p.complete).hinted("complete"),
		},
		hintFirst("history", pair("down ctrl+n", "up ctrl+p", "↑ ↓", "earlier, later commands", p.recall)),
		[]binding{leave},
	)
}

func (p *prompt) press(msg tea.KeyPressMsg) {
	if msg.String() != "tab" {
		p.candidates = nil
	}
	if !dispatch(msg, p.keys()) {
		p.input, _ = p.input.Update(msg)
	}
}

// paste puts text on the command line, where it cannot be taken for keys.
func (p *prompt) paste(msg tea.PasteMsg) {
	if !p.open() {
		p.ask("")
	}
	p.input, _ = p.input.Update(msg)
}

func (p *prompt) enter() {
	p.history.Add(p.input.Value())
	p.run(p.input.Value())
	p.listing = p.listing && strings.TrimSpace(p.input.Value()) != "end"
	if p.listing {
		p.ask("")
	} else {
		p.close()
	}
}

// run queues a command as if it were typed.
func (p *prompt) run(line string) {
	j := p.commandJob(line)
	j.typed = true
	p.work.submit(j)
}

// recall goes by steps further back in the history.
func (p *prompt) recall(steps int) {
	lines := p.history.Lines()
	if p.back == 0 {
		p.draft = p.input.Value()
	}
	p.back = clamp(p.back+steps, 0, len(lines))
	if p.back == 0 {
		p.set(p.draft)
	} else {
		p.set(lines[len(lines)-p.back])
	}
}

func (p *prompt) complete() {
	if len(p.candidates) > 0 {
		p.candidate = (p.candidate + 1) % len(p.candidates)
		p.set(p.candidates[p.candidate])
		return
	}
	text := []rune(p.input.Value())
	head, tail := string(text[:p.input.Position()]), string(text[p.input.Position():])
	// Names come from the session, which may be waiting for the device.
	p.completing = true
	p.work.background(func(context.Context) func() {
		lines := p.interpreter.Complete(head)
		return func() {
			p.completing = false
			if p.open() && len(lines) > 0 {
				p.offer(lines, tail)
			}
		}
	})
}

// offer completes the line as far as all of lines agree, and lists them if there are several.
func (p *prompt) offer(lines []string, tail string) {
	common := lines[0]
	for _, other := range lines {
		for !strings.HasPrefix(other, common) {
			_, size := utf8.DecodeLastRuneInString(common)
			common = common[:len(common)-size]
		}
	}
	if len(lines) > 1 {
		p.candidates, p.candidate = lines, -1
		for i := range lines {
			lines[i] += tail
		}
	} else if !strings.Contains(common, " ") {
		common += " " // a command's name is whole; an expression may go on
	}
	p.input.SetValue(common + tail)
	p.input.SetCursor(utf8.RuneCountInString(common))
}

// candidateRow lists the last words of the candidates, from just before the one shown.
func (p *prompt) candidateRow() (row line) {
	for i := max(p.candidate-2, 0); i < len(p.candidates); i++ {
		style := p.theme.accent
		if i == p.candidate {
			style = p.theme.badge
		}
		text := p.candidates[i]
		row = append(row, span{" " + text[strings.LastIndexByte(text, ' ')+1:] + " ", style})
	}
	return row
}

// draw shows the line, scrolled so that the cursor is in sight, and returns the cursor.
func (p *prompt) draw(r region) *tea.Cursor {
	label := cmp.Or(p.question.label, promptText)
	if p.listing {
		label = `(until "end") > `
	}
	x := r.print(0, 0, span{label, bold(p.theme.accent)})
	field := r.box(x, 0, r.width()-x, 1)
	before := textWidth(string([]rune(p.input.Value())[:p.input.Position()]))
	shift := max(before-field.width()+2, 0)
	field.print(-shift, 0, span{text: p.input.Value()})
	return tea.NewCursor(field.area.Min.X+before-shift, field.area.Min.Y)
}
