package cl

// OpenCL 2.0 lets the last group of a dimension be smaller than the rest, but many devices refuse that. So such a
// range runs as up to eight launches of equal groups, each at its own offset. That gets the global and local ids
// and the local size right, and UnequalPrelude puts right the other work-item functions.

import (
	"encoding/binary"
	"fmt"
	"strings"
	"time"
)

// UnequalPrelude returns what must precede the source of a job whose local size does not divide its global size.
// It also serves a job that runs only some groups of that range, at their own offset. It defines CLDBG_UNEQUAL_GROUPS.
func UnequalPrelude(global, local, offset [3]uint64) string {
	var b strings.Builder
	b.WriteString("#define CLDBG_UNEQUAL_GROUPS 1\n#define reqd_work_group_size(x, y, z)\n#define __reqd_work_group_size__(x, y, z)\n")
	define := func(name, params, result string) {
		fmt.Fprintf(&b, "static size_t cldbg_whole_%[1]s(%[2]s) { return %[3]s; }\n#undef %[1]s\n#define %[1]s cldbg_whole_%[1]s\n", name, params, result)
	}
	fixed := func(name string, sizes [3]uint64, outside int) {
		define(name, "uint d", fmt.Sprintf("d == 0 ? %dul : d == 1 ? %dul : d == 2 ? %dul : %d", sizes[0], sizes[1], sizes[2], outside))
	}
	fixed("get_global_size", global, 1)
	fixed("get_enqueued_local_size", local, 1)
	fixed("get_global_offset", offset, 0)
	define("get_num_groups", "uint d", "(get_global_size(d) + get_enqueued_local_size(d) - 1) / get_enqueued_local_size(d)")
	define("get_group_id", "uint d", "d < 3 ? (get_global_id(d) - get_global_offset(d)) / get_enqueued_local_size(d) : 0")
	define("get_global_linear_id", "void", "((get_global_id(2) - get_global_offset(2)) * get_global_size(1) + get_global_id(1) - get_global_offset(1))"+
		" * get_global_size(0) + get_global_id(0) - get_global_offset(0)")
	return b.String() + "#line 1\n"
}

// equalParts cuts a launch into those whose groups are equal, in the order of their first groups.
func (l launch) equalParts() []launch {
	parts := []launch{l}
	for d := l.Dims - 1; d >= 0; d-- {
		if l.Local[d] == 0 || l.Global[d]%l.Local[d] == 0 {
			continue
		}
		rest := l.Global[d] % l.Local[d]
		var cut []launch
		for _, full := range parts {
			last := full
			full.Global[d] -= rest
			last.Global[d], last.Local[d], last.Offset[d] = rest, rest, l.Offset[d]+full.Global[d]
			if full.Global[d] > 0 {
				cut = append(cut, full)
			}
			cut = append(cut, last)
		}
		parts = cut
	}
	return parts
}

func (l launch) hasUnequalGroups() bool {
	first := l.equalParts()[0]
	return first.Global != l.Global || first.Local != l.Local
}

// runUnequal runs a launch part by part. Under a Split, each box of a part gets its own offset, and nothing is announced.
func runUnequal(l launch, run func(launch) (time.Duration, error)) (err error) {
	for _, part := range l.equalParts() {
		if l.Split == nil {
			_, err = run(part)
		} else {
			err = runAtOffsets(part, run)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func runAtOffsets(part launch, run func(launch) (time.Duration, error)) error {
	part.Split = &Split{Group: part.Local, Least: part.Split.Least}
	box := part
	move := func(words []byte) error {
		for d := range part.Dims {
			box.Offset[d] = part.Offset[d] + binary.LittleEndian.Uint64(words[8*d:])*part.Local[d]
		}
		return nil
	}
	return runSplit(part, move, func(global [3]uint64) (time.Duration, error) {
		box.Global = global
		return run(box)
	})
}
