package session

import (
	"fmt"
	"slices"
	"sync"
)

// news holds what front ends may ask for while another call has the turn.
type news struct {
	forward func(what string)

	mu      sync.Mutex
	calls   int
	what    string
	pending []string
	told    map[string]bool
}

func (n *news) progress(what string) {
	n.mu.Lock()
	n.what = what
	n.mu.Unlock()
	if n.forward != nil {
		n.forward(what)
	}
}

// busy counts a call until the function that it returns is called.
func (n *news) busy() (done func()) {
	add := func(delta int) {
		n.mu.Lock()
		defer n.mu.Unlock()
		n.calls += delta
		if n.calls == 0 {
			n.what = ""
		}
	}
	add(1)
	return func() { add(-1) }
}

func (n *news) note(format string, args ...any) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if text := fmt.Sprintf(format, args...); !slices.Contains(n.pending, text) {
		n.pending = append(n.pending, text)
	}
}

func (n *news) noteOnce(texts []string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.told == nil {
		n.told = map[string]bool{}
	}
	for _, text := range texts {
		if !n.told[text] {
			n.told[text] = true
			n.pending = append(n.pending, text)
		}
	}
}
