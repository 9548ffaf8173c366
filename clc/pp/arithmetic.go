package pp

// The expression of an #if, by precedence climbing over 64-bit integers. Package value does the arithmetic.

import (
	"strconv"
	"strings"

	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/token"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/clc/value"
)

// integer is an intmax_t or a uintmax_t.
type integer struct {
	bits     uint64
	unsigned bool
}

func (n integer) cType() *types.Type {
	if n.unsigned {
		return types.Scalar(types.ULong)
	}
	return types.Scalar(types.Long)
}

func boolean(b bool) integer {
	if b {
		return integer{bits: 1}
	}
	return integer{}
}

type calculator struct {
	directive token.Token
	tokens    []token.Token
	depth     int
}

func evaluate(directive token.Token, tokens []token.Token) bool {
	c := calculator{directive: directive, tokens: tokens}
	result := c.binary(commaLevel, true)
	if len(c.tokens) > 0 {
		c.expected("an operator")
	}
	return result.bits != 0
}

func (c *calculator) expected(what string) {
	if len(c.tokens) == 0 {
		failf(c.directive.Pos, "expected %s at the end of the #%s", what, c.directive.Text)
	}
	failf(c.tokens[0].Pos, "expected %s in the #%s, found %q", what, c.directive.Text, c.tokens[0].Text)
}

func (c *calculator) expect(text string) {
	if len(c.tokens) == 0 || !c.tokens[0].Is(text) {
		c.expected(strconv.Quote(text))
	}
	c.tokens = c.tokens[1:]
}

func (c *calculator) descend() {
	c.depth++
	if c.depth > MaxNesting {
		exceedf(c.directive.Pos, "the #%s nests more than %d deep, the limit", c.directive.Text, MaxNesting)
	}
}

const commaLevel, conditionalLevel = 1, 2

// level returns a binary operator's precedence, or 0.
func level(operator string) int {
	switch operator {
	case ",":
		return commaLevel
	case "?":
		return conditionalLevel
	}
	if precedence := ir.Op(operator).Precedence(); precedence > 0 {
		return conditionalLevel + precedence
	}
	return 0
}

// binary reads operators of the lowest level and above. Where live is false the value is not used.
func (c *calculator) binary(lowest int, live bool) integer {
	left := c.unary(live)
	for len(c.tokens) > 0 && level(c.tokens[0].Text) >= lowest {
		operator := c.tokens[0]
		c.tokens = c.tokens[1:]
		holds, tighter := left.bits != 0, level(operator.Text)+1
		switch operator.Text {
		case "?":
			left = c.choice(holds, live)
		case "&&":
			left = boolean(c.binary(tighter, live && holds).bits != 0 && holds)
		case "||":
			left = boolean(c.binary(tighter, live && !holds).bits != 0 || holds)
		default:
			left = apply(operator, left, c.binary(tighter, live), live)
		}
	}
	return left
}

// choice reads what follows a "?".
func (c *calculator) choice(holds, live bool) integer {
	c.descend()
	chosen := c.binary(commaLevel, live && holds)
	c.expect(":")
	other := c.binary(conditionalLevel, live && !holds)
	c.depth--
	if !holds {
		chosen, other = other, chosen
	}
	return integer{chosen.bits, chosen.unsigned || other.unsigned}
}

func apply(operator token.Token, x, y integer, live bool) integer {
	switch operator.Text {
	case ",":
		return y
	case "<<": // unlike in OpenCL C, a count past the width shifts everything out
		return integer{x.bits << y.bits, x.unsigned}
	case ">>":
		if x.unsigned {
			return integer{x.bits >> y.bits, true}
		}
		return integer{bits: uint64(int64(x.bits) >> y.bits)}
	case "/", "%":
		if y.bits == 0 {
			if live {
				failf(operator.Pos, "division by zero in a conditional directive")
			}
			y.bits = 1
		}
	}
	op, result := ir.Op(operator.Text), integer{unsigned: x.unsigned || y.unsigned}
	result.bits = value.BinaryLane(op, result.cType())(x.bits, y.bits)
	if value.Compares(op) {
		result.unsigned = false
	}
	return result
}

func (c *calculator) unary(live bool) integer {
	if len(c.tokens) == 0 || c.tokens[0].Kind == token.String || c.tokens[0].Kind > token.Punct ||
		c.tokens[0].Kind == token.Punct && !strings.Contains("( + - ~ !", c.tokens[0].Text) {
		c.expected("an integer")
	}
	t := c.tokens[0]
	c.tokens = c.tokens[1:]
	switch t.Kind {
	case token.Number:
		return parseInteger(t)
	case token.Char:
		return parseCharacter(t)
	case token.Ident:
		if len(c.tokens) > 0 && c.tokens[0].Is("(") {
			failf(t.Pos, "%s is not a function-like macro", t.Text)
		}
		return boolean(t.Text == "true") // a keyword in OpenCL C
	}
	c.descend()
	defer func() { c.depth-- }()
	if t.Is("(") {
		inner := c.binary(commaLevel, live)
		c.expect(")")
		return inner
	}
	x := c.unary(live)
	return integer{value.UnaryLane(ir.Op(t.Text), x.cType())(x.bits), x.unsigned && !t.Is("!")}
}

func parseInteger(t token.Token) integer {
	text := strings.ToLower(t.Text)
	digits := strings.TrimRight(text, "ul")
	bits, err := strconv.ParseUint(digits, 0, 64)
	if err != nil || strings.ContainsAny(digits, "_o") {
		failf(t.Pos, "%s is not a 64-bit integer, as a conditional directive needs", t.Text)
	}
	return integer{bits, strings.Contains(text[len(digits):], "u") || int64(bits) < 0}
}

func parseCharacter(t token.Token) integer {
	n, err := t.CharValue()
	if err != nil {
		failf(t.Pos, "%v", err)
	}
	return integer{bits: uint64(n)}
}
