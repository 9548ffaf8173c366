package command

import (
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "rewrite docs/commands.md")

func TestReferenceIsCurrent(t *testing.T) {
	path := filepath.Join("..", "docs", "commands.md")
	if *update {
		if err := os.WriteFile(path, []byte(reference()), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if page, err := os.ReadFile(path); err != nil || string(page) != reference() {
		t.Errorf("docs/commands.md is out of date (%v); run go test ./command -update", err)
	}
}

func TestAbbreviationsAreGDBs(t *testing.T) {
	for line, want := range map[string]string{
		"r": "run|", "c": "continue|", "cont 3": "continue|3", "n": "next|", "s 2": "step|2", "u": "until|", "fin": "finish|",
		"adv 9": "advance|9", "rn": "reverse-next|", "rs": "reverse-step|", "rc": "reverse-continue|", "reverse-fin": "reverse-finish|",
		"b 3": "break|3", "br f": "break|f", "tb 3": "tbreak|3", "wa x": "watch|x", "cond 1": "condition|1", "d": "delete|",
		"dis 1": "disable|1", "en": "enable|", "disp/x i": "display|/x i", "p/x*a": "print|/x*a", "p-1": "", "p -1": "print|-1",
		"wi+": "work-item|+", "wi-": "work-item|-", "f 1": "frame|1", "bt": "backtrace|", "l": "list|", "pt x": "ptype|x", "q": "quit|",
		"i b": "info breakpoints|", "i lo float": "info locals|float", "i ar": "info args|", "info wi": "info work-items|",
		"set var a = 1": "set variable|a = 1", "set var v=1": "set variable|v=1", "set arg n=1": "set arg|n=1",
		"set v = 1": "set|v = 1", "set a[i] = 1": "set|a[i] = 1", "set v.x += 1": "set|v.x += 1", "set w <<= 1": "set|w <<= 1",
		"set *p = 1": "set|*p = 1", "set var *p = 1": "set variable|*p = 1", "set var *p=1": "set variable|*p=1", "set a->n = 1": "set|a->n = 1",
		"pri a": "print|a", "reverse-s": "reverse-step|", "set pagination off": "set pagination|off",
	} {
		got := ""
		if cmd, rest, err := resolve(table(), line); err == nil {
			got = cmd.Name + "|" + rest
		}
		if got != want {
			t.Errorf("%q is %q, want %q", line, got, want)
		}
	}
}

func TestEveryNameAndAliasFindsItsCommand(t *testing.T) {
	for _, group := range Help() {
		for _, d := range group.Commands {
			for _, name := range append([]string{d.Name}, d.Aliases...) {
				if cmd, _, err := resolve(table(), name); err != nil || cmd.Name != d.Name {
					t.Errorf("%q does not find %q: %v", name, d.Name, err)
				}
			}
		}
	}
}

func TestHistorySurvivesInItsFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new", "history")
	h, err := LoadHistory(path)
	if err != nil {
		t.Fatal(err)
	}
	for _, line := range strings.Split("next,next, ,print a", ",") {
		h.Add(line)
	}
	if err := h.Save(); err != nil {
		t.Fatal(err)
	}
	if h, err = LoadHistory(path); err != nil || !slices.Equal(h.Lines(), []string{"next", "print a"}) {
		t.Errorf("got %q, %v", h.Lines(), err)
	}
}
