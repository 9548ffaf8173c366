package cl

import "fmt"

// region is the image's extent as clEnqueueReadImage counts it.
func (i *ImageDesc) region() [3]uintptr {
	r := [3]uintptr{uintptr(i.Width), 1, 1}
	switch i.Type {
	case Image1DArray:
		r[1] = uintptr(i.ArraySize)
	case Image2D:
		r[1] = uintptr(i.Height)
	case Image2DArray:
		r[1], r[2] = uintptr(i.Height), uintptr(i.ArraySize)
	case Image3D:
		r[1], r[2] = uintptr(i.Height), uintptr(i.Depth)
	}
	return r
}

func (a *allocation) newImage() (handle, error) {
	const elementSize = 0x1111
	i, region := a.Image, a.Image.region()
	desc := nativeImageDesc{kind: i.Type, width: region[0]}
	switch i.Type {
	case Image1DBuffer:
		desc.buffer = a.buffer
	case Image1DArray:
		desc.arraySize = region[1]
	case Image2D:
		desc.height = region[1]
	case Image2DArray:
		desc.height, desc.arraySize = region[1], region[2]
	case Image3D:
		desc.height, desc.depth = region[1], region[2]
	}
	var code Code
	image := a.d.CreateImage(a.d.context, a.Access.flags(), &[2]uint32{i.ChannelOrder, i.ChannelType}, &desc, nil, &code)
	if code != 0 {
		return 0, code.during("creating an image of %d×%d×%d pixels", region[0], region[1], region[2])
	}
	if size := uint64(info[uintptr](a.d.GetImageInfo, image, elementSize) * region[0] * region[1] * region[2]); size != a.Size {
		a.d.ReleaseMemObject(image)
		return 0, fmt.Errorf("the image takes %d bytes, but was given %d", size, a.Size)
	}
	return image, nil
}

// transferPixels copies between an image and its buffer. It goes through a mapping because drivers
// implement reading and writing more widely than copying between the two kinds of object.
func (a *allocation) transferPixels(mapping uint64, transfer imageTransferFunc) error {
	if a.Image == nil || a.Image.Type == Image1DBuffer {
		return nil
	}
	var code Code
	region := a.Image.region()
	err := a.mapped(mapping, 0, a.Size, func(pixels []byte) {
		code = transfer(a.d.queue, a.object, blocking, new([3]uintptr), &region, 0, 0, &pixels[0], 0, nil, nil)
	})
	if err != nil {
		return err
	}
	return code.during("transferring an image")
}
