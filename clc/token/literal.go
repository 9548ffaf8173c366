package token

import (
	"errors"
	"strconv"
	"strings"
	"unicode/utf8"
)

// CharValue returns a character constant's value as clang does: char is signed, and several characters pack into an int.
func (t Token) CharValue() (int32, error) {
	codes, err := t.Unescape()
	switch {
	case err != nil:
		return 0, err
	case len(codes) == 0:
		return 0, errors.New("a character constant cannot be empty")
	case t.Text[0] != '\'':
		return codes[len(codes)-1], nil
	case len(codes) == 1:
		return int32(int8(codes[0])), nil
	}
	var packed int32
	for _, code := range codes {
		packed = packed<<8 | code&0xff
	}
	return packed, nil
}

// Unescape returns the codes between a literal's quotes: one for each byte or escape.
func (t Token) Unescape() (codes []int32, err error) {
	text := t.Text[strings.IndexAny(t.Text, `"'`)+1 : len(t.Text)-1]
	// number takes up to most digits from the start of text.
	number := func(base, most int) int32 {
		digits := "01234567"
		if base == 16 {
			digits = "0123456789abcdefABCDEF"
		}
		n := min(most, len(text)-len(strings.TrimLeft(text, digits)))
		code, invalid := strconv.ParseInt(text[:n], base, 32)
		text = text[n:]
		if invalid != nil {
			err = errors.New("the literal has an invalid escape sequence")
		}
		return int32(code)
	}
	for text != "" && err == nil {
		if text[0] != '\\' || len(text) == 1 {
			codes, text = append(codes, int32(text[0])), text[1:]
			continue
		}
		text = text[1:]
		if text[0] >= '0' && text[0] <= '7' {
			codes = append(codes, number(8, 3))
			continue
		}
		letter := text[0]
		text = text[1:]
		switch letter {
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
	return codes, err
}
