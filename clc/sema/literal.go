package sema

import (
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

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

func (c *checker) literal(t token.Token) ir.Expr {
	var bits uint64
	var ok bool
	kind := types.Int
	switch text := strings.ToLower(t.Text); {
	case t.Kind == token.Char:
		bits, ok = charValue(t), true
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

func (c *checker) floatValue(text string) (types.Kind, uint64, bool) {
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

// charValue follows clang: char is signed, and several characters pack into an int.
func charValue(t token.Token) uint64 {
	codes := unescape(t)
	switch {
	case len(codes) == 0:
		failf(t.Pos, "a character constant cannot be empty")
	case t.Text[0] != '\'':
		return uint64(codes[len(codes)-1])
	case len(codes) == 1:
		return uint64(int8(codes[0]))
	}
	var packed int32
	for _, code := range codes {
		packed = packed<<8 | code&0xff
	}
	return uint64(packed)
}

func (c *checker) strings(e *syntax.Strings) ir.Expr {
	var text []byte
	for _, t := range c.tokens[e.At:][:e.Count] {
		if t.Text[0] != '"' && !strings.HasPrefix(t.Text, "u8") {
			unsupported(t.Pos, "cldbg does not support wide strings")
		}
		for _, code := range unescape(t) {
			text = append(text, byte(code))
		}
	}
	return stringOf(string(text), c.at(e))
}

func stringOf(text string, pos diag.Pos) *ir.String {
	return &ir.String{Typed: typed(types.ArrayOf(types.Scalar(types.Char).In(types.Constant), len(text)+1), pos), Value: text}
}

// unescape returns the codes between a literal's quotes: one for each byte or escape.
func unescape(t token.Token) (codes []int32) {
	text := t.Text[strings.IndexAny(t.Text, `"'`)+1 : len(t.Text)-1]
	// number takes up to most digits from the start of text.
	number := func(base, most int) int32 {
		digits := "01234567"
		if base == 16 {
			digits = "0123456789abcdefABCDEF"
		}
		n := min(most, len(text)-len(strings.TrimLeft(text, digits)))
		code, err := strconv.ParseInt(text[:n], base, 32)
		if err != nil {
			failf(t.Pos, "the literal has an invalid escape sequence")
		}
		text = text[n:]
		return int32(code)
	}
	for text != "" {
		if text[0] != '\\' || len(text) == 1 {
			codes, text = append(codes, int32(text[0])), text[1:]
			continue
		}
		if text = text[1:]; text[0] >= '0' && text[0] <= '7' {
			codes = append(codes, number(8, 3))
			continue
		}
		letter := text[0]
		switch text = text[1:]; letter {
		case 'x':
			codes = append(codes, number(16, len(text)))
		case 'u', 'U':
			for _, b := range utf8.AppendRune(nil, number(16, map[byte]int{'u': 4, 'U': 8}[letter])) {
				codes = append(codes, int32(b))
			}
		default:
			if i := strings.IndexByte("abefnrtv", letter); i >= 0 {
				letter = "\a\b\x1b\f\n\r\t\v"[i]
			}
			codes = append(codes, int32(letter))
		}
	}
	return codes
}
