package tui

import (
	"cmp"
	"fmt"
	"image"
	"slices"

	tea "charm.land/bubbletea/v2"

	"github.com/cldbg/cldbg/session"
)

func (m *model) press(msg tea.KeyPressMsg) {
	if msg.String() == "ctrl+c" {
		m.interrupt()
		return
	}
	m.quitOffer = false
	switch {
	case msg.Mod.Contains(tea.ModAlt) && msg.Code > ' ' && msg.Code <= '~' && !m.prompt.edits(msg):
		// Esc and a key that arrive together, as over a slow link, look like Alt and that key.
		letter := cmp.Or(msg.ShiftedCode, msg.Code)
		m.press(tea.KeyPressMsg{Code: tea.KeyEscape})
		m.press(tea.KeyPressMsg{Code: letter, Text: string(letter)})
	case m.prompt.completing:
		m.prompt.held = append(m.prompt.held, msg)
	case m.help.open:
		dispatch(msg, m.help.keys())
	case m.prompt.open():
		m.prompt.press(msg)
	case !dispatch(msg, m.focus.keys()):
		dispatch(msg, flatten(m.bindings))
	}
}

func (m *model) interrupt() {
	offered := m.quitOffer
	m.quitOffer, m.prompt.held = false, nil
	switch {
	case (m.prompt.open() || m.help.open) && !m.work.moving():
		m.prompt.close()
		m.help.open = false
	case m.work.busy():
		m.work.interrupt()
		m.prompt.close()
		m.say(m.theme.warning, "Cancelled.")
	case offered:
		m.quitting = true
	default:
		m.quitOffer = true
		m.say(m.theme.dim, "Nothing to cancel. Press q, or Ctrl-C again, to quit.")
	}
}

// A drag is a mouse button that went down in the grid and is still held.
type drag struct {
	last  image.Point
	moved bool
}

func (m *model) mouse(msg tea.MouseMsg) {
	at := image.Pt(msg.Mouse().X, msg.Mouse().Y)
	target, inside := m.layout.paneAt(at)
	switch msg := msg.(type) {
	case tea.MouseWheelMsg:
		if sign := wheelSign(msg); m.help.open {
			m.help.scrollBy(sign * wheelRows)
		} else if target != nil && sign != 0 {
			target.scroll(inside, sign)
		}
	case tea.MouseClickMsg:
		if msg.Button == tea.MouseLeft && !m.help.open {
			m.click(at)
		}
	case tea.MouseMotionMsg:
		if m.drag != nil && m.grid.pan(m.drag.last.Sub(at)) {
			*m.drag = drag{at, true}
		}
	case tea.MouseReleaseMsg:
		if m.drag != nil && !m.drag.moved && target == m.grid {
			m.grid.click(inside)
		}
		m.drag = nil
	}
}

func (m *model) click(at image.Point) {
	for _, button := range m.layout.buttons {
		if at.In(button.area) {
			button.press(at.X - button.area.Min.X)
			return
		}
	}
	target, inside := m.layout.paneAt(at)
	if target == nil {
		return
	}
	m.choose(target)
	if target == m.grid {
		m.drag = &drag{last: at}
		return
	}
	target.click(inside)
}

// A keyGroup is a section of the help.
type keyGroup struct {
	name     string
	bindings []binding
}

func flatten(groups []keyGroup) (all []binding) {
	for _, group := range groups {
		all = append(all, group.bindings...)
	}
	return all
}

