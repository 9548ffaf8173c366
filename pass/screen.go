package pass

import (
	"context"
	"slices"
	"time"

	"github.com/cldbg/cldbg/cl"
	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/launch"
	"github.com/cldbg/cldbg/record"
)

// A Screen finds the clean ones among many launches that a program has made. It runs what Survey would run for a
// clean launch, a quick survey whose outputs are compared with the program's own, but in batches. It never
// reports a finding: a launch that it does not pass needs a Survey.
type Screen struct {
	batcher *cl.Batcher
	open    func(*launch.Recording) (*Runner, error)
	kernels map[kernelID]*screened
	trials  int // that the kernels hold
	length  int // of a batch, at most
}

// A Candidate is a launch that a program has made. It can be screened only if the checksums of its outputs are known.
type Candidate struct {
	*launch.Recording
	Sums []launch.Checksums // by argument

	// A screen sets these. Reached is as in Report, but of several launches together, so most have none.
	Clean   bool
	Reached map[*record.Point]bool
}

type kernelID struct {
	main *diag.File
	name string
}

// screened is what a Screen knows of one kernel.
type screened struct {
	wait, penalty int                // the clean surveys that must come before it is screened again, and after its next failure
	families      map[string]*family // by all of a shape but its values
}

const (
	maxTrials = 1024

	batchTime = 100 * time.Millisecond // that a batch aims at
)

// NewScreen returns a Screen on the client's device. open returns the runner of a launch.
func NewScreen(client *cl.Client, open func(*launch.Recording) (*Runner, error)) *Screen {
	return &Screen{batcher: cl.NewBatcher(client), open: open, kernels: map[kernelID]*screened{}, length: 16}
}

// Surveyed tells of a launch's Survey. A kernel is screened only after a clean one, which has built it and reported its lints.
func (s *Screen) Surveyed(r *launch.Recording, report *Report) {
	id := kernelID{r.Files[0], r.Kernel}
	if s.kernels[id] == nil {
		if len(s.kernels) == maxKernels {
			clear(s.kernels)
		}
		s.kernels[id] = &screened{wait: 1, penalty: 1, families: map[string]*family{}}
	}
	k := s.kernels[id]
	if report.Unoptimized || slices.ContainsFunc(report.Findings, func(f diag.Finding) bool { return f.WorkItems > 0 }) {
		k.wait = max(k.wait, 1)
	} else {
		k.wait--
	}
}

// Admits reports whether a launch is worth screening.
func (s *Screen) Admits(r *launch.Recording) bool {
	k := s.kernels[kernelID{r.Files[0], r.Kernel}]
	return k != nil && k.wait <= 0
}

func (s *Screen) penalize(r *launch.Recording) {
	if s.Admits(r) {
		k := s.kernels[kernelID{r.Files[0], r.Kernel}]
		k.wait, k.penalty = k.penalty, 4*k.penalty
	}
}

// Run marks the candidates that are clean.
func (s *Screen) Run(ctx context.Context, candidates []*Candidate) {
	for len(candidates) > 0 && ctx.Err() == nil {
		count := min(s.length, len(candidates))
		start := time.Now()
		if s.settle(ctx, candidates[:count]) {
			candidates = candidates[count:]
		}
		if elapsed := time.Since(start); elapsed > batchTime || count == s.length {
			s.length = min(max(int(time.Duration(count)*batchTime/max(elapsed, 1)), 1), 4*s.length)
		}
	}
}

// settle runs one batch. If a wrong output has spoiled it, its kernel is no longer admitted, and the batch must be repeated.
func (s *Screen) settle(ctx context.Context, candidates []*Candidate) bool {
	var batch []cl.Trial
	var members []*Candidate
	var limit time.Duration
	sharing := map[*trial][]*Candidate{}
	for _, c := range candidates {
		t := s.trialOf(ctx, c.Recording)
		if t != nil && t.isDecidedBy(c) {
			batch, members, sharing[t] = append(batch, t.of(c)), append(members, c), append(sharing[t], c)
			limit = t.runner.options.Timeout
		}
	}
	if len(batch) == 0 {
		return true
	}
	limited, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	outcome, err := s.batcher.Run(limited, batch)
	if err != nil { // a Survey says what it is, and whose
		for _, c := range members {
			s.penalize(c.Recording)
		}
		return true
	}
	if outcome.Agreed < len(batch) {
		s.penalize(members[outcome.Agreed].Recording)
		return false
	}
	for t, alike := range sharing {
		summary := t.cleanSummary(outcome.Logs[&t.job])
		if summary == nil {
			s.penalize(alike[0].Recording)
			continue
		}
		alike[0].Reached = summary.Reached
		for _, c := range alike {
			c.Clean = true
		}
	}
	return true
}

// trialOf returns nil if a launch is not to be screened.
func (s *Screen) trialOf(ctx context.Context, r *launch.Recording) *trial {
	if !s.Admits(r) {
		return nil
	}
	if s.trials > maxTrials {
		for _, k := range s.kernels {
			clear(k.families)
		}
		s.trials = 0
	}
	k, key := s.kernels[kernelID{r.Files[0], r.Kernel}], r.ShapeKey(func(int) bool { return true })
	if k.families[key] == nil {
		k.families[key] = newFamily(r)
	}
	return k.families[key].trialOf(r, func(blank *launch.Recording) *trial {
		s.trials++
		runner, err := s.open(blank)
		if err != nil {
			return nil // a Survey says why
		}
		return newTrial(ctx, runner)
	})
}
