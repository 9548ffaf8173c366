package main

import (
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/cldbg/cldbg/diag"
)

const (
	// progressPeriod is how often the line is drawn, and how long work may take without one.
	progressPeriod = 400 * time.Millisecond
	eraseLine      = "\r\x1b[K"
)

// progress is one line on a terminal that says what slow work is under way.
type progress struct {
	out io.Writer

	mu      sync.Mutex
	enabled bool
	what    string
	since   time.Time
	timer   *time.Timer // nil when nothing is under way
	drawn   bool
}

// show announces work, or with "" its end. It may be called from any goroutine.
func (p *progress) show(what string) {
	if what == "" {
		p.hide()
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.what = what
	if p.enabled && p.timer == nil {
		p.since, p.timer = time.Now(), time.AfterFunc(progressPeriod, p.draw)
	}
}

func (p *progress) draw() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.timer != nil {
		// The line is cut short, since a wrapped one could not be erased.
		_, _ = fmt.Fprintf(p.out, "%s%.64s... %.0f s", eraseLine, diag.CleanLine(p.what), time.Since(p.since).Seconds())
		p.drawn = true
		p.timer.Reset(progressPeriod)
	}
}

// hide erases the line until more work is announced.
func (p *progress) hide() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.timer != nil {
		p.timer.Stop()
		p.timer = nil
	}
	if p.drawn {
		_, _ = io.WriteString(p.out, eraseLine)
		p.drawn = false
	}
}

// disable erases the line for good.
func (p *progress) disable() {
	p.mu.Lock()
	p.enabled = false
	p.mu.Unlock()
	p.hide()
}
