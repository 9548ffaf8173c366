package main

import (
	"context"
	"hash/maphash"

	"github.com/cldbg/cldbg/capture"
	"github.com/cldbg/cldbg/cl"
	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/history"
	"github.com/cldbg/cldbg/launch"
	"github.com/cldbg/cldbg/pass"
	"github.com/cldbg/cldbg/record"
)

// A screener spares launches a survey of their own: those that repeat an earlier one, and those that a screen finds clean.
type screener struct {
	replays *replayer
	options func(*launch.Request) pass.Options
	screens map[launch.Device]*pass.Screen

	seed    maphash.Seed
	sources map[*diag.File]uint64 // the hash of each build, by its main file
	done    map[uint64]bool       // the fingerprints of checked launches

	ahead  []capture.Entry // the launches that are ready, from the one that is being checked on
	tried  map[*history.Command]*pass.Candidate
	prints map[*history.Command]uint64
}

func newScreener(replays *replayer, options func(*launch.Request) pass.Options) *screener {
	return &screener{
		replays: replays, options: options, screens: map[launch.Device]*pass.Screen{},
		seed: maphash.MakeSeed(), sources: map[*diag.File]uint64{}, done: map[uint64]bool{},
		tried: map[*history.Command]*pass.Candidate{}, prints: map[*history.Command]uint64{},
	}
}

// preview takes the entries that will be checked next.
func (s *screener) preview(entries []capture.Entry) {
	s.ahead = nil
	clear(s.tried)
	clear(s.prints)
	for _, e := range entries {
		if e.Sums != nil && e.Launch.Selected {
			s.ahead, s.prints[e.Command] = append(s.ahead, e), s.fingerprint(e)
		}
	}
}

func (s *screener) screenOf(ctx context.Context, e capture.Entry) *pass.Screen {
	device := e.Recording.Device
	if s.screens[device] == nil {
		client := s.replays.host.client(ctx, device)
		s.screens[device] = pass.NewScreen(client, func(r *launch.Recording) (*pass.Runner, error) {
			request, err := r.Request(s.replays.host.flags)
			if err != nil {
				return nil, err
			}
			return s.replays.open(ctx, s.ahead[0].Command, client, request, s.options(request))
		})
	}
	return s.screens[device]
}

// passes reports whether a screen finds a launch clean. It takes along the later launches that it can.
func (s *screener) passes(ctx context.Context, e capture.Entry) (reached map[*record.Point]bool, isClean bool) {
	for len(s.ahead) > 0 && s.ahead[0].Index < e.Index {
		s.ahead = s.ahead[1:]
	}
	if len(s.ahead) == 0 || s.ahead[0].Command != e.Command {
		return nil, false
	}
	if s.tried[e.Command] == nil {
		s.screenAhead(ctx)
	}
	c := s.tried[e.Command]
	if c == nil {
		return nil, false
	}
	return c.Reached, c.Clean
}

func (s *screener) screenAhead(ctx context.Context) {
	first := s.ahead[0]
	screen := s.screenOf(ctx, first)
	if !screen.Admits(first.Recording) {
		return
	}
	var candidates []*pass.Candidate
	taken := map[uint64]bool{}
	for _, e := range s.ahead {
		fingerprint := s.prints[e.Command]
		isNew := s.tried[e.Command] == nil && !s.done[fingerprint] && !taken[fingerprint]
		if isNew && e.Device == first.Device && screen.Admits(e.Recording) {
			s.tried[e.Command], taken[fingerprint] = &pass.Candidate{Recording: e.Recording, Sums: e.Sums}, true
			candidates = append(candidates, s.tried[e.Command])
		}
	}
	s.replays.host.progress.show(first.Title() + ": checking it among " + launches(len(candidates)))
	screen.Run(ctx, candidates)
}

// fingerprint is the same for launches that are the same in every byte.
func (s *screener) fingerprint(e capture.Entry) uint64 {
	if known, ok := s.prints[e.Command]; ok {
		return known
	}
	var h maphash.Hash
	h.SetSeed(s.seed)
	r := e.Recording
	maphash.WriteComparable(&h, struct {
		device        launch.Device
		source        uint64
		kernel, shape string
	}{r.Device, s.hashSource(r), r.Kernel, r.ShapeKey(nil)})
	for i, arg := range r.Args {
		m := arg.Memory
		if m == nil {
			continue
		}
		if e.Sums != nil {
			maphash.WriteComparable(&h, e.Sums[i].Before)
		} else {
			maphash.WriteComparable(&h, cl.Checksum(m.Data))
		}
		maphash.WriteComparable(&h, string(m.Fill))
		maphash.WriteComparable(&h, len(m.Unwritten))
		for _, unwritten := range m.Unwritten {
			maphash.WriteComparable(&h, unwritten)
		}
	}
	return h.Sum64()
}

func (s *screener) hashSource(r *launch.Recording) uint64 {
	if known, ok := s.sources[r.Files[0]]; ok {
		return known
	}
	var h maphash.Hash
	h.SetSeed(s.seed)
	maphash.WriteComparable(&h, [2]int{len(r.Options), len(r.Files)})
	for _, option := range r.Options {
		maphash.WriteComparable(&h, option)
	}
	for _, file := range r.Files {
		maphash.WriteComparable(&h, [2]string{file.Name, file.Text})
	}
	if len(s.sources) == maxCompiled {
		clear(s.sources)
	}
	s.sources[r.Files[0]] = h.Sum64()
	return h.Sum64()
}
