package main

import (
	"math/rand/v2"
	"regexp"
	"strings"
)

// mutation is one kind of change to a kernel's text. It need not give a fault, nor even compile:
// Oclgrind says what came of it.
type mutation struct {
	name  string
	edits func(source string) []edit
}

// edit replaces source[start:end].
type edit struct {
	start, end int
	text       string
}

const (
	barrierCall = `barrier\([^;]*\);`
	statement   = `[^;{}\n]+;`
	// parenthesised matches up to three levels of parentheses.
	parenthesised = `\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)`
	subscript     = `\[((?:[^\[\]]|\[[^\[\]]*\])+)\]`
)

func mutations() []mutation {
	return []mutation{
		{"drop-barrier", rewrite(barrierCall, ";")},
		{"move-barrier", either(
			rewrite(`(`+barrierCall+`)(\s+)(`+statement+`)`, "$3$2$1"),
			rewrite(`(?m)^( *)(`+statement+`)(\s+)(`+barrierCall+`)`, "$1$4$3$2"))},
		{"barrier-flags", either(
			rewrite(`CLK_LOCAL_MEM_FENCE`, "CLK_GLOBAL_MEM_FENCE", "0"),
			rewrite(`CLK_GLOBAL_MEM_FENCE`, "CLK_LOCAL_MEM_FENCE", "0"))},
		{"conditional-barrier", rewrite(barrierCall,
			"if (get_local_id(0) < 3) $0", "if (get_global_id(0) != 1) $0", "if (get_group_id(0) != 1) $0",
			"if (get_local_id(0) < get_local_size(0)) $0", "if (get_local_id(0) == 2) return; $0")},
		{"shift-index", rewrite(subscript, "[($1) + 1]", "[($1) - 1]")},
		{"scale-index", rewrite(subscript, "[($1) * 2]", "[($1) / 2]")},
		{"swap-id", either(
			rewrite(`get_global_id`, "get_local_id", "get_group_id"),
			rewrite(`get_local_id`, "get_global_id"),
			rewrite(`\[lid\b`, "[gid"))},
		{"comparison", either(
			rewrite(` < `, " <= ", " > "), rewrite(` <= `, " < "), rewrite(` > `, " >= ", " < "),
			rewrite(` >= `, " > "), rewrite(` == `, " != "), rewrite(` && `, " || "))},
		{"bound", rewrite(` (<|<=|>|>=|%) (\w+)([;)\]])`, " $1 ($2 + 1)$3", " $1 ($2 - 1)$3")},
		{"drop-guard", rewrite(`\bif `+parenthesised, "if (1)")},
		{"drop-initialiser", rewrite(`(?m)^( *(?:u?int|float)\d* \w+|\s*(?:Record|Triple) \w+) = (?:[^;,(){}]|`+parenthesised+`|\{.*\})+([;,])`, "$1$2")},
		{"drop-store", rewrite(`\w+(?:\.\w+)?`+subscript+` = `+statement, ";")},
		{"plain-for-atomic", either(
			rewrite(`atomic_(?:add|sub|xor|or|max)\(([^,;]+), ([^;]+)\);`, "*($1) += $2;"),
			rewrite(`atomic_xchg\(([^,;]+), ([^;]+)\);`, "*($1) = $2;"),
			rewrite(`atomic_inc\(([^;]+)\);`, "++*($1);"))},
		{"store-stride", either(
			rewrite(`\b(lid|gid) \* (\d+)u`, "$1 * (${2}u - 1u)", "$1 * (${2}u / 2u)", "$1 * (${2}u + 1u)"),
			rewrite(`\[(\d+) \* (\w+)`, "[($1 - 1) * $2"))},
		{"harmless", either(
			rewrite(barrierCall, "{ $0 $0 }", "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);"),
			rewrite(`\bif (`+parenthesised+`)`, "if (!!$1)", "if ($1 && get_global_id(0) < get_global_size(0))"),
			rewrite(`get_global_id\((\d)\)`, "(get_group_id($1) * get_local_size($1) + get_local_id($1))"))},
	}
}

// rewrite offers each template, as in regexp.Expand, at each match of the pattern.
func rewrite(pattern string, templates ...string) func(string) []edit {
	compiled := regexp.MustCompile(pattern)
	return func(source string) []edit {
		var edits []edit
		for _, match := range compiled.FindAllStringSubmatchIndex(source, -1) {
			for _, template := range templates {
				edits = append(edits, edit{match[0], match[1], string(compiled.ExpandString(nil, template, source, match))})
			}
		}
		return edits
	}
}

func either(finders ...func(string) []edit) func(string) []edit {
	return func(source string) []edit {
		var edits []edit
		for _, find := range finders {
			edits = append(edits, find(source)...)
		}
		return edits
	}
}

func (e edit) apply(source string) string { return source[:e.start] + e.text + source[e.end:] }

func (e edit) line(source string) int { return 1 + strings.Count(source[:e.start], "\n") }

// pickEdit chooses evenly among the mutations that apply, so that those with few sites are not rare.
func pickEdit(random *rand.Rand, all []mutation, source string) (name string, chosen edit, found bool) {
	for _, i := range random.Perm(len(all)) {
		if edits := all[i].edits(source); len(edits) > 0 {
			return all[i].name, edits[random.IntN(len(edits))], true
		}
	}
	return "", edit{}, false
}
