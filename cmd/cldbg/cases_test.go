package main

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/cldbg/cldbg/internal/devicetest"
)

// TestCases checks each launch in testdata/cases against expected.tsv: its kind, on one of its lines, and nothing else.
func TestCases(t *testing.T) {
	devicetest.Need(t)
	t.Parallel()
	dir := filepath.Join(root, "testdata", "cases")
	rows := strings.Split(strings.TrimSpace(string(must(os.ReadFile(filepath.Join(dir, "expected.tsv")))(t))), "\n")
	for _, row := range rows[1:] {
		fields := strings.Split(row, "\t")
		name, kind, lines := fields[0], fields[1], strings.Split(fields[2], ",")
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			cmd := exec.Command("cldbg", "check", "--json", filepath.Join(dir, name+".sim"))
			if kind == "endless-loop" {
				cmd.Args = append(cmd.Args, "--timeout", "3s")
			}
			cmd.Stderr = t.Output()
			output, err := cmd.Output()
			code := must(exitCode(err))(t)
			var report struct {
				Findings []struct {
					Kind, Severity string
					Line           int
				}
			}
			if err := json.Unmarshal(output, &report); err != nil {
				t.Fatalf("exit code %d: %v", code, err)
			}
			if clean := kind == "none"; clean != (len(report.Findings) == 0) || code != map[bool]int{true: exitClean, false: exitFound}[clean] {
				t.Fatalf("want %s; got exit code %d and\n%s", kind, code, output)
			}
			for _, f := range report.Findings {
				if f.Kind != kind || f.Severity != "error" || !slices.Contains(lines, strconv.Itoa(f.Line)) {
					t.Fatalf("want %s on lines %v; got\n%s", kind, lines, output)
				}
			}
		})
	}
}

func TestProbesLeaveTheBenchmarksOutputAlone(t *testing.T) {
	devicetest.Need(t)
	t.Parallel()
	for _, name := range []string{"mandelbrot", "matmul", "saxpy", "tiled"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			for _, mode := range []string{"run", "check"} {
				cmd := exec.Command("cldbg", mode, filepath.Join(root, "testdata", "bench", name+".sim"), "--out", filepath.Join(dir, mode))
				if output, err := cmd.CombinedOutput(); err != nil {
					t.Fatalf("%s: %v\n%s", mode, err, output)
				}
			}
			files := must(os.ReadDir(filepath.Join(dir, "run")))(t)
			if len(files) == 0 {
				t.Fatal("no buffer was written")
			}
			for _, file := range files {
				plain := must(os.ReadFile(filepath.Join(dir, "run", file.Name())))(t)
				if !bytes.Equal(plain, must(os.ReadFile(filepath.Join(dir, "check", file.Name())))(t)) {
					t.Errorf("%s differs with probes", file.Name())
				}
			}
		})
	}
}

// BenchmarkProcess times whole runs on 4 million work-items. Opening the debugger should take at most three times "run".
func BenchmarkProcess(b *testing.B) {
	saxpy := filepath.Join(root, "testdata", "bench", "saxpy.sim")
	for _, c := range [][]string{{"run"}, {"check"}, {"debug", "--batch"}} {
		b.Run(c[0], func(b *testing.B) {
			run := func() { must(exec.Command("cldbg", append(c, saxpy)...).Output())(b) }
			run() // warms the driver's cache
			for b.Loop() {
				run()
			}
		})
	}
}
