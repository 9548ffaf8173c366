package pass

import (
	"context"
	"errors"
	"slices"

	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/instrument/check"
	"github.com/cldbg/cldbg/record"
)

// FollowedKinds lists the kinds of bad results. A trace records each as it is made, although only those that are used are findings.
func FollowedKinds() []diag.Kind { return check.Followed }

// followResults adds to a survey the bad results of arithmetic that are used, which takes a build of its own.
func (v surveyor) followResults(ctx context.Context, s *surveyed) error {
	detail := check.SuspectResult | s.job.plan.Detail&check.SuspectLoop
	followed, err := v.surveyOnce(ctx, s.job.recipe, detail, s.job.settings.Budget)
	if errors.Is(err, ErrTimeout) || mayBeTooLarge(err) {
		skipped := &record.Legend{Limits: []string{"whether undefined arithmetic is used: " + err.Error()}}
		s.Summary = s.Joined(&record.Summary{Legend: skipped, Limits: 1, Suspects: record.SuspectAltered}, nil)
		return nil
	}
	if err != nil {
		return err
	}
	s.Summary, s.failed = s.Joined(followed.Summary, check.Followed), s.failed.Union(followed.failed)
	return nil
}

func (s *surveyed) usesBadResults() bool { return slices.ContainsFunc(check.Followed, s.Has) }
