package sema

import (
	"slices"
	"strings"

	"github.com/cldbg/cldbg/clc/syntax"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/diag"
)

// typeChecker builds the types that specifiers and declarators name.
type typeChecker struct{ *checker }

// Limits on types.
const (
	MaxObjectSize = 1 << 40 // in bytes
	MaxMembers    = 4096    // of one struct or union
	MaxTypeDepth  = 64      // pointers and arrays in one type
)

// specified is what a declaration's specifiers say.
type specified struct {
	*syntax.Specifiers
	base  *types.Type
	attrs attributes
}

func (c *typeChecker) typeName(name *syntax.TypeName) *types.Type {
	t, _ := c.objectType(c.specifiers(name.Specifiers), name.Declarator)
	return t
}

func (c *typeChecker) specifiers(s *syntax.Specifiers) specified {
	pos := c.pos(s.Pos.Offset)
	var t *types.Type
	switch spec := s.Type.(type) {
	case *syntax.Name:
		t = c.namedType(spec)
	case *syntax.Record:
		t = c.record(spec)
	case *syntax.Enum:
		t = c.enum(spec)
	case *syntax.Typeof:
		t = c.typeof(spec)
	default:
		t = basicType(s.Basic, pos)
		if c.debugging() && s.Has("unsigned") {
			t = c.amend(t, func(t *types.Type) { t.Name = "unsigned " + t.Kind.Signed().String() }) // as GDB echoes it
		}
	}
	for _, words := range [][]string{s.Before.Words, s.Basic, s.After.Words} {
		t = c.qualify(t, words, pos)
	}
	if s.Has("pipe") {
		t = &types.Type{Kind: types.Opaque, Builtin: pipePrefix + t.Unqualified().String()}
	}
	var attrs attributes
	for _, m := range []*syntax.Modifiers{&s.Before, &s.After} {
		c.attributes(&attrs, m.Attrs)
		for _, arg := range m.Alignas {
			attrs.aligned = max(attrs.aligned, c.alignment(arg))
		}
	}
	return specified{s, t, attrs}
}

const pipePrefix = "pipe "

func (c *typeChecker) namedType(name *syntax.Name) *types.Type {
	entry := c.lookup(name.Text)
	if entry != nil && entry.Type != nil {
		return entry.Type
	}
	t := types.Lookup(name.Text)
	if t == nil {
		c.undeclared("type", name.Text, c.pos(name.Pos.Offset))
	}
	return t
}

// basicType reads words such as "unsigned long int", in any order. No words at all mean int.
func basicType(words []string, pos diag.Pos) *types.Type {
	var size, sign []string
	for _, word := range words {
		switch word {
		case "signed", "unsigned":
			sign = append(sign, word)
		case "void", "bool", "char", "short", "int", "long", "half", "float", "double", "__auto_type":
			size = append(size, word)
		case "__int128", "_Complex":
			unsupported(pos, "cldbg does not support %s", word)
		}
	}
	slices.Sort(size)
	name := strings.Join(size, " ")
	switch name {
	case "":
		name = "int"
	case "int short":
		name = "short"
	case "int long", "long long", "int long long":
		name = "long"
	case "double long":
		unsupported(pos, "cldbg does not support long double")
	}
	if slices.Contains(sign, "unsigned") {
		name = "u" + name
	}
	t := types.Lookup(name)
	if t == nil || len(slices.Compact(sign)) > 1 || sign != nil && !t.Kind.IsInteger() {
		failf(pos, "'%s' is not a type", strings.Join(words, " "))
	}
	return t
}

func (c *typeChecker) typeof(spec *syntax.Typeof) *types.Type {
	t, _ := c.exprs.operandType(spec.X)
	if spec.Keyword == "typeof" {
		return t
	}
	atomic := types.Lookup("atomic_" + t.Kind.String())
	if atomic == nil {
		unsupported(c.pos(spec.Pos.Offset), "cldbg has no atomic type for %s", t)
	}
	return atomic
}

// qualify applies the qualifiers among words.
func (c *typeChecker) qualify(t *types.Type, words []string, pos diag.Pos) *types.Type {
	for _, word := range words {
		switch word {
		case "const":
			t = c.amend(t, func(t *types.Type) { t.Const = true })
		case "volatile":
			t = c.amend(t, func(t *types.Type) { t.Volatile = true })
		case "restrict":
			t = c.amend(t, func(t *types.Type) { t.Restrict = types.IsPointer(t) })
		case "private":
			t = c.place(t, types.Private, pos)
		case "global":
			t = c.place(t, types.Global, pos)
		case "constant":
			t = c.place(t, types.Constant, pos)
		case "local":
			t = c.place(t, types.Local, pos)
		case "generic":
			t = c.place(t, types.Generic, pos)
		case "read_only":
			t = c.amend(t, func(t *types.Type) { t.Access = types.ReadOnly })
		case "write_only":
			t = c.amend(t, func(t *types.Type) { t.Access = types.WriteOnly })
		case "read_write":
			t = c.amend(t, func(t *types.Type) { t.Access = types.ReadWrite })
		}
	}
	return t
}

