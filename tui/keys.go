package tui

import (
	"slices"
	"strings"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"
)

const (
	quitKeys = "q ctrl+d"
	// promptKeys are the global keys that open the command line.
	promptKeys = ":/gpmwV"
)

// A binding is a key with its help and its effect. The footer and the help
// screen are made from bindings, so they cannot disagree with the keys.
type binding struct {
	key.Binding
	hint string // a word for the footer, or "" to appear only in the help
	run  func()
}

// bind declares the keys, separated by spaces, which the help shows as label.
func bind(keys, label, help string, run func()) binding {
	return binding{Binding: key.NewBinding(key.WithKeys(strings.Fields(keys)...), key.WithHelp(label, help)), run: run}
}

// pair declares two opposite keys that share a row of the help. run gets -1 for the first and 1 for the second.
func pair(less, more, label, help string, run func(sign int)) []binding {
	return []binding{bind(less, label, help, func() { run(-1) }), bind(more, "", "", func() { run(1) })}
}

func (b binding) hinted(hint string) binding {
	b.hint = hint
	return b
}

// hintFirst puts a pair in the footer.
func hintFirst(hint string, bindings []binding) []binding {
	bindings[0].hint = hint
	return bindings
}

// dispatch runs the first binding that matches, and reports whether there was one.
func dispatch(msg tea.KeyPressMsg, bindings []binding) bool {
	for _, b := range bindings {
		if key.Matches(msg, b.Binding) {
			b.run()
			return true
		}
	}
	return false
}

// A typeahead is keys that wait for their turn.
type typeahead []tea.KeyPressMsg

// quitsAt reports whether msg asks to quit, coming after these keys. On the command line, q is a letter.
func (keys typeahead) quitsAt(msg tea.KeyPressMsg) bool {
	typing := false
	for _, press := range keys {
		switch {
		case press.Code == tea.KeyEnter || press.Code == tea.KeyEscape:
			typing = false
		case len(press.Text) == 1 && strings.Contains(promptKeys, press.Text):
			typing = true
		}
	}
	return !typing && slices.Contains(strings.Fields(quitKeys), msg.String())
}

// hints returns as many hints as fit in width. Those of last always stay.
func (t *theme) hints(bindings, last []binding, width int) line {
	hint := func(b binding) line { return line{{" " + b.Help().Key, bold(t.accent)}, {" " + b.hint + " ", t.dim}} }
	var row, tail line
	for _, b := range last {
		tail = append(tail, hint(b)...)
	}
	for _, b := range bindings {
		if b.hint != "" && row.width()+hint(b).width()+tail.width() <= width {
			row = append(row, hint(b)...)
		}
	}
	return append(row, tail...)
}
