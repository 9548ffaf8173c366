package session

import (
	"context"
	"errors"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/cldbg/cldbg/cl"
	"github.com/cldbg/cldbg/internal/devicetest"
	"github.com/cldbg/cldbg/launch"
	"github.com/cldbg/cldbg/pass"
)

func TestMain(m *testing.M) {
	cl.RunWorkerIfAsked()
	os.Exit(m.Run())
}

// user drives a session, and fails the test at the first error.
type user struct {
	*Session
	t   testing.TB
	ctx context.Context
}

func open(t testing.TB, path string, args ...string) user {
	t.Helper()
	return openWith(t, path, launch.Flags{Args: args})
}

func openWith(t testing.TB, path string, flags launch.Flags) user {
	t.Helper()
	request := must(launch.Load(path, flags))
	return user{must(Open(t.Context(), devicetest.Connect(t), request, pass.Options{Timeout: request.Timeout})), t, t.Context()}
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](v T, err error) T {
	check(err)
	return v
}

func equal[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %+v, want %+v", what, got, want)
	}
}

func fails(t testing.TB, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got error %v, want one with %q", err, want)
	}
}

func (u user) move(motion Motion, direction Direction) *Stop {
	return must(u.Move(u.ctx, motion, direction, 1))
}

// lines makes a motion n times, and returns where each ends.
func (u user) lines(motion Motion, direction Direction, n int) (lines []int32) {
	for range n {
		lines = append(lines, u.move(motion, direction).Cursor.Pos.Line)
	}
	return lines
}

func (u user) at(stop *Stop, reason Reason, item uint64, line int32) {
	u.t.Helper()
	if c := stop.Cursor; stop.Reason != reason || c.Item.Linear != item || c.Pos.Line != line {
		u.t.Fatalf("stopped for reason %d in work-item %d at line %d; want %d, %d, %d", stop.Reason, c.Item.Linear, c.Pos.Line, reason, item, line)
	}
}

// prints takes expressions, each followed by its value.
func (u user) prints(pairs ...string) {
	u.t.Helper()
	for i := 0; i < len(pairs); i += 2 {
		if got, err := u.Print(u.ctx, pairs[i], ""); err != nil || got.Text != pairs[i+1] {
			u.t.Errorf("print %s: got %s (error %v), want %s", pairs[i], got.Text, err, pairs[i+1])
		}
	}
}

func (u user) refuses(expr, want string) {
	u.t.Helper()
	_, err := u.Print(u.ctx, expr, "")
	fails(u.t, err, want)
}

func TestCancelLeavesTheSessionIntact(t *testing.T) {
	u := open(t, "testdata/walk.cl")
	must(u.Break(u.ctx, "21", "", true))
	before := u.View()
	ctx, cancel := context.WithCancel(u.ctx)
	u.news.forward = func(string) { cancel() }
	if _, err := u.Move(ctx, Continue, Forward, 1); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v, want a cancellation", err)
	}
	equal(t, "cursor", u.View().Cursor, before.Cursor)
	equal(t, "breakpoints", u.View().Breakpoints, before.Breakpoints)
	u.at(u.move(Continue, Forward), AtBreakpoint, 0, 21)
}

func TestSurveyRunsBesideStepping(t *testing.T) {
	u := open(t, "testdata/mirror.cl")
	equal(t, "surveyed", u.View().Surveyed, false)
	done := make(chan error)
	go func() {
		_, err := u.Survey(u.ctx)
		done <- err
	}()
	equal(t, "lines", u.lines(Next, Forward, 2), []int32{6, 7})
	check(<-done)
	equal(t, "findings", len(u.View().Findings), 2)
	equal(t, "line", u.View().Cursor.Pos.Line, 7)
}

func TestADivergedTraceIsReplaced(t *testing.T) {
	u := open(t, "testdata/walk.cl")
	must(u.Goto(u.ctx, 2, 5))
	old := u.cursor.History
	_, err := look(u.ctx, u.Session, func() (bool, error) { return false, pass.ErrDiverged })
	fails(t, err, "the trace was replaced")
	equal(t, "the same history", u.cursor.History == old, false)
	equal(t, "step", u.View().Cursor.Step, 5)
	u.prints("gid", "2")
}
