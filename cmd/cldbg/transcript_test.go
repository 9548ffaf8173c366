package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/cldbg/cldbg/internal/devicetest"
	"github.com/cldbg/cldbg/internal/shell"
)

// A transcript is text in which a line that starts with "$ " runs a program, and
// one that starts with the prompt is typed into the latest. What follows such a
// line, up to the next or to a Markdown fence, is its output.

// replay runs a transcript in dir and returns it with the output that it has now.
func replay(transcript, dir string, env []string) (string, error) {
	var lines []string
	var runs [][]int // for each program, the index in lines of itself and of what is typed into it
	inOutput := false
	for line := range strings.Lines(transcript) {
		switch {
		case strings.HasPrefix(line, "$ "):
			runs, inOutput = append(runs, []int{len(lines)}), true
		case strings.HasPrefix(line, strings.TrimSpace(promptText)):
			runs[len(runs)-1], inOutput = append(runs[len(runs)-1], len(lines)), true
		case strings.HasPrefix(line, "```"):
			inOutput = false
		case inOutput:
			continue
		}
		lines = append(lines, line)
	}
	for _, run := range runs {
		words, err := shell.Split(lines[run[0]][len("$ "):])
		if err != nil {
			return "", err
		}
		var typed strings.Builder
		for _, i := range run[1:] {
			typed.WriteString(strings.TrimPrefix(lines[i], strings.TrimSpace(promptText)))
		}
		cmd := exec.Command(words[0], words[1:]...)
		cmd.Dir, cmd.Env, cmd.Stdin = dir, env, strings.NewReader(typed.String())
		output, err := cmd.CombinedOutput()
		if _, err := exitCode(err); err != nil {
			return "", err
		}
		replies := strings.Split(string(output), promptText)
		for n, i := range run {
			if n < len(replies) {
				lines[i] += replies[n]
			}
		}
	}
	return strings.Join(lines, ""), nil
}

func TestTutorial(t *testing.T) {
	devicetest.Need(t)
	t.Parallel()
	path := filepath.Join(root, "docs", "tutorial.md")
	want := must(os.ReadFile(path))(t)
	got := must(replay(string(want), filepath.Join(root, "docs", "tutorial"), os.Environ()))(t)
	if *update {
		if err := os.WriteFile(path, []byte(got), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if got != string(want) {
		t.Errorf("the tutorial is out of date; run with -update:\n%s", diff.Diff("old", want, "new", []byte(got)))
	}
	kernel := must(os.ReadFile(filepath.Join(root, "docs", "tutorial", "smooth.cl")))(t)
	if !strings.Contains(got, string(kernel)) {
		t.Error("the tutorial does not show its kernel as it is")
	}
}

func TestManualNamesEveryCommandAndFlag(t *testing.T) {
	t.Parallel()
	page := string(must(os.ReadFile(filepath.Join(root, "docs", "cli.md")))(t))
	for _, node := range newParser().Model.Children {
		if !strings.Contains(page, "cldbg "+node.Name) {
			t.Errorf("docs/cli.md does not name cldbg %s", node.Name)
		}
		for _, flag := range visibleFlags(node) {
			if !strings.Contains(page, "--"+flag.Name) {
				t.Errorf("docs/cli.md does not name %s --%s", node.Name, flag.Name)
			}
		}
	}
}
