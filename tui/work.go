package tui

import (
	"context"
	"fmt"
	"io"
	"runtime/debug"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"
)

// A job is something that the user asked for. Jobs run one at a time, in order.
type job struct {
	label string // the command, for the console and the progress line
	typed bool   // it came from the command line rather than from a key
	run   func(ctx context.Context, out io.Writer) error
}

// An outcome is the message that ends a job.
type outcome struct {
	job
	text    string
	news    strings.Builder // the part of text that the panes do not show
	results []any           // what the interpreter's Observe was given
	err     error
}

// A followUp is a result that is the rest of its job, to be done on the event loop.
type followUp func() error

// applyMsg carries the rest of some background work back to the event loop.
type applyMsg func()

// A worker keeps everything that may wait for the device off the event loop.
// Its methods are for the event loop only.
type worker struct {
	lifetime context.Context
	ctx      context.Context // of the work under way; replaced by interrupt
	cancel   context.CancelFunc

	queue   []job
	current *outcome // of the running job, whose goroutine fills it in
	label   string
	started int // how many jobs have begun
	chores  int // how many background calls are under way
	since   time.Time
	pending []tea.Cmd
}

func newWorker(lifetime context.Context) *worker {
	w := &worker{lifetime: lifetime}
	w.ctx, w.cancel = context.WithCancel(lifetime)
	return w
}

func (w *worker) submit(j job) { w.queue = append(w.queue, j) }

// moving reports whether a job is running or waiting, so that the cursor may be about to change.
func (w *worker) moving() bool { return w.current != nil || len(w.queue) > 0 }

func (w *worker) busy() bool { return w.moving() || w.chores > 0 }

// interrupt cancels what is under way and drops what is waiting.
func (w *worker) interrupt() {
	w.cancel()
	w.queue = nil
	w.ctx, w.cancel = context.WithCancel(w.lifetime)
}

// observe keeps a result of the running job. Unlike the other methods, it is called by that job.
func (w *worker) observe(result any) { w.current.results = append(w.current.results, result) }

// tell is observe for the job's news.
func (w *worker) tell(text string) {
	if w.current != nil {
		w.current.news.WriteString(text)
	}
}

// advance starts the next job, if none is running.
func (w *worker) advance() {
	if w.current != nil || len(w.queue) == 0 {
		return
	}
	ctx, result := w.ctx, &outcome{job: w.queue[0]}
	w.queue, w.current, w.label, w.since = w.queue[1:], result, result.label, time.Now()
	w.started++
	w.start(func() tea.Msg {
		var out strings.Builder
		result.err = result.run(ctx, &out)
		result.text = out.String()
		return result
	})
}

// background calls work on another goroutine, and the function that it returns on the event loop.
func (w *worker) background(work func(context.Context) (apply func())) {
	if w.current == nil && w.chores == 0 {
		w.since = time.Now()
	}
	w.chores++
	ctx := w.ctx
	w.start(func() tea.Msg {
		apply := work(ctx)
		return applyMsg(func() {
			w.chores--
			apply()
		})
	})
}

// start runs work on another goroutine.
func (w *worker) start(work tea.Cmd) { w.pending = append(w.pending, guarded(work)) }

// guarded raises a panic in work again on the event loop,
// since only that restores the terminal and prints the trace before the program ends.
func guarded(work tea.Cmd) tea.Cmd {
	return func() (msg tea.Msg) {
		defer func() {
			if cause := recover(); cause != nil {
				trace := debug.Stack()
				msg = applyMsg(func() { panic(fmt.Sprintf("%v\n\n%s", cause, trace)) })
			}
		}()
		return work()
	}
}

// commands hands over what has been started since the last call.
func (w *worker) commands() []tea.Cmd {
	pending := w.pending
	w.pending = nil
	return pending
}

// A lookup holds data that a pane draws, and fetches it again when its key changes.
type lookup[K comparable, V any] struct {
	value V
	err   error

	key, wanted    K
	known, running bool
}

// want fetches the value for key once the cursor is at rest, unless it is already held.
func (l *lookup[K, V]) want(w *worker, key K, fetch func(context.Context) (V, error)) {
	l.wanted = key
	if l.fresh() || l.running || w.moving() {
		return
	}
	l.running = true
	started := w.started
	w.background(func(ctx context.Context) func() {
		value, err := fetch(ctx)
		return func() {
			l.running = false
			// A job may have moved the cursor under fetch, and then the value is not key's.
			if w.started == started {
				l.value, l.err, l.key, l.known = value, err, key, true
			}
		}
	})
}

// fresh reports whether the value is the one last wanted.
func (l *lookup[K, V]) fresh() bool { return l.known && l.key == l.wanted }

// forget drops the value, so that it is fetched again.
func (l *lookup[K, V]) forget() { *l = lookup[K, V]{running: l.running} }
