package session

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/session/internal/across"
)

func TestStepping(t *testing.T) {
	u := open(t, "testdata/walk.cl")
	equal(t, "next", u.lines(Next, Forward, 10), []int32{17, 19, 20, 21, 20, 21, 20, 21, 20, 23})
	equal(t, "reverse-next", u.lines(Next, Backward, 3), []int32{20, 21, 20})
	equal(t, "step", u.lines(Step, Forward, 5), []int32{21, 7, 8, 9, 20})
	equal(t, "reverse-step", u.lines(Step, Backward, 2), []int32{9, 8})
	frames := u.View().Frames
	equal(t, "stack", fmt.Sprintf("%s x=%s, %s:%d", frames[0].Function, frames[0].Args[0].Text, frames[1].Function, frames[1].Pos.Line), "square x=2, walk:21")
	must(u.SelectFrame(1))
	u.prints("i", "2", "sum", "1")
	must(u.SelectFrame(0))
	stop := u.move(Finish, Forward)
	u.at(stop, Returned, 0, 20)
	equal(t, "returned", stop.Returned.Text, "4")
	u.move(Step, Backward)
	u.at(u.move(Finish, Backward), Stepped, 0, 21)
	_, err := u.Move(u.ctx, Finish, Forward, 1)
	fails(t, err, "outermost frame")

	must(u.Start(u.ctx))
	u.at(u.move(Next, Backward), StartOfItem, 0, 16)
	u.at(must(u.Advance(u.ctx, "21")), Stepped, 0, 21)
	equal(t, "until", u.lines(Until, Forward, 2), []int32{20, 23})
	u.at(must(u.Move(u.ctx, Next, Forward, 100)), AtBreakpoint, 0, 29)
	stop = must(u.Move(u.ctx, Next, Forward, 100))
	u.at(stop, EndOfItem, 0, 31)
	equal(t, "output", stop.Output, "item 0 has 5\n")
	u.prints("out[0]", "7")
}

func TestContinue(t *testing.T) {
	u := open(t, "testdata/walk.cl")
	stop := must(u.Opening(u.ctx))
	u.at(stop, AtBreakpoint, 0, 29)
	equal(t, "marker", stop.Breakpoints[0].Name, "store")
	u.at(u.move(Continue, Forward), AtBreakpoint, 1, 29)
	u.at(must(u.Move(u.ctx, Continue, Forward, 4)), AtBreakpoint, 5, 29)
	u.at(u.move(Continue, Forward), EndOfLaunch, 5, 31)
	u.at(must(u.Move(u.ctx, Continue, Backward, 2)), AtBreakpoint, 4, 29)

	check(u.Enable(false))
	b := must(u.Break(u.ctx, "walk.cl:21", "sum > 20", false))
	equal(t, "matches", b.Matches, 3)
	u.at(must(u.Run(u.ctx)), AtBreakpoint, 3, 21)
	u.prints("i", "2", "sum", "25")
	u.at(must(u.Move(u.ctx, Continue, Forward, 2)), AtBreakpoint, 5, 21)
	u.prints("i", "1")

	check(u.Delete())
	check(u.Ignore(must(u.Break(u.ctx, "square", "", true)).ID, 4))
	u.at(must(u.Run(u.ctx)), AtBreakpoint, 1, 7)
	u.prints("x", "2")
	equal(t, "breakpoints left", len(u.View().Breakpoints), 0)
	u.at(u.move(Continue, Backward), StartOfLaunch, 1, 16)

	for location, want := range map[string]string{"99": "no line 99", "nope": "not defined", "x.cl:3": "no source file"} {
		_, err := u.Break(u.ctx, location, "", false)
		fails(t, err, want)
	}
	_, err := u.Break(u.ctx, "21", "sum = 3", false)
	fails(t, err, "write ==")
	equal(t, "breakpoints after errors", len(u.View().Breakpoints), 0)
}

