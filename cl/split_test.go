package cl

import (
	"encoding/binary"
	"testing"
	"time"

	"pgregory.net/rapid"
)

func TestSplitRunsEachGroupOnceAndInTime(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		l := launch{Dims: rapid.IntRange(1, 3).Draw(t, "dims"), Split: &Split{Least: 1}}
		groups := [3]uint64{1, 1, 1}
		for d := range l.Dims {
			groups[d], l.Split.Group[d] = rapid.Uint64Range(1, 20).Draw(t, "groups"), rapid.Uint64Range(1, 4).Draw(t, "size")
			l.Global[d] = groups[d] * l.Split.Group[d]
		}
		each := time.Duration(rapid.IntRange(1, 40).Draw(t, "milliseconds")) * time.Millisecond
		var first [3]uint64
		var next uint64
		announce := func(words []byte) error {
			_, err := binary.Decode(words, binary.LittleEndian, &first)
			return err
		}
		err := runSplit(l, announce, func(global [3]uint64) (time.Duration, error) {
			count := uint64(1)
			for d := range l.Dims {
				along := global[d] / l.Split.Group[d]
				if count *= along; first[d]+along > groups[d] || d > 0 && along > 1 && global[d-1] != l.Global[d-1] {
					t.Fatalf("%v from %v is no run of groups", global, first)
				}
			}
			if at := (first[2]*groups[1]+first[1])*groups[0] + first[0]; at != next || each*time.Duration(count) > sliceTime {
				t.Fatalf("%d groups from %d, after %d", count, at, next)
			}
			next += count
			return each * time.Duration(count), nil
		})
		if err != nil || next != groups[0]*groups[1]*groups[2] {
			t.Fatalf("ran %d of %v groups: %v", next, groups, err)
		}
	})
}

func TestOnlyDirectivesReadFiles(t *testing.T) {
	for source, want := range map[string]bool{
		"#line 1 \"/usr/include/k.cl\"\nint included;": false, "int a;\n # include \"b.h\"": true,
	} {
		if readsFiles(source, "-w") != want {
			t.Errorf("%q: want %t", source, want)
		}
	}
	if !readsFiles("", "-include b.h") {
		t.Error("an option can include a file too")
	}
}
