package cl

import (
	"bytes"
	"encoding/binary"
	"errors"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	RunWorkerIfAsked()
	os.Exit(m.Run())
}

const kernels = `
kernel void bump(global uchar *a) { a[get_global_id(0)] += 1; }
kernel void add(global int *to, global const int *from, int n, local int *tmp, global int *null) {
	tmp[get_local_id(0)] = from[get_global_id(0)];
	to[get_global_id(0)] += tmp[get_local_id(0)] + n + (null != 0);
}
kernel void say(int n) { for (int i = 0; i < n; i++) printf("line %d\n", i); }
kernel void spin(volatile global int *a) { while (a[0] == 0) {} }
kernel void wild(global int *a) { a[1L << 44] = 1; }
kernel void divide(global int *a) { a[0] = a[1] / a[2]; }
`

func connect(t testing.TB, config Config) *Client {
	if testing.Short() { // as devicetest.Need, which imports this package
		t.Skip("needs a device")
	}
	c := Connect(config)
	t.Cleanup(func() { _ = c.Close() })
	return c
}

func job(kernel string, items uint64, args ...Arg) Job {
	return Job{Source: kernels, Kernel: kernel, Dims: 1, Global: [3]uint64{items}, Local: [3]uint64{1}, Args: args}
}

func ints(values ...int32) []byte {
	b, _ := binary.Append(nil, binary.LittleEndian, values)
	return b
}

func holding(values ...int32) *Memory {
	return &Memory{Size: uint64(4 * len(values)), Data: ints(values...)}
}

