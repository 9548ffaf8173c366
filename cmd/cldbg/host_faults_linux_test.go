package main

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/internal/devicetest"
)

type programReport struct {
	Findings []struct {
		Kind, Severity, File, Message string
		Line, Launch                  int
		Related                       []struct{ File, Message string }
	}
	Launches diag.LaunchTotals
}

// faultyHost is one of testdata/programs, with a folder to run in.
type faultyHost struct{ path, folder string }

func buildFaultyHost(t *testing.T) faultyHost { return buildProgram(t, "faults.c") }

func buildProgram(t *testing.T, name string) faultyHost {
	devicetest.Need(t)
	t.Parallel()
	source := must(filepath.Abs("testdata/programs/" + name))(t)
	return faultyHost{compileHost(t, "cc", source, "-g", "-w"), t.TempDir()}
}

func (h faultyHost) cldbg(t *testing.T, wantCode int, args ...string) (stdout, stderr string) {
	t.Helper()
	var out, errs strings.Builder
	cmd := exec.CommandContext(t.Context(), "cldbg", args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = h.folder, &out, &errs
	if code := must(exitCode(cmd.Run()))(t); code != wantCode {
		t.Fatalf("%q: exit code %d, want %d\n%s%s", args, code, wantCode, &out, &errs)
	}
	return out.String(), errs.String()
}

func (h faultyHost) check(t *testing.T, wantCode int, args ...string) (report programReport, text string) {
	t.Helper()
	stdout, stderr := h.cldbg(t, wantCode, append([]string{"check", "--json"}, args...)...)
	if err := json.Unmarshal([]byte(stdout), &report); err != nil {
		t.Fatalf("%v\n%s", err, stdout)
	}
	return report, stdout + stderr
}

func (h faultyHost) write(t *testing.T, name, text string) {
	must(name, os.WriteFile(filepath.Join(h.folder, name), []byte(text), 0o600))(t)
}

func (h faultyHost) wantMended(t *testing.T, name string) {
	t.Helper()
	if r, text := h.check(t, 0, "--", h.path, name, "mended"); len(r.Findings) > 0 || r.Launches.Checked != r.Launches.Seen {
		t.Errorf("the mended program:\n%s", text)
	}
}

func TestFaultsOfPrograms(t *testing.T) {
	h := buildFaultyHost(t)
	for _, c := range []struct {
		name string
		kind diag.Kind
		code int
		says []string
	}{
		{"never_written", diag.Uninitialized, 1, []string{"bytes 0 to 1023 of in", "clCreateBuffer in empty (", "faults.c:"}},
		{"short_kernel", diag.Uninitialized, 1, []string{"bytes 1020 to 1023 of in", `"work_items": 1,`, `"launch": 2`}},
		{"short_transfers", diag.Uninitialized, 1, []string{"8 of bytes 892 to 1023", `"work_items": 2,`}},
		{"copied_hole", diag.Uninitialized, 1, []string{"bytes 512 to 515", "copied to it from buffer 3"}},
		{"blank_image", diag.Uninitialized, 1, []string{"image from, of which no pixel"}},
		{"same_image", diag.Aliasing, 1, nil},
		{"image_over_buffer", diag.OutOfBounds, 1, []string{`"work_items": 1,`}},
		{"still_mapped", diag.API, 1, []string{"bytes 508 to 511", "mapped for writing", "in still_mapped ("}},
		{"long_write", diag.API, 1, []string{"1024 bytes at offset 8", "CL_INVALID_VALUE", "has only 1024 bytes", "in long_write ("}},
		{"stale_argument", diag.API, 1, []string{"argument 1 (float value) of set", "given 8 bytes, and takes 4"}},
		{"missing_argument", diag.API, 1, []string{"given 8 bytes, and takes 4"}},
		{"uneven_groups", diag.API, 1, []string{"16 does not divide the global size 252"}},
		{"packed_value", diag.API, 1, []string{"(Point p)", "given 20 bytes, and takes 32"}},
		{"packed_structs", diag.OutOfBounds, 1, []string{"padding"}},
		{"packed_pixels", diag.OutOfBounds, 1, []string{"padding"}},
		{"float_for_int", diag.API, 0, []string{"look like the float 256"}},
		{"int_for_float", diag.API, 0, []string{"look like the integer 5"}},
		{"int_array", diag.API, 0, []string{"floats of in look like integers"}},
		{"two_queues", diag.HostRace, 1, []string{"launch 2 (twice) reads bytes 0 to 1023", "launch 1 (twice) writes", "from two_queues ("}},
		{"early_read", diag.HostRace, 1, []string{"clEnqueueReadBuffer reads"}},
		{"out_of_order", diag.HostRace, 1, []string{"clEnqueueFillBuffer writes", "out of order"}},
		{"halves", diag.HostRace, 1, []string{"bytes 512 to 515"}},
		{"reused_source", diag.HostRace, 1, []string{"non-blocking clEnqueueWriteBuffer", "in reused_source ("}},
		{"shared_memory", diag.OutOfBounds, 1, []string{"out[255]"}},
		{"cached_binary", diag.OutOfBounds, 1, []string{"out[255]"}}, // the mended run finds the binary on disk
		{"quoted_options", diag.OutOfBounds, 1, []string{"out[130]"}},
		{"refused_rebuild", diag.OutOfBounds, 1, []string{"out[256]"}},
		{"from_callback", diag.OutOfBounds, 1, []string{`"launch": 2`}},
		{"endless", diag.EndlessLoop, 1, []string{"its launch 1 (wait) does not end"}},
		{"twin_callers", diag.OutOfBounds, 1, []string{"from bad_caller ("}},
		{"large_buffer", diag.OutOfBounds, 1, []string{"[1048576]", `"launch": 3`}},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			report, text := h.check(t, c.code, "--", h.path, c.name)
			wantText(t, text, c.says...)
			if len(report.Findings) == 0 || diag.Kind(report.Findings[0].Kind) != c.kind {
				t.Errorf("want %s first:\n%s", c.kind, text)
			}
			for _, f := range report.Findings {
				if _, err := os.Stat(f.File); err != nil || f.Line == 0 {
					t.Errorf("%s:%d cannot be opened", f.File, f.Line)
				}
			}
			h.wantMended(t, c.name)
		})
	}
	t.Run("gated", func(t *testing.T) { h.wantMended(t, "gated") })
	t.Run("crash", func(t *testing.T) {
		_, text := h.check(t, 2, "--", h.path, "crash")
		wantText(t, text, "aborted", "the last that it made was launch 1 (twice)")
	})
	t.Run("miscompiled", func(t *testing.T) {
		if device := must(devicetest.Connect(t).Device(t.Context()))(t); !strings.HasPrefix(device.DriverVersion, "3.1") {
			h.wantMended(t, "miscompiled")
			t.Skip("the fault is a bug of PoCL 3.1")
		}
		_, text := h.check(t, 1, "--", h.path, "miscompiled")
		wantText(t, text, `"kind": "miscompile"`)
	})
}

