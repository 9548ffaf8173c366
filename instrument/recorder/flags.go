package recorder

import (
	"fmt"

	"github.com/cldbg/cldbg/instrument/lower"
	"github.com/cldbg/cldbg/record"
)

// A quick survey ends with each work-item setting flags in the output, most of which are clear or set already.
// An atomic for that would make a short kernel ten times as slow on a CPU. So there each flag is a row of words,
// one for each local id, and any of them sets it. That becomes a masked store of a vector.

const (
	leastItemsForRows = 1 << 16 // fewer would not make up for clearing and reading the rows
	leastRowLength    = 64
	maxRows           = 16
	maxRowLength      = 1 << 12

	// A core takes a cache line for a masked store even if it stores nothing. So a row has copies, and a run of groups, which one core gets, keeps to one.
	rowCopies     = 8
	groupsPerCopy = 256
)

func setsFlagsInRows(k *lower.Kernel) bool {
	return !k.Detailed() && k.Thrift == lower.Unsparing && k.Launch.Items() >= leastItemsForRows && k.Launch.Local[0] <= maxRowLength && k.GainsByVectorizing()
}

// setInRows writes the code that sets the lowest few flags of a word, and returns what reads those of all work-items.
func setInRows(k *lower.Kernel, name, word string, flags int) (read func(head record.Words) uint32) {
	length := leastRowLength
	for uint64(length) < k.Launch.Local[0] {
		length *= 2
	}
	copies := min(rowCopies, maxRowLength/length)
	column := fmt.Sprintf("c->group / %d %% %d * %d + get_local_id(0)", groupsPerCopy, copies, length)
	length *= copies
	first := k.Runtime.Output(name, flags*length)
	for flag := range flags {
		own := fmt.Sprintf("(c->out + %d)[%s]", first+flag*length, column)
		k.C.Line("if (%s >> %d & 1 & ~%s) %[3]s = 1;", word, flag, own)
	}
	return func(head record.Words) (all uint32) {
		for flag := range flags {
			for i := range length {
				all |= min(head.At(first+flag*length+i), 1) << flag
			}
		}
		return all
	}
}

// setByAtomic is like setInRows, for all flags of a word.
func setByAtomic(k *lower.Kernel, name, word string) (read func(head record.Words) uint32) {
	at := k.Runtime.Output(name, 1)
	// The load may be cached, since an old value only costs an atomic.
	k.C.Line("if (%s & ~c->out[%d]) atomic_or(c->out + %[2]d, %[1]s);", word, at)
	return func(head record.Words) uint32 { return head.At(at) }
}
