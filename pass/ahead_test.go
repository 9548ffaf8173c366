package pass

import (
	"slices"
	"testing"

	"github.com/cldbg/cldbg/instrument"
	"github.com/cldbg/cldbg/instrument/recorder"
	"github.com/cldbg/cldbg/internal/devicetest"
	"github.com/cldbg/cldbg/launch"
	"github.com/cldbg/cldbg/record"
)

// A program that differs by one character from the one that is needed would be built for nothing.
func TestWhatIsBuiltAheadIsWhatComesNext(t *testing.T) {
	r := open(t, devicetest.Connect(t), "../testdata/bench/tiled.sim", launch.Flags{})
	planned := func(plan instrument.Plan) run { return must(r.rewrite(t.Context(), plan))(t) }
	trace, quick := planned(instrument.Plan{Recorder: recorder.Trace{}}), planned(instrument.Plan{Recorder: recorder.Survey{}})
	detailed := planned(instrument.Plan{Recorder: recorder.Survey{}, Detail: record.SuspectFault})
	own, second := *r.original(recipe{}), detailed
	second.recipe.unoptimized = true
	for name, c := range map[string]struct {
		job      run
		builders int
		want     []run
	}{
		"a trace":            {trace, 1, []run{quick, own}},
		"a trace, with room": {trace, 4, []run{quick, own, detailed, second}},
		"a quick survey":     {quick, 2, []run{own, detailed}},
		"a detailed one":     {detailed, 1, []run{second}},
		"a second opinion":   {second, 4, nil},
		"the user's text":    {own, 4, nil},
	} {
		got := successors(r.executor, c.job, c.builders)
		if !slices.EqualFunc(got, c.want, func(a, b run) bool { return a.source() == b.source() && a.options() == b.options() }) {
			t.Errorf("%s is followed by %d programs, which are not the %d that it needs", name, len(got), len(c.want))
		}
	}
}
