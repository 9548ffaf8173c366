package cl

import "testing"

func TestOpenCLC31BuildsOnEveryDevice(t *testing.T) {
	got, err := connect(t, Config{}).Dialect(t.Context(), "-cl-std=CL3.1", []string{"__OPENCL_C_VERSION__", "CL_VERSION_3_1"})
	if err != nil || got.Macros["__OPENCL_C_VERSION__"] != "310" || got.Macros["CL_VERSION_3_1"] != "310" {
		t.Errorf("got %v, %v", got.Macros, err)
	}
}

func TestOnlyOlderDevicesStandInFor31(t *testing.T) {
	for version, want := range map[string]string{"OpenCL 3.0 CUDA": "-w -cl-std=CL3.0", "OpenCL 3.1 ": "-w -cl-std=CL3.1"} {
		if _, got := (Device{Version: version}).inKnownStandard("", "-w -cl-std=CL3.1"); got != want {
			t.Errorf("%s: got %q, want %q", version, got, want)
		}
	}
}
