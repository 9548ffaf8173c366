package kernelgen_test

import (
	"testing"

	"github.com/cldbg/cldbg/clc"
	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/internal/kernelgen"
)

func TestKernelsPassTheFrontEnd(t *testing.T) {
	for seed := range uint64(100) {
		source := kernelgen.Generate(seed).Source()
		program, err := clc.Compile(clc.Input{Main: diag.NewFile("k.cl", []byte(source))})
		if err != nil {
			t.Fatalf("seed %d: %v\n%s", seed, err, source)
		}
		for _, f := range program.Unit.Funcs {
			if f.Err != nil {
				t.Fatalf("seed %d: %v\n%s", seed, f.Err, source)
			}
		}
		if source != kernelgen.Generate(seed).Source() {
			t.Fatalf("seed %d gives two kernels", seed)
		}
	}
}
