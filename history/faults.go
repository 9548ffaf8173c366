package history

import (
	"cmp"
	"fmt"
	"os"
	"slices"

	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/launch"
)

// A Fault is what is wrong with a command, apart from what its kernel does.
type Fault struct {
	Kind     diag.Kind     `json:"kind"`
	Severity diag.Severity `json:"severity"`
	Message  string        `json:"message"`
	Subject  string        `json:"subject,omitempty"` // tells it from other faults of that call, whatever the numbers
	Notes    []Note        `json:"notes,omitempty"`

	// What it concerns, if the command is not a launch itself.
	Kernel string `json:"kernel,omitempty"`
	Launch uint64 `json:"launch,omitempty"`
}

// A Note says what happened at another site.
type Note struct {
	Site Site   `json:"site,omitempty"`
	What string `json:"what"`
}

// Diag returns the note at the innermost call whose line is known.
func (n Note) Diag() diag.Note {
	note := diag.Note{Message: fmt.Sprintf("%s in %s", n.What, n.Site)}
	if i := slices.IndexFunc(n.Site, func(f Frame) bool { return f.File != "" }); i >= 0 {
		note.Pos = diag.Pos{File: diag.NewFile(n.Site[i].File, readSource(n.Site[i].File)), Line: int32(n.Site[i].Line)}
	}
	return note
}

// readSource returns a file of the host's, or nothing if it is not here.
func readSource(path string) []byte {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > launch.MaxSource {
		return nil
	}
	text, _ := os.ReadFile(path)
	return text
}

// Finding returns one of the command's faults, placed at its call in the host.
func (c *Command) Finding(fault Fault) diag.Finding {
	called := Note{c.Site, c.Call + " was called"}.Diag()
	f := diag.Finding{
		Kind: fault.Kind, Severity: fault.Severity, Message: fault.Message, Kernel: fault.Kernel, Launch: fault.Launch,
		Pos: called.Pos, Related: []diag.Note{{Message: called.Message}},
	}
	if c.Launch != nil {
		f.Kernel, f.Launch = c.Launch.Kernel, c.Launch.Number
	}
	if len(c.Site) > 0 {
		f.Function = c.Site[0].Function
	}
	for _, note := range fault.Notes {
		f.Related = append(f.Related, note.Diag())
	}
	return f
}

// Key is the same for each time that a program repeats one of the command's faults.
func (c *Command) Key(fault Fault) string {
	if c.Launch != nil {
		fault.Kernel = c.Launch.Kernel
	}
	return fmt.Sprintln(c.Call, c.Site, fault.Kind, fault.Kernel, fault.Subject)
}

// Findings returns the faults of the host, each once. One that concerns no launch is given the next, or else the last.
func (p *Program) Findings() (all []diag.Finding) {
	said := map[string]bool{}
	var last uint64
	placed := 0
	place := func() {
		for ; placed < len(all); placed++ {
			all[placed].Launch = cmp.Or(all[placed].Launch, last)
		}
	}
	for _, c := range p.Commands {
		for _, fault := range c.Faults {
			if key := c.Key(fault); !said[key] {
				said[key], all = true, append(all, c.Finding(fault))
			}
		}
		if c.Launch != nil {
			last = c.Launch.Number
			place()
		}
	}
	place()
	return all
}
