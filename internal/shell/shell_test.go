package shell

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

func TestJoinIsUndoneBySplitAndByAShell(t *testing.T) {
	words := []string{"plain", "-DN=4", "", "a b", "it's", `"q"`, `back\slash`, "$HOME", "a[4]=i*2", "é", "two\nlines"}
	text := Join(words)
	if got, err := Split(text); err != nil || !slices.Equal(got, words) {
		t.Errorf("Split(%q) gives %q, %v", text, got, err)
	}
	out, err := exec.Command("sh", "-c", `printf '%s|' `+text).Output()
	if err != nil || string(out) != strings.Join(words, "|")+"|" {
		t.Errorf("a shell makes %q of %q: %v", out, text, err)
	}
	if !strings.HasPrefix(text, "plain -DN=4 '' ") {
		t.Errorf("plain words are quoted in %q", text)
	}
}
