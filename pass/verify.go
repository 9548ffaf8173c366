package pass

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/cldbg/cldbg/device"
	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/findings"
	"github.com/cldbg/cldbg/record"
)

// Probes pass through the driver's optimiser, which has bugs. So a survey's verdict stands only
// once another build agrees with it: the user's own text where that is safe to run, and else one
// without optimisation. Where they disagree, the build without optimisation decides.

// A verifier checks the verdict of one launch's survey.
type verifier struct {
	runner   *Runner
	comparer *comparer
	fragile  bool // the driver is known to miscompile kernels like this one
}

// verify returns the survey whose verdict holds, with a finding added if the user's own kernel is miscompiled.
func (v *verifier) verify(ctx context.Context, s *surveyed) (*surveyed, error) {
	if s.Dry {
		return s, nil
	}
	if !v.isSound(s) || !v.comparer.seesAll() {
		var err error
		if s, err = v.confirm(ctx, s); err != nil {
			return nil, err
		}
	}
	if !v.isSound(s) || len(v.comparer.freedoms) == 0 {
		return s, nil
	}
	made := v.runner.options.Real
	if made == nil {
		return v.crossCheck(ctx, s)
	}
	return made.verify(ctx, v, s)
}

// isSound reports whether the kernel was shown to have one defined result, which the user's own text must then give.
func (v *verifier) isSound(s *surveyed) bool {
	return s.isRepeatable() && len(s.findings) == 0 && s.Suspects&record.SuspectAltered == 0 && len(v.runner.edits) == 0
}

// confirm asks a build without optimisation for its verdict, if there is time and a reason to doubt this one. Barriers are one.
func (v *verifier) confirm(ctx context.Context, s *surveyed) (*surveyed, error) {
	const slowdown = 30 // of a build without optimisation, at worst
	r := v.runner
	silenced := r.options.Checks != nil || r.Program.Unit.Allowances().Any()
	unexplained := s.Suspects&record.SuspectAltered != 0 && len(s.findings) == 0 && !silenced
	if !r.Table.MayHaveBarriers() && !unexplained || s.isUnoptimized() || s.elapsed*slowdown > r.options.Timeout || r.shape.hasConfirmed(s) {
		return s, nil
	}
	r.options.Progress("confirming the verdict without optimisation")
	second, err := r.surveyor().investigate(ctx, recipe{unoptimized: true}, s.job.plan.Detail)
	if err != nil || second.Dry {
		return s, ctx.Err() // a build that fails has no say
	}
	if sameVerdict(s, second) {
		r.shape.confirm(s)
		return s, nil
	}
	if r.Table.ComputesFloats() {
		optimized, err := r.surveyor().investigate(ctx, recipe{strict: true}, s.job.plan.Detail)
		if err != nil {
			return nil, err
		}
		unoptimized, err := r.surveyor().investigate(ctx, recipe{strict: true, unoptimized: true}, s.job.plan.Detail)
		if err != nil || sameVerdict(optimized, unoptimized) {
			return s, ctx.Err() // rounding decides, and the user's build is an optimised one
		}
	}
	r.distrustOptimizer()
	return second, nil
}

// sameVerdict compares the findings of two surveys. If work-items race, anything else may differ from run to run.
func sameVerdict(a, b *surveyed) bool {
	if a.Has(diag.DataRace) && b.Has(diag.DataRace) {
		return true
	}
	return slices.EqualFunc(a.findings, b.findings, func(x, y diag.Finding) bool { return x.Kind == y.Kind && x.Pos == y.Pos })
}

// crossCheck compares a sound kernel's outputs under probes with those of the user's own text.
func (v *verifier) crossCheck(ctx context.Context, s *surveyed) (*surveyed, error) {
	r := v.runner
	r.options.Progress("comparing with the kernel as it is written")
	found, err := v.dispute(ctx, s, recipe{})
	if found == nil || err != nil {
		return s, err
	}
	strict := r.Table.ComputesFloats()
	probed := s
	if strict {
		r.options.Progress("telling rounding from a wrong result")
		if probed, err = r.surveyor().investigate(ctx, recipe{strict: true, unoptimized: s.job.recipe.unoptimized}, 0); err != nil {
			return nil, err
		}
		if v.isSound(probed) {
			if found, err = v.dispute(ctx, probed, recipe{strict: true}); found == nil || err != nil {
				return s, err
			}
		}
	}
	return v.arbitrate(ctx, s, probed, strict)
}

