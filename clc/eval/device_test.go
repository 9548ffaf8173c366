package eval_test

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/cldbg/cldbg/cl"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/clc/value"
	"github.com/cldbg/cldbg/internal/devicetest"
)

var seeds = flag.Int("seeds", 2, "how many batches of random expressions to compare with the device")

const (
	batchSize = 200
	slotSize  = 128 // of the largest vector
)

// TestAgreesWithDevice runs random statements that store to out on the device and through Eval.
func TestAgreesWithDevice(t *testing.T) {
	devicetest.Need(t)
	client := cl.Connect(cl.Config{Device: "pocl"}) // Intel's and NVIDIA's mad_sat of long does not saturate
	t.Cleanup(func() { _ = client.Close() })
	for seed := range *seeds {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
			g := generator{rand.New(rand.NewPCG(uint64(seed), 1))}
			header, buffers := "kernel void k(global uchar *out", [][]byte{make([]byte, batchSize*slotSize)}
			for _, k := range allKinds {
				header += fmt.Sprintf(", global const %s16 *in_%[1]s", k)
				buffers = append(buffers, g.input(k))
			}
			stores, results := make([]string, batchSize), make([]*types.Type, batchSize)
			for i := range stores {
				stores[i], results[i] = g.store(fmt.Sprintf("(out + %d)", i*slotSize))
			}
			onDevice := runOnDevice(t, client, header+") {\n"+strings.Join(stores, ";\n")+";\n}", buffers)

			w := newWorld(t, "#define HALF half\n"+header+") {}", buffers...)
			for i, store := range stores {
				if _, err := w.eval(store); err != nil {
					t.Errorf("%s: %v", store, err)
					continue
				}
				got, want := w.objects[1].Slice(i*slotSize, results[i]), value.New(results[i], onDevice[i*slotSize:][:results[i].Size()])
				if !agree(got, want) {
					t.Errorf("%s\n   got %s\ndevice %s", store, got, want)
				}
			}
		})
	}
}

// store returns an expression that stores a random value at an address, and the type of what it leaves there.
func (g generator) store(address string) (string, *types.Type) {
	t := types.VectorOf(pick(g, allKinds...), pick(g, 1, 1, 1, 2, 3, 4, 8, 16))
	expr, target := g.expr(t, 1+g.IntN(3)), fmt.Sprintf("*(global %s *)%s", t, address)
	switch k := t.Lane().Kind; {
	case g.IntN(4) > 0:
		return target + " = " + expr, t
	case k.IsFloat():
		name := "vstore_half" + strings.TrimPrefix(t.String(), k.String()) + pick(g, roundings...)
		return fmt.Sprintf("%s(%s, 0, (global half *)%s)", name, expr, address), types.VectorOf(types.Half, t.Lanes())
	case k.IsSigned():
		return fmt.Sprintf("%s = %s, %[1]s %[3]s %s", target, expr, g.word("&= |= ^= >>="), g.leaf(t)), t
	}
	return fmt.Sprintf("%s = %s, %[1]s %[3]s %s, ++%[1]s", target, expr, g.word("+= -= <<="), g.leaf(t)), t
}

func runOnDevice(t *testing.T, client *cl.Client, kernel string, buffers [][]byte) []byte {
	t.Helper()
	const preamble = `#pragma OPENCL FP_CONTRACT OFF
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define HALF _Float16
`
	job := cl.Job{Source: preamble + kernel, Options: "-w", Kernel: "k", Dims: 1, Global: [3]uint64{1, 1, 1}}
	for _, data := range buffers {
		job.Args = append(job.Args, cl.Arg{Memory: &cl.Memory{Size: uint64(len(data)), Data: data}})
	}
	if _, err := client.Run(t.Context(), job); err != nil {
		t.Fatal(err)
	}
	out, err := client.Read(t.Context(), job.Args[0].Memory, 0, job.Args[0].Memory.Size)
	if err != nil {
		t.Fatal(err)
	}
	return out
}

// agree compares bit for bit, except that all NaNs are alike.
func agree(got, want value.Value) bool {
	for i := range got.Type.Lanes() {
		a, b := got.Lane(i), want.Lane(i)
		bothNaN := math.IsNaN(a.Float()) && math.IsNaN(b.Float())
		if !a.Same(b) && !bothNaN {
			return false
		}
	}
	return true
}
