package instrument

import (
	"slices"

	"github.com/cldbg/cldbg/clc/types"
	values "github.com/cldbg/cldbg/clc/value"
	"github.com/cldbg/cldbg/diag"
)

// Summary is what a Survey or Query left in its output.
type Summary struct {
	Dry      bool // some work-item's budget ran out
	Suspects Suspects
	Wanted   map[int]uint64 // the bytes that each guessed argument was found to need

	program *Program
	tallies map[*site]*tally
	races   []*race
	limits  limits
}

// tally is the failures of one site.
type tally struct {
	count, last uint64
	first       []uint64
	details     map[uint64]detail // by work-item; the log may lack some
}

// logged returns the details of the first work-items, as far as the log had room for them.
func (t *tally) logged() (logged []detail) {
	for _, item := range t.first {
		if d, ok := t.details[item]; ok {
			logged = append(logged, d)
		}
	}
	return logged
}

// Summarize reads a run's output.
func (p *Program) Summarize(out Reader) (*Summary, error) {
	head, err := out.words(0, outSites)
	if err != nil {
		return nil, err
	}
	s := &Summary{
		Dry: head.at(outDry) != 0, Suspects: Suspects(head.at(outSuspects)),
		Wanted: map[int]uint64{}, program: p, tallies: map[*site]*tally{}, limits: limits(head.at(outLimits)),
	}
	s.Suspects |= p.plan.Detail & SuspectBits // its success must not hide the need for it
	for _, o := range p.table.Objects[:min(len(p.table.Objects), maxGrown)] {
		if extent := head.at(outExtents + o.ID); extent != 0 && o.Arg >= 0 {
			s.Wanted[o.Arg] = uint64(extent)
		}
	}
	if !p.detailed() {
		return s, nil
	}
	tallies := len(p.sites) * siteWords
	rest, err := out.words(outSites, tallies+int(min(head.at(outLogEnd), logWords)))
	if err != nil {
		return nil, err
	}
	if err := s.readTallies(rest[:4*tallies], rest[4*tallies:]); err != nil {
		return nil, err
	}
	if s.HasRaces() && p.mayOrder() {
		s.Suspects |= SuspectOrder
	}
	return s, nil
}

func (s *Summary) readTallies(counts, log words) error {
	sites := s.program.sites
	for _, site := range sites {
		at := site.id * siteWords
		if counts.at(at) == 0 {
			continue
		}
		t := &tally{count: uint64(counts.at(at)), last: uint64(counts.at(at + 1)), details: map[uint64]detail{}}
		for i := range int(min(t.count, firstItems)) {
			t.first = append(t.first, uint64(^counts.at(at+2+i)))
		}
		if max(t.count-1, t.last, slices.Max(t.first)) >= s.program.plan.Launch.Items() {
			return ErrRecords
		}
		if len(slices.Compact(slices.Sorted(slices.Values(t.first)))) < len(t.first) {
			return ErrRecords
		}
		s.tallies[site] = t
	}
	for at := 0; at < log.len(); {
		id := int(log.at(at))
		if id >= len(sites) || s.tallies[sites[id]] == nil || at+2+sites[id].words() > log.len() {
			return ErrRecords
		}
		d := log.detailAt(at+2, sites[id], uint64(log.at(at+1)))
		s.tallies[sites[id]].details[d.item] = d
		at += 2 + sites[id].words()
	}
	for _, site := range sites {
		if t := s.tallies[site]; t != nil && site.kind == diag.DataRace {
			if logged := t.logged(); len(logged) > 0 {
				s.races = append(s.races, &race{site: site, detail: logged[0], untried: logged})
			}
		}
	}
	return nil
}

// HasRaces reports whether there are races.
func (s *Summary) HasRaces() bool { return len(s.races) > 0 }

// Reach returns how far the races found tie work-items together.
func (s *Summary) Reach() Reach {
	if slices.ContainsFunc(s.races, func(r *race) bool { return s.program.racedObject(r).Space != types.Local }) {
		return WholeLaunch
	}
	return OwnItem
}

// Has reports whether some check of a kind failed.
func (s *Summary) Has(kind diag.Kind) bool {
	for site := range s.tallies {
		if site.kind == kind {
			return true
		}
	}
	return false
}

func (p *Program) racedObject(r *race) *Object {
	return p.object(uint64(values.DecodePointer(r.detail.a).Object))
}
