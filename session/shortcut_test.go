package session

import (
	"math"
	"slices"
	"strings"
	"testing"
)

// Five steps make an iteration of deep.cl's loop.
func TestChangingWorkItemDeepInALoop(t *testing.T) {
	u := open(t, "testdata/deep.cl")
	must(u.Survey(u.ctx))
	const deep = 5 + 5*80_000 + 1
	must(u.Goto(u.ctx, 0, deep))
	var said []string
	u.news.forward = func(what string) { said = append(said, what) }
	traced := func() bool {
		return slices.ContainsFunc(said, func(what string) bool { return strings.HasPrefix(what, "recording") })
	}

	u.at(must(u.Focus(u.ctx, 1)), Stepped, 1, 6)
	equal(t, "step", u.View().Cursor.Step, deep)
	u.prints("i", "80000", "seen[0]@4", "{79997, 79998, 79999, 80000}", "deep::before", "10", "out[1]", "7")
	equal(t, "lines back", u.lines(Next, Backward, 3), []int32{5, 8, 7})
	u.at(must(u.Focus(u.ctx, 2)), Parted, 2, 8)
	u.prints("i", "75000")
	equal(t, "whole histories were traced", traced(), false)

	must(u.Goto(u.ctx, 0, deep))
	must(u.Focus(u.ctx, 3))
	equal(t, "why", must(u.Why(u.ctx, "deep::before"))[0].Moment.Step, 0)
	must(u.Watch(u.ctx, "out[3]"))
	u.at(u.move(Continue, Backward), AtWatchpoint, 3, 17)
	equal(t, "going back traced it", traced(), true)

	must(u.Goto(u.ctx, 3, math.MaxUint64))
	said = nil
	u.at(must(u.Focus(u.ctx, 1)), EndOfItem, 1, 19)
	u.prints("out[1]", u.finalText("out", 1))
	equal(t, "going to the end traced it", traced(), false)
}
