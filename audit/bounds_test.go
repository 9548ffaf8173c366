package audit

import (
	"testing"

	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/history"
	"github.com/cldbg/cldbg/launch"
	"github.com/cldbg/cldbg/launch/span"
	"github.com/cldbg/cldbg/pass"
)

// The launches that can no longer be measured are dropped, but not the transfer before them, with which a later one races.
func TestAHostThatNeverWaits(t *testing.T) {
	a := New(func(*history.Command, *launch.Recording) map[int]pass.Use { return nil })
	first, second := history.Region{Allocation: 1, Box: span.Line(0, 4)}, history.Region{Allocation: 1, Box: span.Line(4, 4)}
	order := history.Order{Stamp: history.Stamp{Lane: 1, Step: 1}}
	a.Add(&history.Command{Kind: history.Write, To: &first, Order: order}, nil)
	for range 20 * maxKeptLaunches {
		order.After = order.Done()
		order.Step++
		l := &history.Launch{Args: []history.Binding{{Region: second, MayWrite: span.Span{End: 4}}}}
		a.Add(&history.Command{Kind: history.Run, Launch: l, Order: order}, &launch.Recording{})
	}
	if kept := len(a.memory(1).accesses[1]); kept > 4*maxKeptLaunches {
		t.Errorf("%d accesses are kept", kept)
	}
	read := &history.Command{Kind: history.Read, From: &first, Order: history.Order{Stamp: history.Stamp{Lane: 2, Step: 1}}}
	a.Add(read, nil)
	if len(read.Faults) != 1 || read.Faults[0].Kind != diag.HostRace {
		t.Errorf("got %+v", read.Faults)
	}
}
