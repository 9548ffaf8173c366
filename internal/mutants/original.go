package main

import (
	"encoding/binary"
	"fmt"
	"math"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/cldbg/cldbg/clc"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/internal/kernelgen"
	"github.com/cldbg/cldbg/launch"
)

// program is a kernel's text and its launch.
type program struct {
	source string
	launch string // a .sim file from the end of its first line, which names the source
}

// original is a program to mutate.
type original struct {
	name string
	program
}

// generated returns the kernel of a seed. One in eight has the usual size, and the rest are small.
func generated(seed uint64) original {
	name, kernel := "small", kernelgen.GenerateSmall(seed)
	if seed%8 == 7 {
		name, kernel = "generated", kernelgen.Generate(seed)
	}
	return original{fmt.Sprint(name, " ", seed), program{kernel.Source(), kernel.Sim("")}}
}

// smallLaunches has the global size, the local size and the arguments of those of the project's
// kernels that carry no launch, or a large one. Their GROUP and TILE are shrunk to match.
func smallLaunches() [][]string {
	return [][]string{
		{"bench/bitonic", "32", "16", "keys[32]=i*7"},
		{"bench/fft", "32", "16", "real[64]=i%5", "imaginary[64]=i%3"},
		{"bench/filter", "8,4", "4,4", "in[32]=i*7", "out[32]", "width=8", "height=4"},
		{"bench/gather", "16", "8", "starts[15]=i*2", "features[28]=i*5", "weights[28]=i", "dense[9]=i", "out[14]", "width=9", "rows=14"},
		{"bench/hash", "8", "4", "keys[128]=i*29", "digests[8]", "seed=42"},
		{"bench/histogram", "32", "16", "values[70]=i*5", "bins[16]", "n=70"},
		{"bench/kmeans", "8", "4", "points[64]=i%11", "centres[24]=i%7", "labels[8]", "k=3"},
		{"bench/mandelbrot", "8,8", "4,4", "out[64]", "n=8", "limit=12"},
		{"bench/matmul", "4,4", "2,2", "a[16]=i", "b[16]=i%3", "c[16]", "n=4"},
		{"bench/nbody", "8", "4", "bodies[8]={i,i%3,i%2,1}", "pull[24]", "softening=0.5f", "n=8"},
		{"bench/reduction", "32", "16", "in[70]=i", "sums[2]", "n=70"},
		{"bench/saxpy", "16", "8", "x[13]=i", "y[13]=2", "a=3", "n=13"},
		{"bench/scan", "32", "16", "in[32]=i+1", "out[32]", "totals[2]"},
		{"bench/stencil", "8,8", "4,4", "now[64]=i*i", "next[64]", "rate=0.125f", "n=8"},
		{"bench/tiled", "8,8", "4,4", "a[64]=i", "b[64]=i%5", "c[64]", "n=8"},
		{"kernels/blur", "8,4", "4,4", "in[32]=i/40.0f", "out[32]", "width=8"},
		{"kernels/julia", "8,4", "4,4", "out[21]", "width=7", "height=3"},
		{"kernels/reduce", "64", "16", "in[64]=i", "sums[4]"},
	}
}

var shrink = strings.NewReplacer("#define GROUP 256", "#define GROUP 16", "#define BINS 256", "#define BINS 16", "#define TILE 16", "#define TILE 4")

// projectKernels reads the kernels of the project's testdata folder.
func projectKernels(testdata string) ([]original, error) {
	var originals []original
	for _, row := range smallLaunches() {
		flags := launch.Flags{Global: row[1], Local: row[2], Args: row[3:]}
		o, err := readOriginal(filepath.Join(testdata, row[0]+".cl"), flags)
		if err != nil {
			return nil, err
		}
		o.source = shrink.Replace(o.source)
		originals = append(originals, o)
	}
	cases, err := filepath.Glob(filepath.Join(testdata, "cases", "*.sim"))
	if err != nil {
		return nil, err
	}
	for _, path := range cases {
		o, err := readOriginal(path, launch.Flags{})
		if err != nil {
			return nil, err
		}
		originals = append(originals, o)
	}
	return originals, nil
}

// Comments go, since they may hold flags or allow findings, and a mutation there would do nothing.
var comment = regexp.MustCompile(`//.*|/\*(?s:.*?)\*/`)

func readOriginal(path string, flags launch.Flags) (original, error) {
	request, err := launch.Load(path, flags)
	if err != nil {
		return original{}, err
	}
	compiled, err := clc.Compile(request.Input(nil))
	if err != nil {
		return original{}, err
	}
	l, err := request.Resolve(compiled, launch.Limits{})
	if err != nil {
		return original{}, err
	}
	sim := fmt.Sprintf("\n%s\n%s\n%s\n", l.Kernel.Name, spaced(l.Global[:]), spaced(l.Local[:]))
	for _, arg := range l.Args {
		line, err := simArgument(arg)
		if err != nil {
			return original{}, fmt.Errorf("%s: %w", path, err)
		}
		sim += line + "\n"
	}
	name := filepath.Base(filepath.Dir(path)) + "/" + filepath.Base(path)
	return original{name, program{comment.ReplaceAllString(l.Main.Text, ""), sim}}, nil
}

// simArgument spells an argument for a .sim file. Buffers of floats are dumped, so that a NaN shows.
func simArgument(arg launch.Arg) (string, error) {
	switch {
	case arg.Kind == launch.Local:
		return fmt.Sprintf("<size=%d>", arg.Size), nil
	case arg.Kind != launch.Value && arg.Kind != launch.Buffer:
		return "", fmt.Errorf("%s is neither a value nor a buffer", arg.Param.Name)
	case arg.Kind == launch.Buffer && arg.Elem().Lane().Kind == types.Float:
		var floats []float32
		for data := arg.Bytes(); len(data) >= 4; data = data[4:] {
			floats = append(floats, math.Float32frombits(binary.LittleEndian.Uint32(data)))
		}
		return fmt.Sprintf("<size=%d float dump> %s", arg.Size, spaced(floats)), nil
	}
	return fmt.Sprintf("<size=%d uchar> %s", arg.Size, spaced(arg.Bytes())), nil
}

func spaced[T any](numbers []T) string { return strings.Trim(fmt.Sprint(numbers), "[]") }
