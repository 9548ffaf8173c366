package instrument

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/diag"
)

// imageAccess guards the reads and writes whose coordinates no sampler brings into the image.
func (g *generator) imageAccess(e *ir.Builtin, args []value) value {
	image, writes := args[0], strings.HasPrefix(e.Name, "write")
	at, sampled, access := 1, e.Args[1].Type().Kind == types.Sampler, accessRead
	if sampled {
		at++
	}
	for i := at; i < len(args); i++ {
		args[i] = g.bind(args[i], e.Args[i].Type())
	}
	extents := imageExtents(e.Args[0].Type().Builtin, sampled)
	if coordinates := args[at].unset; coordinates != "" {
		g.use(g.anyOf(coordinates, 1<<len(extents)-1, 1), e.Args[at], "the coordinate")
	}
	if writes {
		access = accessWrite
		colour, t := args[len(args)-1], e.Args[len(args)-1].Type()
		if colour.unset != "" {
			g.use(fmt.Sprintf("cldbg_lanes(%[1]s, %[1]s & cldbg_channels(get_image_channel_order(%s)))", colour.unset, image.code), e, "the pixel written")
		}
		if g.watchesNaNs() {
			g.storeNaN(colour.code, t, e)
		}
	}

	lanes, t := laneCodes(args[at].code, e.Args[at].Type()), e.Args[at].Type().Lane()
	outside, reported := make([]string, len(extents)), []string{"0", "0", "0"}
	for i, extent := range extents {
		size := extentOf(image, e.Args[0].Type(), extent)
		outside[i], reported[i] = fmt.Sprintf("(uint)%s >= (uint)%s", lanes[i], size), fmt.Sprintf("(uint)convert_int_sat_rtn(%s)", lanes[i])
		if t.Kind.IsFloat() {
			outside[i] = fmt.Sprintf("%[1]s < 0 || %[1]s > %s", lanes[i], size)
		}
	}
	fails := strings.Join(outside, " || ")
	if sampled && g.facts.Pointees(e.Args[0]).Overlaps(g.racy) {
		g.skip(e.Pos(), "races of this read through a sampler, from an image that the kernel also writes")
	}
	if sampled {
		const brings = "(CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_CLAMP | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_ADDRESS_REPEAT | CLK_ADDRESS_MIRRORED_REPEAT)"
		fails = fmt.Sprintf("!(%s.size & %s) && (%s)", args[1].object, brings, fails)
	}
	id := g.site(diag.OutOfBounds, e, "", func(d detail) description { return g.describePixel(access, len(extents), d) })
	g.amend(id, func(s *site) { s.depends, s.targets = []ir.Expr{e.Args[at]}, g.facts.Pointees(e.Args[0]) })
	instead := fault(id, g.hushers(e.Args[at]), spoiledMemory,
		fmt.Sprintf("upsample((uint)%s, (uint)%s)", reported[1], reported[0]), fmt.Sprintf("upsample(%s.id, (uint)%s)", image.object, reported[2]))
	result := g.newValue(e.Type(), false, false)
	if !writes {
		g.assignValue(result, g.zero(e.Type()), e.Type())
	}
	g.unless([]check{{fails, instead}}, func() {
		g.callInto(result, g.invocation(e, args))
		if !sampled {
			g.notePixel(e, access, args, pixelIndex(image, e.Args[0].Type(), lanes, extents))
		}
	})
	return result
}

// extentOf returns the code of one of an image's sizes. PoCL lacks the query for an image that is made from a buffer.
func extentOf(image value, t *types.Type, extent string) string {
	if t.Builtin == "image1d_buffer_t" {
		return image.object + ".size"
	}
	return fmt.Sprintf("get_image_%s(%s)", extent, image.code)
}

func pixelIndex(image value, t *types.Type, coordinates, extents []string) string {
	index := "0ul"
	for i, extent := range slices.Backward(extents) {
		index = fmt.Sprintf("(%s * %s + %s)", index, extentOf(image, t, extent), coordinates[i])
	}
	return index
}

// notePixel tells the shadow and the trace of an access. To both, an image has one byte for each pixel.
func (g *generator) notePixel(e *ir.Builtin, access int, args []value, index string) {
	image, colour, t := args[0], args[len(args)-1], e.Args[len(args)-1].Type()
	pixel := place{
		t: types.Scalar(types.UChar), space: types.Global, expr: e.Args[1],
		object: image.object, targets: g.facts.Pointees(e.Args[0]), offset: index,
	}
	if access == accessWrite {
		g.race(pixel, e, sharedAccess{kind: accessWrite, stored: colour.code, t: t, whole: true})
	} else {
		g.race(pixel, e, sharedAccess{kind: accessRead})
	}
	if access == accessWrite && g.plan.Digest {
		g.digestValue(colour, t)
	}
	if access == accessWrite && g.tracing() {
		r := &record{kind: Store, node: e, pos: e.Pos(), dynamic: true, t: t}
		g.recordValue(r, fmt.Sprintf("cldbg_pack(%s, %s)", image.object, index), colour, t, g.isShared(types.Global))
	}
}

// pixelName names the pixel of an image that has an index.
func (p *Program) pixelName(o *Object, index uint64) string {
	image := p.plan.Launch.Args[o.Arg].Image
	sizes := map[string]uint64{"width": image.Width, "height": image.Height, "depth": image.Depth, "array_size": image.Layers}
	var at []string
	for _, extent := range imageExtents(o.Type.Builtin, false) {
		at, index = append(at, fmt.Sprint(index%sizes[extent])), index/sizes[extent]
	}
	return fmt.Sprintf("pixel (%s) of %s", strings.Join(at, ", "), o.Name)
}

// imageExtents names the queries that bound each coordinate. A sampler always clamps the layer.
func imageExtents(typeName string, sampled bool) []string {
	extents := []string{"width", "height", "depth"}[:typeName[len("image")]-'0']
	if strings.Contains(typeName, "array") && !sampled {
		extents = append(extents, "array_size")
	}
	return extents
}

func (p *Program) describePixel(access, dims int, d detail) description {
	o := p.object(d.b >> 32)
	at := []string{fmt.Sprint(int32(d.a)), fmt.Sprint(int32(d.a >> 32)), fmt.Sprint(int32(d.b))}[:dims]
	message := fmt.Sprintf("%s pixel (%s) of %s", verb(access), strings.Join(at, ", "), o.Name)
	if o.Arg >= 0 {
		message += fmt.Sprintf("; %s is %s", o.Name, p.plan.Launch.Args[o.Arg].Image)
	}
	return description{message: message, related: []diag.Note{o.declaredHere()}, underruns: min(int32(d.a), int32(d.a>>32), int32(d.b)) < 0}
}
