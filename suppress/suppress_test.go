package suppress_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/suppress"
)

func read(t *testing.T, text string) (suppress.List, error) {
	path := filepath.Join(t.TempDir(), "accepted")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return suppress.Read(path)
}

func TestRules(t *testing.T) {
	f := diag.Finding{Kind: diag.DataRace, Kernel: "scan_up", Function: "swap", Pos: diag.Pos{File: diag.TextFile("/src/vendor/scan.cl", "")}}
	for text, want := range map[string]bool{
		"":                                 false,
		"# data-race":                      false,
		"nan\r\ndata-race # it's reported": true,
		"data-race kernel=scan":            false,
		"data-race kernel=scan_*":          true,
		"kernel=scan_up function=other":    false,
		"function:swap":                    true,
		"* file=vendor/*.cl":               true,
		"* file=can.cl":                    false,
	} {
		if list, err := read(t, text); err != nil || list.Accepts(f) != want {
			t.Errorf("%q: want %v; %v", text, want, err)
		}
	}
	for _, text := range []string{"data-rice", "nan line=3", "nan kernel=", "nan file='a"} {
		if _, err := read(t, text); err == nil {
			t.Errorf("%q is read", text)
		}
	}
}
