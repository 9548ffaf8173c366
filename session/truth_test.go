package session

// The debugger's views come from different runs on the device. These tests hold them against each other.

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/cldbg/cldbg/compare"
	"github.com/cldbg/cldbg/internal/devicetest"
	"github.com/cldbg/cldbg/launch"
	"github.com/cldbg/cldbg/pass"
)

var seeds = flag.Uint64("seeds", 2, "how many random series of assignments to try")

// caveat returns what print says of a value besides the value.
func (u user) caveat(expr string) string { return must(u.Evaluate(u.ctx, 0, expr, "")).Note }

func (u user) finalText(buffer string, i int) string {
	return must(u.Contents(u.ctx, buffer, i, 1, true)).Text(i)
}

// assignAtRandom sets private, local and global memory at random steps of random work-items.
func (u user) assignAtRandom(random *rand.Rand) {
	for range 2 {
		must(u.Goto(u.ctx, random.Uint64N(12), 1+random.Uint64N(24)))
		if u.View().Cursor.Depth > 0 {
			must(u.SelectFrame(1))
		}
		targets := []string{
			"sum", fmt.Sprintf("tile[%d]", random.IntN(4)), fmt.Sprintf("out[%d]", random.IntN(12)),
			fmt.Sprintf("*(global int *)&in[%d]", random.IntN(12)),
		}
		for _, target := range targets {
			assignment := fmt.Sprintf("%s = %d", target, 1000*random.IntN(100))
			u.t.Logf("work-item %d, step %d: %s", u.View().Cursor.Item.Linear, u.View().Cursor.Step, assignment)
			check(u.Set(u.ctx, assignment))
		}
	}
}

func TestPrintAndAcrossAgree(t *testing.T) {
	// A work-item's own values must agree. Those of others must, unless print has a caveat.
	own := []string{"sum", "tile[l]", "out[i]", "in[(i + 7) % 12]"}
	others := []string{"tile[(l + 1) % 4]", "out[11 - i]", "total[0]", "tile[0]"}
	lanes := slices.Concat(own, others)
	for seed := range *seeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 0))
			u := open(t, "testdata/blend.cl")
			u.assignAtRandom(random)
			must(u.Goto(u.ctx, 0, 0))
			for _, line := range []string{[]string{"9", "11", "15"}[random.IntN(3)], "18"} {
				must(u.Advance(u.ctx, line))
				field := must(u.Across(u.ctx, "(int8)("+strings.Join(lanes, ", ")+")"))
				for item := range uint64(12) {
					must(u.Focus(u.ctx, item))
					if field.Text(item) == "<unknown>" && line == "9" {
						continue // a neighbour had not stored its part of the tile
					}
					across := strings.Split(strings.Trim(field.Text(item), "{}"), ", ")
					for i, expr := range lanes {
						if printed := must(u.Evaluate(u.ctx, 0, expr, "")); i < len(own) || printed.Note == "" {
							equal(t, fmt.Sprintf("%s at line %s of %d", expr, line, item), printed.Text, across[i])
						}
					}
				}
			}
			for item := range uint64(12) {
				must(u.Goto(u.ctx, item, 1000))
				u.prints("out[i]", u.finalText("out", int(item)), "in[i]", u.finalText("in", int(item)))
			}
		})
	}
}

func TestEveryWorkItemSeesAnAssignmentFromItsPlaceOn(t *testing.T) {
	u := open(t, "testdata/blend.cl")
	must(u.Focus(u.ctx, 2))
	must(u.Advance(u.ctx, "9"))
	equal(t, "altered before", u.View().Altered, false)
	check(u.Set(u.ctx, "tile[3] = 100, *(global int *)&in[1] = 1000"))
	equal(t, "altered", u.View().Altered, true)

	// Work-item 0 read in[5] before the place, and reads in[1] and tile[3] after it.
	must(u.Goto(u.ctx, 0, 0))
	u.prints("in[1]", "3")
	must(u.Advance(u.ctx, "14"))
	u.prints("tile", "{15, 21, 27, 100}", "sum", fmt.Sprint(21*2+1000+27*3+6+100*4+9))
	why := must(u.Why(u.ctx, "tile[3]"))[0]
	equal(t, "why", []any{why.Note, why.Moment.Item.Linear, why.Moment.Pos.Line}, []any{"set in the debugger", uint64(2), int32(9)})
	must(u.Focus(u.ctx, 4))
	u.prints("tile[3]", "21", "in[1]", "1000")

	must(u.Start(u.ctx))
	equal(t, "altered after start", u.View().Altered, false)
}