func run(t testing.TB, c *Client, j Job) Result {
	t.Helper()
	result, err := c.Run(t.Context(), j)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func expect(t testing.TB, c *Client, m *Memory, want []byte) {
	t.Helper()
	got, err := c.Read(t.Context(), m, 0, m.Size)
	if err != nil {
		t.Fatal(err)
	}
	if !bytes.Equal(got, want) {
		t.Fatalf("memory holds %v, want %v", got[:min(len(got), 64)], want[:min(len(want), 64)])
	}
}

// expectWorking shows that the client can run a job, whatever happened before.
func expectWorking(t testing.TB, c *Client) {
	t.Helper()
	m := holding(6)
	run(t, c, job("bump", 1, Arg{Memory: m}))
	expect(t, c, m, ints(7))
}

func TestArgumentsOfEveryKind(t *testing.T) {
	c := connect(t, Config{})
	to, from := holding(1, 2, 3), holding(10, 20, 30)
	j := job("add", 2, Arg{Memory: to}, Arg{Memory: from, Unchanged: true}, Arg{Value: ints(100)}, Arg{Local: 4}, Arg{})
	j.Offset[0] = 1
	for range 2 {
		if run(t, c, j).KernelTime <= 0 {
			t.Error("the kernel took no time")
		}
		expect(t, c, to, ints(1, 122, 133))
		j.Fresh = true
	}
}

func TestSubBuffersShareTheirParent(t *testing.T) {
	c := connect(t, Config{})
	device, err := c.Device(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	m := &Memory{Size: device.BaseAlign + 4, Fill: ints(5)}
	run(t, c, job("add", 1, Arg{Memory: m, Offset: device.BaseAlign}, Arg{Memory: m, Size: 4, Unchanged: true},
		Arg{Value: ints(1)}, Arg{Local: 4}, Arg{}))
	expect(t, c, m, append(bytes.Repeat(ints(5), int(device.BaseAlign/4)), ints(11)...))
}

func TestEveryJobStartsFromPristineMemory(t *testing.T) {
	c := connect(t, Config{})
	rapid.Check(t, func(r *rapid.T) {
		m := &Memory{
			Data: rapid.SliceOfN(rapid.Byte(), 0, 40).Draw(r, "data"),
			Fill: rapid.SliceOfN(rapid.Byte(), 0, 20).Draw(r, "fill"),
		}
		m.Size = uint64(len(m.Data) + rapid.IntRange(1, 20000).Draw(r, "rest"))
		want := slices.Concat(m.Data, bytes.Repeat(m.Fill, int(m.Size)), make([]byte, m.Size))[:m.Size]
		for i := range want {
			want[i]++
		}
		for range 3 {
			run(t, c, job("bump", m.Size, Arg{Memory: m}))
			expect(t, c, m, want)
			if rapid.Bool().Draw(r, "release") {
				c.Release(m)
			}
		}
	})
}

func TestLargeMemoryIsRestoredWithAndWithoutBackup(t *testing.T) {
	c := connect(t, Config{})
	m := &Memory{Size: 5 << 20, Data: bytes.Repeat([]byte{8}, 5<<20)}
	for range 4 {
		run(t, c, job("bump", m.Size, Arg{Memory: m}))
		expect(t, c, m, bytes.Repeat([]byte{9}, 5<<20))
	}
	c.Release(m)
	if _, err := c.Read(t.Context(), m, 0, 1); !errors.Is(err, ErrLost) {
		t.Errorf("reading released memory: %v", err)
	}
}

func TestImagesOfEveryType(t *testing.T) {
	c := connect(t, Config{})
	source := `kernel void k(global int4 *out, sampler_t s, read_only image1d_t a, read_only image1d_buffer_t b,
			read_only image1d_array_t c, read_only image2d_t d, read_only image2d_array_t e, read_only image3d_t f,
			write_only image2d_t g) {
		*out = read_imagei(a, s, 9) + read_imagei(b, 1) + read_imagei(c, s, (int2)1) + read_imagei(d, s, (int2)1) +
			read_imagei(e, s, (int4)1) + read_imagei(f, s, (int4)1);
		write_imagei(g, (int2)(1, 0), (int4)(7));
	}`
	image := func(kind ImageType, pixels int) *Memory {
		return &Memory{
			Size: uint64(16 * pixels), Data: append(make([]byte, 16*(pixels-1)), ints(1, 2, 3, int32(pixels))...),
			Image: &ImageDesc{Type: kind, Width: 2, Height: 2, Depth: 2, ArraySize: 2, ChannelOrder: 0x10B5, ChannelType: 0x10D9},
		}
	}
	out, written := holding(0, 0, 0, 0), image(Image2D, 4)
	j := job("k", 1, Arg{Memory: out}, Arg{Sampler: &Sampler{Addressing: AddressClampToEdge}})
	j.Source = source
	for _, m := range []*Memory{image(Image1D, 2), image(Image1DBuffer, 2), image(Image1DArray, 4),
		image(Image2D, 4), image(Image2DArray, 8), image(Image3D, 8), written} {
		j.Args = append(j.Args, Arg{Memory: m})
	}
	for range 2 {
		run(t, c, j)
		expect(t, c, out, ints(6, 12, 18, 28))
		expect(t, c, written, ints(0, 0, 0, 0, 7, 7, 7, 7, 0, 0, 0, 0, 1, 2, 3, 4))
	}
}

func TestPrintfBelongsToItsJob(t *testing.T) {
	c := connect(t, Config{})
	if got := run(t, c, job("say", 1, Arg{Value: ints(20000)})).Output; strings.Count(got, "\n") != 20000 {
		t.Errorf("got %d lines", strings.Count(got, "\n"))
	}
	if got := run(t, c, job("say", 1, Arg{Value: ints(2)})).Output; got != "line 0\nline 1\n" {
		t.Errorf("got %q", got)
	}
}

func TestBuildTakesOptionsAndReportsLogs(t *testing.T) {
	c := connect(t, Config{})
	const source = "kernel void k(global int *a) { *a = nonsense; }"
	if err := c.Build(t.Context(), source, "-D nonsense=1"); err != nil {
		t.Error(err)
	}
	err := c.Build(t.Context(), source, "")
	if failed, ok := errors.AsType[*BuildError](err); !ok || !strings.Contains(failed.Log, "nonsense") {
		t.Errorf("got %v", err)
	}
}

func TestErrorsHaveNames(t *testing.T) {
	c := connect(t, Config{})
	huge := job("bump", 1<<20, Arg{Memory: &Memory{Size: 1 << 20}})
	huge.Local[0] = 1 << 20
	for want, j := range map[Code]Job{
		invalidKernelName:    job("absent", 1),
		invalidWorkGroupSize: huge,
		invalidArgIndex:      job("say", 1, Arg{Value: ints(0)}, Arg{Value: ints(0)}),
	} {
		_, err := c.Run(t.Context(), j)
		if !errors.Is(err, want) || !IsDeviceError(err) || !strings.Contains(err.Error(), "CL_INVALID_") {
			t.Errorf("got %v, want %v", err, want)
		}
	}
	expectWorking(t, c)
}

func TestMacrosAreAskedOnce(t *testing.T) {
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	names := []string{"CL_VERSION_1_2", "PAIR", "__absent", "__has_include", "not a name"}
	want := map[string]string{"CL_VERSION_1_2": "120", "PAIR": "1,2", "__has_include": "__has_include"}
	for _, wantBuilds := range []uint64{1, 0} {
		c := connect(t, Config{})
		got, err := c.Dialect(t.Context(), "-D PAIR=1,2", names)
		if err != nil || !maps.Equal(got.Macros, want) || got.Pointers.Global != (Pointer{Size: 8, AddressBits: 64}) {
			t.Fatalf("got %v, %v", got, err)
		}
		if builds := c.link.programs.lastName; builds != wantBuilds {
			t.Errorf("built %d programs, want %d", builds, wantBuilds)
		}
	}
}

func TestChoose(t *testing.T) {
	devices := []Device{
		{Name: "pthread-EPYC 7", Type: "cpu", Platform: "Portable Computing Language", Version: "OpenCL 3.0 PoCL"},
		{Name: "GeForce RTX 4090", Type: "gpu", Vendor: "NVIDIA"},
	}
	for want, index := range map[string]int{"": 1, "0": 0, "1": 1, "4090": 1, "nvidia": 1, "pocl": 0, "CPU": 0, "7": -1, "-1": -1, "amd": -1} {
		got, err := choose(devices, want)
		if is[*SelectionError](err) {
			got = -1
		}
		if got != index {
			t.Errorf("%q chose %d, want %d", want, got, index)
		}
	}
}

func TestDevicesAreListedWhenNoneIsChosen(t *testing.T) {
	c := connect(t, Config{Device: "no such thing"})
	devices, err := c.Devices(t.Context())
	if err != nil || devices[0].MaxItemSizes[2] == 0 || devices[0].AddressBits < 32 {
		t.Fatalf("got %+v, %v", devices, err)
	}
	if _, err := c.Device(t.Context()); !IsDeviceError(err) || !strings.Contains(err.Error(), devices[0].Name) {
		t.Errorf("got %v", err)
	}
}

func TestNoDriver(t *testing.T) {
	t.Setenv("OCL_ICD_VENDORS", t.TempDir())
	t.Setenv("OCL_ICD_FILENAMES", "")
	if _, err := connect(t, Config{}).Device(t.Context()); !errors.Is(err, ErrNoDriver) {
		t.Errorf("got %v", err)
	}
}

func BenchmarkStart(b *testing.B) {
	for b.Loop() {
		c := Connect(Config{})
		expectWorking(b, c)
		_ = c.Close()
	}
}

func BenchmarkRepeatedJob(b *testing.B) {
	c, m := connect(b, Config{}), holding(1)
	expectWorking(b, c)
	for b.Loop() {
		run(b, c, job("bump", 1, Arg{Memory: m}))
	}
}

// Codes of the OpenCL specification.
const (
	invalidKernelName    Code = -46
	invalidArgIndex      Code = -49
	invalidWorkGroupSize Code = -54
)

func TestMemoryFromASourceIsRestored(t *testing.T) {
	const size = 3<<20 + 1
	c := connect(t, Config{})
	m := &Memory{Size: size, Source: strings.NewReader(strings.Repeat("a", size))}
	for range 3 {
		run(t, c, job("bump", size, Arg{Memory: m}))
		expect(t, c, m, bytes.Repeat([]byte("b"), size))
	}
}
