package command

import (
	"math"
	"strings"

	"github.com/cldbg/cldbg/session"
)

func runLaunch(c *call) error { return c.arrive(c.session.Run(c.ctx)) }

func startLaunch(c *call) error { return c.arrive(c.session.Start(c.ctx)) }

func move(c *call, motion session.Motion, direction session.Direction) error {
	count, err := c.count()
	if err != nil {
		return err
	}
	if c.direction == session.Backward {
		if direction == session.Backward {
			return refuse(`Already in reverse mode. Use "set exec-direction forward".`)
		}
		direction = session.Backward
	}
	from := c.view()
	stop, err := c.session.Move(c.ctx, motion, direction, count)
	if err != nil {
		return err
	}
	if motion == session.Finish {
		heading := "Run till exit from"
		if direction == session.Backward {
			heading = "Run back to call of"
		}
		frame := from.Selected()
		c.aside("%s #%d  %s", heading, frame.Level, frameHeader(frame))
	}
	return c.step(stop, nil)
}

func until(c *call) error {
	if c.args != "" {
		return advance(c)
	}
	return c.step(c.session.Move(c.ctx, session.Until, session.Forward, 1))
}

func advance(c *call) error { return c.arrive(c.session.Advance(c.ctx, c.args)) }

func goTo(c *call) error {
	item := c.view().Cursor.Item.Linear
	if link, ok := strings.CutPrefix(c.args, "#"); ok {
		n, err := number(link, 0)
		if err != nil {
			return err
		}
		if n >= len(c.links) || !c.links[n].Pos.IsValid() {
			return refuse(`No link #%d to a statement.  "why", "history" and "compare" print links.`, n)
		}
		return c.arrive(c.session.GotoMoment(c.ctx, c.links[n]))
	}
	var step uint64
	switch c.args {
	case "begin", "start":
	case "end":
		step = math.MaxUint64
	default:
		n, err := number(c.args, 0)
		if err != nil {
			return err
		}
		step = uint64(n)
	}
	return c.arrive(c.session.Goto(c.ctx, item, step))
}
