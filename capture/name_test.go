package capture

import (
	"os"
	"testing"
	"testing/fstest"
)

func TestSourcesAreNamedAfterTheirFiles(t *testing.T) {
	dir := t.TempDir()
	if err := os.CopyFS(dir, fstest.MapFS{
		"run/src/kernels/deep.cl": {Data: []byte("one\n")},
		"run/.old/hidden.cl":      {Data: []byte("two\n")},
		"tools/windows.cl":        {Data: []byte("\uFEFFthree\r\nlines\r\n")},
	}); err != nil {
		t.Fatal(err)
	}
	for text, want := range map[string]string{"one\n": dir + "/run/src/kernels/deep.cl", "two\n": "", "three\nlines\n": dir + "/tools/windows.cl"} {
		if got := findSource(text, dir+"/run", []string{"python", "../tools/host.py"}); got != want {
			t.Errorf("%q is named %q, want %q", text, got, want)
		}
	}
}
