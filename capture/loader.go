package capture

import (
	"bytes"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

const loaderName = "libOpenCL.so.1"

// loaders returns the system's OpenCL loaders, in the order in which a program would find them.
func loaders(ctx context.Context) (paths []string) {
	for _, dir := range filepath.SplitList(os.Getenv("LD_LIBRARY_PATH")) {
		paths = append(paths, filepath.Join(dir, loaderName))
	}
	listed, _ := exec.CommandContext(ctx, "/sbin/ldconfig", "-p").Output() // without a list, the program's own loader stays
	for line := range strings.Lines(string(listed)) {
		if name, path, ok := strings.Cut(strings.TrimSpace(line), " => "); ok && strings.HasPrefix(name, loaderName+" ") && strings.Contains(name, "64") {
			paths = append(paths, path)
		}
	}
	return paths
}

// preferLayers returns the environment that gives a program a loader with layers, by a link in folder.
// The CUDA toolkit puts one without them ahead of the system's.
func preferLayers(loaders []string, folder string) ([]string, error) {
	var hidden []byte // the loader that the program would have had
	for _, path := range loaders {
		code, err := os.ReadFile(path)
		switch {
		case err != nil:
		case bytes.Contains(code, []byte("OPENCL_LAYERS")):
			if hidden == nil {
				return nil, nil
			}
			return swapLoader(path, folder, isOCLICD(code) && !isOCLICD(hidden))
		case hidden == nil:
			hidden = code
		}
	}
	return nil, nil
}

// isOCLICD tells ocl-icd from Khronos's loader, on which the vendors' are built.
func isOCLICD(code []byte) bool { return bytes.Contains(code, []byte("OCL_ICD_PLATFORM_SORT")) }

func swapLoader(path, folder string, fromKhronos bool) ([]string, error) {
	dirs := append([]string{folder}, filepath.SplitList(os.Getenv("LD_LIBRARY_PATH"))...)
	env := []string{"LD_LIBRARY_PATH=" + strings.Join(dirs, string(filepath.ListSeparator))}
	if err := os.Symlink(path, filepath.Join(folder, loaderName)); err != nil || !fromKhronos {
		return env, err
	}
	// ocl-icd would sort the platforms and lose those of OCL_ICD_FILENAMES, and the program pick another device.
	vendors := filepath.Join(folder, "vendors") + "/"
	env = append(env, "OCL_ICD_VENDORS="+vendors, "OCL_ICD_FILENAMES=", "OCL_ICD_PLATFORM_SORT=none")
	return env, writeVendors(vendors, khronosDrivers())
}
