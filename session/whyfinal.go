package session

import (
	"fmt"
	"math"

	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/instrument"
)

// writersTraced is how many of the work-items that store to an element are traced, to find the one whose value stayed.
const writersTraced = 16

// findWriter gives an operand its value after the launch, and moves it to the end of the work-item that left that value.
func (q *inquiry) findWriter(o *operand) error {
	where := o.where
	if where.object == nil || where.object.Arg < 0 || where.object.Space == types.Local || where.lanes != nil {
		return fmt.Errorf("%s is not an element of a buffer, so it does not outlast the launch", o.name)
	}
	x := where.extents()[0]
	if !q.layout.Inside(x) {
		return fmt.Errorf("cannot access %s: %s", o.name, q.bounds(x.Object))
	}
	left, err := q.final(q.ctx, x)
	if err != nil {
		return err
	}
	o.value = newDatum(left, where.typ)
	writers, err := q.runner.Writers(q.ctx, instrument.Span(x))
	if err != nil {
		return err
	}
	// With no writer, any history will do: it shows the input, or an assignment.
	item, more := writers.Prev(math.MaxUint64)
	if !more {
		item = o.item
	}
	for range writersTraced {
		o.item = item
		if o.at, err = q.history(item).At(q.ctx, math.MaxUint64); err != nil || item == 0 || where.read(o.at).Same(o.value.Value) {
			return err
		}
		if item, more = writers.Prev(item - 1); !more {
			break
		}
	}
	return nil
}
