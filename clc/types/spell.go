package types

import (
	"fmt"
	"strconv"
	"strings"
)

var kindNames = [...]string{
	"void", "bool", "char", "uchar", "short", "ushort", "int", "uint", "long", "ulong", "half", "float", "double",
	"vector", "pointer", "array", "struct", "union", "image", "sampler", "opaque",
}

// String returns the language's name for a scalar kind, such as "uint", and a common noun for the others.
func (k Kind) String() string { return kindNames[k] }

// String returns the space's qualifier without underscores, such as "global".
func (s Space) String() string {
	return [...]string{"private", "global", "constant", "local", "generic"}[s]
}

// String returns the qualifier without underscores, such as "read_only".
func (a Access) String() string { return [...]string{"read_only", "write_only", "read_write"}[a] }

// String spells t as GDB's whatis does, keeping typedef names: "global const float4 *", "int [4]".
// The private and generic spaces, which users seldom write, are left out.
func (t *Type) String() string { return t.Declare("") }

// Declare spells a declaration of name with type t, such as "float (*rows)[4]".
func (t *Type) Declare(name string) string {
	base, declarator := t.split(name, true)
	return joinWords(base.qualifiers(), base.specifier(true), declarator)
}

// Expand spells t as GDB's ptype does: typedefs are resolved, and the struct,
// union or enumeration at the bottom shows its members.
func (t *Type) Expand() string {
	base, declarator := t.split("", false)
	return joinWords(base.qualifiers(), base.definition(""), declarator)
}

// Resolved returns t without its typedef name. A spelling such as "unsigned int" is no typedef, and stays.
func (t *Type) Resolved() *Type {
	if t.Name == "" || strings.Contains(t.Name, " ") {
		return t
	}
	bare := *t
	bare.Name = ""
	return &bare
}

// split peels pointers and arrays off t into a declarator, and returns the type that is left.
func (t *Type) split(declarator string, keepTypedefs bool) (*Type, string) {
	for ; !keepTypedefs || t.Name == ""; t = t.Elem {
		switch t.Kind {
		case Pointer:
			if qualifiers := t.qualifiers(); qualifiers != "" {
				declarator = " " + joinWords(qualifiers, declarator)
			}
			declarator = "*" + declarator
		case Array:
			if strings.HasPrefix(declarator, "*") {
				declarator = "(" + declarator + ")"
			}
			length := ""
			if t.Len >= 0 {
				length = strconv.Itoa(t.Len)
			}
			declarator += "[" + length + "]"
		default:
			return t, declarator
		}
	}
	return t, declarator
}

func (t *Type) qualifiers() string {
	var words []string
	if t.Kind == Image {
		if t.Access != ReadOnly {
			words = append(words, t.Access.String())
		}
	} else if t.Space != Private && t.Space != Generic {
		words = append(words, t.Space.String())
	}
	if t.Const && t.Space != Constant {
		words = append(words, "const")
	}
	if t.Volatile {
		words = append(words, "volatile")
	}
	return strings.Join(words, " ")
}

// specifier names a type that is neither a pointer nor an array, or one that has a typedef.
func (t *Type) specifier(keepTypedef bool) string {
	switch {
	case keepTypedef && t.Name != "":
		return t.Name
	case t.Builtin != "":
		return t.Builtin
	case t.Atomic:
		return "atomic_" + t.Kind.String()
	case t.Enum != nil:
		return tagged("enum", t.Enum.Tag)
	case t.Record != nil:
		return tagged(t.Kind.String(), t.Record.Tag)
	case t.Kind == Vector:
		return t.Elem.Kind.String() + strconv.Itoa(t.Len)
	}
	return t.Kind.String()
}

func tagged(keyword, tag string) string {
	if tag == "" {
		return keyword + " {...}"
	}
	return keyword + " " + tag
}

// definition is specifier with the members of a record or an enumeration.
func (t *Type) definition(indent string) string {
	switch {
	case t.Enum != nil:
		return joinWords("enum", t.Enum.Tag, "{"+t.Enum.list()+"}")
	case t.Record != nil:
		return joinWords(t.Kind.String(), t.Record.Tag, "{\n"+t.Record.list(indent+"    ")+indent+"}")
	case t.Kind.IsInteger() && !t.Atomic:
		return t.Kind.String() // size_t and its kin are typedefs too
	}
	return t.specifier(false)
}

func (e *Enum) list() string {
	words := make([]string, len(e.Members))
	next := int64(0)
	for i, m := range e.Members {
		words[i] = m.Name
		if m.Value != next {
			words[i] = fmt.Sprintf("%s = %d", m.Name, m.Value)
		}
		next = m.Value + 1
	}
	return strings.Join(words, ", ")
}

func (r *Record) list(indent string) string {
	if !r.Complete {
		return indent + "<incomplete type>\n"
	}
	var text strings.Builder
	for _, f := range r.Fields {
		base, declarator := f.Type.split(f.Name, true)
		specifier := base.specifier(true)
		if base.Record != nil && base.Record.Tag == "" && base.Name == "" {
			specifier = base.definition(indent)
		}
		text.WriteString(indent + joinWords(base.qualifiers(), specifier, declarator) + ";\n")
	}
	return text.String()
}

func joinWords(words ...string) string {
	kept := words[:0]
	for _, word := range words {
		if word != "" {
			kept = append(kept, word)
		}
	}
	return strings.Join(kept, " ")
}
