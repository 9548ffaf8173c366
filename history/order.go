package history

import "maps"

// Commands are ordered by vector clocks. A lane is a series of commands of which each follows the last:
// an in-order queue is one lane, and an out-of-order queue has as many as it needs.

// A Stamp is a command's place in its lane. Both count from 1.
type Stamp struct {
	Lane int    `json:"lane"`
	Step uint64 `json:"step"`
}

// A Clock holds, by lane, the last step that is known to be complete. It is never changed once made.
type Clock map[int]uint64

// Has reports whether a command is among those of the clock.
func (c Clock) Has(s Stamp) bool { return c[s.Lane] >= s.Step }

// With returns the clock that has the commands of both.
func (c Clock) With(other Clock) Clock {
	switch {
	case c.covers(other):
		return c
	case other.covers(c):
		return other
	}
	joined := maps.Clone(c)
	for lane, step := range other {
		joined[lane] = max(joined[lane], step)
	}
	return joined
}

func (c Clock) covers(other Clock) bool {
	if len(other) > len(c) {
		return false
	}
	for lane, step := range other {
		if c[lane] < step {
			return false
		}
	}
	return true
}

// Order says what is complete before a command starts.
type Order struct {
	Stamp
	After Clock `json:"after,omitempty"` // by queues and events, besides the earlier steps of its own lane
	Seen  Clock `json:"seen,omitempty"`  // what the host knew to be complete when it gave the command

	// Gated says that it waits for a user event which was still open, so that later commands may come first.
	Gated bool `json:"gated,omitempty"`
}

// Follows reports whether an earlier command is sure to be complete before this one starts.
func (o Order) Follows(s Stamp) bool {
	return s.Lane == o.Lane && s.Step <= o.Step || o.After.Has(s) || o.Seen.Has(s)
}

// Done returns what is complete once the command is.
func (o Order) Done() Clock {
	done := Clock{}
	maps.Copy(done, o.After)
	done[o.Lane] = max(done[o.Lane], o.Step)
	return done
}
