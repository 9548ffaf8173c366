package launch

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/value"
	"github.com/cldbg/cldbg/launch/usage"
)

// assumeGlobal returns a global size that covers the given arguments, or else
// a small one with several groups. local may be unknown.
func (g guesser) assumeGlobal(local extent) []uint64 {
	preferred, fixed := g.preferredLocal()
	global := make([]uint64, g.Dims)
	for d := range global {
		group := local.at(d, 1)
		if local.sizes == nil {
			group = preferred[d]
		}
		switch size := g.sizeFromArgs(d); {
		case size != 0 && local.sizes == nil && !fixed:
			global[d] = size
		case size != 0:
			global[d] = roundUp(size, group)
		case d >= g.usage.Dims || !g.usage.Global:
			global[d] = group
		default:
			global[d] = roundUp(max([...]uint64{256, 64, 16}[g.Dims-1], 2*group), group)
		}
	}
	return global
}

// sizeFromArgs returns the size that the given arguments suggest for a dimension, or 0.
func (g guesser) sizeFromArgs(d int) uint64 {
	if d >= g.usage.Dims {
		return 0
	}
	var ofValue, ofImage, ofBuffer uint64
	for _, a := range g.Args {
		switch {
		case a.Param == nil:
		case a.Kind == Value && a.Param.Type.Kind.IsInteger() && g.spans(a.Param, d):
			if n := value.New(a.Param.Type, a.Value).Int(); n >= 0 && n <= MaxItems {
				ofValue = cmp.Or(ofValue, uint64(n))
			}
		case a.Kind == Image && len(a.Image.Axes()) == g.Dims && (ofImage == 0 || g.usage.Of(a.Param).Written):
			ofImage = a.Image.Axes()[d]
		case a.Kind == Buffer && g.Dims == 1 && g.usage.Of(a.Param).PerItem != 0:
			n := a.Size / uint64(a.Elem().Size()) / g.usage.Of(a.Param).PerItem
			ofBuffer = min(cmp.Or(ofBuffer, n), n)
		}
	}
	return cmp.Or(ofValue, ofImage, ofBuffer)
}

// spans reports whether an integer parameter looks like the size of dimension d.
func (g guesser) spans(param *ir.Var, d int) bool {
	hints := g.usage.Of(param)
	role := g.roleOf(param.Name, hints)
	return role == extentRole(d) || role == count && hints.Bounds.Count() <= 1
}

// assumeLocal returns the largest group, up to the preferred one, that divides global.
func (g guesser) assumeLocal(global extent) []uint64 {
	preferred, _ := g.preferredLocal()
	local := make([]uint64, g.Dims)
	for d := range local {
		size := global.at(d, 1)
		// Code that shares memory mostly halves its group again and again.
		local[d] = min(preferred[d], 1<<bits.TrailingZeros64(size))
		if size%preferred[d] == 0 || !g.usage.Groups || local[d] == 1 {
			for local[d] = preferred[d]; size%local[d] != 0; {
				local[d]--
			}
		}
	}
	return local
}

// preferredLocal returns the group that suits the kernel and the device, and whether local arrays decided it.
func (g guesser) preferredLocal() (local [3]uint64, fixed bool) {
	local = [...][3]uint64{{64, 1, 1}, {8, 8, 1}, {4, 4, 4}}[g.Dims-1]
	if g.usage.Dims == 0 && g.AssumedGlobal {
		return [3]uint64{1, 1, 1}, false
	}
	if d, single := g.usage.LocalIDs.Only(); single && d < g.Dims && (g.usage.LocalMemory > 0 || g.localParams() > 0) {
		local = [3]uint64{1, 1, 1} // work-items that it cannot tell apart would race
		local[d] = [...]uint64{64, 32, 8}[g.Dims-1]
	}
	var tiled [3]uint64
	macros := g.groupMacros()
	for _, tile := range g.usage.Tiles {
		side := tileSide(tile, macros)
		for d := range g.Dims {
			if tile.Dims&(1<<d) != 0 {
				tiled[d], fixed = min(cmp.Or(tiled[d], side), side), true
			}
		}
	}
	for d := range local {
		local[d] = min(cmp.Or(tiled[d], local[d]), allow(1024, g.limits.MaxItemSizes[d]))
	}
	for product(local) > allow(1024, g.limits.MaxGroupSize) {
		local[slices.Index(local[:], slices.Max(local[:]))] /= 2
	}
	return local, fixed
}

// tileSide returns the group size that one axis of a local array was made for.
func tileSide(tile usage.Tile, macros []uint64) uint64 {
	room := uint64(math.Pow(float64(tile.Len), 1/float64(tile.Dims.Count())) + 1e-9)
	for _, size := range slices.Backward(macros) {
		if size <= room && size >= room/2 {
			return size
		}
	}
	if _, single := tile.Dims.Only(); single && !tile.Padded && room%2 == 0 {
		return room
	}
	return 1 << (bits.Len64(room) - 1) // the rest is a halo, or padding against bank conflicts
}

var groupMacro = pattern(`(?i)(?:#\s*define\s+|^-D)(\w*(?:tile|block|group|local|wg)\w*|ts|bs|ls)\b`)

// groupMacros returns the values, in rising order, of the macros that are named like a group's size.
func (g guesser) groupMacros() (sizes []uint64) {
	if len(g.usage.Tiles) == 0 {
		return nil
	}
	const most = 32
	for _, text := range append([]string{g.Main.Text}, g.Options...) {
		for _, match := range groupMacro().FindAllStringSubmatch(text, most) {
			if size, err := g.binder().sizes(match[1], 1); err == nil {
				sizes = append(sizes, size[0])
			}
		}
	}
	slices.Sort(sizes)
	return sizes
}
