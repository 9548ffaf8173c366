package launch

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cldbg/cldbg/diag"
)

// extent is a global size, local size or offset that was given.
type extent struct {
	sizes []uint64 // nil if none was
	pos   diag.Pos
	rank  int // 0 from a file, 1 from the command line
}

// at returns the size in dimension d, or the neutral one.
func (e extent) at(d int, neutral uint64) uint64 {
	if d < len(e.sizes) {
		return e.sizes[d]
	}
	return neutral
}

// dims returns the number of dimensions, not counting neutral ones at the end.
func (e extent) dims(neutral uint64) int {
	n := len(e.sizes)
	for n > 0 && e.sizes[n-1] == neutral {
		n--
	}
	return n
}

type extents struct{ global, local, offset extent }

// givenExtents returns what the file and the flags say about the ranges.
func (res resolver) givenExtents(layers []layer) (extents, error) {
	var given extents
	if file := res.request.sim; file != nil {
		given.global, given.local = extent{sizes: file.Global[:], pos: file.RangePos}, extent{sizes: file.Local[:], pos: file.RangePos}
		if !res.usage.AsksWorkDim { // which is always 3 in Oclgrind
			given.global.sizes = file.Global[:max(given.global.dims(1), 1)]
		}
	} else if r := res.request.recording; r != nil {
		given.global.sizes, given.offset.sizes = r.Global[:r.Dims], r.Offset[:r.Dims]
		if !slices.Contains(r.Local[:r.Dims], 0) {
			given.local.sizes = r.Local[:r.Dims]
		}
	}
	for _, flag := range []struct {
		name   string
		text   func(Flags) string
		least  uint64
		extent *extent
	}{
		{"global", func(f Flags) string { return f.Global }, 1, &given.global},
		{"local", func(f Flags) string { return f.Local }, 1, &given.local},
		{"offset", func(f Flags) string { return f.Offset }, 0, &given.offset},
	} {
		for _, layer := range layers {
			text := flag.text(layer.Flags)
			if text == "" {
				continue
			}
			sizes, err := res.binder().sizes(text, flag.least)
			if err != nil {
				return given, diag.Errorf(layer.pos, "--%s %.80s: %v", flag.name, text, err)
			}
			*flag.extent = extent{sizes: sizes, pos: layer.pos}
			if !layer.pos.IsValid() {
				flag.extent.rank = 1
			}
		}
	}
	return given, nil
}

func (res resolver) decideRanges(layers []layer) error {
	given, err := res.givenExtents(layers)
	if err != nil {
		return err
	}
	if given.local.rank < given.global.rank && !divides(given.local, given.global) {
		given.local = extent{} // the command line wins
	}
	required := res.requiredLocal()
	if given.local.sizes == nil {
		given.local = required
	} else if required.sizes != nil && (!divides(required, given.local) || !divides(given.local, required)) {
		return diag.Errorf(given.local.pos, "the local size is %s, but the kernel has reqd_work_group_size(%s)", joinSizes(given.local.sizes), joinSizes(required.sizes))
	}
	res.Dims = len(given.global.sizes)
	if res.Dims == 0 {
		res.Dims, res.AssumedGlobal = max(res.usage.Dims, given.local.dims(1), 1), true
	}
	res.Dims = max(res.Dims, given.offset.dims(0))
	res.flattened = res.guess().coversPicture()
	if res.AssumedGlobal {
		given.global.sizes = res.guess().assumeGlobal(given.local)
	}
	recording := res.request.recording
	if given.local.sizes == nil {
		given.local.sizes, res.openLocal = res.guess().assumeLocal(given.global), true
		res.AssumedLocal = res.usage.Groups && (recording == nil || given.global.rank > 0) // a host that leaves it open accepts any
	}
	if recording != nil {
		res.AssumedGlobal = recording.AssumedGlobal && given.global.rank == 0
		res.AssumedLocal = res.AssumedLocal || recording.AssumedLocal && given.local.rank == 0
	}
	for d := range 3 {
		res.Global[d], res.Local[d], res.Offset[d] = given.global.at(d, 1), given.local.at(d, 1), given.offset.at(d, 0)
	}
	return res.checkRanges(given)
}

func (res resolver) requiredLocal() (required extent) {
	if sizes := res.Kernel.Required; sizes[0] > 0 {
		required = extent{sizes: []uint64{uint64(sizes[0]), uint64(max(sizes[1], 1)), uint64(max(sizes[2], 1))}, pos: res.Kernel.Pos}
	}
	return required
}

func divides(part, whole extent) bool {
	for d := range 3 {
		if whole.at(d, 1)%part.at(d, 1) != 0 {
			return false
		}
	}
	return true
}

func (res resolver) checkRanges(given extents) error {
	items := uint64(1)
	for d, size := range res.Global {
		if size > MaxItems/items {
			return diag.PastLimit(given.global.pos, "a global size of %s is more than the limit of %d work-items", res.sizesText(res.Global), uint64(MaxItems))
		}
		items *= size
		if res.Offset[d]+size < size {
			return diag.Errorf(given.offset.pos, "the offset is too large")
		}
	}
	local := joinSizes(given.local.sizes[:max(given.local.dims(1), min(res.Dims, len(given.local.sizes)))])
	withinDims := given.local.dims(1) <= res.Dims
	mayBeUnequal := withinDims && res.allowsUnequalGroups()
	if !divides(given.local, given.global) && !mayBeUnequal {
		var rounded [3]uint64
		for d := range rounded {
			rounded[d] = roundUp(res.Global[d], res.Local[d])
		}
		hint := "try --global " + joinSizes(rounded[:max(res.Dims, given.local.dims(1))])
		if withinDims {
			hint += "; a smaller last group needs -cl-std=CL2.0 or later, without " + uniformGroups
		}
		return &diag.Error{Pos: given.local.pos, Message: fmt.Sprintf("the local size %s does not divide the global size %s", local, res.sizesText(res.Global)), Hint: hint}
	}
	if limit := allow(MaxItems, res.limits.MaxGroupSize); res.GroupSize() > limit {
		return diag.Errorf(given.local.pos, "the local size %s is more than the device's %d work-items in a group", local, limit)
	}
	for d, size := range res.Local {
		if limit := allow(MaxItems, res.limits.MaxItemSizes[d]); size > limit {
			return diag.Errorf(given.local.pos, "the local size %s is more than the device's %d in dimension %d", local, limit, d)
		}
	}
	return nil
}

const uniformGroups = "-cl-uniform-work-group-size"

// allowsUnequalGroups reports whether the build lets the last group of a dimension be smaller.
func (s Source) allowsUnequalGroups() bool {
	standard := ""
	for _, option := range s.Options {
		if name, ok := strings.CutPrefix(option, "-cl-std="); ok {
			standard = strings.ToUpper(name)
		}
	}
	return standard >= "CL2" && !slices.Contains(s.Options, uniformGroups)
}

func roundUp(n, multiple uint64) uint64 { return (n + multiple - 1) / multiple * multiple }