// amend returns a changed copy of t. An array's elements change with it.
func (c *typeChecker) amend(t *types.Type, change func(*types.Type)) *types.Type {
	amended := *t
	if t.Kind == types.Array {
		amended.Elem = c.amend(t.Elem, change)
	}
	if c.private[t] {
		c.private[&amended] = true
	}
	change(&amended)
	return &amended
}

func (c *typeChecker) place(t *types.Type, space types.Space, pos diag.Pos) *types.Type {
	if c.hasSpace(t) && t.Space != space {
		failf(pos, "a type cannot be in both the %s and the %s address space", t.Space, space)
	}
	return c.amend(t, func(t *types.Type) {
		t.Space = space
		if space == types.Private {
			c.private[t] = true
		}
	})
}

// hasSpace reports whether the user named an address space for t.
func (c *typeChecker) hasSpace(t *types.Type) bool {
	return t.Space != types.Private || c.private[t] || t.Kind == types.Array && c.hasSpace(t.Elem)
}

// objectType is derive for a declarator that must not declare a function.
func (c *typeChecker) objectType(s specified, d *syntax.Declarator) (*types.Type, attributes) {
	t, attrs := c.derive(s, d)
	if params := d.Function(); params != nil {
		failf(c.pos(params.Pos.Offset), "a function cannot be declared here")
	}
	return t, attrs
}

// derive returns the type that d declares, or for a function its result, and all the attributes.
func (c *typeChecker) derive(s specified, d *syntax.Declarator) (*types.Type, attributes) {
	attrs, own := s.attrs, d.Function()
	for level := d; level != nil; level, _ = level.Inner.(*syntax.Declarator) {
		c.attributes(&attrs, level.Leading)
		for _, pointer := range level.Pointers {
			if pointer.Block {
				unsupported(c.pos(pointer.Pos.Offset), "cldbg does not support blocks")
			}
			c.attributes(&attrs, pointer.Modifiers.Attrs)
		}
		c.attributes(&attrs, level.Attrs)
	}
	t := c.vectorize(s.base, attrs, c.pos(d.Pos.Offset))
	for ; d != nil; d, _ = d.Inner.(*syntax.Declarator) {
		for _, pointer := range d.Pointers {
			pos := c.pos(pointer.Pos.Offset)
			t = c.qualify(c.pointerTo(t, pos), pointer.Modifiers.Words, pos)
		}
		for _, suffix := range slices.Backward(d.Suffixes) {
			if suffix.Array {
				t = c.arrayOf(t, suffix)
			} else if suffix != own {
				failf(c.pos(suffix.Pos.Offset), "OpenCL C has no pointers to functions")
			}
		}
	}
	return t, attrs
}

func (c *typeChecker) pointerTo(elem *types.Type, pos diag.Pos) *types.Type {
	checkElement(elem, "a pointer to", pos)
	if c.Generic && !c.hasSpace(elem) {
		elem = elem.In(types.Generic)
	}
	return c.Pointers.PointerTo(elem)
}

func (c *typeChecker) arrayOf(elem *types.Type, suffix *syntax.Suffix) *types.Type {
	pos := c.pos(suffix.Pos.Offset)
	checkElement(elem, "an array of", pos)
	needComplete(elem, "an array's element", pos)
	if suffix.Length == nil {
		return types.ArrayOf(elem, -1)
	}
	n := c.integer(suffix.Length, "an array's length")
	if n < 0 {
		failf(c.at(suffix.Length), "an array's length cannot be negative")
	}
	return sizedArray(elem, n, pos)
}

func sizedArray(elem *types.Type, n int64, pos diag.Pos) *types.Type {
	if n > MaxObjectSize/int64(max(elem.Size(), 1)) {
		tooLarge(pos)
	}
	return types.ArrayOf(elem, int(n))
}

func tooLarge(pos diag.Pos) {
	exceedf(pos, "the type is larger than the limit of %d GiB", MaxObjectSize>>30)
}

func checkElement(elem *types.Type, of string, pos diag.Pos) {
	if elem.Kind == types.Image || elem.Kind == types.Sampler {
		failf(pos, "%s %s is not allowed", of, elem.Unqualified())
	}
	depth := 1
	for t := elem; t.Kind == types.Pointer || t.Kind == types.Array; t = t.Elem {
		depth++
	}
	if depth > MaxTypeDepth {
		exceedf(pos, "the type has more than %d pointers and arrays", MaxTypeDepth)
	}
}

func isComplete(t *types.Type) bool {
	return t.Kind != types.Void && t.Len >= 0 && (t.Record == nil || t.Record.Complete)
}

func needComplete(t *types.Type, what string, pos diag.Pos) {
	if !isComplete(t) {
		failf(pos, "%s has the incomplete type %s", what, t.Unqualified())
	}
}
