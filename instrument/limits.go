package instrument

import "fmt"

// limits is the set of things that a survey came upon and could not check.
type limits uint32

const (
	limitStrays limits = 1 << iota
	limitEvents
	limitOrder
	limitHushed
	limitDivergence
	limitContention
	limitWitnesses // found by the host
)

// maxStrays is how many bad accesses a work-item may make before it is stopped.
const maxStrays = 1 << 16

// reasons says what was not checked, and why.
func (l limits) reasons() (reasons []string) {
	for _, known := range []struct {
		limit  limits
		reason string
	}{
		{limitStrays, fmt.Sprintf("the rest of a work-item that was stopped after %d bad accesses", maxStrays)},
		{limitEvents, "the waits for some asynchronous copies: one was still pending 64 events later"},
		{limitOrder, "whether locks or flags order some accesses that may race: there are too many to follow"},
		{limitHushed, "faults that may only follow from an earlier one, which is allowed or was not selected"},
		{limitDivergence, "the rest of a group that was stopped at a barrier which only some of it reached"},
		{limitContention, "some accesses, for races: too many came at once for a device without 64-bit atomics"},
		{limitWitnesses, "some accesses that may race: the first were found to be in order, and the rest were not looked into"},
	} {
		if l&known.limit != 0 {
			reasons = append(reasons, known.reason)
		}
	}
	return reasons
}
