package capture

import (
	"slices"

	"github.com/cldbg/cldbg/history"
	"github.com/cldbg/cldbg/launch/pixel"
	"github.com/cldbg/cldbg/launch/span"
)

// A transfer is a command that moves bytes. Either side may be missing, as for a fill or for memory that is not known.
type transfer struct {
	kind     history.Kind
	from, to side
}

// A side is the source or the target of a transfer.
type side struct {
	place
	object         *object  // nil for the host's memory
	box            span.Box // within a buffer
	origin, extent [3]word  // within an image
}

// A decoder reads the arguments of a transfer.
type decoder struct {
	*report
	memories *memories
}

func (d decoder) buffer(arg int, box span.Box) side {
	o := d.memories.object(d.thread, d.args[arg])
	if o == nil {
		return side{}
	}
	return side{place: place{o.allocation, o.part(box)}, object: o, box: box}
}

func (d decoder) image(arg, origin, extent int) side {
	o := d.memories.object(d.thread, d.args[arg])
	if o == nil || o.image.PixelSize() == 0 {
		return side{}
	}
	s := side{object: o, origin: d.triple(origin), extent: d.triple(extent)}
	s.place = place{o.allocation, o.pixels(s.origin, s.extent)}
	return s
}

func (d decoder) host(address word, box span.Box) side {
	box.Offset += address
	return side{place: d.memories.at(box)}
}

// size returns the number of bytes, or 0 if they are not known.
func (s side) size() word {
	if s.region == nil {
		return 0
	}
	return s.region.Len()
}

// hostPixels returns the host's side of an image's transfer.
func (d decoder) hostPixels(image side, rowPitch, slicePitch, address word) side {
	if image.size() == 0 {
		return side{}
	}
	extent := image.extent
	extent[0] *= word(image.object.image.PixelSize())
	if image.object.image.Shape == pixel.Image1DArray && slicePitch != 0 {
		rowPitch, slicePitch = slicePitch, 0
	}
	return d.host(address, span.Rect([3]word{}, extent, rowPitch, slicePitch))
}

// decode returns what a command transfers. Its kind is Other if it only has a place in its queue.
func (d decoder) decode() transfer {
	a := d.args
	rect := func(origin, extent, pitches int) span.Box {
		return span.Rect(d.triple(origin), d.triple(extent), a[pitches], a[pitches+1])
	}
	withHost := func(device, host side) transfer {
		if d.index("b") >= 0 {
			return transfer{history.Write, host, device}
		}
		return transfer{history.Read, device, host}
	}
	switch d.slot {
	case readBuffer, writeBuffer:
		return withHost(d.buffer(1, span.Line(a[3], a[4])), d.host(a[5], span.Line(0, a[4])))
	case readBufferRect, writeBufferRect:
		return withHost(d.buffer(1, rect(3, 5, 6)), d.host(a[10], rect(4, 5, 8)))
	case readImage, writeImage:
		image := d.image(1, 3, 4)
		return withHost(image, d.hostPixels(image, a[5], a[6], a[7]))
	case copyBuffer:
		return transfer{history.Copy, d.buffer(1, span.Line(a[3], a[5])), d.buffer(2, span.Line(a[4], a[5]))}
	case copyBufferRect:
		return transfer{history.Copy, d.buffer(1, rect(3, 5, 6)), d.buffer(2, rect(4, 5, 8))}
	case copyImage:
		return transfer{history.Copy, d.image(1, 3, 5), d.image(2, 4, 5)}
	case copyImageToBuffer:
		image := d.image(1, 3, 4)
		return transfer{history.Copy, image, d.buffer(2, span.Line(a[5], image.size()))}
	case copyBufferToImage:
		image := d.image(2, 4, 5)
		return transfer{history.Copy, d.buffer(1, span.Line(a[3], image.size())), image}
	case copySVM:
		return between(d.host(a[3], span.Line(0, a[4])), d.host(a[2], span.Line(0, a[4])))
	case fillBuffer:
		return transfer{kind: history.Fill, to: d.buffer(1, span.Line(a[4], a[5]))}
	case fillImage:
		return transfer{kind: history.Fill, to: d.image(1, 3, 4)}
	case fillSVM:
		return transfer{kind: history.Fill, to: d.host(a[1], span.Line(0, a[4]))}
	case mapBuffer:
		return mapped(d.buffer(1, span.Line(a[4], a[5])), a[3])
	case mapImage:
		return mapped(d.image(1, 4, 5), a[3])
	case mapSVM:
		return mapped(d.host(a[3], span.Line(0, a[4])), a[2])
	case unmapMemory, unmapSVM:
		return transfer{kind: history.Unmap}
	}
	return transfer{kind: history.Other}
}

// between returns a copy whose sides may each be the host's memory.
func between(from, to side) transfer {
	switch {
	case from.allocation == nil:
		return transfer{history.Write, from, to}
	case to.allocation == nil:
		return transfer{history.Read, from, to}
	}
	return transfer{history.Copy, from, to}
}

func mapped(s side, flags word) transfer {
	const read, write, discard = 1, 2, 4
	t := transfer{kind: history.Map}
	if flags&read != 0 || flags == 0 {
		t.from = s
	}
	if flags&(write|discard) != 0 || flags == 0 {
		t.to = s
	}
	return t
}

// noteMapping keeps a map command until it is undone, and completes the command that undoes it.
func (d decoder) noteMapping(t *transfer, c *history.Command) {
	switch d.slot {
	case mapBuffer, mapImage, mapSVM:
		address := d.result
		if d.slot == mapSVM {
			address = d.args[3]
		}
		for _, a := range slices.Compact([]*allocation{t.from.allocation, t.to.allocation}) {
			if a != nil {
				a.mappings = append(a.mappings, mapping{address, c})
			}
		}
	case unmapMemory:
		unmap(d.memories.object(d.thread, d.args[1]), d.args[2], t, c)
	case unmapSVM:
		unmap(d.memories.pointer(d.args[1]), d.args[1], t, c)
	}
}

func unmap(o *object, address word, t *transfer, c *history.Command) {
	if o == nil {
		return
	}
	if i := slices.IndexFunc(o.mappings, func(m mapping) bool { return m.address == address }); i >= 0 {
		made := o.mappings[i].command
		c.Ends, t.to.place = made.Index, place{o.allocation, made.To}
		o.mappings = slices.Delete(o.mappings, i, i+1)
	}
}
