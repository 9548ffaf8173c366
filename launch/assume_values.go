package launch

import (
	"cmp"
	"fmt"
	"math/bits"
	"slices"
	"strings"

	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/launch/usage"
)

// role is what an integer parameter or field seems to mean.
type role int

const (
	width role = iota
	height
	depth
	count // of all elements
	groupSide
	zero
	one
	small  // a radius or a border
	few    // iterations or channels
	window // the side of a filter
	unknown
)

func extentRole(d int) role { return width + role(d) }

var wordBreak = pattern(`[A-Z]+[a-z]*|[a-z]+`)

// hasWord reports whether a name, split at underscores, digits and capitals, has one of the words.
// A word that starts with * matches the end of one in the name.
func hasWord(name, words string) bool {
	return slices.ContainsFunc(wordBreak().FindAllString(name, -1), func(part string) bool {
		return slices.ContainsFunc(strings.Fields(words), func(word string) bool {
			suffix, loose := strings.CutPrefix(word, "*")
			return strings.EqualFold(part, word) || loose && strings.HasSuffix(strings.ToLower(part), suffix)
		})
	})
}

func roleByName(name string) role {
	for _, rule := range []struct {
		role  role
		words string
	}{
		{groupSide, "blocksize block tile tilesize wg lsize"},
		{zero, "*offset *offs off origin start begin first base left top skip"},
		{small, "*radius rad border pad padding halo margin"},
		{few, "*iter *iters iterations steps rounds passes repeats channels components taps level levels"},
		{width, "*width w wd cols columns ncols nx sizex dimx *stride *pitch ld lda ldb ldc"},
		{height, "*height h ht rows nrows ny sizey dimy"},
		{depth, "depth nz sizez dimz slices"},
		{count, "n m *size *count *len length num numel elements items total"},
		{zero, "x y z rx ry cx cy flags mode"},
	} {
		if hasWord(name, rule.words) {
			return rule.role
		}
	}
	return unknown
}

// roleOf trusts what the kernel does with a value more than its name, unless the name says that it is small.
func (g guesser) roleOf(name string, hints usage.Param) role {
	named := roleByName(name)
	d, single := hints.Bounds.Only()
	switch {
	case named == zero || named == small || named == groupSide:
		return named
	case hints.Bounds == 0 && hints.Counts && hasWord(name, "filter kernel ksize mask window pattern patch stencil"):
		return window
	case g.Dims > 1 && isSamplingStep(name, hints):
		return one
	case hints.Bounds != 0 && named <= depth && g.Dims > 1:
		return named
	case single && g.Dims > 1:
		return extentRole(d)
	case hints.Bounds != 0 && (named > depth || !g.flattened):
		return count
	case named != unknown:
		return named
	case hints.Stride:
		return width
	case hints.Counts && len(name) == 1 && g.Dims > 1: // the K of a matrix product
		return width
	case hints.Counts || hints.Divisor:
		return few
	}
	return one
}

// isSamplingStep reports whether a value is the step between samples, as in a convolution. That multiplies
// both ids, but so does the side of a square matrix that is transposed.
func isSamplingStep(name string, hints usage.Param) bool {
	return hints.Stride && hints.Spreads && hints.Bounds == 0 && (hasWord(name, "*stride") || roleByName(name) == unknown)
}

// coversPicture reports whether one dimension of work-items covers a whole picture, rather than one row or column of it.
func (g guesser) coversPicture() bool {
	var named [2]bool
	bounded, divides := false, false
	for _, param := range g.Kernel.Params {
		if role, hints := roleByName(param.Name), g.usage.Of(param); role <= height {
			named[role], bounded, divides = true, bounded || hints.Bounds != 0, divides || hints.Divisor
		}
	}
	return g.Dims == 1 && named[width] && named[height] && (divides || !bounded)
}

// side returns the size of the data along dimension d.
func (g guesser) side(d int) uint64 {
	switch {
	case g.flattened && d < 2:
		columns := uint64(1) << (bits.TrailingZeros64(g.Items()) / 2)
		return [...]uint64{columns, g.Items() / columns}[d]
	case d < g.Dims && g.Global[d] > 1:
		return g.Global[d] + g.Offset[d]
	}
	return 16
}

