package cl

import (
	"fmt"
	"reflect"
	"strings"
	"unsafe"

	"github.com/ebitengine/purego"
)

// handle is any OpenCL object.
type handle uintptr

// infoFunc is the common shape of the clGet…Info functions.
type infoFunc func(object handle, name uint32, size uintptr, value unsafe.Pointer, needed *uintptr) Code

// detailFunc is an infoFunc whose answer depends on a device.
type detailFunc func(object, device handle, name uint32, size uintptr, value unsafe.Pointer, needed *uintptr) Code

// api is the part of OpenCL 1.2 that the worker uses. Field X is bound to the function clX.
// Releasing fails only for a bad handle, so those results are left out.
type api struct {
	GetPlatformIDs  func(n uint32, platforms *handle, found *uint32) Code
	GetPlatformInfo infoFunc
	GetDeviceIDs    func(platform handle, kind uint64, n uint32, devices *handle, found *uint32) Code
	GetDeviceInfo   infoFunc

	CreateContext      func(properties *handle, n uint32, devices *handle, notify, data uintptr, code *Code) handle
	CreateCommandQueue func(context, device handle, properties uint64, code *Code) handle
	Finish             func(queue handle) Code

	CreateProgramWithSource func(context handle, n uint32, texts **byte, lengths *uintptr, code *Code) handle
	CreateProgramWithBinary func(context handle, n uint32, devices *handle, lengths *uintptr, binaries **byte, status, code *Code) handle
	GetProgramInfo          infoFunc
	BuildProgram            func(program handle, n uint32, devices *handle, options string, notify, data uintptr) Code
	GetProgramBuildInfo     detailFunc
	ReleaseProgram          func(program handle)

	CreateKernel  func(program handle, name string, code *Code) handle
	SetKernelArg  func(kernel handle, index uint32, size uintptr, value unsafe.Pointer) Code
	ReleaseKernel func(kernel handle)

	CreateBuffer     func(context handle, flags uint64, size uintptr, host unsafe.Pointer, code *Code) handle
	CreateSubBuffer  func(buffer handle, flags uint64, kind uint32, region *[2]uintptr, code *Code) handle
	CreateImage      func(context handle, flags uint64, format *[2]uint32, desc *nativeImageDesc, host unsafe.Pointer, code *Code) handle
	GetImageInfo     infoFunc
	ReleaseMemObject func(memory handle)
	CreateSampler    func(context handle, normalized, addressing, filter uint32, code *Code) handle
	ReleaseSampler   func(sampler handle)

	EnqueueReadBuffer     func(queue, buffer handle, blocking uint32, offset, size uintptr, to *byte, n uint32, wait, event *handle) Code
	EnqueueWriteBuffer    func(queue, buffer handle, blocking uint32, offset, size uintptr, from *byte, n uint32, wait, event *handle) Code
	EnqueueCopyBuffer     func(queue, from, to handle, fromOffset, toOffset, size uintptr, n uint32, wait, event *handle) Code
	EnqueueFillBuffer     func(queue, buffer handle, pattern *byte, patternSize, offset, size uintptr, n uint32, wait, event *handle) Code
	EnqueueMapBuffer      func(queue, buffer handle, blocking uint32, flags uint64, offset, size uintptr, n uint32, wait, event *handle, code *Code) *byte
	EnqueueUnmapMemObject func(queue, memory handle, mapped *byte, n uint32, wait, event *handle) Code
	EnqueueReadImage      imageTransferFunc
	EnqueueWriteImage     imageTransferFunc
	EnqueueNDRangeKernel  func(queue, kernel handle, dims uint32, offset, global, local *[3]uintptr, n uint32, wait, event *handle) Code

	CreateUserEvent       func(context handle, code *Code) handle
	SetUserEventStatus    func(event handle, status int32) Code
	SetEventCallback      func(event handle, status int32, notify, data uintptr) Code
	GetEventInfo          infoFunc
	GetEventProfilingInfo infoFunc
	ReleaseEvent          func(event handle)
}

type imageTransferFunc func(queue, image handle, blocking uint32, origin, region *[3]uintptr,
	rowPitch, slicePitch uintptr, pixels *byte, n uint32, wait, event *handle) Code

// nativeImageDesc is cl_image_desc.
type nativeImageDesc struct {
	kind                            ImageType
	width, height, depth, arraySize uintptr
	_, _                            uintptr // pitches
	_, _                            uint32  // mipmap levels and samples
	buffer                          handle
}

const blocking = 1

func loadAPI() (*api, error) {
	library, err := openLibrary()
	if err != nil {
		return nil, ErrNoDriver
	}
	a := new(api)
	for field, value := range reflect.ValueOf(a).Elem().Fields() {
		address, err := lookup(library, "cl"+field.Name)
		if err != nil {
			return nil, fmt.Errorf("the OpenCL library is older than version 1.2: %w", err)
		}
		purego.RegisterFunc(value.Addr().Interface(), address)
	}
	return a, nil
}

// during returns nil for success, and otherwise an *Error that names the operation.
func (c Code) during(format string, args ...any) error {
	if c == 0 {
		return nil
	}
	return &Error{Op: fmt.Sprintf(format, args...), Code: c}
}

// on fixes the device of a detailFunc.
func (f detailFunc) on(device handle) infoFunc {
	return func(object handle, name uint32, size uintptr, value unsafe.Pointer, needed *uintptr) Code {
		return f(object, device, name, size, value, needed)
	}
}

// info returns a property of fixed size, or zero if the driver does not have it.
func info[T any](get infoFunc, object handle, name uint32) T {
	var value T
	_ = get(object, name, unsafe.Sizeof(value), unsafe.Pointer(&value), nil)
	return value
}

// infoText returns a string property, or "" if the driver does not have it.
func infoText(get infoFunc, object handle, name uint32) string {
	var size uintptr
	if get(object, name, 0, nil, &size) != 0 || size == 0 {
		return ""
	}
	text := make([]byte, size)
	if get(object, name, size, unsafe.Pointer(&text[0]), nil) != 0 {
		return ""
	}
	return strings.Trim(string(text), "\x00 ")
}

// list collects the result of a function like clGetPlatformIDs; a failure gives none.
func list(get func(n uint32, found *handle, count *uint32) Code) []handle {
	var n uint32
	if get(0, nil, &n) != 0 || n == 0 {
		return nil
	}
	found := make([]handle, n)
	if get(n, &found[0], nil) != 0 {
		return nil
	}
	return found
}
