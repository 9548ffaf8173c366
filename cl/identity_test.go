package cl

import "testing"

func TestIdentityFindsTheVeryDevice(t *testing.T) {
	devices := []Device{
		{Name: "CPU", Platform: "PoCL", DriverVersion: "3"},
		{Name: "CPU", Platform: "PoCL", DriverVersion: "3", Ordinal: 1},
		{Name: "CPU", Platform: "PoCL", DriverVersion: "7"},
		{Name: "CPU", Platform: "Intel", DriverVersion: "3"},
		{Name: "GPU", Platform: "CUDA", UUID: "a"},
		{Name: "GPU", Platform: "CUDA", UUID: "b", Ordinal: 1},
	}
	for _, c := range []struct {
		used  Identity
		index int
		same  bool
	}{
		{Identity{Name: "CPU", Platform: "PoCL", DriverVersion: "3", Ordinal: 1}, 1, true},
		{Identity{Name: "CPU", Platform: "PoCL", DriverVersion: "7"}, 2, true},
		{Identity{Name: "CPU", Platform: "Intel", DriverVersion: "3"}, 3, true},
		{Identity{Name: "GPU", Platform: "CUDA", UUID: "b"}, 5, true}, // the program saw only that one
		{Identity{Name: "GPU", Platform: "CUDA", UUID: "c"}, 4, false},
		{Identity{Name: "CPU", Platform: "Intel", DriverVersion: "2"}, 3, false},
		{Identity{Name: "CPU", Platform: "PoCL", DriverVersion: "3", Ordinal: 2}, 0, false},
		{Identity{Name: "FPGA", Platform: "Intel"}, -1, false},
	} {
		if index, same := c.used.find(devices); index != c.index || same != c.same {
			t.Errorf("%+v: got %d, %v", c.used, index, same)
		}
	}
}
