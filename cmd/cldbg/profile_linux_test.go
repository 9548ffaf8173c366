package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/cldbg/cldbg/internal/devicetest"
)

func TestAProgramsLaunchesAreSummed(t *testing.T) {
	devicetest.Need(t)
	t.Parallel()
	host := compileHost(t, "cc", must(filepath.Abs("testdata/twice.c"))(t))
	tracefile := filepath.Join(t.TempDir(), "twice.info")
	report, _ := inHosts(t, 0, "cldbg", "profile", "--lcov", tracefile, "--", host)
	wantText(t, report, "pick: 96 work-items in 2 launches took", "4 of 5 lines ran")
	wantText(t, string(must(os.ReadFile(tracefile))(t)), "FNDA:96,pick", "DA:3,64\n", "DA:5,32\n", "DA:7,0\n")

	// Each launch takes one arm, so only the third is named.
	verdict, _ := inHosts(t, 0, "cldbg", "check", "--", host)
	wantText(t, verdict, "Some code never ran", ".cl:7.\n")
}
