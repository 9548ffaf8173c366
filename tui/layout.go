package tui

import (
	"image"
	"sort"
	"strings"
)

const (
	minWidth, minHeight = 32, 10
	// Below these there is room for one pane at a time.
	splitWidth, splitHeight = 60, 16
	// wideScreen is the width from which every tab fits beside the grid.
	wideScreen = 120
	// footRows is the status line, the command line and the footer.
	footRows = 3
	// mappedRows is the least height in which a heat map and the variables are both of use, with their borders.
	mappedRows = 12
	// maxBannerRows bounds the room that assumed flags take from the panes.
	maxBannerRows = 3
)

// A placedPane is a pane with its frame, whose lines it shares with its neighbours.
type placedPane struct {
	pane
	frame image.Rectangle
}

func (p placedPane) inside() image.Rectangle { return p.frame.Inset(1) }

// A button is a part of a border or of the status line that can be clicked.
type button struct {
	area  image.Rectangle
	press func(x int)
}

type layout struct {
	banner  []line
	panes   []placedPane
	foot    image.Rectangle
	buttons []button // added while drawing
}

func (l *layout) addButton(r region, press func(x int)) {
	l.buttons = append(l.buttons, button{r.area, press})
}

// paneAt returns the pane under a point of the screen, if any, and the point as that pane counts.
func (l *layout) paneAt(at image.Point) (pane, image.Point) {
	for _, p := range l.panes {
		if at.In(p.inside()) {
			return p.pane, at.Sub(p.inside().Min)
		}
	}
	return nil, image.Point{}
}

// An arranger decides where the panes of a workspace go.
type arranger struct{ *workspace }

// arrange shares out the screen:
//
//	source │ variables      source │ variables
//	───────┼──────────             ├──────────
//	tabs   │ grid                  │ grid
//	                        ───────┴──────────
//	                        tabs
//
// The second form serves tabs with long rows.
func (a arranger) arrange() layout {
	width, height := a.size.X, a.size.Y
	if width < minWidth || height < minHeight {
		return layout{}
	}
	l := layout{banner: a.banner()}
	// Edges are the columns and rows of the border lines.
	top, right, bottom := len(l.banner), width-1, height-footRows-1
	l.foot = image.Rect(0, bottom, width, height)
	place := func(p pane, x0, y0, x1, y1 int) {
		l.panes = append(l.panes, placedPane{p, image.Rect(x0, y0, x1+1, y1+1)})
	}
	if a.maximized || a.cramped() {
		place(a.focus, 0, top, right, bottom)
		return l
	}

	middle := right - a.sideWidth(width, bottom-top)
	tabTop := bottom - a.tabRows(bottom-top) - 1
	if a.grid.mapped() {
		tabTop = max(tabTop, min(top+mappedRows, bottom-minGridRows-1))
	}
	tabRight, columnBottom := middle, bottom
	if width < wideScreen && a.tabWantsWidth() || a.tab == a.links && !a.grid.mapped() {
		tabRight, columnBottom = right, tabTop
	}
	place(a.source, 0, top, middle, tabTop)
	if rows := columnBottom - top - 2; rows < 2*minGridRows || tabRight == right && !a.grid.mapped() && rows < a.variables.mostRows+2*minGridRows {
		// There is no room for both, so the one in use gets it all.
		side := pane(a.variables)
		if a.focus == a.grid || a.focus != a.variables && a.grid.mapped() {
			side = a.grid
		}
		place(side, middle, top, right, columnBottom)
	} else {
		gridTop := columnBottom - a.gridRows(right-middle-1, rows) - 1
		place(a.variables, middle, top, right, gridTop)
		place(a.grid, middle, gridTop, right, columnBottom)
	}
	place(a.tab, 0, tabTop, tabRight, bottom)
	return l
}

// tabWantsWidth reports whether the lower pane should take the whole of a narrow screen. A heat map has the better claim, except against long text.
func (a arranger) tabWantsWidth() bool {
	switch a.tab {
	case a.findings, a.stack:
		return false
	case a.console, a.links, a.profile:
		return true
	}
	return !a.grid.mapped()
}

// sideWidth is the width of the right column. It grows, up to half the screen, if that shows a heat map larger.
func (a arranger) sideWidth(width, rows int) int {
	usual := clamp(width*2/5, 30, 76)
	if !a.grid.mapped() || width < wideScreen {
		return usual
	}
	zoomAt := func(side int) int { return a.grid.viewportFor(image.Pt(side-1, rows*2/3)).fitZoom(closeZoom) }
	best := zoomAt(width / 2)
	return usual + sort.Search(width/2-usual, func(more int) bool { return zoomAt(usual+more) <= best })
}

// tabRows is the height of the lower pane, when the panes have total rows with their borders.
func (a arranger) tabRows(total int) int {
	switch a.tab {
	case a.findings, a.stack:
		return clamp(total/4, 3, 10)
	case a.profile:
		if a.profile.warp == nil {
			return clamp(len(a.profile.warnings())+1, total/4, total*2/5)
		}
	case a.links:
		return clamp(len(visibleRows(nil, a.links.answer.rows, "", true)), total*2/5, a.answerRows())
	case a.buffers:
		if a.buffers.mode != tableView {
			return total / 2
		}
	case a.console:
		return clamp(a.console.latestRows(a.size.X-2), total/3, total*3/5)
	}
	return total * 2 / 5
}

// answerRows is the most height that the Why pane takes.
func (a arranger) answerRows() int { return (a.size.Y - footRows - 1) / 2 }

// gridRows splits rows between the variables and the grid. Each gets what it can use, and they share the rest.
func (a arranger) gridRows(width, rows int) int {
	least := minGridRows
	if a.grid.mapped() || a.focus == a.grid {
		least = min(rows*3/5, rows-min(a.variables.mostRows, rows/2))
	}
	// Room for the variables only grows, or the grid would jump at each declaration.
	spare := rows - max(a.variables.mostRows, rows/3)
	return a.grid.usedRows(image.Pt(width, clamp(max(spare, least), minGridRows, rows-minGridRows)))
}

// banner returns the rows above the panes: the offer to reload, and what was assumed about the launch.
func (a arranger) banner() (rows []line) {
	t := &a.theme
	if a.stale {
		rows = append(rows, line{{" The source has changed on disk. ", bold(t.warning)}, {" R ", t.badge}, {" reloads it and keeps your place.", t.warning}})
	}
	if !a.view.Launch.Guessed() {
		return rows
	}
	const label = " assumed "
	const more = " … more in :info launch"
	width := a.size.X - len(label) - 1
	// A row breaks between flags, not between --arg and its value.
	flags := wrap(strings.ReplaceAll(a.view.Launch.AssumedFlags(), "--arg ", "--arg="), width)
	if limit := clamp(a.size.Y/12, 1, maxBannerRows); len(flags) > limit {
		flags = flags[:limit]
		flags[limit-1] = wrap(flags[limit-1], width-textWidth(more))[0] + more
	}
	for i, text := range flags {
		head := label
		if i > 0 {
			head = padRight("", len(label))
		}
		rows = append(rows, line{{head, t.warning}, {strings.ReplaceAll(text, "--arg=", "--arg "), t.dim}})
	}
	return rows
}
