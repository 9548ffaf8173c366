package session

import (
	"context"

	"github.com/cldbg/cldbg/pass"
	"github.com/cldbg/cldbg/session/internal/explain"
)

// What Diff answers.
type (
	Difference = explain.Difference
	DiffResult = explain.DiffResult
)

// Diff finds the first statement and work-item where two runs of a launch differ by more than ulps, and compares their outputs.
func Diff(ctx context.Context, a, b *pass.Runner, ulps uint64) (DiffResult, error) {
	return explain.Diff(ctx, a, b, ulps)
}