func (g guesser) assumeInteger(name string, hints usage.Param) uint64 {
	n := uint64(1)
	switch role := g.roleOf(name, hints); role {
	case width, height, depth:
		n = g.side(int(role - width))
		if hasWord(name, "*step *pitch *stride") {
			n *= max(g.usage.BytesViewedAs, 1) // it counts bytes
		}
	case count:
		n = g.side(0)
		if hints.Bounds.Count() > 1 || g.flattened {
			n = g.Items()
		}
	case groupSide:
		n = g.Local[0]
	case zero:
		n = 0
	case small:
		n = 2
	case window:
		n = 3
	case few:
		n = 4
	}
	if hints.Selects != 0 {
		n = min(n, hints.Selects-1)
	}
	if hints.Divisor {
		n = max(n, 1)
	}
	return n
}

func floatByName(name string, hints usage.Param) string {
	switch {
	case hasWord(name, "eps epsilon tolerance tol dt timestep"):
		return "0.01f"
	case hasWord(name, "min low lo lower black *offset bias") && !hints.Divisor:
		return "0"
	case hasWord(name, "max high hi upper white *scale gain norm"):
		return "1"
	case hasWord(name, "*sigma *radius gamma"):
		return "2"
	}
	return ""
}

// maxAssumedArray is the size in bytes of the largest array in a struct that gets values; larger ones are zeros.
const maxAssumedArray = 4 << 10

// initialiser writes assumed values.
type initialiser struct {
	guesser guesser
	float   string // for a float whose name says nothing
	known   map[*types.Record][]string
	chosen  map[int]string // the numbers that replace the usual guess, by their offset in the value being written
}

func (g guesser) initialiser(float string, chosen map[int]string) initialiser {
	return initialiser{g, float, map[*types.Record][]string{}, chosen}
}

// at returns the initialiser of the part of type t at an offset.
func (a initialiser) at(offset int, t *types.Type) initialiser {
	whole := a.chosen
	a.chosen = map[int]string{}
	for at, text := range whole {
		if at >= offset && at < offset+t.Size() {
			a.chosen[at-offset] = text
		}
	}
	return a
}

func isScalar(t *types.Type) bool { return t.IsNumeric() && t.Kind != types.Vector }

// of returns the text for a parameter or field, or "" for zeros.
func (a initialiser) of(name string, t *types.Type, hints usage.Param) string {
	var parts []string
	switch {
	case a.chosen[0] != "" && isScalar(t):
		return a.chosen[0]
	case t.Enum != nil && len(t.Enum.Members) > 0:
		return t.Enum.Members[0].Name
	case t.Kind.IsFloat():
		return cmp.Or(floatByName(name, hints), a.float)
	case t.Kind == types.Bool:
		return "1"
	case t.Kind.IsInteger():
		return fmt.Sprint(min(a.guesser.assumeInteger(name, hints), 1<<(8*t.Size()-1)-1))
	case t.Kind == types.Vector && t.Elem.Kind.IsInteger() && (hasWord(name, "*size dim dims shape extent") || hints.Bounds != 0):
		for d := range t.Len {
			parts = append(parts, a.at(d*t.Elem.Size(), t.Elem).of([...]string{"width", "height", "depth"}[min(d, 2)], t.Elem, usage.Param{}))
		}
	case t.Kind == types.Vector && len(a.chosen) > 0:
		for d := range t.Len {
			parts = append(parts, a.at(d*t.Elem.Size(), t.Elem).of(name, t.Elem, hints))
		}
	case t.Kind == types.Vector:
		return a.of(name, t.Elem, hints)
	case t.Kind == types.Array && t.Len > 0 && t.Size() <= maxAssumedArray:
		if each := a.of(name, t.Elem, hints); each != "" && each != "0" {
			parts = []string{fmt.Sprintf("[0 ... %d]=%s", t.Len-1, each)}
		}
	case t.Record != nil:
		parts = a.fields(t.Record)
	}
	if len(parts) == 0 {
		return ""
	}
	return "{" + strings.Join(parts, ",") + "}"
}

func (a initialiser) fields(r *types.Record) (parts []string) {
	if len(a.chosen) == 0 {
		if parts, known := a.known[r]; known {
			return parts
		}
		defer func() { a.known[r] = parts }()
	}
	const longest = 1 << 12 // of the text: nested records could double it at each level
	length := 0
	for _, f := range r.Fields {
		if f.Name == "" || length > longest || r.Union && len(parts) > 0 {
			continue
		}
		if value := a.at(f.Offset, f.Type).of(f.Name, f.Type, usage.Param{}); value != "" && value != "0" {
			parts, length = append(parts, "."+f.Name+"="+value), length+len(value)
		}
	}
	return parts
}
