package launch_test

import (
	"bytes"
	"image"
	"image/color"
	"image/png"
	"path/filepath"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/launch"
	"github.com/cldbg/cldbg/launch/npy"
)

const prelude = `
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#define TILE 4
typedef struct { char tag; float scale; int2 at; } Params;
enum Mode { FAST = 3, SLOW };
`

func withParam(param string) string { return prelude + "kernel void k(" + param + ") {}" }

func TestArgumentForms(t *testing.T) {
	for _, c := range []struct {
		param, arg string
		want       []byte
	}{
		{"int a", "a=60", pack(int32(60))},
		{"int a", " a = -2*TILE ", pack(int32(-8))},
		{"uint a", "a=(uint)-1", pack(uint32(1<<32 - 1))},
		{"ulong a", "a=18446744073709551615UL", pack(uint64(1<<64 - 1))},
		{"int a", "a=1e3", pack(int32(1000))},
		{"float a", "a=0.1", pack(float32(0.1))},
		{"double a", "a=0.1", pack(0.1)},
		{"enum Mode a", "a=SLOW", pack(int32(4))},
		{"short4 a", "a={1,2,3,-4}", pack([]int16{1, 2, 3, -4})},
		{"float3 a", "a=2", pack([]float32{2, 2, 2, 0})},
		{"Params a", "a={.scale=0.5f,.at={7,8}}", pack([]float32{0, 0.5}, []int32{7, 8})},
		{"global int *a", "a[3]", make([]byte, 12)},
		{"global float *a", "a[TILE]=i*0.5f", pack([]float32{0, 0.5, 1, 1.5})},
		{"global float *a", "a[3]=sqrt((float)(i*i))", pack([]float32{0, 1, 2})},
		{"global half *a", "a[2]=i+1", pack([]uint16{0x3c00, 0x4000})},
		{"global char *a", "a[3]=i-1", pack([]int8{-1, 0, 1})},
		{"constant short *a", "a={3,1,2}", pack([]int16{3, 1, 2})},
		{"global short *a", "a[4]={3,1}", pack([]int16{3, 1, 0, 0})},
		{"global int2 *a", "a={{1,2},{3,4}}", pack([]int32{1, 2, 3, 4})},
		{"global int2 *a", "a[2]={i,-i}", pack([]int32{0, 0, 1, -1})},
		{"global Params *a", "a[2]={.tag=i+1}", pack([]int32{1, 0, 0, 0, 2, 0, 0, 0})},
		{"global uchar (*a)[2]", "a[2]=i", []byte{0, 1, 2, 3}},
		{"global void *a", "a[2]=7", []byte{7, 7}},
	} {
		t.Run(c.param+" "+c.arg, func(t *testing.T) {
			l, err := fromText(withParam(c.param), args(c.arg))
			must(t, err)
			wantBytes(t, l.Args[0], c.want)
			if l.Args[0].Assumed != 0 {
				t.Error("a given argument counts as assumed")
			}
		})
	}
}

func TestArgumentErrorsNameTheArgument(t *testing.T) {
	for _, c := range []struct{ param, arg, want string }{
		{"int a", "a=1.5", "does not fit"},
		{"int a", "a=5000000000", "does not fit"},
		{"uint a", "a=-1", "does not fit"},
		{"float a", "a=1e300", "does not fit"},
		{"uchar2 a", "a={1,256}", "does not fit"},
		{"global char *a", "a={1,200}", "does not fit"},
		{"Params a", "a={.tag=999}", "does not fit"},
		{"Params a", "a={.nope=1}", "nope"},
		{"int a", "a=1/0", "zero"},
		{"int a", "a=get_global_id(0)", "get_global_id"},
		{"int a", "a[4]", "not a pointer"},
		{"int b", "a=1", "no such parameter"},
		{"global int *a", "a[0]", "at least 1"},
		{"global int *a", "a[-4]", "at least 1"},
		{"global int *a", "a[1L<<62]", "limit"},
		{"global int *a", "a[1L<<30]", "largest buffer"},
		{"global int *a", "a[2]={1,2,3}", "too many"},
		{"global int *a", "a[4]=6/(i-2)", "element 2"},
		{"global int *a", "a=@missing.bin", "missing.bin"},
		{"local int *a", "a[4]=1", "no contents"},
		{"local int *a", "a[10000]", "local memory"},
		{"image2d_t a", "a[4]", "2 sizes"},
		{"image2d_t a", "a[4,4]:RGBA/DOUBLE", "format"},
		{"sampler_t a", "a=CLK_FILTER_CUBIC", "FILTER_CUBIC"},
	} {
		t.Run(c.param+" "+c.arg, func(t *testing.T) {
			_, err := fromText(withParam(c.param), args(c.arg))
			wantError(t, err, "argument a", c.want)
		})
	}
}

func TestOtherKinds(t *testing.T) {
	l, err := fromText(withParam("global int *a, local float4 *b, sampler_t s, image2d_t img"),
		args("a=null", "b[8]", "s=CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_REPEAT|CLK_FILTER_LINEAR", "img[2,2]:RG/UNORM_INT8=(float4)(x,y,0,0)"))
	must(t, err)
	if l.Args[0].Kind != launch.Null || l.Args[1].Kind != launch.Local || l.Args[1].Size != 128 {
		t.Errorf("got %v and %v of %d bytes", l.Args[0].Kind, l.Args[1].Kind, l.Args[1].Size)
	}
	if got, want := l.Args[2].Sampler, (launch.Sampling{Normalized: true, Addressing: 0x1133, Filter: 0x1141}); got != want {
		t.Errorf("sampler = %+v, want %+v", got, want)
	}
	wantBytes(t, l.Args[3], []byte{0, 0, 255, 0, 0, 255, 255, 255})
}

