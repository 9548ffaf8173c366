package dap

import (
	"context"
	"slices"
	"strings"

	"github.com/google/go-dap"
)

// completionsArguments differs from go-dap's in that it tells line 0 from no line.
type completionsArguments struct {
	FrameID int
	Text    string
	Line    *int
	Column  int
}

// completion differs from go-dap's in that it does not leave out a start of 0.
type completion struct {
	dap.CompletionItem
	Start  int `json:"start"`
	Length int `json:"length"`
}

// completions offers the word that the console's cursor is in, as a command's or as a name in an expression.
// It replaces what has been typed of that word.
func (s *server) completions(ctx context.Context, args completionsArguments) (any, error) {
	if _, err := s.threads.enterID(ctx, args.FrameID); err != nil {
		return nil, err
	}
	typed := s.beforeCursor(args)
	start := 1 + strings.LastIndexAny(typed, " \t()[]{}+*/%&|^~!<>=?:,.")
	var words []string
	for _, prefix := range []string{"", "print "} {
		for _, line := range s.console.Complete(prefix + typed) {
			if word, ok := strings.CutPrefix(line, prefix+typed[:start]); ok {
				words = append(words, strings.TrimSpace(word))
			}
		}
	}
	slices.Sort(words)
	targets := []completion{}
	for _, word := range slices.Compact(words) {
		targets = append(targets, completion{dap.CompletionItem{Label: word}, s.columnAfter(typed[:start]), codeUnits(typed[start:])})
	}
	return map[string]any{"targets": targets}, nil
}
