// Package devicetest gives tests the OpenCL device. With -short, a test that asks for it is skipped.
package devicetest

import (
	"os"
	"testing"

	"github.com/cldbg/cldbg/cl"
)

// Need skips the test under -short. It is for tests that reach the device in another way than Connect.
func Need(t testing.TB) {
	t.Helper()
	if testing.Short() {
		t.Skip("needs a device")
	}
}

// Connect returns a client of the device that CLDBG_DEVICE names, and closes it when the test ends.
func Connect(t testing.TB) *cl.Client {
	t.Helper()
	Need(t)
	client := cl.Connect(cl.Config{Device: os.Getenv("CLDBG_DEVICE")})
	t.Cleanup(func() { client.Close() })
	return client
}
