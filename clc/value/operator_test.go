package value

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/cldbg/cldbg/clc/types"
)

func TestDividingByAReciprocalIsExact(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	numbers := []uint64{1, 2, 3, 7, math.MaxInt32, math.MaxUint32 - 1, math.MaxUint32, math.MaxUint32 + 1, math.MaxUint64 - 2}
	for range 300 {
		numbers = append(numbers, random.Uint64()>>random.IntN(64)|1, 1<<random.IntN(40))
	}
	long := types.Scalar(types.Long)
	for _, y := range numbers {
		quotients, remainders, divisors := slices.Clone(numbers), slices.Clone(numbers), slices.Repeat([]uint64{y}, len(numbers))
		BinaryLanes("/", long)(quotients, divisors)
		BinaryLanes("%", long)(remainders, divisors)
		for i, x := range numbers {
			if int64(quotients[i]) != int64(x)/int64(y) || int64(remainders[i]) != int64(x)%int64(y) {
				t.Fatalf("%d by %d gives %d and leaves %d", int64(x), int64(y), int64(quotients[i]), int64(remainders[i]))
			}
		}
	}
}
