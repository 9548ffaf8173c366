package launch_test

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"strings"
	"testing"

	"github.com/cldbg/cldbg/launch"
)

func TestLimitsNeedNoDevice(t *testing.T) {
	const kernel = "kernel void k(global int *a) {}"
	for source, want := range map[string]string{
		`#include "k.cl"`: "includes nest",
		"int f(void) { return " + strings.Repeat("(", 5000): "nesting",
		"// cldbg: --global 65536,65536\n" + kernel:         "work-items",
		"// cldbg: --arg a[1<<30]=i\n" + kernel:             "1 GiB",
		"#error only on this device\n" + kernel:             "",
		kernel:                                              "",
	} {
		r, err := launch.Load(folder(t, "k.cl", source), launch.Flags{})
		must(t, err)
		if err := r.PastLimit(); want != "" {
			wantError(t, err, want)
		} else if err != nil {
			t.Errorf("%s: %v", source, err)
		}
	}
}

func TestTooManySimArguments(t *testing.T) {
	_, err := launch.Load(folder(t, "k.sim", "k.cl k 1 1 1 1 1 1"+strings.Repeat("<null>", 5000)), launch.Flags{})
	wantError(t, err, "k.sim:1", "arguments, the limit")
}

func TestDoublingTypesAreAssumedInLinearTime(t *testing.T) {
	source := "typedef struct { int x; } S0;"
	for i := range 60 {
		source += fmt.Sprintf("typedef union { S%d a, b; } S%d;", i, i+1)
	}
	l, err := fromText(source+"kernel void k(S60 s) {}", launch.Flags{})
	must(t, err)
	wantBytes(t, l.Args[0], make([]byte, 4))
}

func TestOtherFormatsAreNotReadAsNumbers(t *testing.T) {
	for _, c := range []struct {
		param, file string
		taken       bool
	}{
		{"global float *a", "in.txt", false}, {"global int *a", "in.npz", false}, {"image2d_t a", "in.JPG", false},
		{"global uint *a", "in.txt", true}, {"global uchar *a", "in.jpg", true}, {"global float *a", "in.dat", true},
	} {
		_, err := fromText("kernel void k("+c.param+") {}", args("a=@"+folder(t, c.file, "1.0\n2.0\n")))
		if c.taken {
			must(t, err)
		} else {
			wantError(t, err, "convert the file")
		}
	}
}

func TestPictureHeaderCannotClaimMemory(t *testing.T) {
	for side, want := range map[uint32]string{8192: "too short", 60000: "the limit"} {
		head := append(binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32([]byte("IHDR"), side), side), 16, 6, 0, 0, 0)
		file := "\x89PNG\r\n\x1a\n\x00\x00\x00\x0d" + string(binary.BigEndian.AppendUint32(head, crc32.ChecksumIEEE(head)))
		_, err := fromText("kernel void k(image2d_t a) {}", args("a=@"+folder(t, "a.png", file)))
		wantError(t, err, want)
	}
}
