// Package terminal runs a program on a pseudo-terminal and emulates its screen,
// for the TUI's tests and for the picture in the README.
package terminal

import (
	"errors"
	"fmt"
	"image/color"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"time"

	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/vt"
	"github.com/creack/pty"
)

const (
	// patience allows for a cold kernel compiler on a busy machine.
	patience = 2 * time.Minute
	// pollPeriod serves conditions that come true with time alone.
	pollPeriod = 50 * time.Millisecond
)

// Terminal is a running program with its screen.
type Terminal struct {
	cmd     *exec.Cmd
	pty     *os.File
	written chan struct{} // has a value if the screen may have changed
	ended   chan struct{}
	exitErr error

	mu       sync.Mutex
	emulator *vt.Emulator
	raw      strings.Builder
}

// Start runs cmd on a true-colour terminal. Variables in cmd.Env override the terminal's own.
func Start(cmd *exec.Cmd, width, height int, background color.Color) (*Terminal, error) {
	cmd.Env = append(append(os.Environ(), "TERM=xterm-256color", "COLORTERM=truecolor", "NO_COLOR=", "TMUX="), cmd.Env...)
	file, err := pty.StartWithSize(cmd, &pty.Winsize{Cols: uint16(width), Rows: uint16(height)})
	if err != nil {
		return nil, err
	}
	t := &Terminal{cmd: cmd, pty: file, emulator: vt.NewEmulator(width, height), written: make(chan struct{}, 1), ended: make(chan struct{})}
	t.emulator.SetBackgroundColor(background)
	// Both copies end with an error once the program has gone.
	go func() {
		_, _ = io.Copy(file, t.emulator) // the answers to the program's queries
		_, _ = io.Copy(io.Discard, t.emulator)
	}()
	go func() {
		_, _ = io.Copy(screenWriter{t}, file)
		t.exitErr = cmd.Wait()
		close(t.ended)
	}()
	return t, nil
}

type screenWriter struct{ *Terminal }

func (w screenWriter) Write(data []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	select {
	case w.written <- struct{}{}:
	default:
	}
	w.raw.Write(data)
	return w.emulator.Write(data)
}

// Type sends bytes as the keyboard would.
func (t *Terminal) Type(keys string) error {
	_, err := t.pty.WriteString(keys)
	return err
}

// Process returns the program.
func (t *Terminal) Process() *os.Process { return t.cmd.Process }

// Resize changes the size of the window.
func (t *Terminal) Resize(width, height int) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.emulator.Resize(width, height)
	return pty.Setsize(t.pty, &pty.Winsize{Cols: uint16(width), Rows: uint16(height)})
}

// Text returns the screen without its colours.
func (t *Terminal) Text() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.emulator.String()
}

// Raw returns every byte that the program has written.
func (t *Terminal) Raw() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.raw.String()
}

// Cells returns a copy of the screen, row by row.
func (t *Terminal) Cells() [][]uv.Cell {
	t.mu.Lock()
	defer t.mu.Unlock()
	rows := make([][]uv.Cell, t.emulator.Height())
	for y := range rows {
		for x := range t.emulator.Width() {
			rows[y] = append(rows[y], *t.emulator.CellAt(x, y))
		}
	}
	return rows
}

// FullScreen reports whether the alternate screen is in use.
func (t *Terminal) FullScreen() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.emulator.IsAltScreen()
}

// Await waits until the screen's text satisfies ok. The error shows the screen.
func (t *Terminal) Await(ok func(screen string) bool) error {
	deadline := time.After(patience)
	for !ok(t.Text()) {
		select {
		case <-t.ended:
			if ok(t.Text()) {
				return nil
			}
			return errors.Join(fmt.Errorf("the program ended, leaving:\n%s", t.Text()), t.exitErr)
		case <-deadline:
			return fmt.Errorf("the screen stayed at:\n%s", t.Text())
		case <-t.written:
		case <-time.After(pollPeriod):
		}
	}
	return nil
}

// Wait waits for the program to end, and returns its error.
func (t *Terminal) Wait() error {
	select {
	case <-t.ended:
		return t.exitErr
	case <-time.After(patience):
		return fmt.Errorf("the program goes on, showing:\n%s", t.Text())
	}
}

// Close ends the program if it still runs, and frees the terminal.
func (t *Terminal) Close() {
	// Each fails only if there is nothing left to end.
	_ = t.cmd.Process.Kill()
	_ = t.pty.Close()
	if answers, ok := t.emulator.InputPipe().(io.Closer); ok {
		_ = answers.Close()
	}
}
