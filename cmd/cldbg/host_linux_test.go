package main

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/cldbg/cldbg/internal/devicetest"
)

const jna = "/usr/share/java/jna.jar"

// inHosts runs a command in examples/hosts, and returns its standard output and error.
func inHosts(t *testing.T, wantCode int, words ...string) (stdout, stderr string) {
	t.Helper()
	var out, errs strings.Builder
	cmd := exec.CommandContext(t.Context(), words[0], words[1:]...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = filepath.Join(root, "examples", "hosts"), &out, &errs
	cmd.Env = append(os.Environ(), "JAVA_TOOL_OPTIONS=-XX:TieredStopAtLevel=1") // starts sooner
	if code := must(exitCode(cmd.Run()))(t); code != wantCode {
		t.Fatalf("%q: exit code %d, want %d\n%s%s", words, code, wantCode, &out, &errs)
	}
	return out.String(), errs.String()
}

func compileHost(t *testing.T, compiler, source string, libraries ...string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "host")
	inHosts(t, 0, slices.Concat([]string{compiler, source, "-o", path, "-pthread", "-lOpenCL"}, libraries)...)
	return path
}

func wantText(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in:\n%s", part, text)
		}
	}
}

type hostFinding struct {
	Kind, Kernel, File, Message string
	Line                        int
	First, Last                 [3]int
}

func checkHost(t *testing.T, wantCode int, program ...string) (findings []hostFinding, stderr string) {
	t.Helper()
	stdout, stderr := inHosts(t, wantCode, append([]string{"cldbg", "check", "--json", "--"}, program...)...)
	var report struct{ Findings []hostFinding }
	if err := json.Unmarshal([]byte(stdout), &report); err != nil {
		t.Fatalf("%v\n%s", err, stdout)
	}
	return report.Findings, stderr
}

func TestExampleHosts(t *testing.T) {
	devicetest.Need(t)
	t.Parallel()
	for name, command := range map[string]func(*testing.T) []string{
		"C":      func(t *testing.T) []string { return []string{compileHost(t, "cc", "host.c")} },
		"C++":    func(t *testing.T) []string { return []string{compileHost(t, "c++", "host.cpp")} },
		"Python": func(*testing.T) []string { return []string{"/usr/bin/python3", "host.py"} },
		"Java":   func(*testing.T) []string { return []string{"java", "-cp", jna, "Host.java"} },
		"Scala": func(t *testing.T) []string {
			classes := t.TempDir()
			inHosts(t, 0, "scalac", "-cp", jna, "-d", classes, "Host.scala")
			return []string{"scala", "-cp", jna + ":" + classes, "Host"}
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			program := append(command(t), "smooth.cl")
			findings, printed := checkHost(t, 1, program...)
			wantText(t, printed, "out[10] = 20.0")
			if len(findings) != 1 {
				t.Fatalf("got %+v", findings)
			}
			if f := findings[0]; f.Kind != "out-of-bounds" || f.File != "smooth.cl" || f.Line != 15 || f.First[0] != 59 {
				t.Errorf("got %+v", f)
			}
			stdout, _ := inHosts(t, 0, append([]string{"cldbg", "--launch", "2", "--batch", "-ex", "print right", "-ex", "print in[i]", "--"}, program...)...)
			wantText(t, stdout, "$1 = 60\n", "$2 = 118\n")
		})
	}
}

// PyOpenCL changes a source that it caches, and its cache serves runs in other folders.
func TestACachedSourceKeepsItsName(t *testing.T) {
	devicetest.Need(t)
	t.Parallel()
	hosts := filepath.Join(root, "examples", "hosts")
	for range 2 {
		h := faultyHost{folder: t.TempDir()}
		for _, name := range []string{"host.py", "smooth.cl"} {
			must(name, os.WriteFile(filepath.Join(h.folder, name), must(os.ReadFile(filepath.Join(hosts, name)))(t), 0o600))(t)
		}
		stdout, _ := h.cldbg(t, 0, "--launch", "2", "--batch", "-ex", "list smooth.cl:15", "--", "/usr/bin/python3", "host.py", "smooth.cl")
		wantText(t, stdout, " smooth.cl:15")
		must(h, os.RemoveAll(h.folder))(t)
	}
}

