package history_test

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/cldbg/cldbg/history"
	"github.com/cldbg/cldbg/launch"
	"github.com/cldbg/cldbg/launch/span"
)

func region(allocation int, offset, size uint64) *history.Region {
	return &history.Region{Allocation: allocation, Box: span.Line(offset, size)}
}

// pipeline copies the first half of buffer 1, which a launch may have written, to the second half of buffer 2.
func pipeline(folder string) *history.Program {
	p := &history.Program{Words: []string{"./host"}, Folder: folder}
	for _, c := range []*history.Command{
		{Kind: history.Create, Created: &history.Allocation{ID: 1, Size: 16}, To: region(1, 0, 16)},
		{Kind: history.Create, Created: &history.Allocation{ID: 2, Size: 16}},
		{Kind: history.Run, Launch: &history.Launch{Number: 1, Kernel: "a", Args: []history.Binding{{Arg: 3, Region: *region(1, 4, 12), MayWrite: span.Span{End: 4}}}}},
		{Kind: history.Fill, To: region(2, 0, 16), Failed: true},
		{Kind: history.Copy, From: region(1, 0, 8), To: region(2, 8, 8)},
		{Kind: history.Run, Launch: &history.Launch{Number: 2, Kernel: "b", Args: []history.Binding{{Region: *region(2, 0, 16)}}}},
	} {
		p.Add(c)
	}
	return p
}

func TestWritersLeadThroughCopiesAndLaunches(t *testing.T) {
	p := pipeline("")
	last := p.Launch(2)
	b, _ := last.Launch.Locate(0, 13)
	copies := slices.Collect(p.Writers(b, last))
	if len(copies) != 1 || copies[0].Source != (history.Byte{Allocation: 1, Offset: 5}) {
		t.Fatalf("got %+v", copies)
	}
	if w := slices.Collect(p.Writers(copies[0].Source, copies[0].Command)); len(w) != 2 || w[0].Arg != 3 || w[0].Offset != 1 || w[1].Index != 0 {
		t.Errorf("before the copy: %+v", w)
	}
	if w := slices.Collect(p.Writers(history.Byte{Allocation: 2, Offset: 7}, last)); len(w) != 1 || w[0].Kind != history.Create || w[0].To != nil {
		t.Errorf("a byte that nobody wrote: %+v", w)
	}
}

func TestSavingAndLoading(t *testing.T) {
	p := pipeline(t.TempDir())
	if err := p.Save(); err != nil {
		t.Fatal(err)
	}
	loaded, err := history.Load(p.Folder)
	if err != nil || !reflect.DeepEqual(loaded, p) {
		t.Fatalf("got %+v, %v", loaded, err)
	}
	if _, err := loaded.Request(1, launch.Flags{}); err == nil || !strings.Contains(err.Error(), "was not saved") {
		t.Errorf("a launch without a file: %v", err)
	}
}

func TestDamagedHistoriesAreRefused(t *testing.T) {
	for want, damage := range map[string]func(*history.Program){
		"outside the folder": func(p *history.Program) { p.Launch(1).Launch.File = "../a.cldbg" },
		"does not exist":     func(p *history.Program) { p.Commands[4].From.Allocation = 7 },
		"not of its kind":    func(p *history.Program) { p.Launch(1).Launch = nil },
	} {
		p := pipeline(t.TempDir())
		damage(p)
		if err := p.Save(); err != nil {
			t.Fatal(err)
		}
		if _, err := history.Load(p.Folder); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
		if err := os.Truncate(filepath.Join(p.Folder, ".history.json.gz"), 30); err != nil {
			t.Fatal(err)
		}
		if _, err := history.Load(p.Folder); err == nil {
			t.Error("a file that was cut short loads")
		}
	}
}
