package tui

import (
	"context"
	"errors"
	"fmt"
	"image"
	"slices"
	"strings"

	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/profile"
	"github.com/cldbg/cldbg/session"
)

// profilePane lists the lines most worth changing, or shows one warp at one of them.
type profilePane struct {
	listPane
	counts  *counts
	preview func(file *diag.File, line int) // in the source
	warp    *warpView                       // or nil for the list
	moving  bool                            // to a warp
}

// A warpStop is the result of a job that has gone to a warp.
type warpStop struct{ visit *profile.Visit }

func (p *profilePane) name() string { return "Profile" }

func (p *profilePane) ready() bool { return !p.moving || !p.work.moving() }

func (p *profilePane) remark() line {
	switch counted := p.counts.current(); {
	case p.warp != nil:
		return line{{p.where(p.warp.visit.Pos), p.theme.dim}}
	case counted != nil && counted.Estimated:
		return line{{fmt.Sprintf("estimated from %d of %d warps %s", counted.Examined, counted.Warps, p.list.overflow()), p.theme.dim}}
	}
	return p.listPane.remark()
}

func (p *profilePane) warnings() []profile.Warning {
	if counted := p.counts.current(); counted != nil {
		return counted.warnings
	}
	return nil
}

func (p *profilePane) refresh(image.Point) {
	p.counts.fetch(p.shared)
	p.moving = p.moving && p.work.moving()
	if p.warp != nil && p.warp.epoch != p.view.Epoch {
		p.warp = nil
	}
	p.list.count = len(p.warnings())
}

func (p *profilePane) keys() []binding {
	back := bind("backspace", "bksp", "from a warp back to the list", func() { p.warp = nil })
	if w := p.warp; w != nil {
		return slices.Concat(
			scrollKeys(func(rows int) { w.move(rows * w.perRow) }, &w.rows),
			pair("left h", "right l", "← →", "previous, next lane", w.move),
			[]binding{bind("enter", "enter", "go to this lane's work-item", p.goToLane).hinted("go to lane"), back.hinted("list")})
	}
	return append(scrollKeys(p.move, &p.list.height), bind("enter", "enter", "go to a warp that shows it; then to a lane", p.enter).hinted("warp"), back)
}

func (p *profilePane) move(rows int) {
	p.list.move(rows)
	if warnings := p.warnings(); len(warnings) > 0 {
		pos := warnings[p.list.selected].Pos
		p.preview(pos.File, int(pos.Line))
	}
}

func (p *profilePane) enter() {
	i := p.list.selected
	p.goToWarp(func(counted *indexedProfile) *profile.Visit {
		if i < len(counted.warnings) {
			return counted.warnings[i].Witness
		}
		return nil
	})
}

// goToWarp queues a move to the visit that choose finds in the profile, which may still be being counted.
func (p *profilePane) goToWarp(choose func(*indexedProfile) *profile.Visit) {
	p.moving = true
	p.moveJob("warp", func(ctx context.Context) (*session.Stop, error) {
		counted, err := p.session.Profile(ctx)
		if err != nil {
			return nil, err
		}
		visit := choose(indexProfile(counted))
		if visit == nil {
			return nil, errors.New("no warp is known to divide or to scatter there")
		}
		stop, err := p.session.GotoWarp(ctx, visit)
		if err == nil {
			p.work.observe(warpStop{visit})
		}
		return stop, err
	})
}

func (p *profilePane) showWarp(visit *profile.Visit) {
	p.warp = &warpView{visit: visit, epoch: p.view.Epoch}
	p.warp.selected = max(slices.IndexFunc(visit.Lanes, func(lane profile.Lane) bool { return lane.Active }), 0)
}

// goToLane goes back to the warp's visit first, since the cursor may have left it.
func (p *profilePane) goToLane() {
	visit := p.warp.visit
	item := visit.Lanes[p.warp.selected].Item
	p.moveJob("work-item", func(ctx context.Context) (*session.Stop, error) {
		if _, err := p.session.GotoWarp(ctx, visit); err != nil {
			return nil, err
		}
		return p.session.Focus(ctx, item)
	})
}

func (p *profilePane) click(at image.Point) {
	switch {
	case p.warp != nil && p.warp.choose(at):
		p.goToLane()
	case p.warp == nil && p.list.choose(at.Y):
		p.enter()
	}
}

func (p *profilePane) scroll(at image.Point, sign int) {
	if p.warp != nil {
		p.warp.move(sign * p.warp.perRow)
	} else {
		p.listPane.scroll(at, sign)
	}
}

func (p *profilePane) draw(r region, focused bool) {
	t, counted := &p.theme, p.counts.current()
	switch {
	case p.warp != nil:
		p.warp.draw(r.box(1, 0, r.width()-1, r.height()), t, p.view, focused)
	case !p.counts.fresh():
		r.paragraph("Counting…", t.dim)
	case counted == nil:
		r.paragraph("Not counted: "+p.describe(p.counts.err)+"\nPress % to try again.", t.warning)
	case len(counted.warnings) == 0:
		r.paragraph(fmt.Sprintf("✓ No line is worth a warning, with warps of %d.", counted.Warp), t.good)
		r.box(0, 1, r.width(), r.height()).paragraph(strings.Join(counted.Notes, "\n"), t.dim)
	default:
		p.drawWarnings(r, counted, focused)
	}
}

func (p *profilePane) drawWarnings(r region, counted *indexedProfile, focused bool) {
	t, warnings := &p.theme, counted.warnings
	p.list.draw(r, t, len(warnings), focused, func(i int) line {
		w := warnings[i]
		return line{{" " + hotGlyph + " ", bold(t.warning)}, {p.where(w.Pos) + " ", t.dim}, {w.Label, bold(t.warning)}, {"  " + w.Message, t.plain}}
	})
	r.box(2, len(warnings), r.width()-2, r.height()).paragraph(strings.Join(counted.Notes, "\n"), t.dim)
}
