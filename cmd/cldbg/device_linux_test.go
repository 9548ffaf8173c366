package main

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/cldbg/cldbg/cl"
	"github.com/cldbg/cldbg/internal/devicetest"
	"github.com/cldbg/cldbg/launch"
)

func TestReplayOnTheSecondOfTwoLikeDevices(t *testing.T) {
	devicetest.Need(t)
	t.Setenv("POCL_DEVICES", "pthread pthread")
	a := newApp(t.Context())
	defer a.close(t.Context())
	devices := must(a.connect(launch.Flags{}).Devices(t.Context()))(t)
	if len(devices) != 2 || devices[0].Name != devices[1].Name {
		t.Skip("it needs PoCL alone, which can show a device twice")
	}
	program, dir := compileHost(t, "cc", "../../capture/testdata/host.c"), t.TempDir()
	inHosts(t, 0, "cldbg", "record", "-o", dir, "--", program, "second")
	saved := filepath.Join(dir, "0001-inc.cldbg")

	index := func(client *cl.Client) int { return must(client.Device(t.Context()))(t).Index }
	for flag, want := range map[string]int{"": 1, "0": 0} {
		client, request, err := a.load(saved, launch.Flags{Device: flag})
		if err != nil || index(client) != want {
			t.Fatalf("with --device %q, the file is not on device %d: %v", flag, want, err)
		}
		h := &host{app: a, flags: launch.Flags{Device: flag}, devices: map[launch.Device]*cl.Client{}}
		if got := index(h.client(t.Context(), request.Device())); got != want {
			t.Errorf("with --device %q, the program is on device %d", flag, got)
		}
	}
	if _, stderr := inHosts(t, 0, "cldbg", "check", "--", program, "second"); strings.Contains(stderr, "cannot find") {
		t.Error(stderr)
	}

	t.Setenv("POCL_DEVICES", "pthread")
	_, stderr := inHosts(t, 0, "cldbg", "check", saved)
	wantText(t, stderr, "cannot find the program's device", "uses device 0")
}
