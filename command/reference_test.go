package command

import (
	"fmt"
	"strings"
)

// reference returns the manual's page on commands, in Markdown.
func reference() string {
	var b strings.Builder
	b.WriteString("# Commands\n\n<!-- Generated from command/table.go by `go test ./command -update`. -->\n\n" +
		"The cursor is a work-item and a point in its history, just before a statement runs.\n" +
		"*First* means the lowest linear global id, then the earliest step.\n" + conventions + "\n")
	cell := strings.NewReplacer("|", `\|`, "\n", " ")
	for _, group := range Help() {
		fmt.Fprintf(&b, "\n## %s\n\n| Command | Also | What it does |\n|---|---|---|\n", group.Name)
		for _, d := range group.Commands {
			var aliases string
			if len(d.Aliases) > 0 {
				aliases = "`" + strings.Join(d.Aliases, "`, `") + "`"
			}
			fmt.Fprintf(&b, "| `%s` | %s | %s |\n", cell.Replace(d.Usage()), aliases, cell.Replace(strings.TrimSpace(d.Summary+" "+d.Detail)))
		}
	}
	return b.String()
}
