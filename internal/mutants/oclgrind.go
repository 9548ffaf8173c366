package main

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/cldbg/cldbg/diag"
)

// dropped is why a program has no verdict from Oclgrind, or is of no use.
type dropped string

func (d dropped) Error() string { return string(d) }

const (
	notCompiled dropped = "it does not compile"
	hangs       dropped = "Oclgrind hangs"
	crashes     dropped = "Oclgrind crashes"
	badOriginal dropped = "Oclgrind is no judge of the original"
)

// Oclgrind does not check divisions, so clang does, and calls this handler. Without optimisation
// no access is dropped or moved.
const (
	buildOptions = "-cl-opt-disable -w -fsanitize=integer-divide-by-zero -fsanitize-recover=integer-divide-by-zero -fsanitize-minimal-runtime"
	handler      = "\nvoid __ubsan_handle_divrem_overflow_minimal(void) { printf(\"Division by zero\\n\"); }\n"
)

// askOclgrind returns Oclgrind's verdict on a program, or why it is dropped.
func askOclgrind(ctx context.Context, p program) (reference, error) {
	dir, err := os.MkdirTemp("", "mutant")
	if err != nil {
		return reference{}, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	p.source += handler
	if err := p.save(dir, "k"); err != nil {
		return reference{}, err
	}
	return runOclgrind(ctx, dir)
}

func (p program) save(dir, name string) error {
	stem := filepath.Join(dir, name)
	return errors.Join(os.WriteFile(stem+".cl", []byte(p.source), 0o644), os.WriteFile(stem+".sim", []byte(name+".cl"+p.launch), 0o644))
}

func runOclgrind(ctx context.Context, dir string) (reference, error) {
	// The limit is on processor time, so that a busy machine makes the same corpus.
	const script = `ulimit -c 0; ulimit -t 2; exec oclgrind-kernel "$@" k.sim 2>&1`
	args := []string{"-c", script, "sh", "--data-races", "--uninitialized", "--num-threads", "1", "--max-errors", "100000", "--build-options", buildOptions}
	command := exec.CommandContext(ctx, "sh", args...)
	command.Dir = dir
	output, err := command.Output()
	var exit *exec.ExitError
	switch report := string(output); {
	case ctx.Err() != nil:
		return reference{}, ctx.Err()
	case err != nil && !errors.As(err, &exit):
		return reference{}, err
	case strings.Contains(report, "Build failure"):
		return reference{}, notCompiled
	case err != nil && exit.Sys().(syscall.WaitStatus).Signal() == syscall.SIGKILL:
		return reference{}, hangs
	case err != nil || strings.Contains(report, "FATAL ERROR"):
		return reference{}, crashes
	default:
		return readReport(report), nil
	}
}

// readReport translates what Oclgrind printed. A message starts at the margin, and its details are indented.
func readReport(report string) reference {
	phrases := []struct {
		text string
		kind diag.Kind
	}{
		{"Invalid read of size", diag.OutOfBounds},
		{"Invalid write of size", diag.OutOfBounds},
		{"exceeds static array size", diag.OutOfBounds},
		{"not aligned", diag.Misaligned},
		{"Unaligned address", diag.Misaligned},
		{"-only buffer", diag.AccessMode},
		{"data race", diag.DataRace},
		{"(barrier)", diag.BarrierDivergence},
		{"(async copy)", diag.AsyncCopy},
		{"wait event", diag.AsyncCopy},
		{"waiting for events", diag.AsyncCopy},
		{"ninitialized", diag.Uninitialized},
		{"Division by zero", diag.DivisionByZero},
		{"] = nan", diag.NaN},
		{"] = -nan", diag.NaN},
	}
	var r reference
	for line := range strings.Lines(report) {
		// The accesses of an asynchronous copy are a group's, not a work-item's.
		_, entity, _ := strings.Cut(line, " entity:")
		r.RacingCopy = r.RacingCopy || strings.HasPrefix(strings.TrimSpace(entity), "Group(")
		// An atomic that computes with unset local memory is no fault until its result is used.
		if strings.HasPrefix(line, "\t") || strings.HasPrefix(line, "Uninitialized value written to local memory") {
			continue
		}
		r.RacingRead = r.RacingRead || strings.HasPrefix(line, "Read-write data race")
		for _, phrase := range phrases {
			if strings.Contains(line, phrase.text) && !slices.Contains(r.Kinds, phrase.kind) {
				r.Kinds = append(r.Kinds, phrase.kind)
			}
		}
	}
	return r
}
