package tui

import (
	"context"
	"image"
	"math/bits"

	"github.com/cldbg/cldbg/session"
)

// A window moves in steps, so that most keys fetch nothing, and reaches this many to each side of the selection.
const windowReach = 2

// A window is the part of a buffer that is fetched for its table: some runs of elements, a stride apart.
type window struct{ first, count, stride, runs int }

// windowAround returns a window that holds an element and all that a table of this size shows with it.
func windowAround(i int, s shape, length int, size image.Point) window {
	const narrowestCell, mostShown = 3, 3200
	around := func(at, shown, end int) (first, count int) {
		step := divideUp(max(shown, 1), windowReach)
		first = max(at/step-windowReach, 0) * step
		return first, min((2*windowReach+1)*step, end-first)
	}
	mostCols := size.X / narrowestCell
	if s.flat() {
		// A row holds a power of two. The session gives caveats for only a few thousand elements at once.
		first, count := around(i, min(size.Y<<(bits.Len(uint(max(mostCols, 1)))-1), mostShown), length)
		return window{first, count, max(count, 1), 1}
	}
	row, rows := around(i/s.width, size.Y, divideUp(length, s.width))
	col, cols := around(i%s.width, mostCols, s.width)
	return window{row*s.width + col, cols, s.width, rows}
}

type pageKey struct {
	spot
	name  string
	final bool
	window
}

// A page is the contents of a window.
type page struct {
	session.Buffer
	window
	parts    []*session.Contents // one for each run
	accesses []session.Access
}

func fetchPage(ctx context.Context, s *session.Session, key pageKey) (*page, error) {
	p := &page{window: key.window}
	for run := range key.runs {
		part, err := s.Contents(ctx, key.name, key.first+run*key.stride, key.count, key.final)
		if err != nil {
			return nil, err
		}
		p.Buffer, p.accesses, p.parts = part.Buffer, part.Accesses, append(p.parts, part)
	}
	return p, nil
}

// at returns the part that holds an element, or nil.
func (p *page) at(i int) *session.Contents {
	if run := (i - p.first) / p.stride; i >= p.first && run < len(p.parts) && i < p.parts[run].First+p.parts[run].Count {
		return p.parts[run]
	}
	return nil
}
