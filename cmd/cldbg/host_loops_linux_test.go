package main

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// Clean launches are copied without asking and checked in batches. None of that may hide the one that is not clean.
func TestAFaultLateInALoop(t *testing.T) {
	h := buildProgram(t, "loops.c")
	for _, c := range []struct {
		name string
		step int
		want []string
	}{
		{"input", 300, []string{"out-of-bounds in 300"}},
		{"crash", 300, []string{"out-of-bounds in 300"}},
		{"argument", 300, []string{"out-of-bounds in 300"}},
		{"handle", 300, []string{"out-of-bounds in 300"}},
		{"scalar", 100, []string{"out-of-bounds in 100"}},
		{"scalar", 600, []string{"out-of-bounds in 600"}}, // by when the scalar is left open
		{"window", 300, []string{"out-of-bounds in 300"}},
		{"range", 300, []string{"out-of-bounds in 300"}},
		{"hole_by_scalar", 50, []string{"uninitialized in 100"}},
		{"hole_by_memory", 50, []string{"uninitialized in 100"}},
		{"larger_hole", 50, []string{"uninitialized in 100"}},
		{"late_race", 20, []string{"host-race in 20"}},
		{"departure", 300, []string{"miscompile in 300"}},
		{"many_kernels", 300, []string{"out-of-bounds in 900"}},
		{"second_fault", 5, []string{"data-race in 1", "out-of-bounds in 5"}},
	} {
		t.Run(fmt.Sprint(c.name, c.step), func(t *testing.T) {
			report, text := h.check(t, 1, "--", h.path, c.name, fmt.Sprint(c.step))
			var got []string
			for _, f := range report.Findings {
				got = append(got, fmt.Sprint(f.Kind, " in ", f.Launch))
			}
			if !slices.Equal(got, c.want) || report.Launches.Checked != report.Launches.Seen {
				t.Errorf("got %q, want %q:\n%s", got, c.want, text)
			}
		})
	}
	t.Run("closing", func(t *testing.T) {
		stdout, stderr := h.cldbg(t, 2, "check", "--", h.path, "closing", "300")
		wantText(t, stdout, "closed cldbg's socket", " of 640 launches")
		if strings.Contains(stderr, "ended with") {
			t.Errorf("the program was harmed:\n%s", stderr)
		}
	})
	t.Run("processes", func(t *testing.T) {
		// After one that dies, each must be checked and let go while the script runs.
		const script = `"$0" dying 1; "$0" branch 9; "$0" branch 9
			for i in $(seq 600); do grep -q SYSV /proc/$PPID/maps || exec echo freed; sleep 0.1; done`
		stdout, _ := h.cldbg(t, 2, "check", "--", "sh", "-c", script, h.path)
		wantText(t, stdout, "freed", "checked 58 of 59 launches")
	})
	t.Run("branch", func(t *testing.T) {
		stdout, _ := h.cldbg(t, 0, "check", "--", h.path, "branch", "300")
		if onlyLastBranch := regexp.MustCompile(`never ran, and so was not checked: \S+:18\.\n`); !onlyLastBranch.MatchString(stdout) {
			t.Errorf("got:\n%s", stdout)
		}
	})
}
