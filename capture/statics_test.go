package capture

import (
	"testing"

	"github.com/cldbg/cldbg/clc"
	"github.com/cldbg/cldbg/diag"
)

// PoCL 3.1 has no program-scope variables, so this needs no host.
func TestOnlyWrittenVariablesCarryState(t *testing.T) {
	program, err := clc.Compile(clc.Input{Options: []string{"-cl-std=CL2.0"}, Main: diag.NewFile("k.cl", []byte(`
		global int total, stride = 1;
		int peek(void) { return total; }
		kernel void add(void) { total += stride; }
		kernel void report(global int *a) { a[0] = peek(); }
		kernel void other(global int *a) { a[0] = stride; }
		kernel void foreign(global int *a) { a[0] = amd_unheard_of(1); }`))})
	if err != nil {
		t.Fatal(err)
	}
	carried := carriedState(program.Unit)
	if v := carried["report"]; len(carried) != 2 || v == nil || v.Name != "total" || carried["add"] != v {
		t.Errorf("got %v", carried)
	}
}
