package cl

import (
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/cldbg/cldbg/device"
)

// SafeBuild is a build option that has the worker switch off the parts of a driver's compiler that
// are known to be wrong. As an option it is part of every cache's key, the driver's own included.
const SafeBuild = "-DCLDBG_SAFE_BUILD"

// An environment lends the worker's variables to one program at a time. PoCL reads them
// when it compiles for a group size, which is at a launch, or when it is asked for a binary.
type environment struct{ mu sync.Mutex }

// enter sets the variables for a program with these options, until leave is called.
func (e *environment) enter(d Device, options string) (leave func()) {
	if !d.Quirks().Has(device.CompilesAtLaunch) {
		return func() {}
	}
	e.mu.Lock()
	undo := []func(){}
	if slices.Contains(strings.Fields(options), SafeBuild) {
		for name, value := range device.SafeSettings() {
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
