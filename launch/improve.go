package launch

import (
	"maps"
	"math/bits"
	"slices"

	"github.com/cldbg/cldbg/launch/guards"
)

// If most work-items return at once under the first guess, others are tried on the host: a larger range, for
// wide borders; then other values, one number at a time. Last comes a smaller range, for a kernel that fixes its own size.

const (
	trialSize     = 64      // the work-items that judge one guess
	maxTrialSteps = 100_000 // of all trials together, so that a hopeless search ends soon
	maxEnlarged   = 1 << 18 // work-items

	enough = 0.6 // the share of a trial's work-items that must work: a half, and room for chance
	plenty = 0.9 // no more values are tried for a knob
	nearly = 0.8 // a guess is nearly as good as another if it reaches this part of its share
)

// improve returns l, or a launch with other guesses under which more work-items work.
// resized makes the first guess for another global size. It is nil if the size follows from what was given.
func improve(l *Launch, resized func(global [3]uint64) (*Launch, error)) *Launch {
	kernel, first, idle := l.mostlyIdle(sampleSize)
	if !idle {
		return l
	}
	s := &search{kernel: kernel}
	if larger := s.enlarge(l, resized); larger != nil {
		return larger
	}
	if tuned := s.tune(l); tuned != l && share(tuned.count(kernel, sampleSize))*nearly > share(first) {
		l = tuned
	}
	return s.trim(l)
}

// share returns the part of the work-items that get past the guards, other than by reading outside a buffer.
func share(c guards.Census) float64 {
	return float64(c.Followed-c.Idle-c.Strayed) / float64(c.Followed)
}

// search tries guesses within a budget.
type search struct {
	kernel *guards.Kernel
	steps  uint64
	turned []turnedKnob
}

type turnedKnob struct {
	knob
	values []string // that were tried
}

// trial is a guess and what came of it.
type trial struct {
	launch *Launch
	chosen map[knob]string
	guards.Census
}

// beats reports whether more work-items work under t, or else whether the idle ones come further.
func (t trial) beats(other trial) bool {
	if share(t.Census) != share(other.Census) {
		return share(t.Census) > share(other.Census)
	}
	return t.Strayed <= other.Strayed && t.Tests > other.Tests
}

func (s *search) try(l *Launch, chosen map[knob]string) trial {
	t := trial{l, chosen, l.count(s.kernel, trialSize)}
	s.steps += t.Steps + trialSize
	return t
}

// turn tries from with one knob set to text, or with "" to its first guess. It reports false if that cannot be tried.
func (s *search) turn(from trial, k knob, text string) (trial, bool) {
	if s.steps > maxTrialSteps {
		return trial{}, false
	}
	chosen := maps.Clone(from.chosen)
	chosen[k] = text
	byOffset := map[int]string{}
	for other, text := range chosen {
		if other.arg == k.arg && text != "" {
			byOffset[other.offset] = text
		}
	}
	arg, err := from.launch.guess().bindAssumed(k.arg, from.launch.guess().assumeSpec(k.arg, byOffset))
	if err != nil {
		return trial{}, false
	}
	return s.try(from.launch.withArg(k.arg, arg), chosen), true
}

// tune turns the numbers that the idle work-items read, until enough of them work.
// Negative values come last, since they make poor sizes and indexes.
func (s *search) tune(l *Launch) *Launch {
	best := s.try(l, map[knob]string{})
	for _, negative := range []bool{false, true} {
		for before := (*Launch)(nil); best.launch != before; {
			before = best.launch
			for _, k := range newTuner(l).knobs(best.Reads) {
				if share(best.Census) < enough {
					best = s.bestTurn(best, k, newTuner(best.launch).candidates(k, best.Census, negative))
				}
			}
		}
	}
	if len(s.turned) == 0 {
		return l
	}
	s.steps = 0
	return s.simplify(best)
}

// bestTurn returns the best of from and what each value of a knob makes of it.
func (s *search) bestTurn(from trial, k knob, values []string) trial {
	best := from
	for _, text := range values {
		if t, ok := s.turn(from, k, text); ok && t.beats(best) {
			best = t
		}
		if share(best.Census) >= plenty {
			break
		}
	}
	if best.launch != from.launch {
		s.turned = append(s.turned, turnedKnob{k, values})
	}
	return best
}

// simplify gives each turned knob its first guess again, or else its likeliest value, where that is nearly as good.
func (s *search) simplify(best trial) *Launch {
	goal := max(share(best.Census)*nearly, min(share(best.Census), enough))
	for _, k := range s.turned {
		for _, text := range slices.Concat([]string{""}, k.values) {
			if t, ok := s.turn(best, k.knob, text); ok && share(t.Census) >= goal {
				best = t
				break
			}
		}
	}
	return best.launch
}

// enlarge returns the first guess for a larger range under which enough work-items work, or nil.
func (s *search) enlarge(l *Launch, resized func([3]uint64) (*Launch, error)) *Launch {
	for global := l.Global; resized != nil && l.usage.Global; {
		for d := range l.usage.Dims {
			global[d] *= 2
		}
		if product(global) > maxEnlarged {
			break
		}
		larger, err := resized(global)
		if err != nil {
			break
		}
		// Where the share hovers around a half, one of many small samples would pass by chance.
		if share(larger.count(s.kernel, trialSize)) >= enough && share(larger.count(s.kernel, sampleSize)) >= enough {
			return larger
		}
	}
	return nil
}

// trim cuts an assumed range down to the work-items that pass a guard such as id < 10, if they are then most.
// It hides no fault: those that go have looked at nothing, and the others cannot notice.
func (s *search) trim(l *Launch) *Launch {
	if !l.AssumedGlobal || !l.openLocal || l.usage.Groups || l.usage.AsksGlobalSize || l.Items() > censusSize {
		return l
	}
	_, c, idle := l.mostlyIdle(trialSize)
	if !idle || isSwayed(l, c) {
		return l
	}
	c = l.count(s.kernel, censusSize)
	if c.Idle == c.Followed || isSwayed(l, c) {
		return l
	}
	trimmed := l.withGlobal(l.Global)
	for d, reach := range c.Reach {
		trimmed.Global[d] = min(l.Global[d], 1<<bits.Len64(reach-1))
	}
	copy(trimmed.Local[:], l.guess().assumeLocal(extent{sizes: trimmed.Global[:]}))
	if working := c.Followed - c.Idle; working < trimmed.Items()-working {
		return l
	}
	return trimmed
}

// isSwayed reports whether idle work-items have read memory or a guess.
func isSwayed(l *Launch, c guards.Census) bool {
	return c.Blind || slices.ContainsFunc(c.Reads, func(r guards.Read) bool { return l.Args[r.Arg].Kind != Value || l.Args[r.Arg].Assumed != 0 })
}