// arbitrate has a survey without optimisation say who is wrong: the probes of s, the user's own text, or both.
// probed is s as it is built under strict.
func (v *verifier) arbitrate(ctx context.Context, s, probed *surveyed, strict bool) (*surveyed, error) {
	r := v.runner
	r.options.Progress("checking again without optimisation")
	r.resources.restart(ctx)
	reference, err := r.surveyor().investigate(ctx, recipe{strict: strict, unoptimized: true}, 0)
	if err != nil && ctx.Err() == nil {
		s.add(findings.Unchecked(r.Table, "the verdict: the kernel gives another result without probes, and a build without optimisation fails: "+err.Error()))
		return s, nil
	} else if err != nil {
		return nil, err
	}
	probesAgree := sameVerdict(probed, reference)
	if probesAgree && v.isSound(reference) {
		found, err := v.comparer.compareJobs(ctx, reference.untagged, probed.untagged)
		if err != nil {
			return nil, err
		}
		probesAgree = found == nil || found.freedom == record.Approximated && !v.fragile
	}
	if !probesAgree {
		r.distrustOptimizer()
		s = reference
		if strict {
			if s, err = r.surveyor().investigate(ctx, recipe{unoptimized: true}, 0); err != nil {
				return nil, err
			}
		}
	}
	if !v.isSound(reference) || !v.isSound(s) {
		return s, nil
	}
	return s, v.judgeOriginal(ctx, s, reference, strict)
}

// judgeOriginal adds a finding to s if the user's own text does not give the reference's result.
func (v *verifier) judgeOriginal(ctx context.Context, s, reference *surveyed, strict bool) error {
	r := v.runner
	optimized, err := v.dispute(ctx, reference, recipe{strict: strict})
	if optimized == nil || err != nil {
		return err
	}
	unoptimized, err := v.dispute(ctx, reference, recipe{strict: strict, unoptimized: true})
	if err != nil {
		return err
	}
	known := v.fragile // the driver is to blame
	if !known {
		safe, err := v.dispute(ctx, reference, recipe{strict: strict, safe: true})
		if err != nil {
			return err
		}
		known = safe == nil
	}
	switch {
	case optimized.mayBeRounding() && (!known || unoptimized != nil):
		r.note(optimized.String() + ", which may come from functions that need not be rounded exactly")
	case unoptimized != nil && !known:
		s.add(findings.Unchecked(r.Table, "the verdict: "+optimized.String()+", whether or not it is optimised"))
	case r.options.selects(diag.Miscompile):
		finding, err := v.miscompile(ctx, optimized, known)
		if err != nil {
			return err
		}
		if !r.Program.Unit.Allowances().Allows(diag.Miscompile, finding.Pos) {
			s.add(finding)
		}
	}
	return nil
}

// dispute runs the user's own text, and returns how it departs from a sound survey, or nil.
func (v *verifier) dispute(ctx context.Context, s *surveyed, how recipe) (*departure, error) {
	const patience, slowdown = 5 * time.Second, 30
	r := v.runner
	want, err := s.outputs(ctx, v.comparer)
	if err != nil {
		return nil, err
	}
	job := r.original(how)
	job.limit = min(patience+slowdown*s.elapsed, r.options.Timeout)
	var got outputs
	timed := func(done finished) error {
		if how == (recipe{}) {
			r.ownTime.Store(int64(done.KernelTime))
		}
		return nil
	}
	if err = r.runOriginal(ctx, job, timed); err == nil {
		got, err = v.comparer.outputsOf(ctx, job)
	}
	var found *difference
	if err == nil {
		found, err = v.comparer.compare(ctx, want, got)
	}
	switch {
	case breaksDown(err):
		return &departure{hangs: errors.Is(err, ErrTimeout)}, nil
	case mayBeTooLarge(err):
		r.note("the device refuses the launch without probes: " + err.Error())
		return nil, nil
	case err != nil:
		return nil, err
	case found == nil:
		return nil, nil
	}
	if s.job.plan.Device.Has(device.HostMemory) || found.freedom == record.Exact {
		r.resources.restart(ctx)
	}
	return &departure{difference: found}, nil
}
