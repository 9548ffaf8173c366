package launch_test

import (
	"bytes"
	"path/filepath"
	"strings"
	"testing"

	"github.com/alecthomas/kong"

	"github.com/cldbg/cldbg/internal/shell"
	"github.com/cldbg/cldbg/launch"
)

func TestAssumptions(t *testing.T) {
	const saxpy = `kernel void k(global const float *x, global float *y, int n) { int i = get_global_id(0); if (i < n) y[i] = x[i]; }`
	for _, c := range []struct {
		name, source string
		flags        launch.Flags
		want         []string
	}{
		{"one dimension", saxpy, launch.Flags{}, []string{"--global 256 --local 64", "'x[256]=", "'y[256]' --arg n=256"}},
		{"from a count", saxpy, args("n=1000"), []string{"--global 1000 --local 50", "'y[1000]'"}},
		{"from a count and a group", saxpy, launch.Flags{Local: "32", Args: []string{"n=60"}}, []string{"--global 64 --local 32"}},
		{"from a buffer", saxpy, args("x={1,2,3}"), []string{"--global 3 --local 3", "n=3"}},
		{"no ids", `kernel void k(global int *a) { a[2] = 1; }`, launch.Flags{}, []string{"--global 1 --local 1 --arg 'a[3]'"}},
		{"local ids only", `kernel void k(global int *a, local int *s) { a[get_local_id(0)] = s[get_local_id(0)]; }`,
			launch.Flags{}, []string{"--global 64 --local 64", "'s[64]'"}},
		{"picture", `int row(void) { return get_global_id(1); }
			kernel void k(global float *out, int p, int q, int s, int radius, float scale) {
				int x = get_global_id(0), y = row(); if (x >= p || q <= y) return; out[y * s + x] = radius * scale; }`,
			launch.Flags{Global: "32,16"}, []string{"p=32", "q=16", "s=32", "radius=2", "scale=1", "'out[512]'"}},
		{"flattened", `kernel void k(global int *out, int width, int height) { int i = get_global_id(0); if (i < width * height) out[i] = i / width; }`,
			launch.Flags{}, []string{"width=16 --arg height=16"}},
		{"required", `__attribute__((reqd_work_group_size(12,3,1))) kernel void k(global int *a) { a[get_global_id(0)] = get_local_id(1); }`,
			launch.Flags{}, []string{"--global 72,66 --local 12,3"}},
		{"tile with a halo", `#define TILE 12
			kernel void k() { local float t[TILE + 4][TILE + 4]; t[get_local_id(1) + 2][get_local_id(0) + 2] = get_group_id(0); }`,
			launch.Flags{}, []string{"--local 12,12"}},
		{"one column a group", `kernel void k(global int *a, local int *s) { s[get_local_id(1)] = a[get_global_id(0)]; }`,
			launch.Flags{}, []string{"--global 64,64 --local 1,32"}},
		{"tile larger than the device", `kernel void k() { local int t[1024]; t[get_local_id(0)] = get_group_id(0); }`,
			launch.Flags{}, []string{"--global 512 --local 256"}},
		{"index buffer", `constant int table[3] = {1, 2, 3};
			kernel void k(global int *pick, global int *bins) { int p = pick[get_global_id(0)]; atomic_add(bins, table[p]); }`,
			launch.Flags{}, []string{"'pick[256]=i%3'", "'bins[1]'"}},
		{"images", `uint4 at(image2d_t i) { return read_imageui(i, (int2)(get_global_id(0), get_global_id(1))); }
			kernel void k(image2d_t in, write_only image2d_t out) { write_imagef(out, (int2)0, convert_float4(at(in))); }`,
			args("out[20,10]"), []string{"--global 20,10 --local 5,5", "'in[20,10]=i*7%15+1'"}},
		{"convolution", `kernel void k(global float *a, int width, int kernel_size, int stride) {
			for (int i = 0; i < kernel_size; i++) a[get_global_id(1) * stride * width + get_global_id(0) * stride] += i; }`,
			launch.Flags{}, []string{"width=64 --arg kernel_size=3 --arg stride=1"}},
		{"aspect ratio", `kernel void k(global float *a, int p, int q) { int x = get_global_id(0), y = get_global_id(1);
			a[y * p + x] = (float)p / q * x; }`, launch.Flags{}, []string{"p=64"}},
		{"transposition", `kernel void k(global int *a, global int *b, int n) { int x = get_global_id(0), y = get_global_id(1); b[x * n + y] = a[y * n + x]; }`,
			launch.Flags{}, []string{"n=64"}},
		{"rows of bytes", `kernel void k(global uchar *a, int a_step) { ((global float *)(a + get_global_id(1) * a_step))[get_global_id(0)] = 1; }`,
			launch.Flags{}, []string{"a_step=256"}},
		{"records differ", `typedef struct { float mass; } Body; kernel void k(global Body *b) { b[get_global_id(0)].mass *= 2; }`,
			launch.Flags{}, []string{"{.mass=(i%61+1)/64.0f}"}},
		{"only text", `kernel void k(global int *a) { a[get_global_id(1)] = 1 + __vendor_thing(); }`, launch.Flags{}, []string{"--global 64,64"}},
		{"struct", `typedef enum { LOW = 2, HIGH } Level; typedef struct { int x, width; float gain; Level level; } Roi;
			kernel void k(constant Roi *roi, global int *a) { a[get_global_id(0)] = roi->width; }`,
			launch.Flags{}, []string{"'roi[1]={.width=256,.gain=1,.level=LOW}'"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			l, err := fromText(c.source, c.flags)
			must(t, err)
			for _, want := range c.want {
				if !strings.Contains(l.Flags(), want) || !l.Guessed() {
					t.Errorf("%s\nlacks %s", l.Flags(), want)
				}
			}
		})
	}
}

