package launch_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/cldbg/cldbg/launch"
)

// guarded returns a kernel whose body may use the ids x, y and z, and stores to out.
func guarded(params, body string) string {
	ids := ""
	for d, id := range []string{"x", "y", "z"} {
		if strings.Contains(body, "$"+id) {
			ids += fmt.Sprintf("int %s = get_global_id(%d); ", id, d)
		}
	}
	return `typedef struct { int x0, y0, x1, y1; } Box;
		typedef enum { OFF, ON } Power;
		typedef struct { float life; int kind; } Spark;
		bool wanted(int id, int a) { if (id - a < 0) return true; return false; }
		kernel void k(global float *out` + params + `) { ` + ids + "\n" + strings.ReplaceAll(body, "$", "") + "}"
}

func TestBetterGuesses(t *testing.T) {
	for _, c := range []struct{ name, params, body, want string }{
		{"rectangle", ", Box b", "if ($x < b.x0 || x >= b.x1 || $y < b.y0 || y >= b.y1) return; out[x] = 1;", "b={.x1=64,.y1=64}"},
		{"rectangle in a buffer", ", constant Box *b", "Box c = *b; if ($x < c.x1 && $y < c.y1) out[x] = 1;", "b[1]={.x1=64,.y1=64}"},
		{"lanes", ", int2 res", "if (any((int2)($x, $y) >= res)) return; out[x] = 1;", "res={64,64}"},
		{"two flags", ", int flags, int mode", "if (!(flags & 4)) return; if (mode != 3) return; out[$x] = 1;", "flags=4 --arg mode=3"},
		{"enumeration and float", ", Power p, float amount", "if (p == OFF || amount < 1.5f) return; out[$x] = 1;", "p=ON --arg amount=1.5"},
		{"switch", ", int op", "switch (op) { case 5: out[$x] = 1; break; default: return; }", "op=5"},
		{"helper", ", int a", "if (wanted($x, a)) out[x] = 1;", "a=256"},
		{"goto", ", int left", "if ($x >= left) goto done; out[x] = 1; done:;", "left=256"},
		{"filled border", ", int q", "if ($x - q >= 0) { out[x] = 0; return; } out[x] = x;", "q=256"},
		{"past a barrier", ", int base", "barrier(CLK_LOCAL_MEM_FENCE); if ($x < base) out[x] = 1;", "base=256"},
		{"four each", ", int n", "if (4 * $x + 3 < n) vstore4((float4)1, x, out);", "n=1024"},
		{"count in a buffer", ", global int *count", "if ($x < *count) out[x] = 1;", "count[1]=256"},
		{"table of sizes", ", constant int *d", "if ($x < d[0] && $y < d[1]) out[x] = 1;", "d[2]=i==0?64:i==1?64:"},
		{"mask", ", global uchar *mask", "if (mask[$x] == 255) out[x] = 1;", "mask[256]=i%8<7?255:"},
		{"threshold", ", global float *in", "if (in[$x] > 100) out[x] = 1;", "in[256]=i%8<7?100+"},
		{"member of each", ", global Spark *s", "if (s[$x].kind == 2) out[x] = 1;", ".kind=2}"},
		{"lane of each", ", global int2 *v", "if (v[$x].y < 0) out[x] = 1;", "v[256]=(int2)(i*4%15+1,-1)"},
		{"no negative start", ", int begin, int first", "for (int j = begin; j < first; j++) out[$x] += j;", "begin=0 --arg first=1"},
		{"wide border", ", int w, int h", "if ($x < 20 || $y < 20 || x >= w - 20 || y >= h - 20) return; out[x] = 1;", "w=256 --arg h=256"},
		{"one column", ", int h", "if ($x >= 1 || $y >= h) return; out[y] = 1;", "--global 1,64 "},
	} {
		t.Run(c.name, func(t *testing.T) {
			l, err := fromText(guarded(c.params, c.body), launch.Flags{})
			must(t, err)
			if !strings.Contains(l.Flags(), c.want) || l.Idleness() != nil {
				t.Errorf("%s: %v\nwant %s", l.Flags(), l.Idleness(), c.want)
			}
			again, err := fromText(guarded(c.params, c.body), pasted(t, l.Flags()))
			must(t, err)
			wantSame(t, again, l)
		})
	}
}

func TestIdleness(t *testing.T) {
	for _, c := range []struct {
		name, params, body string
		flags              launch.Flags
		want               string // "" if nothing may be claimed
	}{
		{"every fourth", "", "if ($x % 4) return; out[x] = 1;", launch.Flags{}, "only 64 get"},
		{"half", "", "if ($x % 2) return; out[x] = 1;", launch.Flags{}, ""},
		{"triangle", "", "if ($x < $y) out[x] = 1;", launch.Flags{}, "only 2016 get"},
		{"a given value stays", ", int on", "if (on) out[$x] = 1;", args("on=0"), "none gets"},
		{"a given range stays", ", int n", "if ($x < 10 * (n > 0)) out[x] = 1;", launch.Flags{Global: "256"}, "only 10 get"},
		{"a given buffer bounds the range", "", "if ($x >= 200) out[x] = 1;", args("out[256]"), "only 56 get"},
		{"no guess matters", "", "if ($x < 10) out[x] = 1;", launch.Flags{Global: "256"}, ""},
		{"readers that may race stay", "", "float old = out[0]; if ($x == 0) out[0] = old + 1;", launch.Flags{}, "only 1 gets"},
		{"a sample", ", int n", "if ($x >= n || x % 1024 >= 128) return; out[x] = 1;", launch.Flags{Global: "65536"}, "only about 8192 get"},
		{"pixels", ", image2d_t in", "if (read_imagef(in, (int2)($x, $y)).x > 5) out[x] = 1;", launch.Flags{}, ""},
		{"pixels after ids", ", image2d_t in", "if ($x % 4 == 0 && read_imagef(in, (int2)(x, $y)).x > 5) out[x] = 1;", launch.Flags{}, "at most 1024 get"},
		{"an atomic is work", ", global int *c", "if (atomic_inc(c) == 0) out[$x] = 1;", launch.Flags{}, ""},
		{"what others stored", ", global int *c", "if ($x == 0) *c = 99; barrier(CLK_GLOBAL_MEM_FENCE); if (*c == 99) out[x] = 1;", launch.Flags{}, ""},
		{"a long loop is work", "", "int s = 0; for (int j = 0; j < 1000; j++) s += j; if (s + $x < 0) out[x] = 1;", launch.Flags{}, ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			l, err := fromText(guarded(c.params, c.body), c.flags)
			must(t, err)
			switch got := l.Idleness(); {
			case got == nil && c.want == "":
			case got == nil || got.String() != c.want+" past the kernel's guards" || got.Guard.Line != 6:
				t.Errorf("%s: got %v, want %q", l.Flags(), got, c.want)
			}
		})
	}
}
