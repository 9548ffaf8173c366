package sema

import (
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/diag"
)

// scopes builds the ir's list of visible names, with an index that makes a lookup quick.
type scopes struct {
	scope   *ir.Scope
	names   map[string]*binding
	opened  []*ir.Scope // what scope was when each open block began
	outside []*ir.Scope // a finished program's names, for a debugger's expression

	shown, shownFor *ir.Scope // the latest result of scopeAt, and what scope was then
	shownAt         diag.Pos
}

// scopeAt returns the scope of a statement at pos. Statements share one only if
// no directive fits between them, so a scope also stands for one set of macros.
func (s *scopes) scopeAt(pos diag.Pos) *ir.Scope {
	if s.scope == nil {
		return nil
	}
	if gap := pos.Line - s.shownAt.Line; s.shownFor != s.scope || pos.File != s.shownAt.File || gap < 0 || gap > 1 {
		same := *s.scope
		s.shown, s.shownFor = &same, s.scope
	}
	s.shownAt = pos
	return s.shown
}

type binding struct {
	*ir.Scope
	pos    diag.Pos
	level  int
	hidden *binding
}

// level is 0 at file scope and 1 in a function's outermost block.
func (s *scopes) level() int { return len(s.opened) }

func (s *scopes) openScope() { s.opened = append(s.opened, s.scope) }

func (s *scopes) closeScope() {
	last := len(s.opened) - 1
	for ; s.scope != s.opened[last]; s.scope = s.scope.Outer {
		s.names[s.scope.Name] = s.names[s.scope.Name].hidden
	}
	s.opened = s.opened[:last]
}

func (s *scopes) bind(entry ir.Scope, pos diag.Pos) {
	entry.Outer = s.scope
	s.scope = &entry
	s.names[entry.Name] = &binding{&entry, pos, s.level(), s.names[entry.Name]}
}

// declare binds a name that must be new in the innermost block.
func (s *scopes) declare(entry ir.Scope, pos diag.Pos) {
	if old := s.inBlock(entry.Name); old != nil {
		redefined(entry.Name, pos, old.pos)
	}
	s.bind(entry, pos)
}

func redefined(name string, pos, first diag.Pos) {
	failSeeing(first, "the earlier one is here", diag.Errorf(pos, "redefinition of '%s'", name))
}

// inBlock returns what the innermost block has declared under name, or nil.
func (s *scopes) inBlock(name string) *binding {
	if b := s.names[name]; b != nil && b.level == s.level() {
		return b
	}
	return nil
}

func (s *scopes) lookup(name string) *ir.Scope {
	if b := s.names[name]; b != nil {
		return b.Scope
	}
	for _, entry := range s.outside {
		for ; entry != nil; entry = entry.Outer {
			if entry.Name == name {
				return entry
			}
		}
	}
	return nil
}

// visible yields every entry, innermost first.
func (s *scopes) visible(yield func(*ir.Scope) bool) {
	for _, entry := range append([]*ir.Scope{s.scope}, s.outside...) {
		for ; entry != nil; entry = entry.Outer {
			if !yield(entry) {
				return
			}
		}
	}
}