func TestRecordAndChoose(t *testing.T) {
	devicetest.Need(t)
	t.Parallel()
	host, dir := compileHost(t, "cc", "host.c"), filepath.Join(t.TempDir(), "saved here")
	inHosts(t, 0, "cldbg", "record", "-o", dir, "--", host)
	inHosts(t, 0, "cldbg", "check", filepath.Join(dir, "0001-scale.cldbg"))
	inHosts(t, 1, "cldbg", "check", filepath.Join(dir, "0002-smooth.cldbg"))

	stdout, _ := inHosts(t, 1, "cldbg", "check", "--", host)
	wantText(t, stdout, "cldbg --launch=2 -- "+host, "checked 2 of 2 launches")
	stdout, _ = inHosts(t, 0, "cldbg", "check", "--kernel", "scale", "--", host)
	wantText(t, stdout, "checked 1 of 2 launches")

	for want, words := range map[string][]string{
		"none was selected":  {"check", "--launch", "3-", "--", host},
		"did not use OpenCL": {"check", "--", "true"},
		"cannot run":         {"check", "--", "./absent"},
		"not both":           {"check", "smooth.cl", "--", host},
		"then a program":     {"record", "-o", dir},
		"from 1":             {"check", "--launch", "0", "--", host},
	} {
		_, stderr := inHosts(t, 2, append([]string{"cldbg"}, words...)...)
		wantText(t, stderr, want)
	}
}

func TestAwkwardPrograms(t *testing.T) {
	devicetest.Need(t)
	t.Parallel()
	host := compileHost(t, "cc", "../../capture/testdata/host.c")

	dir := t.TempDir()
	_, stderr := inHosts(t, 0, "cldbg", "record", "-o", dir, "--", host, "many", "10000")
	wantText(t, stderr, "left out 9900 launches of inc")
	if files := must(filepath.Glob(filepath.Join(dir, "*.cldbg")))(t); len(files) != maxSavedPerKernel {
		t.Errorf("saved %d files", len(files))
	}

	findings, _ := checkHost(t, 1, host, "uncapturable")
	if len(findings) != 4 || findings[0].Kind != "unchecked" || !strings.Contains(findings[0].Message, "binary") {
		t.Errorf("uncapturable: %+v", findings)
	}
	if findings, _ = checkHost(t, 2, host, "foreign"); len(findings) != 1 || findings[0].Kind != "unchecked" {
		t.Errorf("foreign: %+v", findings)
	}
	if findings, _ = checkHost(t, 2, host, "parts"); len(findings) != 1 || findings[0].Kind != "unchecked" {
		t.Errorf("parts: %+v", findings)
	}
	if findings, _ = checkHost(t, 1, host, "asserts"); len(findings) != 3 || findings[0].Kind != "assert" {
		t.Errorf("asserts: %+v", findings)
	}
	if findings, _ = checkHost(t, 1, host, "crash"); len(findings) != 1 || findings[0].Kind != "out-of-bounds" {
		t.Errorf("crash: %+v", findings)
	}
	if findings, _ = checkHost(t, 0, host, "arguments"); len(findings) != 0 {
		t.Errorf("arguments: %+v", findings)
	}
}

func TestSizesAndScalarsCauseNoRebuild(t *testing.T) {
	devicetest.Need(t)
	t.Parallel()
	host := compileHost(t, "cc", "../../capture/testdata/host.c")
	cache := t.TempDir() // PoCL keeps one library for each build of a kernel
	stdout, _ := inHosts(t, 0, "env", "POCL_CACHE_DIR="+cache, "cldbg", "check", "--device", "pocl", "--", host, "varied", "60")
	wantText(t, stdout, "checked 60 of 60")
	if built := must(filepath.Glob(filepath.Join(cache, "*", "*", "*", "*", "*.so")))(t); len(built) == 0 || len(built) > 6 {
		t.Errorf("built %q", built)
	}
}

func TestHeaderStepsAside(t *testing.T) {
	devicetest.Need(t)
	t.Parallel()
	header, _ := inHosts(t, 0, "cldbg", "header")
	path := filepath.Join(t.TempDir(), "k.cl")
	if err := os.WriteFile(path, []byte(header+"kernel void k() { assert(get_global_id(0) < 3); }\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	stdout, _ := inHosts(t, 1, "cldbg", "check", path, "--global", "4")
	wantText(t, stdout, "assertion failed in 1 work-item")
}
