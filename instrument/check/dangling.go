package check

import (
	"fmt"
	"strings"

	"github.com/cldbg/cldbg/clc/analysis"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/findings"
	"github.com/cldbg/cldbg/instrument/lower"
	"github.com/cldbg/cldbg/record"
)

var dangling = Check{
	Name: "dangling", Kinds: []diag.Kind{diag.DanglingPointer},
	Doc:    "An access to a private variable whose block or call has ended.",
	Attach: attachDangling,
}

// danglingCheck counts how often each variable that a pointer may outlive has ended. A pointer carries the count from when it was taken.
type danglingCheck struct {
	*lower.Kernel
	byName analysis.Set // those that even a pointer which keeps its object may outlive
	lives  map[analysis.Target]string
}

func attachDangling(k *lower.Kernel) {
	byName, loosely := analysis.Outlived(k.Facts)
	d := danglingCheck{k, byName, map[analysis.Target]string{}}
	var mortal []*record.Object
	for _, o := range k.Table.Objects[1:] {
		if k.Facts.Has(byName, o.Target) || k.Facts.Has(loosely, o.Target) {
			mortal, d.lives[o.Target] = append(mortal, o), fmt.Sprintf("c->ended%d", o.ID)
			k.Runtime.Field("uint ended%d;", o.ID)
		}
	}
	k.Runtime.Define("LIVES", len(mortal) > 0)
	if len(mortal) == 0 {
		return
	}
	k.On.Evaluated.Do(d.stamp)
	k.On.Guard.Do(d.guard)
	k.On.Expire.Do(func(v *ir.Var) { d.end(v) })
	k.On.Exit.Do(func(lower.Value) {
		for _, o := range mortal {
			if analysis.Owner(k.Facts, o.Target) == k.C.Func {
				d.end(o.Target)
			}
		}
	})
}

func (d danglingCheck) end(t analysis.Target) {
	if count := d.lives[t]; count != "" {
		d.C.Line("%s++;", count)
	}
}

func (d danglingCheck) stamp(e *lower.Evaluation) {
	address, ok := e.Expr.(*ir.Addr)
	if !ok || d.C.Static {
		return
	}
	var target analysis.Target
	switch root := analysis.Root(address.X).(type) {
	case *ir.VarRef:
		target = root.Var
	case *ir.Compound:
		target = root
	}
	count := d.lives[target]
	if count == "" {
		return
	}
	e.Value.Object = fmt.Sprintf("cldbg_in_life(%s, %s + 1)", e.Value.Object, count)
	// A pointer that has lost its object is taken to be the latest.
	if o := d.Table.ObjectOf(target); d.Objects.Shadows[o.ID].Registered {
		d.C.Line("%s.life = %s + 1;", d.Objects.Anywhere(o), count)
	}
}

func (d danglingCheck) guard(g *lower.Guard) {
	var stale []string
	for _, o := range d.Table.ObjectsIn(g.Targets) {
		if count := d.lives[o.Target]; count != "" && g.Pointer != "" && (g.Targets.Loose() || d.Facts.Has(d.byName, o.Target)) {
			stale = append(stale, fmt.Sprintf("%[1]s.id == %d && %[1]s.life <= %[3]s", g.Object, o.ID, count))
		}
	}
	if stale == nil {
		return
	}
	refuse(d.Kernel, g, diag.DanglingPointer, fmt.Sprintf("%s.life && (%s)", g.Object, strings.Join(stale, " || ")), func(o *record.Object, offset int64) string {
		ended := "its block has ended"
		if fn := analysis.Owner(d.Facts, o.Target); fn != nil && fn != d.Table.Kernel && fn != d.Table.FunctionOf(g.Node) {
			ended = "its life in " + fn.Name + " has ended"
		}
		return fmt.Sprintf("%s %s after %s", findings.Verb(g.Kind), findings.Element(o, offset), ended)
	})
}
