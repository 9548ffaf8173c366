package analysis

import (
	"strings"

	"github.com/cldbg/cldbg/clc/builtin"
	"github.com/cldbg/cldbg/clc/ir"
)

// Class is builtin.Class. This file serves only the callers that do not read ir.Builtin's own fields yet.
type Class = builtin.Class

// The classes.
const (
	Pure            = builtin.Pure
	WorkItem        = builtin.WorkItem
	Barrier         = builtin.Barrier
	Collective      = builtin.Collective
	AsyncCopy       = builtin.AsyncCopy
	Wait            = builtin.Wait
	SubGroupBarrier = builtin.SubGroupBarrier
	SubGroup        = builtin.SubGroup
	VectorLoad      = builtin.VectorLoad
	VectorStore     = builtin.VectorStore
	Atomic          = builtin.Atomic
	TwoResults      = builtin.TwoResults
	ImageRead       = builtin.ImageRead
	ImageWrite      = builtin.ImageWrite
	Printf          = builtin.Printf
	ToSpace         = builtin.ToSpace
	Prefetch        = builtin.Prefetch
	Other           = builtin.Other
)

// Classify returns call.Class.
func Classify(call *ir.Builtin) Class { return call.Class }

// AtomicOperation returns what an atomic does, such as "add".
func AtomicOperation(call *ir.Builtin) string { return strings.TrimPrefix(string(call.Op), "atomic_") }

// Overwrites returns call.Op.Overwrites().
func Overwrites(call *ir.Builtin) bool { return call.Op.Overwrites() }

// HasOperand returns call.Op.HasOperand().
func HasOperand(call *ir.Builtin) bool { return call.Op.HasOperand() }

// Compares returns call.Op.Compares().
func Compares(call *ir.Builtin) bool { return call.Op.Compares() }

// Reinterprets reports whether a call is as_uint or one of its kin.
func Reinterprets(call *ir.Builtin) bool { return call.Op == builtin.Reinterpret }
