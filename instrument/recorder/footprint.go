package recorder

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/instrument/emit"
	"github.com/cldbg/cldbg/instrument/lower"
	"github.com/cldbg/cldbg/launch"
	"github.com/cldbg/cldbg/launch/span"
	"github.com/cldbg/cldbg/record"
)

// Footprint records which bytes of its buffers and images a launch reads, and which it writes.
// Its maps are at the start of the bulk memory, since it asks the checks for none.
type Footprint struct{}

// A footprintMap has a byte for each grain of an argument, and one more for reads that may be anywhere.
type footprintMap struct {
	object        *record.Object
	kind          record.Access
	start, grains uint64
	grain         int // as accesses count: a pixel is 1
}

func footprintMaps(table *record.Table, l *launch.Launch) (maps []footprintMap, size uint64) {
	const largestGrain = 16
	for _, o := range table.Objects[1:] {
		if o.Arg < 0 || l.Args[o.Arg].Memory == nil {
			continue
		}
		arg, grain := l.Args[o.Arg], largestGrain
		for _, a := range table.Facts.Accesses {
			if table.Facts.Has(a.Targets, o.Target) {
				grain = min(grain, a.Grain)
			}
		}
		grains := lower.CeilDiv(arg.Size, uint64(grain))
		if arg.Kind == launch.Image {
			grain, grains = 1, arg.Image.Pixels()
		}
		for _, kind := range []record.Access{record.Reads, record.Writes} {
			maps, size = append(maps, footprintMap{o, kind, size, grains, grain}), size+grains+1
		}
	}
	return maps, size
}

// Goal implements Recorder.
func (Footprint) Goal(*launch.Launch, record.Suspects) lower.Goal { return lower.Goal{} }

// Attach implements Recorder.
func (Footprint) Attach(k *lower.Kernel) {
	maps, size := footprintMaps(k.Table, k.Launch)
	k.Runtime.ReserveBulk(lower.CeilDiv(size, 8))
	k.Runtime.Include(source("footprint"), "")
	starts, counts := make([]string, len(maps)), make([]string, len(maps))
	for i, m := range maps {
		starts[i], counts[i] = k.Runtime.Number(m.start), k.Runtime.Number(m.grains)
	}
	each := func(a lower.Access, statement func(i int) string) {
		for i, m := range maps {
			if a.Kind&m.kind != 0 && a.Object != "" && k.Facts.Has(a.Targets, m.object.Target) {
				k.C.Line("if (%s.id == %d) %s;", a.Object, m.object.ID, statement(i))
			}
		}
	}
	touch := func(a lower.Access) {
		each(a, func(i int) string {
			return fmt.Sprintf("cldbg_touch(c, %s, %s, %d, %s, %d)", starts[i], counts[i], lower.Log2(maps[i].grain), a.Where(), a.Size())
		})
	}
	k.On.Load.Do(touch)
	k.On.Store.Do(touch)
	k.On.AtomicDone.Do(func(a lower.Atomic) { touch(a.Access) })
	k.On.Pixel.Do(func(p *lower.Pixel) { touch(p.Access) })
	k.On.PixelGuard.Do(func(p *lower.Pixel) {
		switch inside := pixelIsInside(p); {
		case p.Sampler.Code == "":
		case inside != "":
			k.C.If(inside, func() { touch(p.Access) })
		default:
			each(p.Access, func(i int) string {
				return fmt.Sprintf("((__global uchar *)c->bulk)[%s + %s] = 1", starts[i], counts[i])
			})
		}
	})
}

// pixelIsInside returns the test that a sampler reads just the pixel that it is given, or "" if that cannot be told.
func pixelIsInside(p *lower.Pixel) string {
	t := p.Expr.Type()
	isLayered := t.Lanes() > len(p.Sizes) && len(p.Sizes) < 3
	if t.Lane().Kind != types.Int || isLayered {
		return ""
	}
	var tests []string
	for i, size := range p.Sizes {
		tests = append(tests, fmt.Sprintf("(uint)%s < (uint)%s", emit.Lanes(p.At.Code, t)[i], size))
	}
	return strings.Join(tests, " && ")
}

// Use is what a launch does with one argument, in its bytes.
type Use struct {
	Read, Written span.Set
	Sampled       bool // a sampler also read pixels that are not in Read
}

// Uses decodes a run's bulk memory, by argument.
func (Footprint) Uses(p *lower.Program, l *launch.Launch, bulk record.Reader) (map[int]Use, error) {
	maps, size := footprintMaps(p.Table, l)
	uses := map[int]Use{}
	if size == 0 {
		return uses, nil
	}
	data, err := bulk(0, size)
	if err != nil {
		return nil, err
	}
	for _, m := range maps {
		arg, use := l.Args[m.object.Arg], uses[m.object.Arg]
		unit := uint64(m.grain)
		if arg.Kind == launch.Image {
			unit = uint64(arg.Image.PixelSize())
		}
		touched := runsOfOnes(data[m.start:][:m.grains], unit).Intersect(span.Of(0, arg.Size))
		if m.kind == record.Reads {
			use.Read, use.Sampled = touched, data[m.start+m.grains] != 0
		} else {
			use.Written = touched
		}
		uses[m.object.Arg] = use
	}
	return uses, nil
}

func runsOfOnes(flags []byte, unit uint64) (runs span.Set) {
	next := func(from int, flag byte) int {
		if i := bytes.IndexByte(flags[from:], flag); i >= 0 {
			return from + i
		}
		return len(flags)
	}
	for start := next(0, 1); start < len(flags); {
		end := next(start, 0)
		runs = runs.Append(span.Span{Start: uint64(start) * unit, End: uint64(end) * unit})
		start = next(end, 1)
	}
	return runs
}