func TestReachingBackFromASharedPointer(t *testing.T) {
	h := buildFaultyHost(t)
	_, text := h.check(t, 1, "--", h.path, "before_pointer")
	wantText(t, text, `"kind": "out-of-bounds"`, "out[-257]")

	h.check(t, 2, "--checks", "out-of-bounds", "--", h.path, "before_pointer", "mended")
	report, text := h.check(t, 2, "--", h.path, "before_pointer", "mended")
	wantText(t, text, "out[-256]")
	for _, f := range report.Findings {
		if diag.Kind(f.Kind) != diag.Unchecked {
			t.Errorf("a false finding:\n%s", text)
		}
	}
	if report.Launches != (diag.LaunchTotals{Seen: 2, Checked: 1, Unchecked: 1}) {
		t.Errorf("got %+v", report.Launches)
	}
}

func TestChoosingAndAcceptingInPrograms(t *testing.T) {
	h := buildFaultyHost(t)

	// What a launch that is not selected has written is still followed.
	report, _ := h.check(t, 1, "--kernel", "twice", "--", h.path, "short_kernel")
	if report.Launches != (diag.LaunchTotals{Seen: 2, Checked: 1}) {
		t.Errorf("got %+v", report.Launches)
	}
	h.check(t, 0, "--launch", "2", "--", h.path, "short_kernel", "mended")

	h.check(t, 0, "--first", "1", "--", h.path, "fills_read_only")
	h.check(t, 0, "--kernel", "twice", "--", h.path, "fills_read_only")
	stdout, _ := h.cldbg(t, 0, "check", "--first", "1", "--", h.path, "large_buffer")
	wantText(t, stdout, "checked 2 of 3 launches (--first 1 left out 1)")

	stdout, _ = h.cldbg(t, 1, "check", "--sarif", "--write-suppressions", "accepted", "--", h.path, "two_queues")
	wantText(t, stdout, `"launch": 2`, `"seen": 2`, `"ruleId": "host-race"`)
	stdout, _ = h.cldbg(t, 0, "check", "--suppress", "accepted", "--", h.path, "two_queues")
	wantText(t, stdout, "no findings (1 suppressed)")
	h.cldbg(t, 1, "check", "--suppress", "accepted", "--", h.path, "never_written")

	// A binary whose source is not known fails the check, until that is accepted.
	alone := exec.CommandContext(t.Context(), h.path, "cached_binary", "mended")
	alone.Dir = h.folder
	must(alone, alone.Run())(t)
	forgetful := []string{"XDG_CACHE_HOME=" + t.TempDir(), "cldbg", "check", "--suppress", filepath.Join(h.folder, "accepted"), "--", "env", "-C", h.folder, h.path, "cached_binary", "mended"}
	stdout, _ = inHosts(t, 2, append([]string{"env"}, forgetful...)...)
	wantText(t, stdout, "[unchecked]", "checked 0 of 1 launch")
	h.write(t, "accepted", "unchecked kernel=one*\n")
	inHosts(t, 0, append([]string{"env"}, forgetful...)...)
}

