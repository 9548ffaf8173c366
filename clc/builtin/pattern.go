package builtin

import (
	"slices"
	"strings"
	"sync"

	"github.com/cldbg/cldbg/clc/types"
)

// family is a set of functions that have the same overloads.
//
// Each form is "RESULT(PARAMETER, …)", and stands for one overload for each of
// the kinds and widths. With K the kind and N the width, a type is one of:
//
//	T       N lanes of K                S      one lane of K
//	U, I    T as unsigned, as signed    W      T with lanes twice as wide
//	B       the result of comparing Ts  A      the atomic type of K
//	intN    N lanes of int, and so on   S4     four lanes of K, and so on
//
// or a built-in type's name. Qualifiers go before it and a "*" after it.
type family struct {
	names  string
	kinds  []types.Kind // nil if the forms mention no K
	widths []int        // nil for scalars only
	forms  string       // separated by ";"
}

// index maps each listed name to its overloads, which are spelled out on first use.
var index = sync.OnceValue(func() map[string]func() []Signature {
	byName := make(map[string][]family, 1024)
	for _, f := range slices.Concat(arithmetic(), execution(), atomics(), images(), vendors(), compilers()) {
		for name := range strings.FieldsSeq(f.names) {
			byName[name] = append(byName[name], f)
		}
	}
	all := make(map[string]func() []Signature, len(byName))
	for name, families := range byName {
		all[name] = sync.OnceValue(func() (overloads []Signature) {
			for _, f := range families {
				overloads = append(overloads, f.overloads()...)
			}
			return overloads
		})
	}
	return all
})

func (f family) overloads() []Signature {
	kinds, widths := f.kinds, f.widths
	if kinds == nil {
		kinds = []types.Kind{types.Void}
	}
	if widths == nil {
		widths = []int{1}
	}
	var all []Signature
	for form := range strings.SplitSeq(f.forms, ";") {
		result, params, _ := strings.Cut(strings.TrimSuffix(strings.TrimSpace(form), ")"), "(")
		for _, kind := range kinds {
			for _, width := range widths {
				overload := Signature{Result: parseType(result, kind, width)}
				for param := range strings.FieldsFuncSeq(params, func(r rune) bool { return r == ',' }) {
					overload.Params = append(overload.Params, parseType(param, kind, width))
				}
				all = append(all, overload)
			}
		}
	}
	return all
}

func parseType(text string, kind types.Kind, width int) *types.Type {
	text, pointer := strings.CutSuffix(text, "*")
	words := strings.Fields(text)
	base := parseBase(words[len(words)-1], kind, width)
	if len(words) == 1 && !pointer {
		return base
	}
	t := *base
	if pointer {
		t.Space = types.Generic
	}
	for _, word := range words[:len(words)-1] {
		switch word {
		case "const":
			t.Const = true
		case "volatile":
			t.Volatile = true
		case "global":
			t.Space = types.Global
		case "local":
			t.Space = types.Local
		case "write_only":
			t.Access = types.WriteOnly
		}
	}
	if pointer {
		return types.PointerTo(&t)
	}
	return &t
}

func parseBase(word string, kind types.Kind, width int) *types.Type {
	switch word {
	case "T":
		return types.VectorOf(kind, width)
	case "U":
		return types.VectorOf(kind.Unsigned(), width)
	case "I":
		return types.VectorOf(kind.Signed(), width)
	case "W":
		return types.VectorOf(kind+2, width) // kinds alternate signed and unsigned
	case "B":
		return types.Truth(types.VectorOf(kind, width))
	case "A":
		return types.Lookup("atomic_" + kind.String())
	}
	if lanes, ok := strings.CutPrefix(word, "S"); ok {
		return types.Lookup(kind.String() + lanes)
	}
	if lane, ok := strings.CutSuffix(word, "N"); ok {
		return types.VectorOf(types.Lookup(lane).Kind, width)
	}
	return types.Lookup(word)
}

// prefixed returns each of the names after each of the prefixes.
func prefixed(prefixes, names string) string {
	var all []string
	for prefix := range strings.FieldsSeq(prefixes) {
		for name := range strings.FieldsSeq(names) {
			all = append(all, prefix+name)
		}
	}
	return strings.Join(all, " ")
}

// The kinds are in the order of preference, for calls that fit several alike.

func floats() []types.Kind { return []types.Kind{types.Float, types.Double, types.Half} }

func integers() []types.Kind {
	return []types.Kind{types.Int, types.UInt, types.Long, types.ULong, types.Short, types.UShort, types.Char, types.UChar}
}

func numbers() []types.Kind { return append(integers(), floats()...) }

func only(kinds ...types.Kind) []types.Kind { return kinds }

func anyWidth() []int { return append([]int{1}, types.Widths()...) }
