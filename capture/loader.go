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
func preferLayers(loaders []string, folder string) []string {
	hidden := false
	for _, path := range loaders {
		code, err := os.ReadFile(path)
		switch {
		case err != nil:
		case !bytes.Contains(code, []byte("OPENCL_LAYERS")):
			hidden = true
		case hidden && os.Symlink(path, filepath.Join(folder, loaderName)) == nil:
			dirs := append([]string{folder}, filepath.SplitList(os.Getenv("LD_LIBRARY_PATH"))...)
			return []string{"LD_LIBRARY_PATH=" + strings.Join(dirs, string(filepath.ListSeparator))}
		default:
			return nil
		}
	}
	return nil
}
