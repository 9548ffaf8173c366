package cl

import (
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/cldbg/cldbg/device"
)

// Build options that speak to the worker. As options they are part of every cache's key, the driver's own included.
const (
	// SafeBuild switches off the parts of a driver's compiler that are known to be wrong.
	SafeBuild = "-DCLDBG_SAFE_BUILD"
	// QuickBuild has a program compiled once for all launches, where a driver would compile it for each and again for its binary.
	QuickBuild = "-DCLDBG_QUICK_BUILD"
)

func hasOption(options, option string) bool { return slices.Contains(strings.Fields(options), option) }

// compilesAtLaunch reports whether a launch of a program needs more compiling than its binary does.
func compilesAtLaunch(d Device, options string) bool {
	return d.Quirks().Has(device.CompilesAtLaunch) && !hasOption(options, QuickBuild)
}

// An environment lends the worker's variables to one program at a time. PoCL reads them
// when it compiles for a group size, which is at a launch, or when it is asked for a binary.
type environment struct{ mu sync.Mutex }

// enter sets the variables for a program with these options, and any more, until leave is called.
func (e *environment) enter(d Device, options string, more ...map[string]string) (leave func()) {
	if !d.Quirks().Has(device.CompilesAtLaunch) {
		return func() {}
	}
	e.mu.Lock()
	if hasOption(options, SafeBuild) {
		more = append(more, device.SafeSettings())
	}
	if hasOption(options, QuickBuild) {
		more = append(more, device.QuickSettings())
	}
	undo := []func(){}
	for _, settings := range more {
		for name, value := range settings {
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