func TestCheckingWhatWasRecorded(t *testing.T) {
	h := buildFaultyHost(t)
	h.cldbg(t, 0, "record", "-o", "a", "--", h.path, "short_kernel")
	h.cldbg(t, 0, "record", "-o", "b", "--", h.path, "two_queues")
	report, text := h.check(t, 1, "a", "b")
	wantText(t, text, `"kind": "uninitialized"`, "made by clCreateBuffer", `"kind": "host-race"`)
	if len(report.Findings) != 2 || report.Launches != (diag.LaunchTotals{Seen: 4, Checked: 4}) {
		t.Errorf("got %s", text)
	}

	// Each file stands alone, as do folders without a history.
	files := must(filepath.Glob(filepath.Join(h.folder, "a", "*.cldbg")))(t)
	if report, text := h.check(t, 1, slices.Concat(files, []string{"absent.cldbg"})...); report.Launches != (diag.LaunchTotals{Seen: 3, Checked: 2, Unchecked: 1}) {
		t.Errorf("got %s", text)
	}
	must(h, os.Remove(filepath.Join(h.folder, "a", ".history.json.gz")))(t)
	h.check(t, 0, "a", "--launch", "1")
	h.check(t, 1, "a", "--launch", "2")
}

func TestAJoinedSourceIsReportedInItsFiles(t *testing.T) {
	h := buildFaultyHost(t)
	h.write(t, "first.cl", "int spread(int i) {\n    return 2 * i;\n}\n")
	h.write(t, "second.cl", "kernel void k(global float *out) {\n    out[spread(get_global_id(0))] = 1;\n}\n")
	if report, text := h.check(t, 1, "--", h.path, "joined"); report.Findings[0].File != "second.cl" || report.Findings[0].Line != 2 {
		t.Errorf("got %s", text)
	}
}
