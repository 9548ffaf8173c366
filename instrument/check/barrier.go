package check

import (
	"fmt"
	"strings"

	"github.com/cldbg/cldbg/clc/builtin"
	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/instrument/lower"
	"github.com/cldbg/cldbg/record"
)

var barrier = Check{
	Name: "barrier", Kinds: []diag.Kind{diag.BarrierDivergence, diag.AsyncCopy},
	Doc:    "A barrier, collective or asynchronous copy that only part of a group reaches.",
	Attach: attachBarrier,
}

func attachBarrier(k *lower.Kernel) {
	absentOf := map[*record.Site]*record.Site{}
	k.On.Meet.Do(func(m *lower.Meeting) {
		s := record.Site{Kind: diag.BarrierDivergence, Node: m.Call}
		if m.Call.Class == builtin.AsyncCopy || m.Call.Class == builtin.Wait {
			s.Kind = diag.AsyncCopy
		}
		message := func(f record.Failure) string {
			return fmt.Sprintf("only %d of the group's %s reach this %s", f.A, diag.Count(k.Launch.GroupSizeAt(f.Item), "work-item"), m.Call.Name)
		}
		s.Describe = func(f record.Failure) record.Description { return record.Description{Message: message(f)} }
		arrived := k.Faults.Site("arrived", s)
		s.Describe = func(f record.Failure) record.Description {
			return record.Description{Message: message(f), Related: k.NotesAt(f.B, "the others go another way here")}
		}
		absentOf[arrived] = k.Faults.Site("absent", s)
		m.Arrived, m.Absent = arrived.ID, absentOf[arrived].ID
	})
	// Those who were absent are no finding of their own, but a note to the one of those who came.
	k.Readers = append(k.Readers, func(s *record.Summary, _ record.Words) {
		for arrived, absent := range absentOf {
			if came, missed := s.Tallies[arrived], s.Tallies[absent]; came != nil && missed != nil {
				came.Notes = append(came.Notes, absentees(k.Legend, arrived.Pos, missed))
			}
			delete(s.Tallies, absent)
		}
	})
}

// absentees says who did not come to a meeting, and where the first of them went instead.
func absentees(l *record.Legend, meeting diag.Pos, t *record.Tally) diag.Note {
	var names []string
	for _, item := range t.First[:min(len(t.First), 4)] {
		names = append(names, diag.FormatID(l.Launch.WorkItem(item).Global, l.Launch.Dims))
	}
	if t.Count > uint64(len(names)) {
		names = append(names, "…")
	}
	message := fmt.Sprintf("missed by %s (%s)", diag.Count(t.Count, "work-item"), strings.Join(names, ", "))
	if notes := l.NotesAt(t.Failures[t.First[0]].B, message+", starting here"); notes != nil {
		return notes[0]
	}
	return diag.Note{Pos: meeting, Message: message}
}
