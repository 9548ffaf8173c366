package lint

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/cldbg/cldbg/clc"
	"github.com/cldbg/cldbg/diag"
)

func check(t *testing.T, name string, version int) (*diag.File, []diag.Finding) {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	file := diag.NewFile(name, data)
	program, err := clc.Compile(clc.Input{Main: file, Options: []string{"-cl-std=CL2.0"}})
	if err != nil {
		t.Fatal(err)
	}
	return file, Check(program.Unit, Options{AOCVersion: version})
}

// The marks in single_work_item.cl are the lines that clang-tidy 15 flags.
func TestMarkedLinesAreFlagged(t *testing.T) {
	mark := regexp.MustCompile(`// ([a-z-]+): ([0-9 ]+)$`)
	for _, name := range []string{"single_work_item.cl", "divided_barrier.cl"} {
		for _, version := range []int{1600, 1700, 1701} {
			file, findings := check(t, name, version)
			var got, want []string
			for _, f := range findings {
				got = append(got, fmt.Sprint(f.Pos.Line, " ", f.Kind))
			}
			for i, line := range file.Lines() {
				if m := mark.FindStringSubmatch(line); m != nil && strings.Contains(m[2], fmt.Sprint(version)) {
					want = append(want, fmt.Sprint(i+1, " ", m[1]))
				}
			}
			if !slices.Equal(got, want) {
				t.Errorf("%s under %d:\n got %q\nwant %q", name, version, got, want)
			}
		}
	}
}

func TestAdviceFollowsTheVersion(t *testing.T) {
	for version, want := range map[int]string{1600: "may be an error", 1701: "use mem_fence"} {
		_, findings := check(t, "single_work_item.cl", version)
		notes := findings[0].Related
		if len(notes) != 2 || notes[1].Pos.Line != 8 || !strings.Contains(notes[1].Message, want) {
			t.Errorf("under %d the notes are %v", version, notes)
		}
	}
}

func TestTheDividingConditionIsNamed(t *testing.T) {
	_, findings := check(t, "divided_barrier.cl", 1600)
	if note := findings[1].Related[0]; note.Pos.Line != 10 || !strings.Contains(note.Message, "`i >= n`") {
		t.Errorf("the note is %v", note)
	}
}
