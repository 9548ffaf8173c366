package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"

	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/launch"
)

type makeCommand struct {
	Dir      string   `arg:"" help:"The folder to fill."`
	Also     []string `arg:"" optional:"" type:"existingfile" help:"More real kernels, as .sim files or sources that carry their launch."`
	Count    int      `default:"2600" help:"How many mutants to keep."`
	Seed     uint64   `default:"1" help:"Decides the corpus."`
	Testdata string   `default:"testdata" type:"existingdir" help:"The project's testdata folder."`
	Jobs     int      `short:"j" default:"${cores}" help:"Oclgrinds to run at once."`
}

// Run writes the corpus, and prints how many mutants it dropped.
func (c *makeCommand) Run(ctx context.Context, out io.Writer) error {
	if _, err := exec.LookPath("oclgrind-kernel"); err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	reals, err := c.realKernels(ctx, out)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(c.Dir, 0o755); err != nil {
		return err
	}
	index, err := os.Create(filepath.Join(c.Dir, indexName))
	if err != nil {
		return err
	}
	defer func() { _ = index.Close() }()

	// Candidates are examined side by side but kept in order, so that the corpus depends only on the seed.
	breeder := newBreeder(c.Seed, reals)
	var pending []*candidate
	var examining sync.WaitGroup
	defer examining.Wait()
	defer cancel()
	drops := map[dropped]int{}
	for kept := 0; kept < c.Count; {
		for len(pending) < max(c.Jobs, 1) {
			next := breeder.next(ctx)
			examining.Go(func() { _, _ = next.examine() })
			pending = append(pending, next)
		}
		first := pending[0]
		pending = pending[1:]
		first.Oclgrind, err = first.examine()
		if reason, isDropped := errors.AsType[dropped](err); isDropped {
			drops[reason]++
			continue
		}
		if err != nil {
			return err
		}
		first.Name = fmt.Sprintf("%04d", kept)
		if err := errors.Join(first.save(c.Dir, first.Name), json.NewEncoder(index).Encode(first.mutant)); err != nil {
			return err
		}
		kept++
	}
	summary := fmt.Sprintf("%d mutants, of generated kernels and %d real ones, are in %s.\n", c.Count, len(reals), c.Dir)
	for _, reason := range slices.Sorted(maps.Keys(drops)) {
		summary += fmt.Sprintf("Dropped %d: %s.\n", drops[reason], reason)
	}
	_, err = io.WriteString(out, summary)
	return err
}

// realKernels returns those that Oclgrind can judge.
func (c *makeCommand) realKernels(ctx context.Context, out io.Writer) ([]original, error) {
	all, err := projectKernels(c.Testdata)
	if err != nil {
		return nil, err
	}
	for _, path := range c.Also {
		o, err := readOriginal(path, launch.Flags{})
		if err != nil {
			_, _ = fmt.Fprintf(out, "Left out: %v\n", err)
			continue
		}
		all = append(all, o)
	}
	var passed []original
	for _, o := range all {
		switch err := o.vet(ctx); {
		case err == nil:
			passed = append(passed, o)
		case !errors.Is(err, badOriginal):
			return nil, err
		}
	}
	if len(passed) == 0 {
		return nil, errors.New("none of the real kernels runs under Oclgrind")
	}
	return passed, nil
}

// vet returns badOriginal if Oclgrind cannot run o, or says that it uses an unset value.
// That is often a false alarm, which every mutant would inherit.
func (o original) vet(ctx context.Context) error {
	verdict, err := askOclgrind(ctx, o.program)
	if _, isDropped := errors.AsType[dropped](err); isDropped || slices.Contains(verdict.roots(), diag.Uninitialized) {
		return badOriginal
	}
	return err
}

// candidate is a mutant that may yet be dropped.
type candidate struct {
	mutant
	program
	examine func() (reference, error) // asks Oclgrind, once
}

// breeder makes a seed's endless series of different candidates.
type breeder struct {
	random    *rand.Rand
	mutations []mutation
	reals     []original
	seen      map[program]bool

	generated    original
	vetGenerated func() error
	usesLeft     int // of generated
}

const (
	realPercent        = 30
	mutantsPerOriginal = 3 // of a generated one
)

func newBreeder(seed uint64, reals []original) *breeder {
	return &breeder{random: rand.New(rand.NewPCG(seed, 0)), mutations: mutations(), reals: reals, seen: map[program]bool{}}
}

func (b *breeder) next(ctx context.Context) *candidate {
	// Real kernels have only so many mutants. When they repeat, generated ones take their turns.
	if b.random.IntN(100) < realPercent {
		for range 20 {
			if c := b.mutate(ctx, b.reals[b.random.IntN(len(b.reals))], func() error { return nil }); c != nil {
				return c
			}
		}
	}
	for {
		if b.usesLeft == 0 {
			o := generated(uint64(b.random.Uint32()))
			b.generated, b.usesLeft = o, mutantsPerOriginal
			b.vetGenerated = sync.OnceValue(func() error { return o.vet(ctx) })
		}
		b.usesLeft--
		if c := b.mutate(ctx, b.generated, b.vetGenerated); c != nil {
			return c
		}
	}
}

// mutate returns nil if it makes no new program.
func (b *breeder) mutate(ctx context.Context, o original, vet func() error) *candidate {
	name, change, found := pickEdit(b.random, b.mutations, o.source)
	changed := program{change.apply(o.source), o.launch}
	if !found || b.seen[changed] {
		return nil
	}
	b.seen[changed] = true
	examine := sync.OnceValues(func() (reference, error) {
		if err := vet(); err != nil {
			return reference{}, err
		}
		return askOclgrind(ctx, changed)
	})
	return &candidate{mutant{Original: o.name, Mutation: name, Line: change.line(o.source)}, changed, examine}
}