func TestFocus(t *testing.T) {
	u := open(t, "testdata/walk.cl")
	must(u.Advance(u.ctx, "21"))
	must(u.Move(u.ctx, Next, Forward, 2))
	u.move(Step, Forward)
	u.at(must(u.Focus(u.ctx, 5)), Stepped, 5, 7)
	u.prints("x", "6", "get_local_id(0)", "1")
	equal(t, "group", must(u.ItemInGroup([]uint64{0})), 1)

	cohorts := must(u.WorkItems(u.ctx))
	equal(t, "ranges", [][]across.Range{cohorts[0].Ranges, cohorts[1].Ranges}, [][]across.Range{{{First: 0, Last: 5}}, {{First: 6, Last: 7}}})
	c := must(u.Compare(u.ctx, 7))
	equal(t, "parting", []int32{c.Branch[0].Pos.Line, c.Next[0].Pos.Line, c.Next[1].Pos.Line}, []int32{17, 19, 18})
	equal(t, "operand", c.Operands[0].Name+c.Operands[0].A.Text+c.Operands[0].B.Text, "gid57")
	equal(t, "parted", must(u.Compare(u.ctx, 1)).Parted, false)

	u.at(must(u.Focus(u.ctx, 6)), Parted, 6, 17)
	_, err := u.Item([]uint64{8})
	fails(t, err, "no work-item")
}

func TestFindingsAreStops(t *testing.T) {
	u := open(t, "testdata/mirror.cl")
	stop := must(u.Opening(u.ctx))
	u.at(stop, AtFinding, 14, 10)
	equal(t, "kind", stop.Findings[0].Finding.Kind, diag.Assert)
	u.at(u.move(Continue, Forward), AtFinding, 15, 10)
	stop = u.move(Continue, Forward)
	u.at(stop, AtFinding, 15, 11)
	equal(t, "kind", stop.Findings[0].Finding.Kind, diag.OutOfBounds)
	equal(t, "accesses", must(u.Contents(u.ctx, "in", 0, 1, false)).Accesses, []Access{{Index: 16}})
	u.refuses("in[gid + 1]", "in has 16 elements")
	u.at(must(u.Move(u.ctx, Continue, Backward, 2)), AtFinding, 14, 10)
	u.at(must(u.GotoFinding(u.ctx, stop.Findings[0].Number)), AtFinding, 15, 11)
}

func TestOpensWhereANaNBegins(t *testing.T) {
	u := open(t, "testdata/nan.cl")
	u.at(must(u.Opening(u.ctx)), AtFinding, 2, 5)
	u.prints("i", "6")
	must(u.Advance(u.ctx, "6"))
	for _, link := range must(u.Why(u.ctx, "sum")) {
		if link.Name == "i" && link.Value.Text == "6" {
			return
		}
	}
	t.Error("why does not lead to the round where the NaN began")
}

func TestWatch(t *testing.T) {
	u := open(t, "testdata/walk.cl")
	check(u.Delete())
	must(u.Focus(u.ctx, 1))
	must(u.Watch(u.ctx, "sum"))
	changes := func(direction Direction) (seen []string) {
		for stop := u.move(Continue, direction); stop.Watch != nil; stop = u.move(Continue, direction) {
			seen = append(seen, fmt.Sprintf("%d: %s", stop.Cursor.Pos.Line, stop.Watch.New.Text))
		}
		return seen
	}
	equal(t, "forward", changes(Forward), []string{"20: 0", "20: 1", "20: 5", "20: 14", "11: 24"})
	equal(t, "work-item", u.View().Cursor.Item.Linear, 1)
	equal(t, "backward", changes(Backward), []string{"11: 14", "21: 5", "21: 1", "21: 0", "19: <uninitialized>"})
}

func TestLongHistory(t *testing.T) {
	const rounds = 3_000_000
	u := open(t, "testdata/long.cl", fmt.Sprint("n=", rounds))
	end := must(u.Goto(u.ctx, 0, math.MaxUint64)).Cursor.Step
	for _, step := range []uint64{end - 7, end / 2, 100, end / 3} {
		must(u.Goto(u.ctx, 0, step))
		must(u.Advance(u.ctx, "6"))
		u.prints("sum == (uint)((ulong)i * (i - 1) / 2)", "1", "i", fmt.Sprint(step/3))
	}
}

func describeVariables(v *View) (text string) {
	for _, variable := range append(v.Args[:len(v.Args):len(v.Args)], v.Locals...) {
		text += fmt.Sprintf("%s = %s\n", variable.Name, variable.Text)
	}
	return fmt.Sprint(v.Cursor, text)
}

