package command

import (
	"fmt"
	"strings"

	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/session"
)

// barWidth is the length of a histogram's longest bar.
const barWidth = 40

func across(c *call) error {
	path, expr := "", c.args
	if flag, rest := cutField(c.args); flag == "-o" {
		path, expr = cutField(rest)
		if expr == "" {
			return refuse("Usage: across -o FILE.npy|FILE.png EXPR")
		}
	}
	field, err := c.session.Across(c.ctx, expr)
	if err != nil {
		return err
	}
	c.observe(field)
	c.say("%s at %s, in %s:", field.Expr, fileLine(c.view().Selected().Pos), diag.Count(field.Count+field.Absent, "work-item"))
	printFigures(c, field)
	printHistogram(c, field.Histogram)
	c.printCaveat(session.Value{Note: field.Note})
	if path == "" {
		return nil
	}
	marking, err := field.Save(path)
	if err != nil {
		return err
	}
	c.say("Wrote %s.", path)
	if marking != "" {
		c.say("%s.", marking)
	}
	return nil
}

func printFigures(c *call, field *session.Field) {
	figure := func(name string, value any, remark string) { c.say("  %-7s = %v%s", name, value, remark) }
	in := func(item uint64) string { return "  (first in work-item " + c.view().ItemID(item) + ")" }
	figure("count", field.Count, "")
	figure("absent", field.Absent, choose(field.Absent > 0, "  (they never reach this place)", ""))
	if field.Unknown > 0 {
		figure("unknown", field.Unknown, "  (uninitialized, or read out of bounds)")
	}
	if field.Numbers > 0 {
		figure("min", field.Min.Text, in(field.Min.Item))
		figure("max", field.Max.Text, in(field.Max.Item))
	}
	if len(field.Histogram) > 0 {
		figure("mean", fmt.Sprintf("%.7g", field.Mean), "")
	}
	if field.NaNs > 0 {
		figure("NaNs", field.NaNs, in(field.FirstNaN))
	} else {
		figure("NaNs", 0, "")
	}
	if field.Infs > 0 {
		figure("infs", field.Infs, "")
	}
}

func printHistogram(c *call, bins []session.Bin) {
	var tallest uint64 = 1
	for _, bin := range bins {
		tallest = max(tallest, bin.Count)
	}
	rows := make([][]string, len(bins))
	for i, bin := range bins {
		// Rounding up keeps a lone outlier visible.
		bar := strings.Repeat("#", int((bin.Count*barWidth+tallest-1)/tallest))
		rows[i] = []string{"", bin.Label, fmt.Sprintf("%*d", len(fmt.Sprint(tallest)), bin.Count), bar}
	}
	c.write(diag.Table(rows))
}
