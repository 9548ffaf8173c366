package launch_test

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/cldbg/cldbg/internal/shell"
	"github.com/cldbg/cldbg/launch"
)

const twoKernels = `// cldbg: -D SIZE=8 --global 64 --local 32 --arg n=SIZE --timeout 5s
int helper(void) { return SIZE; }
kernel void first(int n) { helper(); }
#if 0
// cldbg: --no-such-flag
#endif
/* cldbg: -DSIZE=9 -I inc --options '-cl-std=CL2.0 -w' --global 4,2 --offset 1,2 */
// cldbg: --arg n=SIZE+EXTRA
#include <extra.h>
kernel void second(int n) {
    // cldbg: allow nan
}
`

func TestComments(t *testing.T) {
	t.Setenv("CLDBG_DEVICE", "0")
	for _, text := range []string{twoKernels, "\uFEFF" + strings.ReplaceAll(twoKernels, "\n", "\r\n")} {
		path := folder(t, "k.cl", text, "inc/extra.h", "#define EXTRA 100")
		first := open(t, path, launch.Flags{Kernel: "first"})
		wantBytes(t, first.Args[0], pack(int32(8)))
		if first.Global != [3]uint64{64, 1, 1} || first.Local[0] != 32 || first.Guessed() || first.Request().Timeout != 5*time.Second {
			t.Errorf("first: %s", first.Flags())
		}
		second := open(t, path, launch.Flags{Kernel: "second"})
		wantBytes(t, second.Args[0], pack(int32(109)))
		if second.Offset != [3]uint64{1, 2, 0} || second.Dims != 2 || second.Guessed() || second.DeviceOptions() != "-cl-std=CL2.0 -w" {
			t.Errorf("second: %s with %q", second.Flags(), second.Options)
		}
		changed := open(t, path, launch.Flags{Kernel: "first", Defines: []string{"SIZE=3"}, Global: "100", Timeout: time.Minute})
		wantBytes(t, changed.Args[0], pack(int32(3)))
		if changed.Global[0] != 100 || 100%changed.Local[0] != 0 || changed.Request().Timeout != time.Minute {
			t.Errorf("the command line lost: %s", changed.Flags())
		}
		_, err := resolve(launch.Load(path, launch.Flags{}))
		if several, ok := errors.AsType[*launch.AmbiguousError](err); !ok || len(several.Kernels) != 2 {
			t.Errorf("got %v, want a choice of two kernels", err)
		}
		wantError(t, err, "--kernel", "first, second")
	}
}

func TestCommentsCannotReachOut(t *testing.T) {
	for comment, want := range map[string]string{
		"--remote 'ssh box'":        "--remote",
		"--device=0":                "--device",
		"--out results":             "--out",
		"--options '-o kernel.bin'": "OpenCL specification",
		"--arg a=@../outside.bin":   "outside",
		"--arg a=@link.bin":         "link.bin",
		"--arg 'a[4]":               "never closed",
	} {
		t.Run(comment, func(t *testing.T) {
			path := folder(t, "k.cl", "\n// cldbg: "+comment+"\nkernel void k(global int *a) {}", "../outside.bin", "1234")
			must(t, os.Symlink("../outside.bin", filepath.Join(filepath.Dir(path), "link.bin")))
			_, err := resolve(launch.Load(path, launch.Flags{}))
			wantError(t, err, "k.cl:2", want)
		})
	}
	path := folder(t, "k.cl", "// cldbg: --arg a=@data/in.bin\nkernel void k(global int *a) {}", "data/in.bin", "1234")
	wantBytes(t, open(t, path, launch.Flags{}).Args[0], []byte("1234"))
}

func TestBadRanges(t *testing.T) {
	const plain, required = "kernel void k() {}", "__attribute__((reqd_work_group_size(8,1,1))) kernel void k() {}"
	for _, c := range []struct {
		source string
		flags  launch.Flags
		want   string
	}{
		{plain, launch.Flags{Global: "60", Local: "32"}, "does not divide"},
		{plain, launch.Flags{Global: "64", Local: "8,8"}, "does not divide"},
		{plain, launch.Flags{Global: "0"}, "at least 1"},
		{plain, launch.Flags{Global: "1,1,1,1"}, "one to three"},
		{plain, launch.Flags{Global: "512x512"}, "512,512"},
		{plain, launch.Flags{Global: "4294967296,4294967296"}, "limit"},
		{plain, launch.Flags{Local: "512"}, "device's 256"},
		{plain, launch.Flags{Local: "4294967296,4294967296"}, "limit"},
		{plain, launch.Flags{Kernel: "other"}, "it has k"},
		{required, launch.Flags{Local: "4"}, "reqd_work_group_size"},
		{"void f() {}", launch.Flags{}, "no kernel"},
	} {
		_, err := fromText(c.source, c.flags)
		wantError(t, err, c.want)
	}
}

func TestReloadKeepsTheKernelAndChangedArguments(t *testing.T) {
	path := folder(t, "k.cl", "kernel void k(int n) {}")
	l, err := open(t, path, launch.Flags{}).WithArg("n=5")
	must(t, err)
	must(t, os.WriteFile(path, []byte("kernel void added() {} kernel void k(float x, long n) {}"), 0o644))
	l, err = resolve(l.Request().Reload())
	must(t, err)
	wantBytes(t, l.Args[1], pack(int64(5)))
}

func TestWorkItemsAreRankedByGlobalID(t *testing.T) {
	l, err := fromText("kernel void k() {}", launch.Flags{Global: "6,4,2", Local: "3,2,1", Offset: "10,20"})
	must(t, err)
	if item := l.WorkItem(47); item.Global != [3]uint64{15, 23, 1} || item.Group != [3]uint64{1, 1, 1} || item.Local != [3]uint64{2, 1, 0} {
		t.Errorf("the last work-item is %+v", item)
	}
	for rank := range l.Items() {
		if id := l.WorkItem(rank).Global; !l.Contains(id) || l.Linear(id) != rank {
			t.Errorf("work-item %d has the id %v", rank, id)
		}
	}
}

func TestWordsSurviveQuoting(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		words := rapid.SliceOf(rapid.StringOf(rapid.RuneFrom([]rune("a '\"\\\n$[=é")))).Draw(t, "words")
		if got, err := shell.Split(shell.Join(words)); err != nil || !slices.Equal(got, words) {
			t.Fatalf("got %q, %v", got, err)
		}
	})
}
