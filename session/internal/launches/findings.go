package launches

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/history"
)

// Findings is a program's findings so far. Each is listed once, with the first launch known to have it,
// and keeps the number that it was given when it was found.
type Findings struct {
	all   []diag.Finding
	index map[site]int

	host          []diag.Finding // those that need no survey and are not listed yet, by launch
	hostIsAtFault bool           // one of them that is a fault has been listed
}

// site is the same for the same finding in two launches.
type site struct {
	kernel, pos string
	kind        diag.Kind
	rank        int // among the launch's findings that are otherwise the same
}

func sitesOf(findings []diag.Finding) []site {
	sites, seen := make([]site, len(findings)), map[site]int{}
	for i, f := range findings {
		at := site{kernel: f.Kernel, pos: f.Pos.String(), kind: f.Kind}
		sites[i] = at
		sites[i].rank = seen[at]
		seen[at]++
	}
	return sites
}

// add lists a launch's findings, and then the host's up to that launch.
func (f *Findings) add(launch uint64, found []diag.Finding) {
	if f.index == nil {
		f.index = map[site]int{}
	}
	for i, at := range sitesOf(found) {
		finding := found[i]
		finding.Launch = launch
		if known, ok := f.index[at]; !ok {
			f.index[at], f.all = len(f.all), append(f.all, finding)
		} else if launch < f.all[known].Launch {
			f.all[known] = finding
		}
	}
	for len(f.host) > 0 && f.host[0].Launch <= launch {
		f.listHost()
	}
}

func (f *Findings) listHost() {
	f.hostIsAtFault = f.hostIsAtFault || f.host[0].Kind != diag.Unchecked
	f.all, f.host = append(f.all, f.host[0]), f.host[1:]
}

// Complete lists what is left of the host's findings, once every launch has been checked.
func (f *Findings) Complete() {
	for len(f.host) > 0 {
		f.listHost()
	}
}

// All returns the findings, each as its first launch has it. The caller must not change them.
func (f *Findings) All() []diag.Finding { return f.all }

// In returns the findings, with a launch's own in place of the same ones of other launches, and the number of each of its own.
// Those that only a change in the debugger has brought about come last.
func (f *Findings) In(launch uint64, own []diag.Finding) (all []diag.Finding, numbers []int) {
	all = slices.Clone(f.all)
	for i, at := range sitesOf(own) {
		index, ok := f.index[at]
		if !ok {
			index, all = len(all), append(all, diag.Finding{})
		}
		all[index] = own[i]
		all[index].Launch = launch
		numbers = append(numbers, index+1)
	}
	return all, numbers
}

func unchecked(l *history.Launch, reason string) diag.Finding {
	return diag.Finding{
		Kind: diag.Unchecked, Severity: diag.SeverityWarning, Kernel: l.Kernel, Launch: l.Number,
		Message: fmt.Sprintf("launch %d, of %s, was not checked: %s", l.Number, l.Kernel, reason),
	}
}

// hostFindings returns the host's faults that concern the selected launches, and for each kernel the first selected launch that was not saved.
func hostFindings(config Config) []diag.Finding {
	// With --launch or --kernel, the history also has what led up to the selection.
	found := slices.DeleteFunc(config.History.Findings(), func(f diag.Finding) bool {
		c := config.History.Launch(f.Launch)
		return c != nil && (config.First != 0 || config.Flags.Kernel != "") && !config.Selects(c.Launch)
	})
	left := map[string]diag.Finding{}
	for _, c := range slices.Backward(config.History.Launches()) {
		if l := c.Launch; config.Selects(l) && l.File == "" {
			left[l.Kernel] = unchecked(l, cmp.Or(l.Missing, fmt.Sprintf("it was not saved; --launch %d takes it", l.Number)))
		}
	}
	found = slices.AppendSeq(found, maps.Values(left))
	slices.SortStableFunc(found, func(a, b diag.Finding) int { return cmp.Compare(a.Launch, b.Launch) })
	return found
}
