// Package instrument rewrites a checked kernel into the source that a device gets.
//
// It only puts the parts together. Package lower walks the tree and raises events, the checks in package check and
// one recorder from package recorder subscribe to them, and all of them write C through package emit.
// Package record reads what the result leaves on the device.
package instrument

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/cldbg/cldbg/clc"
	"github.com/cldbg/cldbg/clc/analysis"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/device"
	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/instrument/check"
	"github.com/cldbg/cldbg/instrument/lower"
	"github.com/cldbg/cldbg/instrument/recorder"
	"github.com/cldbg/cldbg/launch"
	"github.com/cldbg/cldbg/record"
)

// Plan is one way to rewrite a launch's kernel. Equal plans give equal source.
type Plan struct {
	Recorder recorder.Recorder // nil for the plain kernel, with no probes
	Launch   *launch.Launch
	Device   device.Profile
	Checks   []diag.Kind     // those to report, or nil for all
	Detail   record.Suspects // what to look into
	Edits    recorder.Edits
	Thrift   lower.Thrift
}

// Program is a kernel rewritten by one plan.
type Program = lower.Program

// Rewrite applies a plan to the table's kernel.
func Rewrite(table *record.Table, plan Plan) (*Program, error) {
	config := lower.Config{Device: plan.Device, Detail: plan.Detail, Thrift: plan.Thrift, Edited: len(plan.Edits) > 0}
	var probes []lower.Probe
	if plan.Recorder != nil {
		config.Goal, probes = plan.Recorder.Goal(plan.Launch, plan.Detail), append(check.Probes(), plan.Edits.Attach, plan.Recorder.Attach)
	}
	extras := analysis.Extras{Exprs: config.Questions, Changed: aliased(table, plan.Launch)}
	if err := cmp.Or(vet(config.Questions), plan.Edits.Extend(table, &extras)); err != nil {
		return nil, err
	}
	if len(extras.Exprs) > 0 || len(extras.Changed) > 0 {
		table = table.Extended(extras)
	}
	return lower.Lower(&record.Legend{Table: table, Launch: plan.Launch, Checks: plan.Checks}, config, probes...)
}

// vet says why one of the debugger's expressions cannot be compiled in, if so.
func vet(questions []ir.Expr) (err error) {
	for _, e := range questions {
		ir.Walk(e, func(n ir.Node) bool {
			switch n := n.(type) {
			case *ir.Assign, *ir.StmtExpr, *ir.Assert:
				err = diag.Errorf(diag.Pos{}, "%s runs in every work-item, so it cannot change anything", ir.Text(e))
			case *ir.Extern:
				err = diag.Errorf(diag.Pos{}, "%s is not known on the device", n.Name)
			}
			return err == nil
		})
	}
	return err
}

// aliased returns the arguments that change because the kernel writes to another that shares their memory.
func aliased(table *record.Table, l *launch.Launch) (changed []analysis.Target) {
	for i, arg := range l.Args {
		for j, other := range l.Args {
			if i != j && arg.Memory != nil && arg.Memory == other.Memory && table.Buffer(other.Param).Written {
				changed = append(changed, analysis.Buffer{Param: arg.Param})
			}
		}
	}
	return changed
}

// Original returns the user's own text as a program. Its asserts are evaluated and cannot fail.
func Original(program *clc.Program, table *record.Table, l *launch.Launch) *Program {
	var b strings.Builder
	for _, name := range []string{"assert", "assert_r", "assert_r0"} {
		if !program.Defines(name) {
			fmt.Fprintf(&b, "#define %s(c) ((void)(c))\n", name)
		}
	}
	b.WriteString(program.Text(func(fn *ir.Func) bool { return slices.Contains(table.Funcs, fn) }))
	return &Program{Legend: &record.Legend{Table: table, Launch: l}, Source: b.String(), Kernel: table.Kernel.Name}
}
