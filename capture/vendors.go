package capture

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// khronosDrivers returns the drivers' files, each once, in the order in which Khronos's loader lists their platforms.
func khronosDrivers(system libraries) (drivers []string) {
	named := filepath.SplitList(os.Getenv("OCL_ICD_FILENAMES"))
	for _, path := range vendorFiles(cmp.Or(os.Getenv("OCL_ICD_VENDORS"), "/etc/OpenCL/vendors")) {
		library, _ := os.ReadFile(path) // the loader passes over what it cannot read
		named = append(named, strings.TrimSuffix(string(library), "\n"))
	}
	for _, library := range named {
		if found := system.find(library); library != "" && len(found) > 0 {
			library = found[0]
		}
		if library != "" && !slices.Contains(drivers, library) {
			drivers = append(drivers, library)
		}
	}
	return drivers
}

// vendorFiles returns a folder's .icd files in the order of the file system, which both loaders follow.
func vendorFiles(dir string) (paths []string) {
	folder, err := os.Open(dir)
	if err != nil {
		return nil
	}
	defer func() { _ = folder.Close() }()
	names, _ := folder.Readdirnames(0) // a loader, too, uses what it could read
	for _, name := range names {
		if filepath.Ext(name) == ".icd" {
			paths = append(paths, filepath.Join(dir, name))
		}
	}
	return paths
}

// writeVendors makes a folder from which a loader takes drivers in the given order.
func writeVendors(dir string, drivers []string) error {
	if err := os.Mkdir(dir, 0o700); err != nil {
		return err
	}
	for i := range drivers {
		if err := os.WriteFile(filepath.Join(dir, strconv.Itoa(i)+".icd"), nil, 0o600); err != nil {
			return err
		}
	}
	for i, path := range vendorFiles(dir) { // the file system has now chosen their order
		if err := os.WriteFile(path, []byte(drivers[i]+"\n"), 0o600); err != nil {
			return err
		}
	}
	return nil
}
