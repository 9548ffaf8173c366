package capture

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestALoaderWithLayersComesFirst(t *testing.T) {
	t.Setenv("LD_LIBRARY_PATH", "/mine")
	dir, folder := t.TempDir(), t.TempDir()
	toolkit, system := filepath.Join(dir, "toolkit"), filepath.Join(dir, "system")
	for path, code := range map[string]string{toolkit: "clGetPlatformIDs", system: "clGetPlatformIDs OPENCL_LAYERS"} {
		if err := os.WriteFile(path, []byte(code), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if env := preferLayers([]string{filepath.Join(dir, "absent"), system, toolkit}, folder); env != nil {
		t.Errorf("the first loader has layers, but got %q", env)
	}
	env := preferLayers([]string{toolkit, system}, folder)
	linked, _ := os.Readlink(filepath.Join(folder, loaderName))
	if want := []string{"LD_LIBRARY_PATH=" + folder + ":/mine"}; !slices.Equal(env, want) || linked != system {
		t.Errorf("got %q and a link to %q", env, linked)
	}
}
