package tui

import (
	"context"

	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/profile"
)

// hotGlyph marks a line with a warning of the profile's.
const hotGlyph = "!"

// counts is the launch's profile, for the panes that show it.
type counts struct {
	inSource bool // the margin shows it
	lookup[uint64, *indexedProfile]
}

type sourceLine struct {
	file *diag.File
	n    int
}

// A lineProfile is what the profile says about one line.
type lineProfile struct {
	profile.Line
	warnings []profile.Warning
	witness  *profile.Visit // of its first warning, or else of any branch that divides or access that scatters
}

type indexedProfile struct {
	*profile.Profile
	warnings []profile.Warning
	lines    map[sourceLine]*lineProfile
	most     uint64 // executions of a line
}

func indexProfile(p *profile.Profile) *indexedProfile {
	index := &indexedProfile{Profile: p, warnings: p.Warnings(), lines: map[sourceLine]*lineProfile{}}
	at := func(pos diag.Pos) *lineProfile {
		key := sourceLine{pos.File, int(pos.Line)}
		if index.lines[key] == nil {
			index.lines[key] = &lineProfile{}
		}
		return index.lines[key]
	}
	offer := func(pos diag.Pos, visit *profile.Visit) {
		if visit != nil && at(pos).witness == nil {
			at(pos).witness = visit
		}
	}
	for _, l := range p.Lines {
		at(l.Pos).Line, index.most = l, max(index.most, l.Executions)
	}
	for _, w := range index.warnings {
		at(w.Pos).warnings = append(at(w.Pos).warnings, w)
		offer(w.Pos, w.Witness)
	}
	for _, b := range p.Branches {
		offer(b.Pos, b.Worst)
	}
	for _, a := range p.Accesses {
		offer(a.Pos, a.Worst)
	}
	return index
}

// fetch starts counting, unless this launch has been counted.
func (c *counts) fetch(s *shared) {
	c.want(s.work, s.view.Epoch, func(ctx context.Context) (*indexedProfile, error) {
		p, err := s.session.Profile(ctx)
		if err != nil {
			return nil, err
		}
		return indexProfile(p), nil
	})
}

// current returns the profile of the launch as it is now, or nil.
func (c *counts) current() *indexedProfile {
	if !c.fresh() {
		return nil
	}
	return c.value
}

// of returns what the margin shows of a line, or nil.
func (c *counts) of(file *diag.File, n int) *lineProfile {
	if p := c.current(); c.inSource && p != nil {
		return p.lines[sourceLine{file, n}]
	}
	return nil
}

// countWidth is the room that a count and its sign take in the margin.
const countWidth = 6

// margin returns a line's count and its sign. The hottest lines are bold.
func (c *counts) margin(t *theme, file *diag.File, n int) line {
	l := c.of(file, n)
	switch {
	case !c.inSource:
		return nil
	case l == nil:
		return line{{text: padRight("", countWidth)}}
	}
	count, sign := span{"", t.dim}, span{text: " "}
	if l.Pos.IsValid() {
		count.text = profile.Short(l.Executions)
	}
	if l.Executions > c.value.most/2 {
		count.style = bold(t.plain)
	}
	if len(l.warnings) > 0 {
		sign = span{hotGlyph, bold(t.warning)}
	}
	count.text = padLeft(count.text, countWidth-1)
	return line{count, sign}
}

func (l *lineProfile) neverRan() bool { return l != nil && l.Pos.IsValid() && l.Executions == 0 }
