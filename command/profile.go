package command

import (
	"cmp"
	"fmt"
)

func infoProfile(c *call) error {
	whole, err := c.session.Profile(c.ctx)
	if err != nil {
		return err
	}
	name := cmp.Or(c.args, c.view().Selected().Function)
	part := whole.Within(name)
	if len(part.Funcs) == 0 {
		return fmt.Errorf("the kernel reaches no function %s", name)
	}
	c.write(part.Listing())
	return nil
}
