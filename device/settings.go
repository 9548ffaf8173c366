package device

import (
	"fmt"
	"os"
	"slices"
	"strings"
)

// CacheVariable names the folder in which PoCL compiles. It hides its devices if it cannot write there.
const CacheVariable = "POCL_CACHE_DIR"

// SafeSettings returns the variables that switch off what is known to be wrong in a driver's compiler.
func SafeSettings() map[string]string {
	// PoCL 7 repeats a load after a barrier instead of keeping its result, although the memory may have changed.
	settings := map[string]string{"POCL_PREGION_VALUE_REMAT": "0"}
	// Its other methods share some private variables among the work-items of a group.
	if os.Getenv("POCL_WORK_GROUP_METHOD") != "" {
		settings["POCL_WORK_GROUP_METHOD"] = "loopvec"
	}
	return settings
}

// QuickSettings returns the variables that have PoCL run the code that it compiles for a binary, which suits any launch.
func QuickSettings() map[string]string {
	return map[string]string{"POCL_WORK_GROUP_SPECIALIZATION": "0"}
}

// LaunchSettings returns the variables that have PoCL also compile for a launch when it is asked for a binary. It keeps the result in its cache.
func LaunchSettings(global, local, offset [3]uint64) map[string]string {
	const smallGrid = 65535
	kind := fmt.Sprintf("%d-%d-%d", max(local[0], 1), max(local[1], 1), max(local[2], 1))
	if offset == [3]uint64{} {
		kind += "-goffs0"
	}
	if max(global[0], global[1]) < smallGrid {
		kind += "-smallgrid"
	}
	return map[string]string{"POCL_BINARY_SPECIALIZE_WG": kind}
}

// UserSettings returns the variables of the environment that may change how a driver builds.
func UserSettings() []string {
	prefixes := []string{"POCL_", "AMD_OCL_", "CL_CONFIG_", "IGC_", "RUSTICL_", "OCLGRIND_"}
	settings := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		isDrivers := slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(variable, prefix) })
		return !isDrivers || strings.HasPrefix(variable, CacheVariable+"=")
	})
	slices.Sort(settings)
	return settings
}
