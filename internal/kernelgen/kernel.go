// Package kernelgen writes random OpenCL C kernels that are correct by
// construction. Its tests hold the probes to changing no result and finding no
// fault in them. The command in internal/mutants breaks them.
//
// A kernel stays defined because its integers are unsigned, its floats bounded,
// its indexes reduced and its loops counted. Between two barriers, what one
// work-item writes is its own, and barriers stand only where the whole group goes.
//
// The tests try a few kernels. For more, on every core, and then to keep the files of seed 34 in DIR:
//
//	go test -C internal/kernelgen -timeout 0 -args -first 0 -kernels 5000 -plain=false -limit 8m
//	go test -C internal/kernelgen -run Probes -artifacts -outputdir DIR -args -first 34 -kernels 1
package kernelgen

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// The launch that every kernel is made for.
const (
	GroupSize = 8
	Items     = 3 * GroupSize
	inputs    = 32 // elements in each input buffer
	slots     = 8  // elements of output for each work-item
)

// Kernel is a program with one kernel, named k.
type Kernel struct {
	seed  uint64
	lines []string
}

// Generate returns the kernel for a seed, the same every time.
func Generate(seed uint64) Kernel { return generate(seed, (*generator).program) }

// GenerateSmall is Generate for a kernel of about twenty lines, which a driver builds sooner.
func GenerateSmall(seed uint64) Kernel { return generate(seed, (*generator).smallProgram) }

func generate(seed uint64, write func(*generator)) Kernel {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0))}
	write(g)
	return Kernel{seed, g.lines}
}

// Source returns the program's text.
func (k Kernel) Source() string { return strings.Join(k.lines, "\n") + "\n" }

// Unfused returns k with a pragma that forbids fusing a multiplication with an addition.
func (k Kernel) Unfused() Kernel {
	k.lines = append([]string{"#pragma OPENCL FP_CONTRACT OFF"}, k.lines...)
	return k
}

// Sim returns the launch as an Oclgrind .sim file, for the source saved under the given name.
func (k Kernel) Sim(name string) string {
	random := rand.New(rand.NewPCG(k.seed, 1<<32))
	var integers, reals strings.Builder
	for range inputs {
		fmt.Fprintf(&integers, " %d", random.Uint32()>>random.IntN(32))
		fmt.Fprintf(&reals, " %.4f", 4*random.Float32()-2)
	}
	return fmt.Sprintf("%s\nk\n%d 1 1\n%d 1 1\n<size=%d>%s\n<size=%[4]d>%[6]s\n<size=%d fill=0>\n<size=4> %d\n",
		name, Items, GroupSize, 4*inputs, &integers, &reals, 4*slots*Items, random.IntN(100))
}
