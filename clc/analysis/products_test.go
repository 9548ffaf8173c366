package analysis_test

import (
	"testing"

	"github.com/cldbg/cldbg/clc/analysis"
)

// Adding minus zero to anything else could change the payload of a NaN, or flush a tiny number.
func TestOnlyAVariableThatAlwaysHoldsAProductCounts(t *testing.T) {
	for body, want := range map[string]bool{
		"float x = a[0], v = x * x;":                       true,
		"float x = a[0], y = x * x, v; v = -y; v *= x;":    true,
		"float x = a[0], v = square(x);":                   true,
		"float x = a[0], v = x * x + 1;":                   false,
		"float x = a[0], v = x * x; if (l) v = x;":         false,
		"float x = a[0], v = x * x, *p = &v; *p = x;":      false,
		"float x = a[0]; float2 v = x * x; v.y = x * x;":   false,
		"float x = a[0], v = same(x * x); b[g] = same(x);": false,
		"float v = v;":   false,
		"int v = l * l;": false,
	} {
		facts, _ := analyse(t, "float square(float x) { return x * x; } float same(float x) { return x; }", body)
		for _, v := range facts.Kernel.Locals {
			if v.Name == "v" && analysis.FindProducts(facts).Holds(v) != want {
				t.Errorf("%s: v holds products is %t", body, !want)
			}
		}
	}
}
