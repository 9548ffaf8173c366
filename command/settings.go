package command

import (
	"path/filepath"
	"strconv"
	"strings"

	"github.com/cldbg/cldbg/session"
)

const unlimited = 1 << 30

// limit reads a size, of which both 0 and "unlimited" mean that there is no limit.
func limit(text string) (int, error) {
	if text != "" && strings.HasPrefix("unlimited", text) {
		return unlimited, nil
	}
	n, err := number(text, 0)
	if n == 0 || n > unlimited {
		n = unlimited
	}
	return n, err
}

func setListSize(c *call) error {
	size, err := limit(c.args)
	if err == nil {
		c.listSize = size
	}
	return err
}

func setPrint(c *call) error {
	setting, rest := cutField(c.args)
	limits := c.printLimits
	var err error
	switch {
	case strings.HasPrefix("elements", setting):
		limits.Elements, err = limit(rest)
	case strings.HasPrefix("repeats", setting):
		limits.Repeats, err = limit(rest)
	case !strings.HasPrefix("pretty", setting):
		err = refuse(`Undefined set print command: %q.  Try "help set print".`, setting)
	}
	if err != nil {
		return err
	}
	c.printLimits = limits
	return c.session.SetPrintLimits(limits)
}

func setDirection(c *call) error {
	switch {
	case strings.HasPrefix("forward", c.args):
		c.direction = session.Forward
	case strings.HasPrefix("reverse", c.args):
		c.direction = session.Backward
	default:
		return refuse("Undefined item: %q.", c.args)
	}
	return nil
}

func setLanguage(c *call) error {
	switch c.args {
	case "auto", "local":
		c.languageChosen = false
	case "opencl":
		c.languageChosen = true
	default:
		return refuse("Undefined item: %q.  Expressions are always OpenCL C.", c.args)
	}
	return nil
}

func showSetting(c *call) error {
	switch {
	case strings.HasPrefix("exec-direction", c.args):
		c.say("%s.", choose(c.direction == session.Forward, "Forward", "Reverse"))
	case strings.HasPrefix("language", c.args):
		c.say("The current source language is %q.", choose(c.languageChosen, "opencl", "auto; currently opencl"))
	case strings.HasPrefix("listsize", c.args):
		c.say("Number of source lines cldbg will list by default is %s.", choose(c.listSize == unlimited, "unlimited", strconv.Itoa(c.listSize)))
	default:
		return refuse(`Undefined show command: %q.  Try "help show".`, c.args)
	}
	return nil
}

func assign(c *call) error { return c.session.Set(c.ctx, c.args) }

func setArg(c *call) error { return c.arrive(c.session.SetArg(c.ctx, unquote(c.args))) }

func reload(c *call) error { return c.arrive(c.session.Reload(c.ctx)) }

func save(c *call) error {
	path := unquote(c.args)
	// Any other name could not be opened again, and might be the user's source.
	if filepath.Ext(path) != ".cldbg" {
		return refuse("Cannot save %s: the name must end in .cldbg.", path)
	}
	if err := c.session.Save(path); err != nil {
		return err
	}
	c.say("Saved to %s.", path)
	return nil
}

func infoLaunch(c *call) error {
	l := c.view().Launch
	c.say("%s", l.Flags())
	c.printAssumed()
	return nil
}
