package tui

import (
	"cmp"
	"fmt"
	"slices"
	"time"
)

// progressDelay is how long work may take before it is announced.
const progressDelay = 150 * time.Millisecond

// statusLines draws the two rows under the panes: where the cursor is, and what is going on.
type statusLines struct {
	*shared
	layout *layout
	spins  int
}

// drawPlace says where the cursor is: in the launch, and on the work-item's timeline.
func (s *statusLines) drawPlace(r region) {
	t, view, cursor := &s.theme, s.view, s.view.Cursor
	itemStyle := bold(t.accent)
	if view.Failed.Has(cursor.Item.Linear) {
		itemStyle = bold(t.fault)
	}
	// Steps are counted from 0, as "goto" takes them.
	total := fmt.Sprintf("/%d", view.Steps)
	if !view.Complete {
		total += "+"
	}
	item := line{{"work-item ", t.dim}, {s.view.ID(cursor.Item.Global), itemStyle}}
	group := line{{" · group ", t.dim}, {s.view.ID(cursor.Item.Group), t.plain}, {" · local ", t.dim}, {s.view.ID(cursor.Item.Local), t.plain}}
	step := line{{" · step ", t.dim}, {fmt.Sprint(cursor.Step), t.plain}, {total + " ", t.dim}}
	if cursor.Ended {
		step = append(step, span{"finished ", t.good})
	}
	if view.Program != nil {
		item = append(line{{"launch ", t.dim}, {fmt.Sprint(view.Program.Current), bold(t.accent)}, {" · ", t.dim}}, item...)
	}
	if view.Altered {
		item = append(line{{" altered ", t.badge}, {text: " "}}, item...)
	}
	status := slices.Concat(item, group, step)
	if status.width() > r.width()+1 {
		status = slices.Concat(item, step)
	}
	r.print(0, 0, status...)
	cells := min(r.width()-status.width()-1, max(r.width()/3, 20))
	if cells < 5 {
		return
	}
	bar := r.box(r.width()-cells, 0, cells, 1)
	last, steps := uint64(cells-1), max(view.Steps, 1)
	knob := int(min(cursor.Step*last/steps, last))
	bar.fill("─", t.border)
	bar.box(0, 0, knob, 1).fill("━", t.accent)
	bar.set(knob, 0, "●", t.accent)
	s.layout.addButton(bar, func(x int) { s.command("goto %d", (uint64(x)*steps+last-1)/last) })
}

// drawProgress announces slow work at the right of r, and returns the rest of r.
func (s *statusLines) drawProgress(r region, brief bool) region {
	t, w := &s.theme, s.work
	elapsed := time.Since(w.since)
	if !w.busy() || elapsed < progressDelay {
		return r
	}
	progress := line{{" " + spinner(s.spins), t.accent}}
	if !brief {
		what := s.session.Progress()
		if w.current != nil {
			what = cmp.Or(what, w.label)
		}
		progress = append(progress, span{fmt.Sprintf(" %.40s %.0f s", cmp.Or(what, "working"), elapsed.Seconds()), t.plain})
		if len(w.queue) > 0 {
			progress = append(progress, span{fmt.Sprintf(" · %d waiting", len(w.queue)), t.dim})
		}
		progress = append(progress, span{" · Ctrl-C cancels", t.dim})
	}
	return r.box(0, 0, r.printRight(0, progress...), 1)
}

func spinner(spins int) string {
	frames := []rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏")
	return string(frames[spins%len(frames)])
}

// drawMessage fills the command line with the latest news while it is closed.
func (s *statusLines) drawMessage(r region) {
	if hint := promptText + "press : to type a command"; s.message.text == "" && r.width() > len(hint) {
		r.print(0, 0, span{hint, s.theme.dim})
	}
	r.print(0, 0, s.message)
}
