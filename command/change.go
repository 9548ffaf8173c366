package command

import "path/filepath"

func (c *call) assign() error { return c.session.Set(c.ctx, c.args) }

func (c *call) setArg() error { return c.arrive(c.session.SetArg(c.ctx, unquote(c.args))) }

func (c *call) reload() error { return c.arrive(c.session.Reload(c.ctx)) }

func (c *call) save() error {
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

func (c *call) infoLaunch() error {
	l := c.view().Launch
	c.say("%s", l.Flags())
	c.printAssumed()
	return nil
}

// printAssumed shows what was guessed about the launch, as flags to paste and edit.
func (c *call) printAssumed() {
	if l := c.view().Launch; l.Guessed() {
		c.say("Assumed: %s", l.AssumedFlags())
	}
}
