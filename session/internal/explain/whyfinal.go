package explain

import (
	"fmt"
	"github.com/cldbg/cldbg/session/internal/inspect"
	"math"

	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/record"
)

// writersTraced is how many of the work-items that store to an element are traced, to find the one whose value stayed.
const writersTraced = 16

// findWriter gives an operand its value after the launch, and moves it to the end of the work-item that left that value.
func (q *inquiry) findWriter(o *operand) error {
	where := o.where
	if where.Object == nil || where.Object.Arg < 0 || where.Object.Space == types.Local || where.Lanes != nil {
		return fmt.Errorf("%s is not an element of a buffer, so it does not outlast the launch", o.name)
	}
	x := where.Extents()[0]
	if !q.Layout.Inside(x) {
		return fmt.Errorf("cannot access %s: %s", o.name, q.Bounds(x.Object))
	}
	left, err := q.Final(q.ctx, x)
	if err != nil {
		return err
	}
	o.value = inspect.NewDatum(left, where.Type)
	writers, err := q.Runner.Writers(q.ctx, record.Span(x))
	if err != nil {
		return err
	}
	// With no writer, any history will do: it shows the input, or an assignment.
	candidates := lastItems(writers, writersTraced)
	if len(candidates) == 0 {
		candidates = []uint64{o.item}
	}
	for _, item := range candidates {
		end, err := q.History(item).At(q.ctx, math.MaxUint64)
		if err != nil {
			return err
		}
		o.item, o.at = item, end
		if where.Read(end).Same(o.value.Value) {
			break
		}
	}
	return nil
}

// lastItems returns up to count members of a set, the highest first.
func lastItems(set inspect.ItemSet, count int) (items []uint64) {
	for item, ok := set.Prev(math.MaxUint64); ok && len(items) < count; item, ok = set.Prev(item - 1) {
		items = append(items, item)
		if item == 0 {
			break
		}
	}
	return items
}