func TestValuesThatOthersWriteSaySo(t *testing.T) {
	const unordered = "as last seen; other work-items write it in no fixed order"
	u := open(t, "testdata/blend.cl")
	must(u.Advance(u.ctx, "14"))
	equal(t, "while all read", u.caveat("tile[1]"), "")
	must(u.Advance(u.ctx, "16"))
	equal(t, "while each writes", []string{u.caveat("tile[0]"), u.caveat("tile[1]")}, []string{"", unordered})
	equal(t, "the pane", must(u.Contents(u.ctx, "tile", 0, 4, false)).Note(1), unordered)

	u = open(t, "testdata/tickets.cl")
	counts := map[string]bool{}
	for item := range uint64(8) {
		must(u.Goto(u.ctx, item, 2))
		counts[must(u.Print(u.ctx, "count[0]", "")).Text] = true
	}
	equal(t, "some work-item sees every addition", counts["74"], true)
	equal(t, "the counter", []string{u.caveat("count[0]"), u.caveat("i")}, []string{unordered, ""})
	equal(t, "across has a caveat", must(u.Across(u.ctx, "count[0]")).Note != "", true)

	u = openWith(t, "testdata/tickets.cl", launch.Flags{Defines: []string{"DRAW"}})
	must(u.Goto(u.ctx, 3, 1000))
	equal(t, "the ticket", []string{u.caveat("ticket"), u.caveat("twice[4]")}, []string{"may depend on the order of atomics", ""})
}

func TestARacedValueSaysSoAfterAnAssignment(t *testing.T) {
	u := openWith(t, "testdata/tickets.cl", launch.Flags{Defines: []string{"RACE"}})
	must(u.Survey(u.ctx))
	check(u.Set(u.ctx, "twice[0] = 9"))
	must(u.Goto(u.ctx, 3, 1000))
	equal(t, "caveats", []bool{u.caveat("order[0]") != "", u.caveat("twice[4]") != ""}, []bool{true, false})
	equal(t, "history", must(u.History(u.ctx, "twice[0]")).List[0].By, "the debugger")
}

func TestWhyFinalFindsTheWriter(t *testing.T) {
	u := open(t, "testdata/tickets.cl")
	link := must(u.WhyWith(u.ctx, "twice[1]", WhyOptions{Final: true}))[0]
	equal(t, "link", []any{link.Value.Text, link.Moment.Item.Linear, link.Moment.Pos.Line}, []any{"12", uint64(6), int32(10)})
	link = must(u.WhyElement(u.ctx, "count", 0, true))[0]
	equal(t, "after atomics", []any{link.Value.Text, link.Moment.Pos.Line}, []any{"74", int32(5)})
	equal(t, "untouched", must(u.WhyWith(u.ctx, "count[1]", WhyOptions{Final: true}))[0].Note, "input of the launch")
	_, err := u.WhyWith(u.ctx, "i", WhyOptions{Final: true})
	fails(t, err, "not an element of a buffer")
}

func TestWhyShowsEachAccessUnderItsOwnType(t *testing.T) {
	u := open(t, "testdata/views.cl")
	must(u.Goto(u.ctx, 0, 1000))
	equal(t, "why", u.why("word"), `
word = 117849860, line 14 of 0
 *(global uint *)&bytes[4] = 117849860, set in parts
  bytes[4] = 4 '\004', input of the launch
  bytes[5] = 63 '?', line 13 of 0
   pun.u = 1071644672, line 12 of 0
    floats[4] = 1.75, line 11 of 0
     held[1] = 1.75, line 10 of 0
      halves[6] = 1.75, line 9 of 0
       wide.z = 1.75, line 8 of 0
        pair.x = 1.75, line 6 of 0
         in[1].w = 1.75, input of the launch
  bytes[6] = 6 '\006', input of the launch
  bytes[7] = 7 '\a', input of the launch`)
}

func TestAStatementsAccessesIncludeThoseAfterItsCalls(t *testing.T) {
	u := open(t, "testdata/blend.cl")
	must(u.Advance(u.ctx, "13"))
	equal(t, "in", must(u.Contents(u.ctx, "in", 0, 1, false)).Accesses, []Access{{Index: 1}})
	equal(t, "the callee's", len(must(u.Contents(u.ctx, "tile", 0, 1, false)).Accesses), 0)
}

func TestDiffComparesTypesByValue(t *testing.T) {
	diff := func(a, b string) DiffResult {
		var runners []*pass.Runner
		for _, defines := range []string{a, b} {
			request := must(launch.Load("testdata/widths.cl", launch.Flags{Defines: strings.Fields(defines)}))
			runners = append(runners, must(pass.Open(t.Context(), devicetest.Connect(t), request, pass.Options{Timeout: request.Timeout})))
		}
		return must(Diff(t.Context(), runners[0], runners[1], compare.Tolerance{}))
	}
	d := diff("REAL=float INTEGER=short LAST=1 LOSE", "REAL=double INTEGER=long LAST=1 LOSE").First
	equal(t, "rounding", []any{d.Moment.Pos.Line, d.Name, d.A.Text, d.B.Text}, []any{int32(10), "sum", "100000000", "99999997.5"})
	d = diff("REAL=float INTEGER=short LAST=1", "REAL=double INTEGER=long LAST=2").First
	equal(t, "atomics", []any{d.Moment.Pos.Line, d.Name, d.A.Text, d.B.Text}, []any{int32(12), "the operand of atomic_add on count[0]", "1", "2"})
}
