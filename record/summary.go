package record

import (
	"maps"
	"slices"

	"github.com/cldbg/cldbg/diag"
)

// Summary is what a run over all work-items left in its output.
type Summary struct {
	Legend   *Legend
	Dry      bool // some work-item's budget ran out
	Suspects Suspects
	Limits   uint32
	Tallies  map[*Site]*Tally
	Reached  map[*Point]bool // whether each statement ran, of those that might not

	// Checks fill in the rest.
	Wanted  map[int]uint64 // the bytes that each guessed argument was found to need
	Reach   Reach          // how far the faults tie work-items together
	Inquiry Inquiry        // or nil
}

// An Inquiry is a question about some failures, which further runs of the same program answer.
type Inquiry interface {
	// List returns the list in the next run's parameters. It is empty when nothing is left to ask.
	List() []uint64
	// Read takes that run's output.
	Read(out Reader) error
}

// Tally is the failures of one site.
type Tally struct {
	Count, Last uint64
	First       []uint64
	Failures    map[uint64]Failure // by work-item; the log may lack some

	// A check that knows more than one failure says can describe the failure of Witness itself, or add notes.
	Explained *Description
	Witness   uint64
	Notes     []diag.Note
}

// Logged returns the failures of the first work-items, as far as the log had room for them.
func (t *Tally) Logged() (logged []Failure) {
	for _, item := range t.First {
		if f, ok := t.Failures[item]; ok {
			logged = append(logged, f)
		}
	}
	return logged
}

// OutWords returns the length of the output.
func (l *Legend) OutWords() int {
	if l.Tallied {
		return l.TalliesAt + len(l.Sites)*tallyWords + logWords
	}
	return l.TalliesAt
}

// Summarize reads a run's output.
func (l *Legend) Summarize(out Reader) (*Summary, error) {
	head, err := out.Words(0, l.TalliesAt)
	if err != nil {
		return nil, err
	}
	s := &Summary{
		Legend: l, Dry: head.At(outDry) != 0, Suspects: Suspects(head.At(outSuspects)), Limits: head.At(outLimits),
		Tallies: map[*Site]*Tally{}, Wanted: map[int]uint64{},
	}
	if l.Tallied {
		tallies := len(l.Sites) * tallyWords
		rest, err := out.Words(l.TalliesAt, tallies+int(min(head.At(outLogEnd), logWords)))
		if err != nil {
			return nil, err
		}
		if !s.readTallies(rest[:4*tallies]) || !s.readLog(rest[4*tallies:]) {
			return nil, ErrRecords
		}
	}
	for _, read := range l.Readers {
		read(s, head)
	}
	return s, nil
}

func (s *Summary) readTallies(counts Words) (ok bool) {
	for _, site := range s.Legend.Sites {
		at := site.ID * tallyWords
		if counts.At(at) == 0 {
			continue
		}
		t := &Tally{Count: uint64(counts.At(at)), Last: uint64(counts.At(at + 1)), Failures: map[uint64]Failure{}}
		for i := range int(min(t.Count, firstItems)) {
			t.First = append(t.First, uint64(^counts.At(at+2+i)))
		}
		repeats := len(slices.Compact(slices.Sorted(slices.Values(t.First)))) < len(t.First)
		if repeats || max(t.Count-1, t.Last, slices.Max(t.First)) >= s.Legend.Launch.Items() {
			return false
		}
		s.Tallies[site] = t
	}
	return true
}

// An entry of the log is a site, a work-item and its failure.
func (s *Summary) readLog(log Words) (ok bool) {
	sites := s.Legend.Sites
	for at := 0; at < log.len(); {
		id := int(log.At(at))
		if id >= len(sites) || s.Tallies[sites[id]] == nil || at+2+sites[id].Words() > log.len() {
			return false
		}
		f := log.failureAt(at+2, sites[id], uint64(log.At(at+1)))
		s.Tallies[sites[id]].Failures[f.Item] = f
		at += 2 + sites[id].Words()
	}
	return true
}

// Has reports whether some check of a kind failed.
func (s *Summary) Has(kind diag.Kind) bool {
	return slices.ContainsFunc(s.Legend.Sites, func(site *Site) bool { return site.Kind == kind && s.Tallies[site] != nil })
}

// Unexplained reports whether a run with Settings.Explain has something to find out.
func (s *Summary) Unexplained() bool { return s.Inquiry != nil && len(s.Inquiry.List()) > 0 }

// Joined returns s with the failures of some kinds that another run of the launch found, and what that could not check.
func (s *Summary) Joined(other *Summary, kinds []diag.Kind) *Summary {
	joined, legend := *s, *s.Legend
	joined.Legend, joined.Tallies, joined.Suspects = &legend, maps.Clone(s.Tallies), s.Suspects|other.Suspects&SuspectAltered
	for _, site := range other.Legend.Sites {
		repeats := func(own *Site) bool { return own.Node == site.Node && own.Kind == site.Kind && s.Tallies[own] != nil }
		if t := other.Tallies[site]; t != nil && slices.Contains(kinds, site.Kind) && !slices.ContainsFunc(s.Legend.Sites, repeats) {
			legend.Sites, joined.Tallies[site] = append(slices.Clip(legend.Sites), site), t
		}
	}
	for bit, what := range other.Legend.Limits {
		if own := slices.Index(legend.Limits, what); other.Limits&(1<<bit) != 0 && own >= 0 {
			joined.Limits |= 1 << own
		} else if other.Limits&(1<<bit) != 0 {
			legend.Skipped = append(slices.Clip(legend.Skipped), what)
		}
	}
	return &joined
}
