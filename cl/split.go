package cl

import (
	"encoding/binary"
	"time"
)

// A Split lets the worker run a job as a series of short launches, each of a box of groups.
// Before each, it writes the ids of the box's first group into an argument, as three 64-bit words.
type Split struct {
	Group  [3]uint64 // the size of one group, in work-items
	Arg    int
	Offset uint64 // in bytes
	Least  uint64 // groups that the first launch takes, if it can
}

const (
	// sliceTime is what one launch aims at. Watchdogs allow two seconds or more, which leaves room for groups that take longer.
	sliceTime = 50 * time.Millisecond
	// maxSliceGrowth keeps a few groups that return at once from speaking for all the rest.
	maxSliceGrowth = 4
)

// box returns the largest box that begins at a group, by its linear id, and holds at most limit of the groups that follow.
func box(groups [3]uint64, at, limit uint64) (first, count [3]uint64) {
	first = [3]uint64{at % groups[0], at / groups[0] % groups[1], at / groups[0] / groups[1]}
	count = [3]uint64{1, 1, 1}
	for d := range groups {
		count[d] = min(groups[d]-first[d], limit)
		if count[d] < groups[d] {
			break
		}
		limit /= groups[d]
	}
	return first, count
}

// runSplit runs a launch box by box. announce writes a box's first group, and run launches a global size.
func runSplit(l launch, announce func([]byte) error, run func(global [3]uint64) (time.Duration, error)) error {
	groups := [3]uint64{1, 1, 1}
	for d := range l.Dims {
		groups[d] = l.Global[d] / l.Split.Group[d]
	}
	limit := max(l.Split.Least, 1)
	for done := uint64(0); done < groups[0]*groups[1]*groups[2]; {
		first, count := box(groups, done, limit)
		words, _ := binary.Append(nil, binary.LittleEndian, first) // numbers always encode
		if err := announce(words); err != nil {
			return err
		}
		var global [3]uint64
		for d := range l.Dims {
			global[d] = count[d] * l.Split.Group[d]
		}
		elapsed, err := run(global)
		if err != nil {
			return err
		}
		ran := count[0] * count[1] * count[2]
		done += ran
		affordable := uint64(float64(ran) * float64(sliceTime) / float64(max(elapsed, time.Microsecond)))
		limit = max(min(affordable, limit*maxSliceGrowth), l.Split.Least, 1)
	}
	return nil
}
