package sema

import (
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/syntax"
	"github.com/cldbg/cldbg/clc/token"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/clc/value"
	"github.com/cldbg/cldbg/diag"
)

func intConst(n int32, pos diag.Pos) *ir.Const {
	return &ir.Const{Typed: typed(types.Scalar(types.Int), pos), Bits: uint64(n)}
}

func (c *exprChecker) literal(t token.Token) ir.Expr {
	var bits uint64
	var ok bool
	kind := types.Int
	switch text := strings.ToLower(t.Text); {
	case t.Kind == token.Char:
		n, err := t.CharValue()
		if err != nil {
			failf(t.Pos, "%v", err)
		}
		bits, ok = uint64(n), true
	case strings.HasPrefix(text, "0x") && strings.ContainsAny(text, ".p"),
		!strings.HasPrefix(text, "0x") && strings.ContainsAny(text, ".e"):
		kind, bits, ok = c.floatValue(text)
	default:
		kind, bits, ok = integerValue(text, t.Pos)
	}
	if !ok || t.Kind == token.Number && strings.Contains(t.Text, "_") {
		failf(t.Pos, "'%.40s' is not a valid number", t.Text)
	}
	return &ir.Const{Typed: typed(types.Scalar(kind), t.Pos), Bits: bits, Text: t.Text}
}

func integerValue(text string, pos diag.Pos) (types.Kind, uint64, bool) {
	digits := strings.TrimRight(text, "ul")
	suffix := text[len(digits):]
	n, err := strconv.ParseUint(digits, 0, 64)
	if errors.Is(err, strconv.ErrRange) {
		failf(pos, "the integer is too large for any type")
	}
	if err != nil || strings.HasPrefix(text, "0o") || !slices.Contains([]string{"", "u", "l", "ul", "lu", "ll", "ull", "llu"}, suffix) {
		return 0, 0, false
	}
	unsigned, long, decimal := strings.Contains(suffix, "u"), strings.Contains(suffix, "l"), text[0] != '0'
	switch {
	case !long && !unsigned && n <= math.MaxInt32:
		return types.Int, n, true
	case !long && (unsigned || !decimal) && n <= math.MaxUint32:
		return types.UInt, n, true
	case !unsigned && n <= math.MaxInt64:
		return types.Long, n, true
	}
	return types.ULong, n, true
}

func (c *exprChecker) floatValue(text string) (types.Kind, uint64, bool) {
	kind := types.Double
	if c.SingleConstants {
		kind = types.Float
	}
	switch digits := text[:len(text)-1]; text[len(digits)] {
	case 'f':
		kind, text = types.Float, digits
	case 'h':
		kind, text = types.Half, digits
	case 'l':
		kind, text = types.Double, digits
	}
	precision := 64
	if kind == types.Float {
		precision = 32
	}
	f, err := strconv.ParseFloat(text, precision)
	return kind, value.FloatBits(kind, f), err == nil || errors.Is(err, strconv.ErrRange)
}

func (c *exprChecker) strings(e *syntax.Strings) ir.Expr {
	var text []byte
	for _, t := range c.tokens[e.At:][:e.Count] {
		if t.Text[0] != '"' {
			unsupported(t.Pos, "cldbg does not support wide strings")
		}
		codes, err := t.Unescape()
		if err != nil {
			failf(t.Pos, "%v", err)
		}
		for _, code := range codes {
			text = append(text, byte(code))
		}
	}
	return stringOf(string(text), c.at(e))
}

func stringOf(text string, pos diag.Pos) *ir.String {
	return &ir.String{Typed: typed(types.ArrayOf(types.Scalar(types.Char).In(types.Constant), len(text)+1), pos), Value: text}
}
