package cl

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"
)

// ownCache gives a test a cache folder of cldbg's own, and leaves the driver its usual one.
func ownCache(t *testing.T) string {
	usual, err := os.UserCacheDir()
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	t.Setenv("POCL_CACHE_DIR", filepath.Join(usual, "pocl", "kcache"))
	t.Setenv("XDG_CACHE_HOME", dir)
	return filepath.Join(dir, "cldbg")
}

const addN = "kernel void f(global int *a) { a[get_global_id(0)] += N; }"

// runKept runs addN in a new worker, and reports whether it had to compile the source.
func runKept(t *testing.T, options string, group uint64, want int32) (compiled bool) {
	t.Helper()
	c := connect(t, Config{KeepBinaries: true})
	a := holding(1, 1)
	run(t, c, Job{Source: addN, Options: options, Kernel: "f", Dims: 1, Global: [3]uint64{2}, Local: [3]uint64{group}, Args: []Arg{{Memory: a}}})
	expect(t, c, a, ints(want, want))
	c.binaries.wait() // however busy the machine is
	c.Finish(t.Context())
	return c.link.compiled.Load()
}

func TestBinariesServeLaterRuns(t *testing.T) {
	dir := filepath.Join(ownCache(t), "binaries")
	if !runKept(t, "-D N=2", 1, 3) {
		t.Fatal("the first run compiled nothing")
	}
	if runKept(t, "-D N=2", 1, 3) || runKept(t, "-D N=2", 2, 3) {
		t.Fatal("a later run compiled the source again")
	}

	files, _ := filepath.Glob(filepath.Join(dir, "*"))
	if len(files) != 1 {
		t.Fatalf("the cache holds %v, want one binary", files)
	}
	whole, _ := os.ReadFile(files[0])
	for name, data := range map[string][]byte{"cut": whole[:len(whole)/2], "another driver's": seal([]byte("not a binary of this driver, but long enough for a header"))} {
		if err := os.WriteFile(files[0], data, 0o600); err != nil {
			t.Fatal(err)
		}
		if !runKept(t, "-D N=2", 1, 3) || runKept(t, "-D N=2", 1, 3) {
			t.Errorf("a binary that is %s was not replaced", name)
		}
	}
	if !runKept(t, "-D N=5", 1, 6) {
		t.Error("other options got the same binary")
	}
}

func TestCacheDropsItsOldestFiles(t *testing.T) {
	dir := t.TempDir()
	for age, name := range []string{"new", "middle", "old"} {
		path := filepath.Join(dir, name)
		if err := os.WriteFile(path, make([]byte, 5000), 0o600); err != nil {
			t.Fatal(err)
		}
		if err := os.Chtimes(path, time.Time{}, time.Now().Add(-time.Duration(age)*time.Hour)); err != nil {
			t.Fatal(err)
		}
	}
	trimCache(dir, 12000)
	left, _ := filepath.Glob(filepath.Join(dir, "*"))
	if want := []string{filepath.Join(dir, "middle"), filepath.Join(dir, "new")}; !slices.Equal(left, want) {
		t.Errorf("left %v, want %v", left, want)
	}
}

func TestLastMacrosNeedNoDevice(t *testing.T) {
	ownCache(t)
	names := []string{"__OPENCL_VERSION__", "NOT_DEFINED"}
	c := connect(t, Config{})
	if last := c.LastDialect("", names); len(last.Macros) != 0 {
		t.Fatalf("a first run knows %v", last)
	}
	want, err := c.Dialect(t.Context(), "", names)
	if err != nil {
		t.Fatal(err)
	}
	_ = c.Close()
	if last := c.LastDialect("", names); len(last.Macros) != 1 || !last.Equal(want) {
		t.Errorf("got %v, want %v", last, want)
	}
}
