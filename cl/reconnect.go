package cl

import (
	"context"
	"fmt"
	"strconv"
)

// Reconnect returns a client of the device that a program used: c itself, or else a new one, and then c is closed.
// If that device is not here, one of its name serves, or else c's own, and the note says so. The zero Identity keeps c.
func (c *Client) Reconnect(ctx context.Context, used Identity) (client *Client, note string) {
	if used == (Identity{}) {
		return c, ""
	}
	devices, err := c.Devices(ctx)
	if err != nil {
		return c, "" // its first use fails likewise
	}
	index, same := used.find(devices)
	current, err := choose(devices, c.config.Device)
	if index < 0 && err != nil {
		return c, ""
	}
	if index < 0 {
		index = current
	}
	if d := devices[index]; !same {
		note = fmt.Sprintf("cldbg cannot find the program's device, %s (%s %s), and uses device %d, %s (%s %s)",
			used.Name, used.Platform, used.DriverVersion, index, d.Name, d.Platform, d.DriverVersion)
	}
	if index == current && err == nil {
		return c, note
	}
	_ = c.Close() // it always returns nil
	config := c.config
	config.Device = strconv.Itoa(index)
	return Connect(config), note
}
