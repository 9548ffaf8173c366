package kernelgen_test

import (
	"flag"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/cldbg/cldbg/cl"
	"github.com/cldbg/cldbg/internal/devicetest"
	"github.com/cldbg/cldbg/internal/kernelgen"
)

var (
	first   = flag.Uint64("first", 15, "the first seed")
	workers = flag.Int("workers", runtime.NumCPU(), "how many worker processes build at once")
	small   = flag.Bool("small", false, "make small kernels")
	limit   = flag.Duration("limit", 24*time.Hour, "begin no more kernels after this long")
)

// verdict is how one seed's test ended.
type verdict string

const (
	passed      verdict = "passed"
	failed      verdict = "FAILED"
	skipped     verdict = "skipped"
	unoptimised verdict = "passed against the unoptimised source only"
	unfused     verdict = "passed with FP_CONTRACT OFF only"
)

type seedTest func(*testing.T, *cl.Client, kernelgen.Kernel) verdict

// forEachSeed runs test for count seeds, or as many as fit in the time limit, and prints a line that sums them up.
func forEachSeed(t *testing.T, count uint64, test seedTest) {
	devicetest.Need(t)
	var (
		taken   atomic.Uint64
		running sync.WaitGroup
		mu      sync.Mutex
		seeds   = map[verdict][]uint64{}
		start   = time.Now()
	)
	for range min(uint64(*workers), count) {
		running.Go(func() {
			client := cl.Connect(cl.Config{Device: os.Getenv("CLDBG_DEVICE")})
			defer func() { _ = client.Close() }()
			for time.Since(start) < *limit {
				index := taken.Add(1) - 1
				if index >= count {
					return
				}
				v := runSeed(t, client, *first+index, test)
				mu.Lock()
				seeds[v] = append(seeds[v], *first+index)
				mu.Unlock()
			}
		})
	}
	running.Wait()
	fmt.Printf("%s: %d seeds from %d in %s: %s\n", t.Name(), min(taken.Load(), count), *first, time.Since(start).Round(time.Second), sumUp(seeds))
}

func runSeed(t *testing.T, client *cl.Client, seed uint64, test seedTest) verdict {
	result, generate := skipped, kernelgen.Generate
	if *small {
		generate = kernelgen.GenerateSmall
	}
	if !t.Run(fmt.Sprint(seed), func(t *testing.T) { result = test(t, client, generate(seed)) }) {
		return failed
	}
	return result
}

func sumUp(seeds map[verdict][]uint64) string {
	parts := []string{fmt.Sprint(len(seeds[passed]), " ", passed)}
	for _, v := range []verdict{unoptimised, unfused, skipped, failed} {
		parts = append(parts, fmt.Sprint(len(seeds[v]), " ", v, " ", slices.Sorted(slices.Values(seeds[v]))))
	}
	return strings.Join(parts, ", ")
}
