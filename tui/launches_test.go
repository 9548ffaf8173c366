package tui

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/cldbg/cldbg/history"
)

// savedProgram returns a folder with a launch of each kernel, and between them a transfer and a launch that was not saved.
func savedProgram(t *testing.T, kernels ...string) string {
	t.Helper()
	program := &history.Program{Folder: t.TempDir()}
	for _, kernel := range kernels {
		number := uint64(len(program.Launches()) + 1)
		file := fmt.Sprintf("%04d-%s.cldbg", number, kernel)
		if err := drive(t, 80, 24, kernel+".cl").session.Save(filepath.Join(program.Folder, file)); err != nil {
			t.Fatal(err)
		}
		program.Add(&history.Command{Kind: history.Run, Launch: &history.Launch{Number: number, Kernel: kernel, Selected: true, File: file}})
		program.Add(&history.Command{Kind: history.Fill, Call: "clEnqueueFillBuffer", Site: history.Site{{File: "src/host.c", Line: 20}}})
		program.Add(&history.Command{Kind: history.Run, Launch: &history.Launch{Number: number + 1, Kernel: "skipped"}})
	}
	if err := program.Save(); err != nil {
		t.Fatal(err)
	}
	return program.Folder
}

func TestLaunchesOfAProgram(t *testing.T) {
	t.Parallel()
	d := drive(t, 80, 24, savedProgram(t, "mirror", "bounds"))
	d.types("", "launch 3 · work-item 60 ", "▶11✗", "launch 3 line 11 assert")
	d.types(fmt.Sprint(len(d.tabs)), "✓ 1 mirror", "fill host.c:20", "2 skipped not saved", "▶✗ 3 bounds 2 findings")
	d.types(",\r", "launch 1 · work-item 0 ", "▶✓ 1 mirror", "mirror()", "!✗ assert")
	d.types("j\r", "clEnqueueFillBuffer in src/host.c:20")
	d.types("(", "No launch was saved before this one")
	d.types(":until 10\rwother\r)", "launch 3 · work-item 0 ", "launch 1 work-item 7")
	d.types("o", "launch 1 · work-item 0 ", "▶ 8")
	d.types("1\r", "launch 3 · work-item 60 ")
}
