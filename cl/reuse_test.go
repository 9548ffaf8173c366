package cl

import (
	"bytes"
	"testing"
)

// A job's output stands in for the next one's input only while the two are the same.
func TestAnOutputIsReusedOnlyIfItIsTheNextInput(t *testing.T) {
	const size = 1 << 20
	c := connect(t, Config{})
	var last *Memory
	for _, step := range []struct {
		first  byte
		reused bool
		reruns int
	}{{0, false, 0}, {1, true, 0}, {7, false, 0}, {8, true, 1}, {9, false, 0}} {
		m := &Memory{Size: size, Data: make([]byte, size)}
		m.Data[0] = step.first
		if last != nil {
			c.Release(last)
		}
		made := c.link.lastName
		for range 1 + step.reruns {
			run(t, c, job("bump", 1, Arg{Memory: m}))
		}
		want := bytes.Clone(m.Data)
		want[0]++
		if sum, err := c.Digest(t.Context(), m, 0, size); err != nil || sum != Checksum(want) {
			t.Fatalf("from %d: a wrong result, or %v", step.first, err)
		}
		if reused := c.link.lastName == made; reused != step.reused {
			t.Errorf("from %d: reused is %t", step.first, reused)
		}
		last = m
	}
}

func TestARepeatedJobStartsFromItsOwnMemory(t *testing.T) {
	c := connect(t, Config{})
	for _, m := range []*Memory{holding(1, 9), holding(5, 6), {Size: 8}} {
		starts, j := 0, job("bump", 1, Arg{Memory: m})
		j.Started = func() { starts++ }
		run(t, c, j)
		want := make([]byte, m.Size)
		copy(want, m.Data)
		want[0]++
		if got, err := c.Read(t.Context(), m, 0, m.Size); err != nil || !bytes.Equal(got, want) || starts != 1 {
			t.Errorf("got %v after %d starts, want %v: %v", got, starts, want, err)
		}
		c.Release(m)
	}
}
