package cl

import (
	"cmp"
	"runtime"
	"unsafe"
)

// build makes a program of a binary, or of source if there is none.
func (d *driver) build(source string, binary []byte, options string) (handle, error) {
	const (
		buildLog     = 0x1183
		buildFailure = -11
	)
	source, options = d.facts.inKnownStandard(source, options)
	text := binary
	if binary == nil {
		text = append([]byte(source), '\n')
	}
	var pinner runtime.Pinner
	defer pinner.Unpin()
	start, length := &text[0], uintptr(len(text))
	pinner.Pin(start)
	var code Code
	var program handle
	if binary == nil {
		program = d.CreateProgramWithSource(d.context, 1, &start, &length, &code)
	} else {
		program = d.CreateProgramWithBinary(d.context, 1, &d.device, &length, &start, nil, &code)
	}
	if code != 0 {
		return 0, code.during("creating the program")
	}
	code = d.BuildProgram(program, 1, &d.device, options, 0, 0)
	if code == 0 {
		return program, nil
	}
	defer d.ReleaseProgram(program)
	if code != buildFailure {
		return 0, code.during("building with the options %q", options)
	}
	log := infoText(d.GetProgramBuildInfo.on(d.device), program, buildLog)
	return 0, &BuildError{Log: cmp.Or(log, code.Error())}
}

// binary returns nil if the driver has none.
func (d *driver) binary(program handle) ([]byte, error) {
	const binarySizes, binaries = 0x1165, 0x1166
	size := info[uintptr](d.GetProgramInfo, program, binarySizes)
	if size == 0 {
		return nil, nil
	}
	binary := make([]byte, size)
	var pinner runtime.Pinner
	defer pinner.Unpin()
	start := &binary[0]
	pinner.Pin(start)
	if code := d.GetProgramInfo(program, binaries, unsafe.Sizeof(start), unsafe.Pointer(&start), nil); code != 0 {
		return nil, code.during("fetching the program's binary")
	}
	return binary, nil
}

func (d *driver) kernel(program handle, name string) (handle, error) {
	var code Code
	kernel := d.CreateKernel(program, name, &code)
	return kernel, code.during("creating the kernel %s", name)
}
