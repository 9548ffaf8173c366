// Package kernelgen writes random OpenCL C kernels that are correct by
// construction, and can plant one fault in each. Its tests hold the probes to
// two promises: they change no result, and they miss no fault that Oclgrind sees.
//
// A kernel stays defined because its integers are unsigned, its floats bounded,
// its indexes reduced and its loops counted. Each work-item writes only its own
// part of the output, and barriers stand only where the whole group goes.
//
// The tests try a few kernels. For more, on every core, and then to keep the files of seed 34 in DIR:
//
//	go test -C internal/kernelgen -timeout 0 -args -first 0 -kernels 5000 -plain=false -faulty 100 -limit 8m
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

// Fault is a way to break a kernel.
type Fault int

// The faults.
const (
	DroppedBarrier Fault = iota + 1
	ShiftedIndex
	RemovedInitialiser
)

func (f Fault) String() string {
	return [...]string{"none", "dropped-barrier", "shifted-index", "removed-initialiser"}[f]
}

// Kernel is a program with one kernel, named k.
type Kernel struct {
	seed  uint64
	lines []line
}

// line is one line of source and, if a fault can be planted there, its broken form.
type line struct {
	text, broken string
	fault        Fault
}

// Generate returns the kernel for a seed, the same every time.
func Generate(seed uint64) Kernel {
	g := generator{Rand: rand.New(rand.NewPCG(seed, 0))}
	g.program()
	return Kernel{seed, g.lines}
}

// Source returns the program's text.
func (k Kernel) Source() string {
	var text strings.Builder
	for _, l := range k.lines {
		text.WriteString(l.text + "\n")
	}
	return text.String()
}

// Unfused returns k with a pragma that forbids fusing a multiplication with an addition.
func (k Kernel) Unfused() Kernel {
	k.lines = append([]line{{text: "#pragma OPENCL FP_CONTRACT OFF"}}, k.lines...)
	return k
}

// Plant returns k with one fault, and its line. The line may never run, or run harmlessly.
func (k Kernel) Plant(fault Fault) (Kernel, int) {
	var sites []int
	for i, l := range k.lines {
		if l.fault == fault {
			sites = append(sites, i)
		}
	}
	site := sites[rand.New(rand.NewPCG(k.seed, uint64(fault))).IntN(len(sites))]
	k.lines = append([]line(nil), k.lines...)
	k.lines[site].text = k.lines[site].broken
	return k, site + 1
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
