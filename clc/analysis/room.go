package analysis

import (
	"math"

	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
)

// Room returns how many bytes from a pointer on are sure to lie inside its object, and inside any member that confines it.
func (r *Ranges) Room(pointer ir.Expr) int64 {
	switch e := pointer.(type) {
	case *ir.Addr:
		return r.roomAt(e.X)
	case *ir.Convert:
		if e.X.Type().Kind == types.Pointer {
			return r.Room(e.X)
		}
	case *ir.Binary:
		if e.Op == "+" {
			return r.RoomAfter(r.Room(e.X), e.Y, e.Type().Elem.Size())
		}
	case *ir.Load:
		if v := loadedVar(e); v != nil && r.fixed(v) {
			return r.roomIn(v)
		}
	}
	return 0
}

// RoomAfter returns what is sure to be left of room after skipping index elements of a size.
func (r *Ranges) RoomAfter(room int64, index ir.Expr, size int) int64 {
	if found, ok := r.Of(index); ok && found.Min >= 0 && found.Max <= room/int64(max(size, 1)) {
		return room - found.Max*int64(size)
	}
	return 0
}

func (r *Ranges) roomAt(lvalue ir.Expr) int64 {
	switch e := lvalue.(type) {
	case *ir.VarRef, *ir.String:
		return int64(e.Type().Size())
	case *ir.Deref:
		return r.Room(e.X)
	case *ir.Member:
		room := max(r.roomAt(e.X)-int64(e.Field.Offset), 0)
		if Confinement(e) != nil {
			return min(room, int64(e.Type().Size()))
		}
		return room
	case *ir.Index:
		if e.X.Type().Kind == types.Pointer {
			return r.RoomAfter(r.Room(e.X), e.Index, e.Type().Size())
		}
		return r.RoomAfter(r.roomAt(e.X), e.Index, e.Type().Size())
	}
	return 0
}

// roomIn returns the least room of the pointers that a variable starts with, in any call.
func (r *Ranges) roomIn(v *ir.Var) int64 {
	if room, known := r.rooms[v]; known {
		return room
	}
	r.rooms[v] = 0 // in case it names itself
	if len(r.starts[v]) == 0 || !v.Param && r.jumpy[v.Func] {
		return 0
	}
	room := int64(math.MaxInt64)
	for _, start := range r.starts[v] {
		room = min(room, r.Room(start))
	}
	r.rooms[v] = room
	return room
}

// offsetOf bounds the offset of an element or member of a variable, or of what a fixed parameter points to.
func (r *Ranges) offsetOf(lvalue ir.Expr) (Range, bool) {
	switch e := lvalue.(type) {
	case *ir.VarRef:
		return exactly(0), true
	case *ir.Member:
		outer, ok := r.offsetOf(e.X)
		return outer.plus(exactly(int64(e.Field.Offset))), ok
	case *ir.Index:
		outer, ok := exactly(0), r.Parameter(e.X) != nil
		if e.X.Type().Kind == types.Array {
			outer, ok = r.offsetOf(e.X)
		}
		index, known := r.Of(e.Index)
		return outer.plus(index.times(exactly(int64(e.Type().Size())))), ok && known
	}
	return Range{}, false
}

// BaseOf returns the parameter that an lvalue's or a pointer's address is plainly computed from, or nil.
func (r *Ranges) BaseOf(e ir.Expr) *ir.Var {
	const depth = 64 // a variable may name itself
	for range depth {
		switch n := Root(r.definition(e)).(type) {
		case *ir.Deref:
			e = n.X
		case *ir.Index:
			e = n.X
		case *ir.Addr:
			e = n.X
		case *ir.Binary:
			if n.Op == "," {
				return nil
			}
			e = n.X
		case *ir.Assign:
			if n.Op == "" {
				return nil
			}
			e = &ir.Load{X: n.X}
		default:
			if v := loadedVar(n); v != nil && v.Param && r.facts.InRegister(v) && !r.reassigned[v] {
				return v
			}
			return nil
		}
	}
	return nil
}
