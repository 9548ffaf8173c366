package capture

import (
	"bytes"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// Layers are a feature of the OpenCL loader. The CUDA toolkit puts a loader without them ahead of the
// system's. A program that would get such a one is given the first that has them.

const loaderName = "libOpenCL.so.1"

// libraries holds the paths in the dynamic linker's cache, by the library's name.
type libraries map[string][]string

func systemLibraries(ctx context.Context) libraries {
	cached := libraries{}
	listed, _ := exec.CommandContext(ctx, "/sbin/ldconfig", "-p").Output() // without a list, the program's own loader stays
	for line := range strings.Lines(string(listed)) {                      // NAME (libc6,x86-64) => PATH
		label, path, _ := strings.Cut(strings.TrimSpace(line), " => ")
		if name, machine, _ := strings.Cut(label, " "); strings.Contains(machine, "64") {
			cached[name] = append(cached[name], path)
		}
	}
	return cached
}

// find returns the files that a library's name may mean, in the dynamic linker's order.
func (l libraries) find(name string) (files []string) {
	paths := []string{name}
	if !strings.Contains(name, "/") {
		paths = nil
		for _, dir := range filepath.SplitList(os.Getenv("LD_LIBRARY_PATH")) {
			paths = append(paths, filepath.Join(dir, name))
		}
	}
	for _, path := range append(paths, l[name]...) {
		if file, err := filepath.EvalSymlinks(path); err == nil {
			files = append(files, file)
		}
	}
	return files
}

// obeys reports whether a loader reads an environment variable. It has no call that says so, but must hold the name.
func obeys(loader, variable string) bool {
	code, _ := os.ReadFile(loader) // one that cannot be read is of no use
	return bytes.Contains(code, []byte(variable))
}

// preferLayers returns the environment that gives a program a loader with layers, by a link in folder.
// It is empty if the program has one already, or if there is none.
func preferLayers(system libraries, folder string) ([]string, error) {
	loaders := system.find(loaderName)
	first := slices.IndexFunc(loaders, func(loader string) bool { return obeys(loader, "OPENCL_LAYERS") })
	if first <= 0 {
		return nil, nil
	}
	if err := os.Symlink(loaders[first], filepath.Join(folder, loaderName)); err != nil {
		return nil, err
	}
	dirs := append([]string{folder}, filepath.SplitList(os.Getenv("LD_LIBRARY_PATH"))...)
	env := []string{"LD_LIBRARY_PATH=" + strings.Join(dirs, string(filepath.ListSeparator))}
	if obeys(loaders[0], "OCL_ICD_PLATFORM_SORT") || !obeys(loaders[first], "OCL_ICD_PLATFORM_SORT") {
		return env, nil
	}
	// The new loader would sort the platforms and lose those of OCL_ICD_FILENAMES, and the program pick another device.
	vendors := filepath.Join(folder, "vendors") + "/"
	env = append(env, "OCL_ICD_VENDORS="+vendors, "OCL_ICD_FILENAMES=", "OCL_ICD_PLATFORM_SORT=none")
	return env, writeVendors(vendors, khronosDrivers(system))
}
