package tui

import (
	"cmp"
	"fmt"
	"slices"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"github.com/cldbg/cldbg/session"
)

// keyboard routes each key to the help, the command line, the focused pane or the global bindings.
type keyboard struct {
	*workspace
	bindings   []keyGroup
	held       typeahead // typed while what they would act on was being fetched
	quitOffer  bool      // the last key was Ctrl-C, with nothing to cancel
	suspending bool
}

func newKeyboard(w *workspace) *keyboard {
	k := &keyboard{workspace: w}
	k.bindings = k.globalKeys()
	return k
}

// waiting reports whether a key must be held, since it would act on something that is still being fetched.
func (k *keyboard) waiting(msg tea.KeyPressMsg) bool {
	if k.prompt.open() || k.help.open {
		return k.prompt.completing
	}
	slow, ok := k.focus.(slowPane)
	return ok && !slow.ready() && slices.ContainsFunc(k.focus.keys(), func(b binding) bool { return key.Matches(msg, b.Binding) })
}

// release presses the first held key if it can act now, and reports whether it did.
func (k *keyboard) release() bool {
	if len(k.held) == 0 || k.waiting(k.held[0]) {
		return false
	}
	msg := k.held[0]
	k.held = k.held[1:]
	k.route(msg)
	return true
}

func (k *keyboard) press(msg tea.KeyPressMsg) {
	if msg.String() == "ctrl+c" {
		k.interrupt()
		return
	}
	k.quitOffer = false
	switch {
	case msg.Mod.Contains(tea.ModAlt) && msg.Code > ' ' && msg.Code <= '~' && !k.prompt.edits(msg):
		// Esc and a key that arrive together, as over a slow link, look like Alt and that key.
		letter := cmp.Or(msg.ShiftedCode, msg.Code)
		k.press(tea.KeyPressMsg{Code: tea.KeyEscape})
		k.press(tea.KeyPressMsg{Code: letter, Text: string(letter)})
	case len(k.held) > 0 && !k.prompt.open() && k.held.quitsAt(msg):
		k.quitting = true
	case len(k.held) > 0 || k.waiting(msg):
		k.held = append(k.held, msg)
	default:
		k.route(msg)
	}
}

func (k *keyboard) route(msg tea.KeyPressMsg) {
	switch {
	case k.help.open:
		dispatch(msg, k.help.keys())
	case k.prompt.open():
		k.prompt.press(msg)
	case !dispatch(msg, k.focus.keys()):
		dispatch(msg, flatten(k.bindings))
	}
}

func (k *keyboard) interrupt() {
	offered := k.quitOffer
	k.quitOffer, k.held = false, nil
	switch {
	case (k.prompt.open() || k.help.open) && !k.work.moving():
		k.prompt.close()
		k.help.open = false
	case k.work.busy():
		k.work.interrupt()
		k.prompt.close()
		k.say(k.theme.warning, "Cancelled.")
	case offered:
		k.quitting = true
	default:
		k.quitOffer = true
		k.say(k.theme.dim, "Nothing to cancel. Press q, or Ctrl-C again, to quit.")
	}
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
func (k *keyboard) globalKeys() []keyGroup {
	does := func(keys, help, line string) binding { return bind(keys, keys, help, func() { k.command("%s", line) }) }
	asks := func(keys, help, start string) binding { return bind(keys, keys, help, func() { k.prompt.ask(start) }) }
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
			hintFirst("work-item", pair("[", "]", "[ ]", "previous, next work-item", k.stepItem)),
			pair("{", "}", "{ }", "previous, next group", k.stepGroup),
			k.launchKeys(),
			pair("E", "e", "E e", "previous, next finding", k.findings.step),
			[]binding{asks("g", "go to a work-item", "work-item "), does("u", "up a frame", "up"), does("d", "down a frame", "down")},
		)},
		{"Ask", []binding{
			bind("b", "b", "breakpoint on the selected line", k.source.toggleBreakpoint).hinted("break"),
			asks("p", "print an expression", "print ").hinted("print"),
			asks("m", "heat map of an expression", "across ").hinted("map"),
			asks("w", "why has it this value?", "why ").hinted("why"),
			does("x", "each part of this statement, with its type", "info expression"),
			asks("V", "where does a work-item part from this one?", "compare "),
			does("i", "where are the other work-items?", "info work-items"),
			bind("%", "%", "profile: counts, warnings and steps", k.switchProfile),
			does("R", "reload the source", "reload"),
		}},
		{"Screen", slices.Concat(
			hintFirst("pane", pair("shift+tab", "tab", "tab", "next pane (shift: previous)", k.cycleFocus)),
			k.tabKeys(),
			[]binding{
				bind("/", "/", "search the source and its headers", k.askSearch),
				bind("z", "z", "enlarge or restore the pane", func() { k.maximized = !k.maximized }).hinted("enlarge"),
				bind("esc", "esc", "back to the source", k.backToSource),
				bind("ctrl+c", "ctrl+c", "cancel what is running", k.interrupt),
				bind("ctrl+z", "ctrl+z", "suspend", func() { k.suspending = true }),
			},
			k.lastingKeys(),
		)},
	}
}

