// Package lint finds faults that show in the source alone, with no device and no launch.
package lint

import (
	"cmp"
	"slices"

	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/diag"
)

// Rule finds one kind of fault. It sets inKernel or inFunction.
type Rule struct {
	Kind diag.Kind // scripts depend on the spelling
	Doc  string    // one sentence

	// BesideRun says that a run on the device neither settles the rule nor makes it beside the point.
	BesideRun bool

	inKernel   func(*kernel) []diag.Finding
	inFunction func(*function) []diag.Finding
	exempts    func(*kernel) bool // from inFunction; may be nil
}

// Rules lists the rules, in the order of the manual.
func Rules() []Rule {
	return []Rule{
		commaLiteral, integerDivision, doubleLiteral, printfFormat, typePunning, vectorTruth,
		conditionalBarrier, assertBeforeBarrier, singleWorkItemBarrier,
	}
}

func rulesBesideRun() []Rule {
	return slices.DeleteFunc(Rules(), func(r Rule) bool { return !r.BesideRun })
}

// KindsBesideRun lists the kinds that BesideRun can find.
func KindsBesideRun() (kinds []diag.Kind) {
	for _, rule := range rulesBesideRun() {
		kinds = append(kinds, rule.Kind)
	}
	return kinds
}

// Options adjust the rules.
type Options struct {
	AOCVersion int // of Intel's FPGA offline compiler, as 1600 for 16.0; 0 is taken as an old one
}

// Check returns the findings in the unit's kernels, in what they call, and in the other functions of its main file.
// They are all warnings, in source order: one per place and kind, less those that an "allow" comment accepts.
func Check(unit *ir.Unit, options Options) []diag.Finding {
	roots := unit.Kernels()
	for _, fn := range slices.Backward(unit.Funcs) { // callers first
		if !fn.Kernel && fn.Pos.File == unit.Files[0] {
			roots = append(roots, fn)
		}
	}
	return apply(Rules(), newProgram(unit, options), roots)
}

// BesideRun returns the findings that add to a run of one kernel, in the code that it reaches.
func BesideRun(unit *ir.Unit, kernel *ir.Func) []diag.Finding {
	return apply(rulesBesideRun(), newProgram(unit, Options{}), []*ir.Func{kernel})
}

func apply(rules []Rule, p *program, roots []*ir.Func) (findings []diag.Finding) {
	type job struct {
		kind diag.Kind
		fn   *function
	}
	done, allowances := map[job]bool{}, p.unit.Allowances()
	for _, root := range roots {
		if root.Body == nil || !root.Kernel && p.functions[root] != nil {
			continue
		}
		k := p.kernel(root)
		for _, rule := range rules {
			var found []diag.Finding
			if rule.inKernel != nil && root.Kernel {
				found = rule.inKernel(k)
			}
			if rule.inFunction != nil && (rule.exempts == nil || !rule.exempts(k)) {
				for _, fn := range k.reached {
					if !done[job{rule.Kind, fn}] {
						done[job{rule.Kind, fn}] = true
						found = append(found, rule.inFunction(fn)...)
					}
				}
			}
			for _, f := range found {
				f.Kind, f.Severity = rule.Kind, diag.SeverityWarning
				if root.Kernel {
					f.Kernel = root.Name
				}
				if !allowances.Allows(f.Kind, f.Pos) {
					findings = append(findings, f)
				}
			}
		}
	}
	return inSourceOrder(findings, p.unit.Files)
}

// inSourceOrder sorts findings, and keeps one for each place and kind.
func inSourceOrder(findings []diag.Finding, files []*diag.File) []diag.Finding {
	rank := map[*diag.File]int{}
	for i, file := range files {
		rank[file] = i
	}
	order := func(a, b diag.Finding) int {
		return cmp.Or(
			cmp.Compare(rank[a.Pos.File], rank[b.Pos.File]),
			cmp.Compare(a.Pos.Line, b.Pos.Line), cmp.Compare(a.Pos.Col, b.Pos.Col), cmp.Compare(a.Kind, b.Kind))
	}
	slices.SortStableFunc(findings, order)
	return slices.CompactFunc(findings, func(a, b diag.Finding) bool { return order(a, b) == 0 })
}
