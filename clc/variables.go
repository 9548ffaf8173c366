package clc

import (
	"cmp"
	"slices"

	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/sema"
	"github.com/cldbg/cldbg/clc/types"
)

// Variable is a row of "cldbg types".
type Variable struct {
	Function     string `json:"function"` // "" at program scope
	Name         string `json:"name"`
	Line         int    `json:"line"`
	Type         string `json:"type"`
	Class        string `json:"class"` // scalar, vector, enum, pointer, array, struct, union, image, sampler or opaque
	AddressSpace string `json:"address_space"`
	Size         int    `json:"size"`
	Atomic       bool   `json:"atomic"`
}

// Variables lists the program-scope variables, then each function's parameters and variables.
func (p *Program) Variables() []Variable {
	all := slices.Clone(p.Unit.Globals)
	for _, f := range p.Unit.Funcs {
		all = append(append(all, f.Params...), cmp.Or(f.Verbatim, f).Locals...)
	}
	all = slices.DeleteFunc(all, func(v *ir.Var) bool { return v.Name == sema.FirstOperand })
	rows := make([]Variable, len(all))
	for i, v := range all {
		rows[i] = describe(v)
	}
	return rows
}

func describe(v *ir.Var) Variable {
	t := v.Type
	row := Variable{
		Name: v.Name, Line: int(v.Pos.Line), Type: t.In(types.Private).String(), Class: t.Kind.String(),
		AddressSpace: t.Space.String(), Size: t.Size(), Atomic: t.Atomic,
	}
	if v.Func != nil {
		row.Function = v.Func.Name
	}
	if t.Enum != nil {
		row.Class = "enum"
	} else if t.Kind <= types.Double {
		row.Class = "scalar"
	}
	return row
}
