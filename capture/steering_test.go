package capture

import (
	"testing"

	"github.com/cldbg/cldbg/clc"
	"github.com/cldbg/cldbg/diag"
)

func TestWhatSteersAKernel(t *testing.T) {
	type answers struct{ byValue, writesAreFixed, allIsFixed bool }
	for body, want := range map[string]answers{
		"out[i] = in[i] * n;":                                          {false, true, true},
		"out[i] = in[i] > n ? 1 : 2;":                                  {false, true, true},
		"vstore2(vload2(i, in) + n, i, out);":                          {false, true, true},
		"write_imagei(to, (int2)(i), read_imagei(from, (int2)(i)));":   {false, true, true},
		"int t[4] = {0}; t[in[i] & 3] = n; out[i] = t[0];":             {false, true, true},
		"out[i + n] = 0;":                                              {true, true, true},
		"if (i >= n) return; out[i] = 0;":                              {true, true, true},
		"out += n; *out = 0;":                                          {true, true, true},
		"for (int j = 0; j < n; j++) out[j] = 0;":                      {true, true, true},
		"vstore2((int2)(0), n, out);":                                  {true, true, true},
		"out[i] = in[in[i]];":                                          {false, true, false},
		"out[i] = in[i] && in[i + 1];":                                 {false, true, false},
		"out[i] = vload2(in[i], in).x;":                                {false, true, false},
		"out[i] = read_imagei(from, (int2)(in[i])).x;":                 {false, true, false},
		"int x = in[i]; while (x != 1) x /= 2; out[i] = 0;":            {false, true, false},
		"int x = in[i]; again: x /= 2; if (x != 1) goto again;":        {false, false, false},
		"out[in[i]] = 0;":                                              {false, false, false},
		"if (in[i]) put(out + i);":                                     {false, false, false},
		"if (in[i]) return; out[i] = 0;":                               {false, false, false},
		"put(in[0] ? out : out + 1);":                                  {false, false, false},
		"out[read_imagei(from, (int2)(i)).x] = 0;":                     {false, false, false},
		"write_imagei(to, (int2)(in[i]), (int4)(0));":                  {false, false, false},
		"local int t[4]; t[i] = in[i]; barrier(1); out[t[3 - i]] = 0;": {false, false, false},
		"local int t[1]; out[atomic_inc(t)] = 0;":                      {false, false, false},
		"out[0] = n; out[out[0]] = 0;":                                 {true, false, false},
	} {
		program, err := clc.Compile(clc.Input{Main: diag.TextFile("k.cl", `void put(global int *to) { *to = 1; }
			kernel void k(int n, global int *out, global const int *in, write_only image2d_t to, read_only image2d_t from) {
				int i = get_global_id(0); `+body+" out[64] = 0; }")})
		if err != nil {
			t.Fatal(err)
		}
		kernel := program.Unit.Kernels()[0]
		r := reachOf(kernel)
		if got := (answers{r.byValue[kernel.Params[0]], r.writesAreFixed, r.allIsFixed}); got != want {
			t.Errorf("%s: got %+v, want %+v", body, got, want)
		}
	}
}
