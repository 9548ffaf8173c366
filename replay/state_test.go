package replay

import (
	"context"
	"errors"
	"math"
	"reflect"
	"testing"

	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/record"
	"pgregory.net/rapid"
)

func equal[T any](t interface{ Errorf(string, ...any) }, what string, got, want T) {
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %+v, want %+v", what, got, want)
	}
}

func TestStepsFramesAndPlaces(t *testing.T) {
	p := newProgram()
	h := p.history(&player{script: p.rounds(3)})
	at := must(h.At(t.Context(), 4))
	equal(t, "functions", []string{at.Frames[0].Func.Name, at.Top().Func.Name}, []string{"kernel", "twice"})
	equal(t, "the caller's step and call", []any{at.Frames[0].Step, at.Frames[0].Call}, []any{uint64(3), p.call})
	equal(t, "first in its call", at.Top().First, true)
	equal(t, "place", at.Place(), record.Place{uint32(p.loop.ID), 1, uint32(p.call.ID), uint32(p.inner.ID)})
	if at.Top().Serial == must(h.At(t.Context(), 2)).Top().Serial {
		t.Error("two calls have one serial")
	}
	equal(t, "a step on the line of the one before starts it", must(h.At(t.Context(), 3)).LineStart, false)

	end := must(h.At(t.Context(), math.MaxUint64))
	equal(t, "end", []any{end.Ended, end.Step, end.Point(), h.Cut()}, []any{true, uint64(8), p.last, false})
}

func TestACallThatWasCutBeforeItsFirstStepLeavesNoFrame(t *testing.T) {
	p := newProgram()
	h := p.history(&player{script: script{step(p.body), {Kind: record.Call, Point: p.call}}, cut: true})
	end := must(h.At(t.Context(), math.MaxUint64))
	equal(t, "frames, point and cut", []any{len(end.Frames), end.Point(), h.Cut()}, []any{1, p.body, true})
}

func TestMemoryAtAStep(t *testing.T) {
	p := newProgram()
	partlySet := store(p.tile, 0, 7, 8)
	partlySet.Unset = []byte{0, 1}
	h := p.history(&player{script: script{
		step(p.first), partlySet, store(p.tile, 3, 1, 1), // the second is out of bounds
		step(p.body), {Kind: record.Clobber, Object: p.tile, Offset: 2, Size: 100},
		step(p.last),
	}})
	tile := Extent{p.tile, 0, 5}
	for step, want := range [][]Status{
		{Unset, Unset, Unset, Unset, Outside},
		{Known, Unset, Unset, Unset, Outside},
		{Known, Unset, Unknown, Unknown, Outside},
	} {
		equal(t, "status", must(h.At(t.Context(), uint64(step))).Read(tile).Status, want)
	}
	must(h.At(t.Context(), 1)).Write(p.tile, 0, []byte{9})
	equal(t, "after a write to another state", must(h.At(t.Context(), 1)).Read(tile).Data[0], 7)
}

func TestTheGroupsStoresAreSeenAfterTheBarrier(t *testing.T) {
	p := newProgram()
	h := p.history(&player{
		script: script{step(p.first), {Kind: record.Barrier}, step(p.last)},
		shared: []record.SharedStore{{Event: store(p.tile, 0, 5), Item: 1}, {Event: store(p.tile, 1, 6), Item: 1}, {Event: store(p.tile, 1, 7), Item: 2}},
	})
	before, after := must(h.At(t.Context(), 0)), must(h.At(t.Context(), 1))
	agreed, disputed := Extent{p.tile, 0, 1}, Extent{p.tile, 1, 1}
	equal(t, "doubts", []Doubt{before.Doubt(agreed), before.Doubt(Extent{p.tile, 2, 1}), after.Doubt(agreed)}, []Doubt{Unordered, Certain, Certain})
	equal(t, "one store", after.Read(agreed), Bytes{[]byte{5}, []Status{Known}})
	equal(t, "two stores that disagree", after.Read(disputed).Status, []Status{Unknown})
	write := must(h.LastWrite(t.Context(), agreed, after))
	equal(t, "writer", []any{write.Shared, write.Item}, []any{true, uint64(1)})
}

