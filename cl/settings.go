package cl

import (
	"os"
	"slices"
	"strings"
	"sync"
)

// SafeBuild is a build option that has the worker switch off the parts of a driver's compiler that
// are known to be wrong. As an option it is part of every cache's key, the driver's own included.
const SafeBuild = "-DCLDBG_SAFE_BUILD"

// safeSettings returns the environment of a safe build.
func safeSettings() map[string]string {
	// PoCL 7 repeats a load after a barrier instead of keeping its result, although the memory may have changed.
	settings := map[string]string{"POCL_PREGION_VALUE_REMAT": "0"}
	// Its other methods share some private variables among the work-items of a group.
	if os.Getenv("POCL_WORK_GROUP_METHOD") != "" {
		settings["POCL_WORK_GROUP_METHOD"] = "loopvec"
	}
	return settings
}

// An environment lends the worker's variables to one program at a time. PoCL reads them
// when it compiles for a group size, which is at a launch, or when it is asked for a binary.
type environment struct{ mu sync.Mutex }

// enter sets the variables for a program with these options, until leave is called.
func (e *environment) enter(device Device, options string) (leave func()) {
	if !device.IsPoCL() {
		return func() {}
	}
	e.mu.Lock()
	undo := []func(){}
	if slices.Contains(strings.Fields(options), SafeBuild) {
		for name, value := range safeSettings() {
			undo = append(undo, setVariable(name, value))
		}
	}
	return func() {
		for _, restore := range undo {
			restore()
		}
		e.mu.Unlock()
	}
}

// setVariable sets a variable whose name is valid, so that neither that nor restoring it can fail.
func setVariable(name, value string) (restore func()) {
	old, had := os.LookupEnv(name)
	_ = os.Setenv(name, value)
	if had {
		return func() { _ = os.Setenv(name, old) }
	}
	return func() { _ = os.Unsetenv(name) }
}

// driverSettings returns the variables through which a user may change how a driver builds.
func driverSettings() []string {
	prefixes := []string{"POCL_", "AMD_OCL_", "CL_CONFIG_", "IGC_", "RUSTICL_", "OCLGRIND_"}
	settings := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		isDrivers := slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(variable, prefix) })
		return !isDrivers || strings.HasPrefix(variable, driverCacheVariable+"=")
	})
	slices.Sort(settings)
	return settings
}
