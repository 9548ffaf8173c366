package command

import (
	"path/filepath"
)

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
