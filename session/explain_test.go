package session

import (
	"fmt"
	"strings"
	"testing"

	"github.com/cldbg/cldbg/compare"
	"github.com/cldbg/cldbg/internal/devicetest"
	"github.com/cldbg/cldbg/launch"
	"github.com/cldbg/cldbg/pass"
)

func (u user) why(expr string) (text string) {
	for _, l := range must(u.Why(u.ctx, expr)) {
		where := l.Note
		if l.Moment.Pos.IsValid() {
			where = fmt.Sprintf("line %d of %d", l.Moment.Pos.Line, l.Moment.Item.Linear)
		}
		text += fmt.Sprintf("\n%s%s = %s, %s", strings.Repeat(" ", l.Depth), l.Name, l.Value.Text, where)
	}
	return text
}

func TestWhyCrossesLocalMemory(t *testing.T) {
	u := open(t, "testdata/mirror.cl")
	must(u.Focus(u.ctx, 1))
	must(u.Advance(u.ctx, "10"))
	equal(t, "why", u.why("theirs"), `
theirs = 12, line 9 of 1
 tile[6] = 12, line 7 of 6
  mine = 12, line 6 of 6
   in[6] = 6, input of the launch
   gid = 6, line 5 of 6
  lid = 6, line 5 of 6
 lid = 1, line 5 of 1`)
	link := must(u.Why(u.ctx, "theirs"))[1]
	u.at(must(u.Goto(u.ctx, link.Moment.Item.Linear, link.Moment.Step)), Stepped, 6, 7)
}

func TestWhyCrossesCalls(t *testing.T) {
	u := open(t, "testdata/walk.cl")
	must(u.Focus(u.ctx, 2))
	must(u.Advance(u.ctx, "21"))
	u.move(Next, Forward)
	equal(t, "why", u.why("sum"), `
sum = 4, line 21 of 2
 sum = 0, line 19 of 2
 square() = 4, line 8 of 2
  y = 4, line 7 of 2
   x = 2, line 21 of 2
    gid = 2, line 16 of 2
    i = 0, line 20 of 2`)
	equal(t, "why", u.why("n"), "\nn = 6, argument of the kernel")

	var history []string
	for _, c := range must(u.History(u.ctx, "sum")).List {
		history = append(history, fmt.Sprint(c.Pos.Line, " ", c.Value.Text, " ", c.Future))
	}
	equal(t, "history", history, []string{"19 0 false", "21 4 false", "21 13 true", "21 29 true", "11 49 true"})
}

func TestDiff(t *testing.T) {
	path := "testdata/nudge.cl"
	var runners []*pass.Runner
	for _, define := range []string{"NUDGE=0", "NUDGE=5"} {
		request := must(launch.Load(path, launch.Flags{Defines: []string{define}}))
		runners = append(runners, must(pass.Open(t.Context(), devicetest.Connect(t), request, pass.Options{Timeout: request.Timeout})))
	}
	d := must(Diff(t.Context(), runners[0], runners[1], compare.Tolerance{ULPs: 4})).First
	equal(t, "difference", []any{d.Moment.Item.Linear, d.Moment.Pos.Line, d.Name, d.A.Text, d.ULPs}, []any{uint64(3000), int32(4), "x", "1", uint64(5)})
	equal(t, "within the limit", must(Diff(t.Context(), runners[0], runners[1], compare.Tolerance{ULPs: 5})), DiffResult{})
}

func TestWhyFollowsLanes(t *testing.T) {
	u := open(t, "../testdata/cases/chroma_coords.sim")
	must(u.Opening(u.ctx))
	equal(t, "why", u.why("c.y"), `
c.y = 0, line 13 of 5
 c.y = 0, line 12 of 5
  c.xyz = {0.01, 0.02, 0.01}, line 11 of 5
   in[20]@4 = {0.01, 0.02, 0.01, 1}, input of the launch
   i = 5, line 10 of 5
  black = 0.03, argument of the kernel`)
}

func TestWhyFollowsOnePartOfAList(t *testing.T) {
	u := open(t, "testdata/twice.cl")
	must(u.Advance(u.ctx, "16"))
	var causes []string
	for _, link := range must(u.Why(u.ctx, "cell.at.y")) {
		if link.Depth == 1 {
			causes = append(causes, link.Name+" = "+link.Value.Text)
		}
	}
	equal(t, "causes", causes, []string{"counts[1] = 2"})
}
