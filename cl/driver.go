package cl

import (
	"strings"
	"unsafe"
)

// A driver is an open device. It exists only in the worker process.
type driver struct {
	*api
	facts                  Device
	device, context, queue handle
	spares                 spares
	copyRoom               []byte // that each batch reads its small memories into
}

type foundDevice struct {
	facts            Device
	platform, device handle
}

func (a *api) findDevices() []foundDevice {
	const allTypes = 0xFFFFFFFF
	var found []foundDevice
	for _, platform := range list(a.GetPlatformIDs) {
		namesakes := map[string]int{}
		for _, device := range list(func(n uint32, devices *handle, count *uint32) Code {
			return a.GetDeviceIDs(platform, allTypes, n, devices, count)
		}) {
			facts := a.describe(platform, device)
			facts.Index, facts.Ordinal = len(found), namesakes[facts.Name]
			facts.UUID = UUID(facts.Extensions, func(property uint32) [16]byte { return info[[16]byte](a.GetDeviceInfo, device, property) })
			namesakes[facts.Name]++
			found = append(found, foundDevice{facts, platform, device})
		}
	}
	return found
}

// describe asks for the CL_DEVICE_… properties that the fields are named after.
func (a *api) describe(platform, device handle) Device {
	text := func(name uint32) string { return infoText(a.GetDeviceInfo, device, name) }
	number := func(name uint32) int { return int(info[uint32](a.GetDeviceInfo, device, name)) }
	long := func(name uint32) uint64 { return info[uint64](a.GetDeviceInfo, device, name) }
	size := func(name uint32) uint64 { return uint64(info[uintptr](a.GetDeviceInfo, device, name)) }
	items := info[[8]uintptr](a.GetDeviceInfo, device, 0x1005)
	return Device{
		Name:             text(0x102B),
		Vendor:           text(0x102C),
		Platform:         infoText(a.GetPlatformInfo, platform, 0x0902),
		Type:             typeName(long(0x1000)),
		Version:          text(0x102F),
		CVersion:         text(0x103D),
		DriverVersion:    text(0x102D),
		Extensions:       strings.Fields(text(0x1030)),
		AddressBits:      number(0x100D),
		LittleEndian:     number(0x1026) != 0,
		ComputeUnits:     number(0x1002),
		Watchdog:         a.hasWatchdog(device),
		Images:           number(0x1016) != 0,
		GlobalMemory:     long(0x101F),
		LocalMemory:      long(0x1023),
		ConstantMemory:   long(0x1020),
		MaxConstantArgs:  number(0x1021),
		MaxParameterSize: size(0x1017),
		MaxAlloc:         long(0x1010),
		BaseAlign:        uint64(number(0x1019) / 8),
		MaxGroupSize:     size(0x1004),
		MaxItemSizes:     [3]uint64{uint64(items[0]), uint64(items[1]), uint64(items[2])},
	}
}

// hasWatchdog takes every GPU to have one, unless it says otherwise. Only NVIDIA's can, as CL_DEVICE_KERNEL_EXEC_TIMEOUT_NV.
func (a *api) hasWatchdog(device handle) bool {
	var limited uint32
	if a.GetDeviceInfo(device, 0x4005, unsafe.Sizeof(limited), unsafe.Pointer(&limited), nil) == 0 {
		return limited != 0
	}
	return typeName(info[uint64](a.GetDeviceInfo, device, 0x1000)) == "gpu"
}

func typeName(bits uint64) string {
	switch {
	case bits&2 != 0:
		return "cpu"
	case bits&4 != 0:
		return "gpu"
	case bits&8 != 0:
		return "accelerator"
	}
	return "custom"
}

func (a *api) open(found foundDevice) (*driver, error) {
	const (
		contextPlatform = 0x1084
		queueProfiling  = 2
	)
	d := &driver{api: a, facts: found.facts, device: found.device}
	var code Code
	properties := [3]handle{contextPlatform, found.platform}
	d.context = a.CreateContext(&properties[0], 1, &found.device, 0, 0, &code)
	if code == 0 {
		d.queue = a.CreateCommandQueue(d.context, d.device, queueProfiling, &code)
	}
	return d, code.during("opening %s", d.facts.Name)
}
