package pp

import (
	"slices"
	"strconv"
	"strings"

	"github.com/cldbg/cldbg/clc/token"
)

// builtinMacros are the macros that expander.builtin computes.
const builtinMacros = `__FILE__ __LINE__ __COUNTER__ _Pragma __has_include __has_include_next __has_attribute
	__has_builtin __has_feature __has_extension __has_warning __has_c_attribute __has_declspec_attribute __is_identifier`

// What clang's tests answer yes to. For anything else a program takes its portable path.
const (
	knownAttributes = `aligned always_inline const deprecated endian ext_vector_type intel_reqd_sub_group_size
		noinline nosvm opencl_unroll_hint overloadable packed pure reqd_work_group_size unused used
		vec_type_hint work_group_size_hint`
	knownBuiltins = `__builtin_inf __builtin_inff __builtin_nanf`
	knownFeatures = `attribute_ext_vector_type attribute_overloadable`
)

// builtin returns the one token that a built-in macro stands for.
func (x *expander) builtin(name token.Token) token.Token {
	x.budget.spendSteps(name.Pos, slowSteps)
	switch name.Text {
	case "__FILE__":
		file, _ := x.host.presumed(name.Pos)
		return computed(name, token.String, `"`+strings.ReplaceAll(escape(file), "\n", `\n`)+`"`)
	case "__LINE__":
		_, line := x.host.presumed(name.Pos)
		return computed(name, token.Number, strconv.Itoa(line))
	case "__COUNTER__":
		return computed(name, token.Number, strconv.Itoa(x.host.count()))
	}
	call, found := x.parenthesised(name)
	if !found {
		failf(name.Pos, `expected "(" after %s`, name.Text)
	}
	defer x.release(call)
	operand := call[1 : len(call)-1]
	among := func(names string) token.Token {
		return truth(name, slices.Contains(strings.Fields(names), token.Spell(operand)))
	}
	switch name.Text {
	case "_Pragma":
		return x.pragmaOperator(name, operand)
	case "__has_include", "__has_include_next":
		h := x.header(name.Pos, operand)
		h.next = name.Text == "__has_include_next"
		return truth(name, x.host.canInclude(h))
	case "__has_attribute":
		return truth(name, slices.Contains(strings.Fields(knownAttributes), strings.Trim(token.Spell(operand), "_")))
	case "__has_builtin":
		return among(knownBuiltins)
	case "__has_feature", "__has_extension":
		return among(knownFeatures)
	case "__is_identifier":
		return truth(name, len(operand) == 1 && operand[0].Kind == token.Ident)
	}
	return truth(name, false)
}

func computed(name token.Token, kind token.Kind, text string) token.Token {
	return token.Token{Kind: kind, Text: text, Pos: name.Pos, Flags: name.Flags | token.Expanded}
}

func truth(name token.Token, value bool) token.Token {
	if value {
		return computed(name, token.Number, "1")
	}
	return computed(name, token.Number, "0")
}

func (x *expander) pragmaOperator(name token.Token, operand []token.Token) token.Token {
	operand = x.expandAll(operand, name.Pos)
	defer x.release(operand)
	if len(operand) != 1 || operand[0].Kind != token.String {
		failf(name.Pos, "_Pragma takes one string")
	}
	x.budget.spendSteps(name.Pos, len(operand[0].Text))
	text := strings.ReplaceAll(strings.ReplaceAll(unquote(operand[0]), `\"`, `"`), `\\`, `\`)
	return computed(name, token.Pragma, token.Spell(lexText(text)))
}

// unquote returns what stands between a literal's delimiters, with its escapes as written.
func unquote(literal token.Token) string {
	text := strings.TrimPrefix(literal.Text, "L")
	return text[1 : len(text)-1]
}

// defined = "defined" ( name | "(" name ")" )
func (x *expander) definedOperator(operator token.Token) token.Token {
	name := x.raw()
	if name.Is("(") {
		name = x.raw()
		if name.Kind == token.Ident && !x.raw().Is(")") {
			failf(name.Pos, `expected ")" after "defined(%s"`, name.Text)
		}
	}
	if name.Kind != token.Ident {
		failf(operator.Pos, `expected a macro's name after "defined"`)
	}
	return truth(operator, x.defined(name.Text))
}
