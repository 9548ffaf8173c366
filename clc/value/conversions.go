package value

import (
	"strconv"
	"strings"
)

// Conversion is a part of a printf format that takes arguments, or that is malformed.
type Conversion struct {
	Text   string // as written
	Prefix string // the percent sign, the flags, the width and the precision
	Lanes  int    // from the vector specifier, or 0
	Length string
	Verb   byte // 0 if it is malformed
}

// Stars returns how many arguments the width and the precision take.
func (c Conversion) Stars() int { return strings.Count(c.Prefix, "*") }

// Conversions lists the conversions of a format, up to the first that is malformed.
func Conversions(format string) (list []Conversion) {
	for {
		start := strings.IndexByte(format, '%')
		if start < 0 {
			return list
		}
		format = format[start:]
		parts := conversionPattern().FindStringSubmatch(format)
		if parts == nil || !strings.HasPrefix(format, parts[0]) {
			return append(list, Conversion{Text: strings.Fields(format)[0]})
		}
		format = format[len(parts[0]):]
		if verb := parts[6][0]; verb != '%' {
			lanes, _ := strconv.Atoi(strings.TrimPrefix(parts[4], "v")) // zero if there is none
			list = append(list, Conversion{parts[0], "%" + parts[1] + parts[2] + parts[3], lanes, parts[5], verb})
		}
	}
}