func pasted(t *testing.T, text string) (flags launch.Flags) {
	t.Helper()
	words, err := shell.Split(text)
	must(t, err)
	_, err = kong.Must(&flags).Parse(words)
	must(t, err)
	return flags
}

func TestShownFlagsGiveTheSameLaunch(t *testing.T) {
	paths, err := filepath.Glob("../testdata/*/*.cl")
	must(t, err)
	paths = append(paths, folder(t, "all.cl", prelude+`kernel void k(Params p, global Params *q, global half *h, constant uchar (*rows)[6],
		global double8 *wide, global float3 *v, local int *s, image3d_t in, write_only image1d_array_t out, sampler_t how, char2 c) {}`))
	for _, path := range paths {
		l, err := resolve(launch.Load(path, launch.Flags{}))
		if err != nil && !strings.Contains(path, "all.cl") && strings.Contains(err.Error(), "--kernel") {
			continue
		}
		must(t, err)
		again := open(t, path, pasted(t, l.Flags()))
		wantSame(t, again, l)
		if again.Guessed() {
			t.Errorf("%s: still assumes %s", path, again.AssumedFlags())
		}
	}
}

func TestOnlyAssumedSizesGrow(t *testing.T) {
	l, err := fromText(`kernel void k(global int *a, global int *given, global int *out) { out[get_global_id(0)] = a[0] + given[0]; }`, args("given[4]"))
	must(t, err)
	grown, ok := l.Grow(0, 4000)
	if !ok || grown.Args[0].Size != 4096 || !bytes.HasPrefix(grown.Args[0].Bytes(), l.Args[0].Bytes()) || l.Args[0].Size != 4 {
		t.Fatal("an assumed buffer did not grow with its contents kept")
	}
	if !strings.Contains(grown.AssumedFlags(), "'a[1024]=") {
		t.Errorf("the flags are %s", grown.AssumedFlags())
	}
	if largest, ok := l.Grow(2, launch.MaxAssumed); !ok || largest.Args[2].Memory.Data != nil {
		t.Error("zeros did not grow to the limit as a fill")
	}
	if _, ok := l.Grow(2, launch.MaxAssumed+1); ok {
		t.Error("a buffer grew past the limit")
	}
	if _, ok := l.Grow(1, 64); ok {
		t.Error("a given buffer grew")
	}
}
