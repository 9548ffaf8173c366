package command

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/history"
	"github.com/cldbg/cldbg/session"
)

// listedCommands is how many rows "info launches" prints around the cursor's launch, unless it is given a range.
const listedCommands = 200

func goToLaunch(c *call) error {
	program := c.view().Program
	if program == nil {
		return session.ErrNoProgram
	}
	if c.args == "" {
		c.say("[Current is %s]", c.view().Program.Title())
		return nil
	}
	n, err := launchNumber(program, c.args)
	if err != nil {
		return err
	}
	stop, err := c.session.GotoLaunch(c.ctx, n)
	if err == nil {
		stop.NewLaunch, stop.NewItem = true, true
	}
	return c.arrive(stop, err)
}

// launchNumber reads a launch's number, or + or - for the nearest one that was saved.
func launchNumber(program *session.Program, text string) (uint64, error) {
	if text != "+" && text != "-" {
		n, err := number(text, 1)
		return uint64(n), err
	}
	all := program.History.Launches()
	if text == "-" {
		slices.Reverse(all)
	}
	for _, c := range all[slices.Index(all, program.History.Launch(program.Current))+1:] {
		if c.Launch.File != "" {
			return c.Launch.Number, nil
		}
	}
	return 0, refuse("No %s launch was saved.", choose(text == "+", "later", "earlier"))
}

func infoLaunches(c *call) error {
	if c.view().Program == nil {
		return session.ErrNoProgram
	}
	shown, err := commandsToList(c.view().Program, c.args)
	if err != nil {
		return err
	}
	if _, err := c.session.SurveyProgram(c.ctx); err != nil {
		return err
	}
	program := c.view().Program
	rows := [][]string{{"", "Launch", "Command", "Called from", "Findings", "What"}}
	for _, command := range shown {
		row := []string{"", "", command.Call, "-", commandFindings(program, command), program.History.Describe(command)}
		if l := command.Launch; l != nil {
			row[0], row[1], row[2] = choose(l.Number == program.Current, "*", ""), fmt.Sprint(l.Number), l.Kernel
		}
		if len(command.Site) > 0 {
			row[3] = command.Site.Brief()
		}
		rows = append(rows, row)
	}
	c.write(diag.Table(rows))
	if all := len(program.History.Commands); c.args == "" && len(shown) < all {
		c.say(`These are %d of %d commands; "info launches N-M" lists others.`, len(shown), all)
	}
	return nil
}

// commandsToList returns the launches in a range with the commands that lead up to them, or else the commands around the cursor.
func commandsToList(program *session.Program, text string) ([]*history.Command, error) {
	all := program.History.Commands
	if text == "" {
		start := max(min(program.History.Launch(program.Current).Index-listedCommands/2, len(all)-listedCommands), 0)
		return all[start:min(start+listedCommands, len(all))], nil
	}
	low, high, isRange := strings.Cut(text, "-")
	first, err := number(low, 1)
	last := first
	if isRange && high == "" {
		last = math.MaxInt
	} else if isRange && err == nil {
		last, err = number(high, first)
	}
	if err != nil {
		return nil, err
	}
	var shown []*history.Command
	start := 0
	for i, command := range all {
		if l := command.Launch; l != nil {
			if l.Number >= uint64(first) && l.Number <= uint64(last) {
				shown = append(shown, all[start:i+1]...)
			}
			start = i + 1
		}
	}
	if len(shown) == 0 {
		return nil, refuse("There is no launch %s.", text)
	}
	return shown, nil
}

// commandFindings counts a command's findings, or says that it was not checked.
func commandFindings(program *session.Program, command *history.Command) string {
	count := len(command.Faults)
	if l := command.Launch; l != nil {
		own, surveyed := program.Findings(l.Number)
		count += own
		if count == 0 && !surveyed {
			return choose(l.File == "", "not saved", "unchecked")
		}
	}
	return choose(count == 0, "-", fmt.Sprint(count))
}
