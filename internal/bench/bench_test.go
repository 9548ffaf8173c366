package main

import (
	"errors"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/cldbg/cldbg/cl"
	"github.com/cldbg/cldbg/internal/devicetest"
)

func TestMain(m *testing.M) {
	cl.RunWorkerIfAsked()
	os.Exit(m.Run())
}

func TestKernelsHaveNoFindings(t *testing.T) {
	b := &workspace{config: config{Root: "../.."}, dir: t.TempDir()}
	client := devicetest.Connect(t)
	for _, k := range kernels() {
		t.Run(k.name, func(t *testing.T) {
			w, err := b.prepare(k, small)
			if err != nil {
				t.Fatal(err)
			}
			r, err := b.open(t.Context(), client, w, nil)
			if err != nil {
				t.Fatal(err)
			}
			if r.Launch().Guessed() {
				t.Errorf("the launch leaves out %s", r.Launch().AssumedFlags())
			}
			if err := expectClean(t.Context(), r); err != nil {
				t.Error(err)
			}
		})
	}
}

func TestTableLeavesFailuresOutOfTheMeanAndSaysSo(t *testing.T) {
	var out strings.Builder
	b := &report{out: &out}
	table := b.newTable("Kernel", "Time", "Ratio")
	table.measure("one", func() ([]any, error) { return []any{1500 * time.Microsecond, ratio(2)}, nil })
	table.measure("two", func() ([]any, error) { return nil, errors.New("it broke") })
	table.measure("three", func() ([]any, error) { return []any{12 * time.Second, ratio(800)}, nil })
	table.summarize()
	table.close()
	const want = `
| Kernel | Time | Ratio |
|---|--:|--:|
| one | 1.5 ms | 2× |
| three | 12 s | 800× |
| **Geometric mean of 2** |  | **40×** |

No figure for two: it broke
`
	if out.String() != want || len(b.failures) != 1 {
		t.Errorf("failures %v, and the table is%s", b.failures, out.String())
	}
}

func TestPercentile(t *testing.T) {
	var samples []time.Duration
	for d := time.Duration(200); d > 0; d-- {
		samples = append(samples, d)
	}
	if median, tail, only := percentile(samples, 50), percentile(samples, 99), percentile(samples[:1], 50); median != 100 || tail != 198 || only != 200 {
		t.Errorf("got %d, %d and %d", median, tail, only)
	}
}
