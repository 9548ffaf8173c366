package sim

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/clc/value"
)

// Dump prints a buffer as values of kind k, byte for byte as oclgrind-kernel does.
func Dump(w io.Writer, name string, k types.Kind, hex bool, data []byte) error {
	out := bufio.NewWriter(w) // keeps the first error for Flush
	_, _ = fmt.Fprintf(out, "\nArgument '%s': %d bytes\n", name, len(data))
	size := k.Size()
	for i := range len(data) / size {
		var word [8]byte
		copy(word[:], data[i*size:][:size])
		text := format(binary.LittleEndian.Uint64(word[:]), k, hex)
		if hex {
			text = "0x" + strings.Repeat("0", max(2*size-len(text), 0)) + text
		}
		_, _ = fmt.Fprintf(out, "  %s[%d] = %s\n", name, i, text)
	}
	_ = out.WriteByte('\n')
	return out.Flush()
}

// format follows C++ streams, to which Oclgrind hands a char as an int.
func format(bits uint64, k types.Kind, hex bool) string {
	unused := 64 - 8*k.Size()
	signed := int64(bits<<unused) >> unused
	switch {
	case k.IsFloat():
		sign, v := "", math.Abs(value.ToFloat(k, bits))
		if signed < 0 {
			sign = "-"
		}
		return sign + strings.ToLower(strings.TrimPrefix(strconv.FormatFloat(v, 'g', 6, 64), "+"))
	case hex && k == types.Char:
		return strconv.FormatUint(uint64(uint32(signed)), 16)
	case hex:
		return strconv.FormatUint(bits, 16)
	case k.IsSigned():
		return strconv.FormatInt(signed, 10)
	}
	return strconv.FormatUint(bits, 10)
}
