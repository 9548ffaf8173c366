package command

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/cldbg/cldbg/session"
)

// frameHeader spells "blur (n=60, out=&out[0]) at blur.cl:16". As in GDB, an aggregate is elided.
func frameHeader(frame session.Frame) string {
	args := make([]string, len(frame.Args))
	for i, arg := range frame.Args {
		args[i] = arg.Name + "=" + choose(strings.HasPrefix(arg.Text, "{"), "...", arg.Text)
	}
	return fmt.Sprintf("%s (%s) at %s", frame.Function, strings.Join(args, ", "), fileLine(frame.Pos))
}

func backtrace(c *call) error {
	all := c.view().Frames
	frames, full := all, false
	for field := range strings.FieldsSeq(c.args) {
		if strings.HasPrefix("full", strings.TrimPrefix(field, "-")) {
			full = true
			continue
		}
		n, err := number(field, math.MinInt32)
		switch {
		case err != nil:
			return err
		case n < 0:
			frames = all[max(len(all)+n, 0):]
		default:
			frames = all[:min(n, len(all))]
		}
	}
	for _, frame := range frames {
		c.say("#%-2d %s", frame.Level, frameHeader(frame))
		if full {
			_, locals, err := c.session.Variables(frame.Level)
			if err != nil {
				return err
			}
			printVariables(c, locals, "        ", "No locals.")
		}
	}
	if len(frames) > 0 && frames[len(frames)-1].Level < len(all)-1 {
		c.say("(More stack frames follow...)")
	}
	return nil
}

func frameCommand(c *call) error {
	if c.args == "" {
		return selectFrame(c, c.view().Frame)
	}
	word, rest := cutWord(c.args)
	if word == "function" {
		level := slices.IndexFunc(c.view().Frames, func(f session.Frame) bool { return f.Function == rest })
		if level < 0 {
			return refuse("No frame for function %q.", rest)
		}
		return selectFrame(c, level)
	}
	level, err := number(choose(word == "level", rest, c.args), 0)
	if err != nil {
		return err
	}
	return selectFrame(c, level)
}

// climb goes up the stack, or down it if sign is negative, as far as the count says or the stack allows.
func climb(c *call, sign int) error {
	count, err := c.count()
	if err != nil {
		return err
	}
	view := c.view()
	level := min(max(view.Frame+sign*min(count, len(view.Frames)), 0), len(view.Frames)-1)
	if level == view.Frame {
		return refuse("%s", choose(sign > 0, "Initial frame selected; you can't go up.", "Bottom (innermost) frame selected; you can't go down."))
	}
	return selectFrame(c, level)
}

func selectFrame(c *call, level int) error {
	frame, err := c.session.SelectFrame(level)
	if err != nil {
		return err
	}
	c.listing = listing{}
	c.say("#%-2d %s", frame.Level, frameHeader(frame))
	c.printLine(frame.Pos)
	return nil
}

func infoFrame(c *call) error {
	view := c.view()
	if view.Program != nil {
		c.say("In %s.", c.view().Program.Title())
	}
	c.say("In %s, %s step %d.", c.itemName(view.Cursor.Item), choose(view.Cursor.Ended, ending(view.Cursor)+" at", "before"), view.Cursor.Step)
	if view.Altered {
		c.say("The run is altered by assignments; \"run\" and \"start\" forget them.")
	}
	c.say("Stack level %d: %s", view.Frame, frameHeader(view.Selected()))
	return nil
}
