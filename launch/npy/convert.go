package npy

import (
	"fmt"
	"math"
	"slices"

	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/clc/value"
)

// Converted returns the array with its numbers in the kinds that t has: floats rounded to its floats, and
// integers as its integers. NumPy computes in 64 bits, whatever a kernel does.
func (a *Array) Converted(t *types.Type) (*Array, error) {
	target, err := layoutOf(t)
	if err != nil {
		return nil, err
	}
	from, to := a.dtype.scalars, target.scalars
	if len(to) == 0 || t.Record != nil && a.Kind() == types.UChar {
		return a, nil
	}
	if !slices.ContainsFunc(to, func(s scalar) bool { return s.kind != to[0].kind }) {
		to = slices.Repeat(to[:1], len(from))
	}
	if len(from) != len(to) || slices.EqualFunc(from, to, func(x, y scalar) bool { return x.kind == y.kind }) {
		return a, nil // As takes it, or says why not
	}
	converted := &Array{Shape: a.Shape}
	for i, s := range to {
		if have := from[i].kind; have.IsFloat() != s.kind.IsFloat() {
			return nil, fmt.Errorf("the file holds %s where %s needs %s; if that is meant, save it with .astype(np.%[3]s)", name(have), t, name(s.kind))
		}
		converted.dtype.scalars = append(converted.dtype.scalars, scalar{offset: converted.dtype.size, kind: s.kind})
		converted.dtype.size += s.kind.Size()
	}
	count := len(a.Data) / a.dtype.size
	converted.Data = make([]byte, count*converted.dtype.size)
	for i, s := range converted.dtype.scalars {
		have, want := types.Scalar(from[i].kind), types.Scalar(s.kind)
		haveSize, wantSize, convert := have.Size(), want.Size(), value.Converter(have.Kind, want.Kind)
		for element := range count {
			v := value.New(have, a.Data[element*a.dtype.size+from[i].offset:][:haveSize])
			bits := convert(v.Bits())
			if !keepsValue(v, want.Kind, bits) {
				return nil, fmt.Errorf("the file holds %s, and its value %s at index %d does not fit %s", name(have.Kind), v, element, want)
			}
			value.PutBits(converted.Data[element*converted.dtype.size+s.offset:][:wantSize], bits)
		}
	}
	return converted, nil
}

// keepsValue reports whether bits of another kind are the same integer as v, or a float that is as finite.
func keepsValue(v value.Value, kind types.Kind, bits uint64) bool {
	after := value.ToFloat(kind, bits)
	if kind.IsFloat() {
		return !math.IsInf(after, 0) || math.IsInf(v.Float(), 0)
	}
	return after == v.Float()
}
