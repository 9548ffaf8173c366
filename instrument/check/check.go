// Package check holds the checks. Each is one value in one file, with its probes, if it has any, in a .cl of the same name.
//
// A check subscribes to the events of package lower. At one of them it numbers a site, with a function that
// describes a failure there, and writes the code that tests and reports it. It owns whatever else it needs:
// its state, its shadow memory, its fields of the context, its macros, its parameters and its suspects.
//
// Every check is attached to every kernel that has probes, since its guards also keep a wrong kernel from doing harm.
// The sites of one that was not selected are silent.
package check

import (
	"embed"

	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/instrument/lower"
	"github.com/cldbg/cldbg/record"
)

// A Check finds one sort of bug.
type Check struct {
	Name   string
	Kinds  []diag.Kind // of its findings
	Doc    string
	Attach lower.Probe
}

// All returns the checks, in the order in which they get each event.
func All() []Check {
	return []Check{
		uninitialized,
		dataRace,
		nan,
		dangling,
		invalidArgument,
		bounds,
		misaligned,
		accessMode,
		aliasing,
		overflow,
		conversion,
		shift,
		division,
		assert,
		barrier,
		asyncCopy,
		endlessLoop,
	}
}

// Probes returns the probes of all checks, after what several of them share.
func Probes() []lower.Probe {
	probes := []lower.Probe{followResults}
	for _, c := range All() {
		probes = append(probes, c.Attach)
	}
	return probes
}

//go:embed *.cl
var sources embed.FS

func source(name string) string {
	text, _ := sources.ReadFile(name + ".cl") // embedded above
	return string(text)
}

// says returns the Describe of a site whose failures all read alike.
func says(message string) func(record.Failure) record.Description {
	return func(record.Failure) record.Description { return record.Description{Message: message} }
}
