package pass

import (
	"github.com/cldbg/cldbg/compare"
	"github.com/cldbg/cldbg/launch"
	"github.com/cldbg/cldbg/record"
)

// A difference is the first number in a buffer that two builds leave unlike.
type difference struct {
	compare.Difference
	all     *compare.Result
	arg     int
	freedom record.Freedom
	name    string // such as out[3].x
}

// firstDifference compares the values of two buffers. A few units in the last place do not count.
func firstDifference(arg launch.Arg, want, got []byte) *difference {
	result := compare.Buffers(compare.Contents(arg, got), compare.Contents(arg, want), compare.Tolerance{ULPs: 4})
	if result == nil {
		return nil
	}
	return &difference{Difference: result.First, all: result, name: compare.ElementName(arg, result.First)}
}