// globalKeys are the keys that work in every pane. Those with hints are in the order of the footer.
func (m *model) globalKeys() []keyGroup {
	does := func(keys, help, line string) binding { return bind(keys, keys, help, func() { m.command("%s", line) }) }
	asks := func(keys, help, start string) binding { return bind(keys, keys, help, func() { m.prompt.ask(start) }) }
	return []keyGroup{
		{"Move", []binding{
			does("n", "next line", "next").hinted("next"),
			does("s", "step into calls", "step").hinted("step"),
			does("N", "back a line", "reverse-next").hinted("back"),
			does("S", "back, into calls", "reverse-step"),
			does("c", "continue to the next stop", "continue").hinted("continue"),
			does("C", "back to the previous stop", "reverse-continue"),
			does("f", "finish this function", "finish"),
			does("F", "back to this function's call", "reverse-finish"),
			does("r", "run to the first stop", "run"),
		}},
		{"Focus", slices.Concat(
			hintFirst("work-item", pair("[", "]", "[ ]", "previous, next work-item", m.stepItem)),
			pair("{", "}", "{ }", "previous, next group", m.stepGroup),
			pair("E", "e", "E e", "previous, next finding", m.findings.step),
			[]binding{asks("g", "go to a work-item", "work-item "), does("u", "up a frame", "up"), does("d", "down a frame", "down")},
		)},
		{"Ask", []binding{
			bind("b", "b", "breakpoint on the selected line", m.source.toggleBreakpoint).hinted("break"),
			asks("p", "print an expression", "print ").hinted("print"),
			asks("m", "heat map of an expression", "across ").hinted("map"),
			asks("w", "why has it this value?", "why ").hinted("why"),
			asks("V", "where does a work-item part from this one?", "compare "),
			does("i", "where are the other work-items?", "info work-items"),
			does("R", "reload the source", "reload"),
		}},
		{"Screen", slices.Concat(
			hintFirst("pane", pair("shift+tab", "tab", "tab", "next pane (shift: previous)", m.cycleFocus)),
			m.tabKeys(),
			[]binding{
				bind("/", "/", "search the source and its headers", m.askSearch),
				bind("z", "z", "enlarge or restore the pane", func() { m.maximized = !m.maximized }).hinted("enlarge"),
				bind("esc", "esc", "back to the source", m.backToSource),
				bind("ctrl+c", "ctrl+c", "cancel what is running", m.interrupt),
				bind("ctrl+z", "ctrl+z", "suspend", func() { m.suspending = true }),
			},
			m.lastingKeys(),
		)},
	}
}

// lastingKeys end the footer, however narrow it is.
func (m *model) lastingKeys() []binding {
	return []binding{
		bind(":", ":", "type a command", func() { m.prompt.ask("") }).hinted("command"),
		bind("? f1", "?", "this help", func() { m.help.show(m.helpGroups()) }).hinted("help"),
		bind(quitKeys, "q", "quit", func() { m.quitting = true }).hinted("quit"),
	}
}

func (m *model) tabKeys() []binding {
	bindings := make([]binding, len(m.tabs))
	for i, tab := range m.tabs {
		bindings[i] = bind(fmt.Sprint(i+1), "", "", func() { m.choose(tab) })
	}
	bindings[0].SetHelp(fmt.Sprintf("1 to %d", len(m.tabs)), "a tab of the lower pane")
	return bindings
}

// helpGroups lists every key: the global ones, then each pane's own.
func (m *model) helpGroups() []keyGroup {
	groups := slices.Clone(m.bindings)
	scrolling := scrollKeys(nil, nil)
	groups = append(groups, keyGroup{"In any pane", scrolling})
	for _, p := range slices.Concat([]pane{m.source, m.variables, m.grid}, m.tabs) {
		own := slices.DeleteFunc(p.keys(), func(b binding) bool {
			return slices.ContainsFunc(scrolling, func(s binding) bool { return s.Help() == b.Help() })
		})
		if len(own) > 0 {
			groups = append(groups, keyGroup{"In " + p.name(), own})
		}
	}
	return append(groups, keyGroup{"On the command line", m.prompt.keys()})
}

func (m *model) stepGroup(sign int) {
	m.commandLater("group", func(view *session.View) string {
		// Count like an odometer, so that the last group of a row leads to the first of the next.
		group, groups := view.Cursor.Item.Group, view.Launch.Groups()
		for d := range group {
			size := int64(groups[d])
			next := int64(group[d]) + int64(sign)
			group[d] = uint64((next + size) % size)
			if next >= 0 && next < size {
				break
			}
		}
		return fmt.Sprintf("group %d,%d,%d", group[0], group[1], group[2])
	})
}

func (m *model) cycleFocus(sign int) {
	ring := []pane{m.source, m.variables, m.grid, m.tab}
	m.choose(ring[(slices.Index(ring, m.focus)+sign+len(ring))%len(ring)])
}

func (m *model) backToSource() {
	m.putAwayConsole()
	m.focus, m.maximized, m.message = m.source, false, span{}
	m.source.recentre()
}

func (m *model) askSearch() {
	m.prompt.askFor("search: ", func(text string) {
		m.focus = m.source
		m.source.search(text)
	})
}
