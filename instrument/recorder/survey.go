package recorder

import (
	"github.com/cldbg/cldbg/instrument/lower"
	"github.com/cldbg/cldbg/launch"
	"github.com/cldbg/cldbg/record"
)

// Survey records the faults of every work-item. With no suspects to look into it is quick, and
// only says what it suspects. Otherwise it counts each site's failures, and logs the first.
type Survey struct{}

// Goal implements Recorder.
func (Survey) Goal(l *launch.Launch, detail record.Suspects) lower.Goal {
	if detail == 0 {
		return lower.Goal{Reporting: lower.Suspects, Surveys: true}
	}
	return lower.Goal{Reporting: lower.Describes, Surveys: true, Items: bitEach(l)}
}

// Attach implements Recorder.
func (Survey) Attach(k *lower.Kernel) {
	k.Tallied = k.Detailed()
	k.Runtime.Include(source("survey"), "")
	k.On.End.Do(func() { publishSuspects(k) })
	noteReached(k)
	if !k.Tallied {
		return
	}
	k.Runtime.Field("uint seen[CLDBG_SITES / 32 + 1];") // the sites that it has reported
	k.Runtime.Flag("ONLY", func(s record.Settings) bool { return s.Only })
	k.Runtime.List = func(s record.Settings) []uint64 {
		if s.Explain == nil || s.Explain.Inquiry == nil {
			return nil
		}
		return s.Explain.Inquiry.List()
	}
}

func publishSuspects(k *lower.Kernel) {
	k.C.Line("c->suspects |= c->spoiled | c->muted ? CLDBG_SUSPECT_ALTERED : 0;")
	if setsFlagsInRows(k) {
		read := setInRows(k, "SUSPECT_ROWS", "c->suspects", maxRows)
		k.Readers = append(k.Readers, func(s *record.Summary, head record.Words) { s.Suspects |= record.Suspects(read(head)) })
		k.C.Line("c->suspects &= ~%#xu;", lower.LowBits(maxRows))
	}
	k.C.Line("cldbg_end_survey(c);")
}