func TestWindowsJoinWhereverTheyAreCut(t *testing.T) {
	p := newProgram()
	events := p.rounds(20)
	whole, sum := p.history(&player{script: events}), Extent{p.sum, 0, 1}
	rapid.Check(t, func(t *rapid.T) {
		h := p.history(&player{script: events, size: rapid.IntRange(1, 30).Draw(t, "size")})
		for _, step := range rapid.SliceOfN(rapid.Uint64Range(0, 45), 1, 6).Draw(t, "steps") {
			got, want := must(h.At(t.Context(), step)), must(whole.At(t.Context(), step))
			equal(t, "state", []any{got.Step, got.Ended, got.Frames, got.Place(), got.Read(sum)}, []any{want.Step, want.Ended, want.Frames, want.Place(), want.Read(sum)})
		}
	})
}

func TestWindowsAreRecordedOnlyWhenNeeded(t *testing.T) {
	p := newProgram()
	device := &player{script: p.rounds(20), size: 10}
	h := p.history(device)
	must(h.At(t.Context(), 1))
	_, complete := h.Steps()
	equal(t, "runs, and complete", []any{device.runs, complete}, []any{1, false})

	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := h.At(cancelled, 30); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled call gave %v", err)
	}
	equal(t, "the step after that", must(h.At(t.Context(), 30)).Step, 30)

	device.size++
	if _, err := h.At(t.Context(), 1); !errors.Is(err, record.ErrDiverged) {
		t.Errorf("a window that came back different gave %v", err)
	}
}

func TestSearches(t *testing.T) {
	const rounds = markInterval // enough for several marks
	p, ctx := newProgram(), t.Context()
	h := p.history(&player{script: p.rounds(rounds), size: rounds})
	inCall := func(s *State) bool { return len(s.Frames) == 2 }
	never := func(*State) bool { return false }
	found := func(s *State, ok bool, err error) []any { return []any{must(s, err).Step, ok} }

	equal(t, "seek", must(h.Seek(ctx, record.Place{uint32(p.loop.ID), 10_000})).Step, 20_001)
	equal(t, "forward", found(h.Forward(ctx, must(h.At(ctx, 2)), nil, inCall)), []any{uint64(4), true})
	equal(t, "forward in vain", found(h.Forward(ctx, must(h.At(ctx, 2)), nil, never)), []any{uint64(2*rounds + 2), false})
	equal(t, "backward", found(h.Backward(ctx, 20_000, inCall)), []any{uint64(19_998), true})
	equal(t, "backward over marks", found(h.Backward(ctx, 20_000, func(s *State) bool { return s.Step < 3 })), []any{uint64(2), true})
	equal(t, "backward in vain", found(h.Backward(ctx, 20_000, never)), []any{uint64(0), false})

	// The store comes after the call, but belongs to the caller's statement.
	write := must(h.LastWrite(ctx, Extent{p.sum, 0, 1}, must(h.At(ctx, 7))))
	equal(t, "last write", []any{write.Statement, write.Value}, []any{uint64(5), []byte{4}})
	equal(t, "no write", must(h.LastWrite(ctx, Extent{p.tile, 0, 4}, must(h.At(ctx, 7)))), nil)
}

func TestFaultsAndOutputBelongToTheirSteps(t *testing.T) {
	p := newProgram()
	says := func(text string) record.Event { return record.Event{Kind: record.Print, Value: []byte(text)} }
	// The fault is in the window after its step.
	h := p.history(&player{size: 3, script: script{
		step(p.first), says("a"), step(p.body), {Kind: record.Fault, Pos: diag.Pos{Line: 3}}, says("b"), step(p.last), says("c"),
	}})
	must(h.At(t.Context(), 1))
	equal(t, "faults by step", []int{len(h.FaultsAt(0)), len(h.FaultsAt(1))}, []int{0, 1})
	must(h.At(t.Context(), math.MaxUint64))
	equal(t, "output", []string{h.Output(0, 0), h.Output(0, 2), h.Output(1, 3)}, []string{"", "ab", "bc"})
}
