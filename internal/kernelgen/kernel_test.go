package kernelgen_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/cldbg/cldbg/clc"
	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/internal/kernelgen"
)

// forEachSize gives test the sources of the first hundred seeds, at each size.
func forEachSize(t *testing.T, test func(t *testing.T, sources []string)) {
	sizes := map[string]func(uint64) kernelgen.Kernel{"usual": kernelgen.Generate, "small": kernelgen.GenerateSmall}
	for name, generate := range sizes {
		t.Run(name, func(t *testing.T) {
			var sources []string
			for seed := range uint64(100) {
				sources = append(sources, generate(seed).Source())
				if sources[seed] != generate(seed).Source() {
					t.Fatalf("seed %d gives two kernels", seed)
				}
			}
			test(t, sources)
		})
	}
}

func TestKernelsPassTheFrontEnd(t *testing.T) {
	forEachSize(t, func(t *testing.T, sources []string) {
		for seed, source := range sources {
			program, err := clc.Compile(clc.Input{Main: diag.NewFile("k.cl", []byte(source))})
			if err != nil {
				t.Fatalf("seed %d: %v\n%s", seed, err, source)
			}
			for _, f := range program.Unit.Funcs {
				if f.Err != nil {
					t.Fatalf("seed %d: %v\n%s", seed, f.Err, source)
				}
			}
		}
	})
}

func TestEveryShapeOccurs(t *testing.T) {
	shapes := map[string]string{
		"a counter that lives across a barrier": `count\d+\+\+;\s+barrier.*\s+.*\[count\d+`,
		"a return before a barrier":             `if \(lid .*return;\s+.*\s+barrier`,
		"branches around a barrier":             `if \(lid .*\s+barrier.*\s+if \(lid `,
		"a barrier in one arm of a branch":      `barrier.*\s+} else if`,
		"one work-item's overlapping vectors":   `vstore4.*wide.*\s+vstore2.*wide`,
		"neighbours' overlapping vectors":       `vstore4.*wide\d+ \+ lid \* [12]u`,
		"a store over part of a struct":         `\(local Triple \*\).* = .*\s+words\d+\[.*\] =`,
		"local atomics, then a plain read":      `atomic_\w+\(&bins.*\s+barrier.*\s+.*\+= bins`,
		"a plain store, then global atomics":    `mine.*\s+barrier\(CLK_GLOBAL.*\s+atomic_\w+\(&out`,
		"a copy of a large aggregate":           `body\[(70|300)\].*\s+.*\s+.*\s+copied\d+ = large`,
	}
	forEachSize(t, func(t *testing.T, sources []string) {
		all := strings.Join(sources, "")
		for name, pattern := range shapes {
			if !regexp.MustCompile(pattern).MatchString(all) {
				t.Errorf("no kernel has %s", name)
			}
		}
	})
}

func TestSmallKernelsAreSmall(t *testing.T) {
	var usual, small int
	for seed := range uint64(100) {
		usual += len(kernelgen.Generate(seed).Source())
		small += len(kernelgen.GenerateSmall(seed).Source())
	}
	if 3*small > usual {
		t.Errorf("small kernels have %d bytes, and the usual ones %d", small, usual)
	}
}
