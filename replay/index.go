package replay

import (
	"cmp"
	"slices"
	"sort"
	"strings"

	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/record"
)

const (
	faultsPerSite = 4096     // later ones in the same work-item are not listed
	outputLimit   = 16 << 20 // bytes of one work-item's output
)

// Fault is a failed assert or check.
type Fault struct {
	Step    uint64 // of the statement that holds it
	Finding diag.Finding
	Stray   record.Event // the Load or Store that was refused, if its Object is not nil
}

type printed struct {
	step uint64
	end  int // in the whole output
}

// index is what a history notes while recording, to answer without replaying.
type index struct {
	noted      uint64  // the words that it tells of; tracks may overlap
	faults     []Fault // by step
	faultCount map[diag.Pos]int
	output     strings.Builder
	prints     []printed
	lastStore  []uint64    // by object ID: the step that last wrote to it
	lastVisit  []uint64    // by point ID
	rounds     [][2]uint64 // by point ID: the steps that began a loop's last two iterations
}

func newIndex(layout *Layout) index {
	return index{
		faultCount: map[diag.Pos]int{},
		lastStore:  make([]uint64, len(layout.Table.Objects)),
		lastVisit:  make([]uint64, len(layout.Table.Points)),
		rounds:     make([][2]uint64, len(layout.Table.Points)),
	}
}

func (x *index) noter(w events) Visitor {
	return func(s *State, e *record.Event, _ *record.SharedStore) {
		if s.word() < x.noted {
			return
		}
		switch e.Kind {
		case record.Step:
			x.lastVisit[e.Point.ID] = s.nextStep()
		case record.LoopStart, record.LoopNext:
			rounds := &x.rounds[e.Point.ID]
			rounds[0], rounds[1] = rounds[1], s.nextStep()
		case record.Declare, record.Store, record.Clobber:
			if e.Object != nil {
				x.lastStore[e.Object.ID] = max(x.lastStore[e.Object.ID], s.Step)
			}
		case record.Print:
			if x.output.Len() < outputLimit {
				x.output.WriteString(w.Output(s.at))
				if x.output.Len() >= outputLimit {
					x.output.WriteString("\n[later output is left out]\n")
				}
				x.prints = append(x.prints, printed{s.Step, x.output.Len()})
			}
		case record.Fault:
			x.faultCount[e.Pos]++
			if x.faultCount[e.Pos] <= faultsPerSite {
				stray, _ := w.Stray(s.at)
				x.addFault(s, w.Finding(s.at), stray)
			}
		}
	}
}

// noteSkipped notes what a shortcut has passed over, but for faults and output.
func (x *index) noteSkipped(cut *record.Shortcut) {
	raise := func(latest *uint64, steps uint64) { *latest = max(*latest, max(steps, 1)-1) }
	for _, e := range cut.Own {
		if e.Kind == record.Step {
			raise(&x.lastVisit[e.Point.ID], e.Steps)
		} else if Writes(&e.Event) && e.Object != nil {
			raise(&x.lastStore[e.Object.ID], e.Steps)
		}
	}
	for _, e := range cut.Others {
		raise(&x.lastStore[e.Object.ID], cut.Steps)
	}
	x.noted = max(x.noted, cut.From.Word)
}

// addFault puts an endless loop at the start of its last whole iteration, so that there is one to step through.
func (x *index) addFault(s *State, finding diag.Finding, stray record.Event) {
	step := s.Statement()
	if finding.Kind == diag.EndlessLoop && s.Point() != nil {
		for _, loop := range s.Point().Loops {
			if loop.Pos == finding.Pos && s.Iteration(loop) > 0 {
				step = x.rounds[loop.ID][0]
			}
		}
	}
	x.faults = slices.Insert(x.faults, x.faultsBefore(step+1), Fault{step, finding, stray})
}

func (x *index) faultsBefore(step uint64) int {
	i, _ := slices.BinarySearchFunc(x.faults, step, func(f Fault, step uint64) int { return cmp.Compare(f.Step, step) })
	return i
}

// Faults returns the faults recorded so far, in order.
func (x *index) Faults() []Fault { return x.faults }

// FaultsAt returns the faults of the statement at a step that has been reached.
func (x *index) FaultsAt(step uint64) []Fault {
	if len(x.faults) == 0 {
		return nil
	}
	return x.faults[x.faultsBefore(step):x.faultsBefore(step+1)]
}

// Output returns what the steps from from up to but not including to printed.
func (x *index) Output(from, to uint64) string {
	offset := func(step uint64) int {
		if i := sort.Search(len(x.prints), func(i int) bool { return x.prints[i].step >= step }); i > 0 {
			return x.prints[i-1].end
		}
		return 0
	}
	return x.output.String()[offset(min(from, to)):offset(to)]
}

// LastVisit returns a step after which no recorded step is at the point.
func (x *index) LastVisit(point *record.Point) uint64 { return x.lastVisit[point.ID] }
