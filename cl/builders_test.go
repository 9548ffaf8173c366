package cl

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
)

func addJob(options string, a *Memory) Job {
	return Job{Source: addN, Options: options, Kernel: "f", Dims: 1, Global: [3]uint64{2}, Local: [3]uint64{2}, Args: []Arg{{Memory: a}}}
}

// buildAhead orders some jobs, and waits until the builders are done with them.
func buildAhead(t *testing.T, c *Client, jobs ...Job) {
	c.BuildAhead(t.Context(), jobs...)
	b := c.binaries.builders
	b.mu.Lock()
	var orders []*order
	for _, o := range b.unfinished {
		orders = append(orders, o)
	}
	b.mu.Unlock()
	for _, o := range orders {
		<-o.done
	}
}

func TestProgramsBuiltAheadNeedNoCompiler(t *testing.T) {
	ownCache(t)
	c := connect(t, Config{KeepBinaries: true})
	a := holding(1, 1)
	quick, usual, broken := addJob("-D N=7 "+QuickBuild, a), addJob("-D N=8", a), addJob("-D N=+", a)
	buildAhead(t, c, broken, quick, usual)
	run(t, c, quick)
	expect(t, c, a, ints(8, 8))
	run(t, c, usual)
	expect(t, c, a, ints(9, 9))
	if c.link.compiled.Load() {
		t.Error("the worker has compiled a source again")
	}
	_, err := c.Run(t.Context(), broken)
	if _, rejected := errors.AsType[*BuildError](err); !rejected {
		t.Errorf("a program that a builder could not build gives %v", err)
	}
}

func TestAProgramIsRightWhoeverGetsToItFirst(t *testing.T) {
	dir := filepath.Join(ownCache(t), "binaries")
	c := connect(t, Config{KeepBinaries: true})
	a := holding(1, 1)
	first, last, unused := addJob("-D N=3 "+QuickBuild, a), addJob("-D N=4", a), addJob("-D N=6", a)
	c.BuildAhead(t.Context(), first, last, unused)
	run(t, c, last)
	expect(t, c, a, ints(5, 5))
	run(t, c, first)
	expect(t, c, a, ints(4, 4))
	c.binaries.wait()
	c.Hurry()
	c.Finish(t.Context())

	// An empty entry would keep the unused program from ever getting a binary.
	files, _ := os.ReadDir(dir)
	for _, file := range files {
		if binary, known := readCache(filepath.Join(dir, file.Name())); known && len(binary) == 0 {
			t.Errorf("%s is empty", file.Name())
		}
	}
	if len(files) < 2 {
		t.Errorf("the cache holds %v, and not both programs that ran", files)
	}
}

func TestOnlyABinaryThatWasTriedIsGivenUp(t *testing.T) {
	dir := filepath.Join(ownCache(t), "binaries")
	c := connect(t, Config{KeepBinaries: true, Device: onPoCL.Device})
	c.binaries.cancel(errTooSlow)
	if err := c.Build(t.Context(), addN, "-D N=11"); err != nil {
		t.Fatal(err)
	}
	c.binaries.wait()
	if files, _ := os.ReadDir(dir); len(files) > 0 {
		t.Errorf("the cache holds %v", files)
	}
}
