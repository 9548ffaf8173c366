package cl

import (
	"encoding/hex"
	"slices"
)

// An Identity tells a device from the others of its machine, in any process. An index does not,
// since loaders order the platforms differently.
type Identity struct {
	Name          string
	Platform      string
	DriverVersion string
	UUID          string // see [UUID]
	Ordinal       int    // among its platform's devices of that name, from 0
}

// UUID returns a device's CL_DEVICE_UUID_KHR in hexadecimal, or "" if it has none. ask gives a property's 16 bytes.
func UUID(extensions []string, ask func(property uint32) [16]byte) string {
	const deviceUUID = 0x106A
	if !slices.Contains(extensions, "cl_khr_device_uuid") {
		return ""
	}
	uuid := ask(deviceUUID)
	if uuid == [16]byte{} {
		return ""
	}
	return hex.EncodeToString(uuid[:])
}

// find returns the index of the device of id's name that is most like it, or -1, and whether it is the very one.
func (id Identity) find(devices []Device) (index int, same bool) {
	index = -1
	var best []int
	for i, d := range devices {
		sameDriver := d.Platform == id.Platform && d.DriverVersion == id.DriverVersion
		likeness := ranks(d.Platform == id.Platform, sameDriver, d.UUID == id.UUID, d.Ordinal == id.Ordinal)
		if d.Name == id.Name && slices.Compare(likeness, best) > 0 {
			index, best = i, likeness
			same = sameDriver && d.UUID == id.UUID && (d.UUID != "" || d.Ordinal == id.Ordinal)
		}
	}
	return index, same
}

func ranks(tests ...bool) []int {
	numbers := make([]int, len(tests))
	for i, holds := range tests {
		if holds {
			numbers[i] = 1
		}
	}
	return numbers
}
