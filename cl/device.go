package cl

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/cldbg/cldbg/device"
)

// A Device describes one OpenCL device. Sizes are in bytes.
type Device struct {
	Index         int      `json:"index"`
	Name          string   `json:"name"`
	Vendor        string   `json:"vendor"`
	Platform      string   `json:"platform"`
	Type          string   `json:"type"` // "gpu", "cpu", "accelerator" or "custom"
	Version       string   `json:"version"`
	CVersion      string   `json:"opencl_c_version"`
	DriverVersion string   `json:"driver_version"`
	Extensions    []string `json:"extensions"`
	UUID          string   `json:"uuid,omitempty"` // see [Identity]
	Ordinal       int      `json:"-"`

	AddressBits  int  `json:"address_bits"`
	LittleEndian bool `json:"little_endian"`
	ComputeUnits int  `json:"compute_units"`
	Watchdog     bool `json:"watchdog"` // a long launch may be ended, so that a display stays alive
	Images       bool `json:"images"`

	GlobalMemory     uint64    `json:"global_memory"`
	LocalMemory      uint64    `json:"local_memory"`
	ConstantMemory   uint64    `json:"constant_memory"`
	MaxConstantArgs  int       `json:"max_constant_args"`
	MaxParameterSize uint64    `json:"max_parameter_size"` // of all arguments together
	MaxAlloc         uint64    `json:"max_alloc"`
	BaseAlign        uint64    `json:"base_align"` // of buffers and sub-buffers
	MaxGroupSize     uint64    `json:"max_group_size"`
	MaxItemSizes     [3]uint64 `json:"max_item_sizes"`
}

// Has reports whether the device lists an extension.
func (d Device) Has(extension string) bool { return slices.Contains(d.Extensions, extension) }

// Quirks returns those of the driver's that need no self-test.
func (d Device) Quirks() device.Quirks {
	return device.Identity{Platform: d.Platform, Type: d.Type}.Quirks()
}

// choose returns the index of the device that want names; see [Config].
func choose(devices []Device, want string) (int, error) {
	if want == "" {
		return max(0, slices.IndexFunc(devices, func(d Device) bool { return d.Type == "gpu" })), nil
	}
	// A number that is no index may be part of a name, as in "4090", but one digit would match by luck.
	index, err := strconv.Atoi(want)
	if err == nil && index >= 0 && index < len(devices) {
		return index, nil
	}
	if err != nil || len(want) > 2 {
		if i := search(devices, strings.ToLower(want)); i >= 0 {
			return i, nil
		}
	}
	return 0, &SelectionError{Want: want, Devices: devices}
}

func search(devices []Device, text string) int {
	contains := func(s string) bool { return strings.Contains(strings.ToLower(s), text) }
	for _, matches := range []func(Device) bool{
		func(d Device) bool { return d.Type == text || strings.EqualFold(d.Name, text) },
		func(d Device) bool { return contains(d.Name) },
		func(d Device) bool {
			return contains(d.Platform) || contains(d.Vendor) || contains(d.Version)
		},
	} {
		if i := slices.IndexFunc(devices, matches); i >= 0 {
			return i
		}
	}
	return -1
}

// A SelectionError says that no device fits [Config.Device].
type SelectionError struct {
	Want    string
	Devices []Device
}

func (e *SelectionError) Error() string {
	var b strings.Builder
	fmt.Fprintf(&b, "no OpenCL device matches %q; the devices are:", e.Want)
	for _, d := range e.Devices {
		fmt.Fprintf(&b, "\n  %d  %s (%s, %s)", d.Index, d.Name, d.Type, d.Platform)
	}
	return b.String()
}
