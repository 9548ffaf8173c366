package session

import (
	"context"
	"strings"

	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
)

// Whatis spells the type of an expression or function, or of a type name with one typedef removed.
func (s *Session) Whatis(text string) (string, error) {
	return s.spellType(text, (*types.Type).String)
}

// Ptype is Whatis with typedefs resolved and records written out.
func (s *Session) Ptype(text string) (string, error) {
	return s.spellType(text, (*types.Type).Expand)
}

func (s *Session) spellType(text string, spell func(*types.Type) string) (string, error) {
	return look(context.Background(), s, func() (string, error) {
		if t, err := s.run.runner.Program.TypeName(text, s.scope()); err == nil {
			return spell(t.Resolved()), nil
		}
		e, err := s.check(text, s.scope())
		if err == nil {
			return spell(e.Type()), nil
		}
		if f := s.function(strings.TrimSpace(text)); f != nil {
			return Prototype(f, ""), nil
		}
		return "", err
	})
}

// function returns the first of the program's functions that has a name, or nil.
func (s *Session) function(name string) *ir.Func {
	for _, f := range s.run.runner.Program.Unit.Funcs {
		if f.Name == name {
			return f
		}
	}
	return nil
}

// Prototype declares name as a function of f's type. With no name, it spells the type.
func Prototype(f *ir.Func, name string) string {
	params := []string{"void"}
	for i, param := range f.Params {
		params = append(params[:i], param.Type.String())
	}
	return f.Result.Declare(name + "(" + strings.Join(params, ", ") + ")")
}
