package cl

import (
	"bytes"
	"testing"
)

func TestABatchAgreesUpToTheFirstWrongOutput(t *testing.T) {
	const source = "kernel void add(global uchar *a, uchar n, global uchar *log) { a[0] += n; log[0]++; }"
	c := connect(t, Config{})
	for _, size := range []uint64{8, 1 << 20} {
		batcher := NewBatcher(c)
		add := &Job{Source: source, Kernel: "add", Dims: 1, Global: [3]uint64{1}, Args: []Arg{{Memory: &Memory{Size: size}}, {Value: []byte{0}}, {Memory: &Memory{Size: 1}}}}
		holding := func(first byte) []byte { return append([]byte{first}, make([]byte, size-1)...) }
		type sum struct{ from, n, expected byte }
		for _, batch := range []struct {
			sums   []sum
			agreed int
		}{
			{[]sum{{0, 1, 1}, {1, 2, 3}, {3, 4, 7}}, 3},
			{[]sum{{7, 1, 8}, {0, 1, 1}, {50, 1, 51}, {8, 1, 9}}, 4},
			{[]sum{{9, 1, 10}, {10, 1, 20}, {20, 1, 12}}, 1},
			{[]sum{{12, 1, 13}, {20, 1, 21}}, 2},
			{[]sum{{13, 1, 30}}, 0},
			{[]sum{{30, 1, 31}}, 1}, // the device must not be taken to hold what was only expected
		} {
			var trials []Trial
			for _, s := range batch.sums {
				memory := TrialArg{Data: holding(s.from), Before: Checksum(holding(s.from)), After: Checksum(holding(s.expected))}
				trials = append(trials, Trial{Job: add, Args: []TrialArg{memory, {Data: []byte{s.n}}, {}}, Log: 2})
			}
			got, err := batcher.Run(t.Context(), trials)
			if err != nil || got.Agreed != batch.agreed || !bytes.Equal(got.Logs[add], []byte{byte(len(trials))}) {
				t.Errorf("%d bytes, %v: got %+v, %v", size, batch.sums, got, err)
			}
		}
	}
}