func (k *keyboard) launchKeys() []binding {
	if k.launches == nil {
		return nil
	}
	return pair("(", ")", "( )", "previous, next launch", k.launches.step)
}

// lastingKeys end the footer, however narrow it is.
func (k *keyboard) lastingKeys() []binding {
	return []binding{
		bind(":", ":", "type a command", func() { k.prompt.ask("") }).hinted("command"),
		bind("? f1", "?", "this help", func() { k.help.show(k.helpGroups()) }).hinted("help"),
		bind(quitKeys, "q", "quit", func() { k.quitting = true }).hinted("quit"),
	}
}

func (k *keyboard) tabKeys() []binding {
	bindings := make([]binding, len(k.tabs))
	for i, tab := range k.tabs {
		bindings[i] = bind(fmt.Sprint(i+1), "", "", func() { k.choose(tab) })
	}
	bindings[0].SetHelp(fmt.Sprintf("1 to %d", len(k.tabs)), "a tab of the lower pane")
	return bindings
}

// helpGroups lists every key: the global ones, then each pane's own.
func (k *keyboard) helpGroups() []keyGroup {
	groups := slices.Clone(k.bindings)
	scrolling := scrollKeys(nil, nil)
	groups = append(groups, keyGroup{"In any pane", scrolling})
	for _, p := range slices.Concat([]pane{k.source, k.variables, k.grid}, k.tabs) {
		own := slices.DeleteFunc(p.keys(), func(b binding) bool {
			return slices.ContainsFunc(scrolling, func(s binding) bool { return s.Help() == b.Help() })
		})
		if len(own) > 0 {
			groups = append(groups, keyGroup{"In " + p.name(), own})
		}
	}
	return append(groups, keyGroup{"On the command line", k.prompt.keys()})
}

func (k *keyboard) stepGroup(sign int) {
	k.commandLater("group", func(view *session.View) string {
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

func (k *keyboard) askSearch() {
	k.prompt.askFor(question{"search: ", "go; if empty, to the next", func(text string) {
		k.focus = k.source
		k.source.search(text)
	}})
}

func (k *keyboard) drawFooter(r region) {
	t, lasting := &k.theme, k.lastingKeys()
	switch {
	case len(k.prompt.candidates) > 0:
		r.print(0, 0, k.prompt.candidateRow()...)
	case k.prompt.open():
		r.print(0, 0, t.hints(k.prompt.keys(), nil, r.width())...)
	default:
		// A pane's own key hides a global one of the same name.
		own := k.focus.keys()
		global := slices.DeleteFunc(flatten(k.bindings), func(b binding) bool {
			return slices.ContainsFunc(slices.Concat(own, lasting), func(o binding) bool { return o.Keys()[0] == b.Keys()[0] })
		})
		r.print(0, 0, t.hints(append(own, global...), lasting, r.width())...)
	}
}
