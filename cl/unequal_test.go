package cl

import (
	"testing"
	"time"

	"pgregory.net/rapid"
)

func TestUnequalGroupsRunEachWorkItemOnceInItsOwnGroup(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		l, items := launch{Dims: rapid.IntRange(1, 3).Draw(t, "dims")}, 1
		for d := range l.Dims {
			l.Global[d], l.Local[d] = rapid.Uint64Range(1, 9).Draw(t, "global"), rapid.Uint64Range(1, 4).Draw(t, "local")
			l.Offset[d] = rapid.Uint64Range(0, 3).Draw(t, "offset")
			items *= int(l.Global[d])
		}
		if rapid.Bool().Draw(t, "split") {
			l.Split = &Split{Group: l.Local, Least: 1}
		}
		ran := map[[3]uint64]bool{}
		err := runUnequal(l, func(part launch) (time.Duration, error) {
			count := max(part.Global[0], 1) * max(part.Global[1], 1) * max(part.Global[2], 1)
			for rank := range count {
				var id [3]uint64
				for d := range l.Dims {
					within := rank % part.Global[d]
					id[d], rank = part.Offset[d]+within-l.Offset[d], rank/part.Global[d]
					size := min(l.Local[d], l.Global[d]-id[d]/l.Local[d]*l.Local[d])
					if id[d] >= l.Global[d] || part.Global[d]%part.Local[d] != 0 || part.Local[d] != size || within%size != id[d]%l.Local[d] {
						t.Fatalf("%+v has the part %+v", l, part)
					}
				}
				if ran[id] {
					t.Fatalf("%v runs twice", id)
				}
				ran[id] = true
			}
			return sliceTime, nil
		})
		if err != nil || len(ran) != items {
			t.Fatalf("%d of %d work-items ran: %v", len(ran), items, err)
		}
	})
}
