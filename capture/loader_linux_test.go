package capture

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func writeFiles(t *testing.T, texts map[string]string) {
	t.Helper()
	for path, text := range texts {
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func TestALoaderWithLayersComesFirst(t *testing.T) {
	t.Setenv("LD_LIBRARY_PATH", "/mine")
	dir, folder := t.TempDir(), t.TempDir()
	toolkit, system := filepath.Join(dir, "toolkit"), filepath.Join(dir, "system")
	writeFiles(t, map[string]string{toolkit: "clGetPlatformIDs", system: "clGetPlatformIDs OPENCL_LAYERS"})
	if env, err := preferLayers(libraries{loaderName: {filepath.Join(dir, "absent"), system, toolkit}}, folder); env != nil || err != nil {
		t.Errorf("the first loader has layers, but got %q, %v", env, err)
	}
	env, err := preferLayers(libraries{loaderName: {toolkit, system}}, folder)
	linked, _ := os.Readlink(filepath.Join(folder, loaderName))
	if want := []string{"LD_LIBRARY_PATH=" + folder + ":/mine"}; err != nil || !slices.Equal(env, want) || linked != system {
		t.Errorf("got %q, %v and a link to %q", env, err, linked)
	}
}

func TestAnotherLoaderListsTheSameDrivers(t *testing.T) {
	dir, folder := t.TempDir(), t.TempDir()
	t.Setenv("OCL_ICD_VENDORS", dir)
	pocl, link := filepath.Join(dir, "libpocl.so.2.12.0"), filepath.Join(dir, "libpocl.so.2")
	if err := os.Symlink(pocl, link); err != nil {
		t.Fatal(err)
	}
	t.Setenv("LD_LIBRARY_PATH", dir)
	t.Setenv("OCL_ICD_FILENAMES", "libpocl.so.2:libnvidia-opencl.so.1:/a/libintelocl.so:/b/libintelocl.so")
	toolkit, system := filepath.Join(dir, "toolkit"), filepath.Join(dir, "system")
	writeFiles(t, map[string]string{
		toolkit: "OCL_ICD_FILENAMES", system: "OCL_ICD_PLATFORM_SORT OPENCL_LAYERS",
		filepath.Join(dir, "pocl.icd"): pocl + "\n", pocl: "", filepath.Join(dir, "amd.icd"): "libamdocl64.so\n",
	})
	env, err := preferLayers(libraries{loaderName: {toolkit, system}}, folder)
	if err != nil || !slices.Contains(env, "OCL_ICD_PLATFORM_SORT=none") {
		t.Fatalf("got %q, %v", env, err)
	}
	for _, variable := range env {
		name, value, _ := strings.Cut(variable, "=")
		t.Setenv(name, value)
	}
	want := []string{pocl, "libnvidia-opencl.so.1", "/a/libintelocl.so", "/b/libintelocl.so", "libamdocl64.so"}
	if got := khronosDrivers(nil); !slices.Equal(got, want) || os.Getenv("OCL_ICD_FILENAMES") != "" {
		t.Errorf("the vendors' folder gives %q, want %q", got, want)
	}
}
