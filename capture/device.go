package capture

import (
	"encoding/binary"
	"strings"

	"github.com/cldbg/cldbg/cl"
	"github.com/cldbg/cldbg/launch"
)

// The properties of a device.
const (
	deviceName       = 0x102B
	deviceDriver     = 0x102D
	deviceExtensions = 0x1030
	devicePlatform   = 0x1031
	deviceParent     = 0x1042
)

// devices remembers what the devices of one process are.
type devices map[word]launch.Device

// of identifies a device; for a sub-device, the whole one.
func (known devices) of(t *thread, device word) launch.Device {
	for parent := device; parent != 0; parent = t.info(getDeviceInfo, device, deviceParent) {
		device = parent
	}
	if _, found := known[device]; !found && device != 0 {
		known[device] = identify(t, device)
	}
	return known[device]
}

func identify(t *thread, device word) launch.Device {
	const platformName = 0x0902
	text := func(object, name word) string { return strings.TrimSpace(t.infoText(getDeviceInfo, object, name)) }
	platform := t.info(getDeviceInfo, device, devicePlatform)
	id := launch.Device{
		Name: text(device, deviceName), DriverVersion: text(device, deviceDriver),
		Platform: strings.TrimSpace(t.infoText(getPlatformInfo, platform, platformName)),
	}
	id.UUID = cl.UUID(strings.Fields(text(device, deviceExtensions)), func(property uint32) (uuid [16]byte) {
		_, after := t.invoke(t.table[getDeviceInfo], nil, device, word(property), word(len(uuid)), t.at(0), 0)
		_, _ = binary.Encode(uuid[:], binary.NativeEndian, after[:len(uuid)/wordSize]) // the sizes agree
		return uuid
	})
	for _, other := range devicesOf(t, platform) {
		if other == device {
			break
		}
		if text(other, deviceName) == id.Name {
			id.Ordinal++
		}
	}
	return id
}

func devicesOf(t *thread, platform word) []word {
	const allTypes = 0xFFFFFFFF
	_, after := t.invoke(t.table[getDeviceIDs], nil, platform, allTypes, 0, 0, t.at(0))
	count := after[0]
	if count == 0 {
		return nil
	}
	list := t.lend(make([]byte, count*wordSize))
	t.call(getDeviceIDs, platform, allTypes, count, list, 0)
	return t.peekWords(list, count)
}