func TestForwardThenBackRestoresEveryVariable(t *testing.T) {
	for _, path := range []string{"testdata/walk.cl", "testdata/mirror.cl"} {
		u := open(t, path)
		check(u.Delete())
		rapid.Check(t, func(t *rapid.T) {
			must(u.Goto(u.ctx, rapid.Uint64Range(0, 7).Draw(t, "item"), 0))
			for range rapid.IntRange(0, 20).Draw(t, "start") {
				u.move(Step, Forward)
			}
			motion := rapid.SampledFrom([]Motion{Step, StepOne}).Draw(t, "motion")
			var seen []string
			for n := rapid.IntRange(1, 20).Draw(t, "moves"); n > 0 && !u.View().Cursor.Ended; n-- {
				seen = append(seen, describeVariables(u.View()))
				u.move(motion, Forward)
			}
			for i := len(seen) - 1; i >= 0; i-- {
				if u.move(motion, Backward); describeVariables(u.View()) != seen[i] {
					t.Fatalf("going back gave\n%s\nwant\n%s", describeVariables(u.View()), seen[i])
				}
			}
		})
	}
}

func TestOpensAtTheLastRoundOfAnEndlessLoop(t *testing.T) {
	u := open(t, "../testdata/cases/fog_march.sim")
	u.at(must(u.Opening(u.ctx)), AtFinding, 2, 15)
	equal(t, "lines", u.lines(Next, Forward, 2), []int32{16, 17})
}

func TestAStoppedWorkItemKeepsItsPlace(t *testing.T) {
	u := open(t, "../testdata/cases/pair_blend.sim")
	u.at(must(u.Opening(u.ctx)), AtFinding, 16, 12)
	equal(t, "cut", u.move(Next, Forward).Cursor.Cut, true)
	u.at(must(u.Focus(u.ctx, 22)), Parted, 22, 9)
}

func TestAWatchpointEndsWithItsCall(t *testing.T) {
	for _, direction := range []Direction{Forward, Backward} {
		u := open(t, "testdata/twice.cl")
		must(u.Advance(u.ctx, "6"))
		must(u.Watch(u.ctx, "sum"))
		stop := u.move(Continue, direction)
		equal(t, "the change", stop.Watch.New.Text, map[Direction]string{Forward: "3", Backward: "<uninitialized>"}[direction])
		stop = u.move(Continue, direction)
		u.at(stop, Stepped, 0, 14)
		equal(t, "expired and left", []int{len(stop.Expired), len(u.View().Breakpoints)}, []int{1, 0})
	}
}

func TestAWatchedLocationOutlivesTheCall(t *testing.T) {
	u := open(t, "testdata/twice.cl")
	must(u.Advance(u.ctx, "6"))
	equal(t, "name", must(u.Watch(u.ctx, "-l *calls")).Name, "counts[1]")
	equal(t, "first", u.move(Continue, Forward).Watch.New.Text, "1")
	equal(t, "second", u.move(Continue, Forward).Watch.New.Text, "2")
	u.prints("twice::counts", "{0, 2}", "$i = 0", "0", "twice::counts[$i++]", "0", "twice::counts[$i++]", "2", "$i *= 4", "8")
	equal(t, "printf", must(u.Print(u.ctx, `printf("%d!", n)`, "")).Output, "5!")
}

// Work-item 0 only reads what a race left unset, which is no finding of its own.
func TestOpensAtAFindingThatIsListed(t *testing.T) {
	u := open(t, "testdata/ring.cl")
	stop := must(u.Opening(u.ctx))
	race := u.View().Findings[0] // at the store or at the load, whichever the device made last
	u.at(stop, AtFinding, race.Occurrences[0].Item.Linear, race.Pos.Line)
}

func TestEachWorkItemStopsAtItsOwnNaN(t *testing.T) {
	u := open(t, "testdata/again.cl")
	must(u.GotoFindingIn(u.ctx, 1, 11))
	for _, item := range []uint64{12, 13} {
		stop := u.move(Continue, Forward)
		u.at(stop, AtFinding, item, 10)
		if got, want := stop.Findings[0].Finding.Message, fmt.Sprintf("from -%d", item+1); !strings.HasSuffix(got, want) {
			t.Errorf("got %q, want it to end in %q", got, want)
		}
	}
	// Work-item 14 has another fault, and no NaN.
	u.at(u.move(Continue, Forward), AtFinding, 14, 11)
	equal(t, "accesses", must(u.Contents(u.ctx, "in", 0, 1, false)).Accesses,
		[]Access{{Index: 0, Write: false}, {Index: 16, Write: false}, {Index: 17, Write: false}, {Index: 18, Write: false}, {Index: 19, Write: false}})
}

func TestAFunctionsConditionIsTestedOnEntryAlone(t *testing.T) {
	u := open(t, "testdata/halve.cl")
	equal(t, "on entry", must(u.Break(u.ctx, "halve", "x < 3", false)).Matches, 3)
	equal(t, "at each test of the loop", must(u.Break(u.ctx, "3", "x < 3", false)).Matches, 16)
}
