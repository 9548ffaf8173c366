package lower

import (
	"fmt"

	"github.com/cldbg/cldbg/clc/analysis"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/record"
)

// Spoils is the ways in which faults have replaced a work-item's values. They suppress the later faults that may only follow.
type Spoils int

// The ways to spoil.
const (
	SpoilsMemory    Spoils = 1 << iota // an access was refused
	SpoilsUnset                        // an unset value was used
	SpoilsResult                       // an operation was given another operand
	spoilerReported                    // and one of those faults is a finding
)

// maxStrays is how many bad accesses a work-item may make before it is stopped.
const maxStrays = 1 << 16

// Faults numbers the sites at which checks can fail, and knows which failures may follow from others.
type Faults struct {
	*Unit
	marks     *Marks
	index     map[siteKey]*record.Site
	spoilable *analysis.Flow
	spoiling  *analysis.Uniformity // in a detailed survey: what an earlier fault may have a say in
}

type siteKey struct {
	node ir.Node
	kind diag.Kind
	role any
}

func (f *Faults) link(r *Runtime) {
	r.Include(source("faults"), "uint operand;")
	r.Limit("STRAYS", fmt.Sprintf("the rest of a work-item that was stopped after %d bad accesses", maxStrays))
	r.Limit("SUPPRESSED", "faults that may only follow from an earlier one, which is allowed or was not selected")
	r.DefineAll(map[string]any{
		"SPOILED_MEMORY": SpoilsMemory, "SPOILED_UNSET": SpoilsUnset, "SPOILER_REPORTED": spoilerReported, "MAX_STRAYS": maxStrays,
	})
}

func (f *Faults) analyze() {
	f.spoilable = f.Facts.Spoilable()
	if f.Detailed() {
		f.spoiling = f.Facts.Spoiling(f.marks.flow)
	}
}

// Site numbers a check of s.Node, once for each kind and role. Its ID is record.Silent if it is not to be reported.
func (f *Faults) Site(role any, s record.Site) *record.Site {
	if f.Allowed.Allows(s.Kind, ir.PosOf(s.Node, f.C.Pos)) {
		s.ID = record.Silent
		return &s
	}
	return f.SiteEvenIfAllowed(role, s)
}

// SiteEvenIfAllowed is for a check that can only tell afterwards whether the source allows a failure.
func (f *Faults) SiteEvenIfAllowed(role any, s record.Site) *record.Site {
	if f.Reporting == Ignores || !f.Selects(s.Kind) {
		s.ID = record.Silent
		return &s
	}
	key := siteKey{s.Node, s.Kind, role}
	if f.index[key] == nil {
		s.ID, s.Pos, s.Func = len(f.Sites), ir.PosOf(s.Node, f.C.Pos), f.C.Func
		f.index[key], f.Sites = &s, append(f.Sites, &s)
	}
	return f.index[key]
}

// Suppressors returns the earlier faults that may be the real cause of one that depends on exprs.
func (f *Faults) Suppressors(exprs ...ir.Expr) (mask Spoils) {
	for _, e := range exprs {
		if e != nil && f.spoilable.Carries(e) {
			mask |= SpoilsMemory | SpoilsUnset | SpoilsResult
		} else if e != nil && f.marks.flow != nil && f.marks.flow.Carries(e) {
			mask |= SpoilsUnset
		}
	}
	return mask
}

// Unspoilable reports whether no earlier fault can have a say in whether a node runs, or in an expression of it.
func (f *Faults) Unspoilable(node ir.Node, e ir.Expr) bool {
	return f.spoiling != nil && f.spoiling.Divider(node) == nil && !f.spoiling.Varies(e)
}

// Report returns the statement that reports a failure with its two words, unless what the site depends on was spoiled.
func (f *Faults) Report(s *record.Site, spoils Spoils, a, b string) string {
	return fmt.Sprintf("cldbg_fault(c, %d, %d, %d, %s, %s, 0);", s.ID, f.Suppressors(s.Depends...), spoils, a, b)
}
