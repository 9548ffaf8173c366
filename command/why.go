package command

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/session"
)

func why(c *call) error {
	var options session.WhyOptions
	flags := map[string]*bool{"-final": &options.Final, "-all": &options.Unfolded}
	expr := c.args
	for flag, rest := cutField(expr); flags[flag] != nil; flag, rest = cutField(expr) {
		*flags[flag], expr = true, rest
	}
	chain, err := c.session.WhyWith(c.ctx, expr, options)
	if err == nil {
		printChain(c, chain)
	}
	return err
}

// PrintChain reports a chain as the why command does, for a front end that has asked the session itself.
func (in *Interpreter) PrintChain(ctx context.Context, chain []session.Link, out io.Writer) error {
	c := &call{Interpreter: in, ctx: ctx, out: out}
	printChain(c, chain)
	return c.finish(nil)
}

func printChain(c *call, chain []session.Link) {
	c.observe(chain)
	c.links, c.chain = nil, nil
	printLinks(c, chain, 0)
}

// unfold prints the causes of a link, numbered on from the latest, so that earlier numbers stay valid.
func unfold(c *call) error {
	n, err := number(strings.TrimPrefix(c.args, "#"), 0)
	if err != nil {
		return err
	}
	if n >= len(c.chain) {
		return refuse(`No link #%d.  "why" prints links.`, n)
	}
	link := c.chain[n]
	causes, err := c.session.Causes(c.ctx, link)
	if err != nil {
		return err
	}
	link.More = false
	c.say("%-3s %s", fmt.Sprintf("#%d", n), describeLink(c, link))
	printLinks(c, causes, link.Depth)
	return nil
}

// printLinks gives each link a line, except that the addresses and counters of one statement share theirs.
func printLinks(c *call, chain []session.Link, outermost int) {
	isAside := func(l session.Link) bool { return l.Fold == session.FoldedAddress || l.Fold == session.FoldedCounter }
	var asides []string
	for i, link := range chain {
		label, indent := c.link(link.Moment), strings.Repeat("  ", link.Depth-outermost)
		c.chain = append(c.chain, link)
		if !isAside(link) {
			text := describeLink(c, link)
			if link.More && link.Moment.Pos.IsValid() {
				text += "  (unfold " + label + ")"
			}
			c.say("%-3s %s%s", label, indent, text)
			continue
		}
		asides = append(asides, fmt.Sprintf("%s %s = %s", label, link.Name, link.Value.Text))
		if next := i + 1; next == len(chain) || !isAside(chain[next]) || chain[next].Depth != link.Depth {
			c.say("    %s(where %s)", indent, strings.Join(asides, ", "))
			asides = nil
		}
	}
}

func describeLink(c *call, link session.Link) string {
	var origin []string
	if link.Moment.Pos.IsValid() {
		origin = append(origin, c.statement(link.Moment))
	}
	if remark := link.Remark(); remark != "" {
		origin = append(origin, remark)
	}
	text := link.Name + " = " + link.Value.Text
	if len(origin) > 0 {
		text += "  <- " + strings.Join(origin, "  ")
	}
	return text
}

// writersShown is how many stores the writers command prints from each end of a long list, unless it is asked for all.
const writersShown = 20

func listWriters(c *call) error {
	flag, expr := cutField(c.args)
	if flag != "-all" {
		expr = c.args
	}
	writers, err := c.session.Writers(c.ctx, expr)
	if err != nil {
		return err
	}
	c.observe(writers)
	if writers.Count == 0 {
		c.say("No work-item stores to %s.", writers.Name)
		c.printCaveat(session.Value{Note: writers.Note})
		return nil
	}
	c.say("%s to %s, by %s:", diag.Count(writers.Count, "store"), writers.Name, diag.Count(writers.Items, "work-item"))
	c.links, c.chain = nil, nil
	var rows [][]string
	for _, w := range writers.List {
		origin := fileLine(w.Pos) + ": " + sourceText(w.Pos)
		if w.Note != "" {
			origin += "  (" + w.Note + ")"
		}
		if w.Final {
			origin += "  (final)"
		}
		rows = append(rows, []string{c.link(w.Moment), "work-item " + c.view().ID(w.Item.Global), w.Name + " = " + w.Value.Text, origin})
	}
	if flag != "-all" && len(rows) > 2*writersShown+1 {
		rows = slices.Replace(rows, writersShown, len(rows)-writersShown, []string{"...", "", "", ""})
		c.write(diag.Table(rows))
		c.say(`"writers -all" prints the %d in between.`, len(writers.List)-2*writersShown)
	} else {
		c.write(diag.Table(rows))
	}
	if listed := uint64(len(writers.List)); listed < writers.Count {
		c.say("The list has room for only %d of the %d stores.", listed, writers.Count)
	}
	c.printCaveat(session.Value{Note: writers.Note})
	return nil
}

func infoExpression(c *call) error {
	statement, err := c.session.Expression(c.ctx)
	if err != nil {
		return err
	}
	c.observe(statement)
	c.say("%s: %s", fileLine(statement.Pos), sourceText(statement.Pos))
	if len(statement.Terms) == 0 {
		c.say("This statement computes nothing.")
		return nil
	}
	var rows [][]string
	for _, term := range statement.Terms {
		result := choose(term.Value.Text != "", "= "+term.Value.Text, "")
		for _, note := range []string{term.Note, term.Value.Note} {
			if note != "" {
				result = strings.TrimSpace(result + "  (" + note + ")")
			}
		}
		rows = append(rows, []string{strings.Repeat("  ", term.Depth) + abridged(term.Text), term.Value.Type.String(), result})
	}
	c.write(diag.Table(rows))
	if slices.ContainsFunc(statement.Terms, func(t session.Term) bool { return t.Note == session.ByHost }) {
		c.say("(%s): worked out by cldbg from the device's operands; the device may round floats otherwise.", session.ByHost)
	}
	return nil
}

// abridged shortens a long expression in the middle. Its operands spell it out.
func abridged(text string) string {
	const kept = 22 // at each end
	if runes := []rune(text); len(runes) > 2*kept+3 {
		return string(runes[:kept]) + "..." + string(runes[len(runes)-kept:])
	}
	return text
}
