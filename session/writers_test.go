package session

import (
	"fmt"
	"strings"
	"testing"
)

// writers spells each store as WORK-ITEM:LINE NAME=VALUE, with a star for the final one.
func (u user) writers(expr string) string {
	var all []string
	for _, w := range must(u.Writers(u.ctx, expr)).List {
		text := fmt.Sprintf("%d:%d %s=%s", w.Item.Linear, w.Pos.Line, w.Name, w.Value.Text)
		if w.Final {
			text += "*"
		}
		all = append(all, text)
	}
	return strings.Join(all, "; ")
}

func (u user) whyFinal(expr string) []Link {
	return must(u.WhyWith(u.ctx, expr, WhyOptions{Final: true}))
}

func names(chain []Link) string {
	var all []string
	for _, l := range chain {
		all = append(all, strings.TrimSpace(l.Name+"="+l.Value.Text+" "+l.Fold.String()))
	}
	return strings.Join(all, "; ")
}

func TestWritersSeeEveryKindOfStore(t *testing.T) {
	t.Parallel()
	u := open(t, "testdata/writers.cl")
	equal(t, "vstore, then a barrier", u.writers("out[3]"), "1:16 out[3]=3; 0:19 out[3]=14*")
	equal(t, "parts", u.writers("out[4]@4"), "2:16 out[4]@2={4, 5}; 3:16 out[6]@2={6, 7}*")
	equal(t, "struct copy", u.writers("cells[3].at.x"), "3:23 cells[3].at.x=3*")
	equal(t, "what was never set", u.writers("cells[15].at.y"), "15:23 cells[15].at.y=0.5; 15:29 cells[15].at.y=<uninitialized>*")
	equal(t, "nobody", u.writers("bins[3]"), "")
	equal(t, "a failed exchange is no store", must(u.Writers(u.ctx, "bins[1]")).Count, 1)

	added := must(u.Writers(u.ctx, "bins[0]"))
	sums := map[string]bool{}
	for _, w := range added.List {
		sums[w.Value.Text] = true
	}
	equal(t, "each atomic's own result", []any{len(sums), sums["3"], sums["48"]}, []any{16, true, true})
	equal(t, "note", strings.Contains(added.Note, "not determined"), true)

	round := must(u.Writers(u.ctx, "bins[2]")).List[700]
	u.at(must(u.Goto(u.ctx, round.Item.Linear, round.Step)), Stepped, 5, 25)
	equal(t, "the round of a link", must(u.Print(u.ctx, "k", "")).Text, "700")

	must(u.Focus(u.ctx, 9))
	equal(t, "a copy to this group's local memory", u.writers("tile[0]"), "8:11 tile[0]=8; 15:15 tile[0]=30*")
	_, err := u.Writers(u.ctx, "i")
	fails(t, err, "private")

	chain := u.whyFinal("bins[2]")
	equal(t, "rounds", names(chain), "bins[2]=499500; bins[2]=498501 repeat; bins[2]=0; k=999 loop counter")
	equal(t, "count", chain[1].Rounds, 999)
	earlier := must(u.Causes(u.ctx, chain[1]))
	equal(t, "unfolded", names(earlier), "bins[2]=497503 repeat; bins[2]=0; k=998 loop counter")
	equal(t, "depth", earlier[0].Depth, 2)
	equal(t, "vload", names(u.whyFinal("out[5]")), "out[5]=5; in[5]=5; i=2 address")
}

func TestAFullListKeepsTheCountAndTheLastStore(t *testing.T) {
	t.Parallel()
	u := open(t, "testdata/rounds.cl")
	all := must(u.Writers(u.ctx, "out[0]"))
	last := all.List[len(all.List)-1]
	equal(t, "counts", []uint64{all.Count, all.Items}, []uint64{64 * 1000, 64})
	equal(t, "capped", len(all.List) < 64*1000, true)
	equal(t, "last", []any{last.Final, last.Item.Linear, last.Value.Text}, []any{true, uint64(0), "64000"})
	equal(t, "why -final", u.whyFinal("out[0]")[0].Moment.Item.Linear, 0)
}

func TestWhyGoesThroughImages(t *testing.T) {
	t.Parallel()
	u := open(t, "testdata/pixels.cl")
	equal(t, "writers", u.writers("dst[2,1]"), "9:8 pixel (2, 1) of dst={10.5, 0, 0, 2}*")
	equal(t, "why", names(u.whyFinal("pixel (2, 1) of dst")[1:4]),
		"between={9.5, 0, 0, 1}; pixel (1, 2) of src={9, 0, 0, 1}; pixel (2, 2) of src={10, 0, 0, 1}")
	_, err := u.Writers(u.ctx, "dst[4,0]")
	fails(t, err, "no such pixel")
}

func TestWhyGoesIntoOtherGroups(t *testing.T) {
	t.Parallel()
	u := open(t, "testdata/handover.cl")
	chain := u.whyFinal("out[0]")
	equal(t, "line", chain[1].Moment.Pos.Line, 9)
	equal(t, "value", chain[1].Value.Text, fmt.Sprint(100+chain[1].Moment.Item.Group[0]))
	equal(t, "another group", chain[1].Moment.Item.Group != chain[0].Moment.Item.Group, true)
	equal(t, "a race", strings.Contains(u.whyFinal("last[0]")[0].Note, "not determined"), true)
}
