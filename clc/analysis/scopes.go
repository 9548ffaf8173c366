package analysis

import (
	"github.com/cldbg/cldbg/clc/builtin"
	"github.com/cldbg/cldbg/clc/eval"
	"github.com/cldbg/cldbg/clc/ir"
)

// Scope is the set of work-items for which an atomic, a fence or a barrier holds.
type Scope uint8

// The scopes, from the narrowest. A launch has one device, so none is wider.
const (
	ItemScope Scope = iota
	SubGroupScope
	GroupScope
	DeviceScope
)

func (s Scope) String() string {
	return "memory_scope_" + [...]string{"work_item", "sub_group", "work_group", "device"}[s]
}

// ScopeOf returns the scope that a call names. It is the device if there is none, or if it is not known.
func ScopeOf(call *ir.Builtin) (scope Scope, known bool) {
	at := call.ScopeArg()
	if at < 0 {
		return DeviceScope, true
	}
	value, err := eval.Int(call.Args[at])
	if narrow, ok := map[int64]Scope{0: ItemScope, 1: GroupScope, 4: SubGroupScope}[value]; ok && err == nil {
		return narrow, true
	}
	return DeviceScope, err == nil
}

// Reaches reports whether a call is sure to hold for all work-items of a scope.
func Reaches(call *ir.Builtin, least Scope) bool {
	scope, known := ScopeOf(call)
	return known && scope >= least
}

// Order is a memory order, with the value that the language's constant has.
type Order int64

// The orders that the checks tell apart.
const (
	Relaxed    Order = 0
	Release    Order = 3
	Sequential Order = 5
)

// Releases reports whether the order keeps earlier accesses before the call.
func (o Order) Releases() bool { return o >= Release }

// OrderOf returns the order of an atomic or a fence: of a comparison, on success. One that is not known is the strongest.
func OrderOf(call *ir.Builtin) Order {
	if at := call.OrderArg(); at >= 0 {
		if value, err := eval.Int(call.Args[at]); err == nil {
			return Order(value)
		}
	} else if call.Class == builtin.Atomic && (!call.Args[0].Type().Elem.Atomic || call.Op == builtin.AtomicInit) {
		return Relaxed
	}
	return Sequential
}
