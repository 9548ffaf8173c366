package dap

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/google/go-dap"
)

func TestColumnsAreUTF16(t *testing.T) {
	path := writeKernel(t, "kernel void k(int pair) { /*😀é*/ pair++; }\n")
	for _, first := range []int{0, 1} {
		t.Run(fmt.Sprint("from ", first), func(t *testing.T) {
			c := connect(t)
			ask[*dap.InitializeResponse](c, "initialize", object{"linesStartAt1": first == 1, "columnsStartAt1": first == 1})
			ask[*dap.InitializedEvent](c, "launch", object{"program": path})
			c.breakAt(path, object{"line": first})
			at := c.move("configurationDone", nil).frames[0]
			equal(t, "position", [2]int{at.Line, at.Column}, [2]int{first, first + 34})

			for _, typed := range []struct {
				text                string
				line, column, start int
			}{{"pai", 0, 3, 0}, {"/*😀*/ pai + 1", 0, 10, 7}, {"1 +\n(pai", 1, 4, 1}} {
				arguments := object{"text": typed.text, "line": first + typed.line, "column": first + typed.column}
				targets := ask[*dap.CompletionsResponse](c, "completions", arguments).Body.Targets
				equal(t, typed.text, fmt.Sprint(targets), fmt.Sprint([]dap.CompletionItem{{Label: "pair", Start: first + typed.start, Length: 3}}))
			}
		})
	}
}

func TestAStartOfZeroIsSent(t *testing.T) {
	text, _ := json.Marshal(completion{Length: 3})
	contains(t, string(text), `"start":0`)
}