func TestDataFiles(t *testing.T) {
	picture := image.NewNRGBA(image.Rect(0, 0, 2, 1))
	picture.SetNRGBA(0, 0, color.NRGBA{R: 10, G: 20, B: 30, A: 1})
	picture.SetNRGBA(1, 0, color.NRGBA{R: 255, A: 255})
	var photo, rgb bytes.Buffer
	must(t, png.Encode(&photo, picture))
	must(t, npy.Write(&rgb, types.Scalar(types.Float), []uint64{1, 2, 3}, pack([]float32{1, 2, 3, 4, 5, 6})))
	dir := filepath.Dir(folder(t, "p.png", photo.String(), "rgb.npy", rgb.String(), "raw.bin", "abcdef"))
	bind := func(param, body, file string) (*launch.Launch, error) {
		return fromText("kernel void k("+param+") {"+body+"}", args("a=@"+filepath.Join(dir, file)))
	}
	pixels := []byte{10, 20, 30, 1, 255, 0, 0, 255}
	for _, c := range []struct {
		param, body, file, layout string
		want                      []byte
	}{
		{"image2d_t a", "read_imagef(a, (int2)0);", "p.png", "2x1 RGBA/UNORM_INT8", pixels},
		{"image2d_t a", "read_imageui(a, (int2)0);", "p.png", "2x1 RGBA/UNSIGNED_INT8", pixels},
		{"image2d_t a", "", "rgb.npy", "2x1 RGBA/FLOAT", pack([]float32{1, 2, 3, 1, 4, 5, 6, 1})},
		{"image3d_t a", "", "rgb.npy", "3x2x1 R/FLOAT", pack([]float32{1, 2, 3, 4, 5, 6})},
		{"global uchar4 *a", "", "p.png", "", pixels},
		{"global float3 *a", "", "rgb.npy", "", pack([]float32{1, 2, 3, 0, 4, 5, 6, 0})},
		{"global short *a", "", "raw.bin", "", []byte("abcdef")},
	} {
		l, err := bind(c.param, c.body, c.file)
		must(t, err)
		wantBytes(t, l.Args[0], c.want)
		if got := l.Args[0].Image.String(); c.layout != "" && got != c.layout {
			t.Errorf("%s from %s is %s, want %s", c.param, c.file, got, c.layout)
		}
	}
	for _, c := range []struct {
		param, file string
		want        []uint64
	}{
		{"global uchar4 *a", "p.png", []uint64{1, 2}},
		{"global uchar *a", "p.png", []uint64{1, 2, 4}},
		{"global float3 *a", "rgb.npy", []uint64{1, 2}},
		{"global float *a", "rgb.npy", []uint64{1, 2, 3}},
		{"global float2 *a", "rgb.npy", nil},
		{"global short *a", "raw.bin", nil},
	} {
		l, err := bind(c.param, "", c.file)
		must(t, err)
		if got := l.Args[0].Shape; !slices.Equal(got, c.want) {
			t.Errorf("%s from %s has the shape %v, want %v", c.param, c.file, got, c.want)
		}
	}
	for _, c := range [][4]string{
		{"global int *a", "", "rgb.npy", "float32 where int needs int32"},
		{"global float4 *a", "", "rgb.npy", "whole number"},
		{"global int *a", "", "raw.bin", "whole number"},
		{"image2d_t a", "", "raw.bin", "need a size"},
		{"image2d_t a", "read_imagei(a, (int2)0);", "rgb.npy", "int4"},
	} {
		_, err := bind(c[0], c[1], c[2])
		wantError(t, err, "argument a", c[3])
	}
}

func TestFillReadsAsItsExpansion(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		width := 1 << rapid.IntRange(0, 4).Draw(t, "log")
		pattern := rapid.SliceOfN(rapid.Byte(), width, width).Draw(t, "pattern")
		whole := bytes.Repeat(pattern, 20)
		offset := rapid.IntRange(0, len(whole)).Draw(t, "offset")
		got := make([]byte, rapid.IntRange(0, 100).Draw(t, "length"))
		n, _ := (&launch.Memory{Size: uint64(len(whole)), Fill: pattern}).ReadAt(got, int64(offset))
		if want := whole[offset:min(offset+len(got), len(whole))]; !bytes.Equal(got[:n], want) {
			t.Fatalf("got %v, want %v", got[:n], want)
		}
	})
}

func FuzzArg(f *testing.F) {
	for _, seed := range []string{"n=1", "a[8]=i*0.5f", "a={1,2}", "p={.at={1,2}}", "img[2,2]:R/FLOAT=x", "s=CLK_FILTER_LINEAR", "l[4]"} {
		f.Add(seed)
	}
	l, err := fromText(withParam("int n, global float *a, Params p, image2d_t img, sampler_t s, local int *l"), launch.Flags{})
	must(f, err)
	f.Fuzz(func(t *testing.T, text string) {
		if bytes.ContainsRune([]byte(text), '@') {
			t.Skip("names a file")
		}
		if _, err := l.WithArg(text); err != nil {
			wantError(t, err)
		}
	})
}
