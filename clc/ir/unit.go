// Package ir is the checked tree: OpenCL C with every name resolved, every
// expression typed and every conversion spelled out. The checker builds it from
// the parsed tree, and nothing changes it afterwards.
package ir

import (
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/diag"
)

// Unit is one checked program.
type Unit struct {
	Files    []*diag.File // the main file first
	Version  int          // of OpenCL C, as 120, 200, 300 or 310
	Pragmas  []string     // each file-scope "OPENCL …" pragma in order, without "#pragma"
	Comments []Comment    // the "cldbg:" comments, in order
	Globals  []*Var       // program-scope variables, in order
	Funcs    []*Func      // functions with a body, in order
	Scope    *Scope       // the file scope, at its end

	Pointers *types.PointerFormats // of the device that it was checked for
}

// Comment is a comment addressed to cldbg.
type Comment struct {
	Pos  diag.Pos
	Text string // what follows "cldbg:", trimmed
}

// Func is a function. Overloads are different Funcs with one Name.
type Func struct {
	Name     string
	Pos      diag.Pos // of the name
	Kernel   bool
	Result   *types.Type
	Params   []*Var
	Locals   []*Var   // every variable declared in the body, in order
	Body     *Block   // nil if only declared, or if Err is set
	Err      error    // why the body could not be checked
	Text     string   // the definition, or else the prototype, after preprocessing: set with Err, and if another Text names it
	Verbatim *Func    // for a kernel that could not be checked: the same with Err and Text, which Body then only calls
	Braces   [2]int   // where the body's stand among the preprocessed tokens
	Attrs    []string // each attribute after preprocessing, such as "reqd_work_group_size(8,8,1)"
	Required [3]int   // from reqd_work_group_size, or zeros
}

// Var is a variable or parameter. Type.Space says where it lives.
type Var struct {
	Name    string
	Pos     diag.Pos
	Type    *types.Type // an array parameter is already a pointer
	Func    *Func       // nil at program scope
	Param   bool
	Static  bool // has one instance per program: program scope, static, or __constant
	Aligned int  // from an attribute, or 0
	Init    Expr // converted to Type, or nil
}

// Scope is an immutable list of what has been declared so far, innermost and
// latest first, so a statement holds exactly the names that it can see.
// An entry sets one of Var, Func, Type and Const.
type Scope struct {
	Outer *Scope
	Name  string // "struct T", "union T" or "enum T" for a tag
	Var   *Var
	Func  *Func
	Type  *types.Type
	Const *Const // an enumerator
}

// Kernels returns the unit's kernels, in order.
func (u *Unit) Kernels() []*Func {
	var kernels []*Func
	for _, f := range u.Funcs {
		if f.Kernel {
			kernels = append(kernels, f)
		}
	}
	return kernels
}
