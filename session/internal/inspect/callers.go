package inspect

// Names from other frames: FUNCTION::VARIABLE, and the kernel's buffers.

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/record"
	"github.com/cldbg/cldbg/replay"
)

// ErrOutOfScope says that a caller's variable does not exist in this call.
var ErrOutOfScope = errors.New("the caller has no such variable here")

var qualifiedOrQuoted = regexp.MustCompile(`(?:'(\w+)'|(\w+))::(\w+)|` + quoted)

// A resolver finds FUNCTION::VARIABLE.
type resolver func(function, name string) (*ir.Var, error)

// qualify gives each FUNCTION::VARIABLE in text a plain name, in a wider scope. The function may be spelled kernel.
func qualify(ev Evaluator, text string, scope *ir.Scope, resolve resolver) (_ string, _ *ir.Scope, err error) {
	text = qualifiedOrQuoted.ReplaceAllStringFunc(text, func(found string) string {
		match := qualifiedOrQuoted.FindStringSubmatch(found)
		function, name := match[1]+match[2], match[3]
		if name == "" {
			return found
		}
		if function == "kernel" {
			function = ev.Run.Launch.Kernel.Name
		}
		v, missing := resolve(function, name)
		scope, err = &ir.Scope{Outer: scope, Name: function + "__" + name, Var: v}, cmp.Or(err, missing)
		return scope.Name
	})
	return text, scope, err
}

// onStack resolves a name in a frame of the cursor.
func onStack(ev Evaluator) resolver {
	return func(function, name string) (*ir.Var, error) {
		frames := ev.Frames()
		i := slices.IndexFunc(frames, func(f replay.Frame) bool { return f.Func.Name == function })
		if i < 0 || !slices.Contains(ev.Run.Runner.Table.Funcs, frames[i].Func) {
			return nil, fmt.Errorf("no frame is currently executing in block %s", function)
		}
		return firstVariable([]*record.Point{frames[i].Point}, name)
	}
}

// above resolves a name in the function of a point or in one that calls it, whether or not the cursor is there.
func above(ev Evaluator, point *record.Point) resolver {
	return func(function, name string) (*ir.Var, error) {
		var current, others []*record.Point
		for _, p := range append(ev.Run.Runner.Table.CallsTo(point.Func), point) {
			switch {
			case p.Func.Name != function:
			case slices.ContainsFunc(ev.Frames(), func(f replay.Frame) bool { return f.Call == p }):
				current = append(current, p)
			default:
				others = append(others, p)
			}
		}
		if len(current)+len(others) == 0 {
			return nil, fmt.Errorf("%s does not call %s", function, point.Func.Name)
		}
		return firstVariable(append(current, others...), name)
	}
}

func firstVariable(points []*record.Point, name string) (*ir.Var, error) {
	for _, p := range points {
		if v := p.Variable(name); v != nil {
			return v, nil
		}
	}
	return nil, fmt.Errorf("no symbol %q in specified context", name)
}

// withBuffers adds to a scope the kernel's buffers, images and local arrays, under the names that are free in it.
func withBuffers(table *record.Table, scope *ir.Scope) *ir.Scope {
	taken := map[string]bool{}
	for _, entry := range []*ir.Scope{scope, table.Unit.Scope} {
		for ; entry != nil; entry = entry.Outer {
			taken[entry.Name] = true
		}
	}
	for _, o := range table.Objects[1:] {
		if o.Var != nil && (o.Arg >= 0 || o.Space == types.Local) && !taken[o.Name] {
			scope, taken[o.Name] = &ir.Scope{Outer: scope, Name: o.Name, Var: o.Var}, true
		}
	}
	return scope
}

// namesake returns the variable that stands for one of a caller's in a state.
func namesake(at *replay.State, v *ir.Var) (*ir.Var, error) {
	for _, f := range at.Frames {
		if f.Func == v.Func && f.Call != nil && f.Call.Namesake(v) != nil {
			return f.Call.Namesake(v), nil
		}
	}
	return nil, ErrOutOfScope
}
