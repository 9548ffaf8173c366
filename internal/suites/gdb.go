package main

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/cldbg/cldbg/command"
	"github.com/cldbg/cldbg/launch"
)

const assertionHolds = "assertions"

// gdbTests has one test for each script, whose assertions gdb_tests.tcl has listed.
func gdbTests(dir string) ([]test, error) {
	lists, err := filepath.Glob(filepath.Join(dir, "*.tsv"))
	flags := launch.Flags{
		Kernel: "testkernel", Global: "16", Local: "16",
		Args: launch.Words{"data[16]"}, Defines: launch.Words{"HAVE_cl_khr_fp64"},
	}
	var tests []test
	for _, list := range lists {
		stem := strings.TrimSuffix(list, ".tsv")
		tests = append(tests, test{
			name:     filepath.Base(stem),
			request:  fromFile(stem+".cl", flags),
			measures: []string{assertionHolds},
			run:      func(t *trial) error { return runGDB(t, list) },
		})
	}
	return tests, err
}

// runGDB types a script's commands at the marker. If the debugger does not open, they all fail.
func runGDB(t *trial, list string) error {
	assertions, err := os.ReadFile(list)
	if err != nil {
		return err
	}
	interpreter, openErr := t.openInterpreter()
	for line := range strings.Lines(string(assertions)) {
		typed, pattern, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "\t")
		err := openErr
		if err == nil {
			var output strings.Builder
			refusal := interpreter.Execute(t.ctx, typed, &output)
			if refusal != nil {
				output.WriteString(interpreter.Describe(refusal))
			}
			err = matchGDB(pattern, output.String(), refusal != nil)
		}
		t.reportPart(assertionHolds, ": "+typed, err)
	}
	return nil
}

func (t *trial) openInterpreter() (*command.Interpreter, error) {
	s, err := t.openSession()
	if err != nil {
		return nil, err
	}
	interpreter := command.New(s)
	return interpreter, interpreter.Open(t.ctx, io.Discard)
}

// matchGDB judges as GDB's harness does: the pattern must end the output. An
// empty one, which there accepts anything, here also needs the command to succeed.
func matchGDB(pattern, output string, refused bool) error {
	output = strings.TrimRight(output, "\n")
	matched, err := regexp.MatchString(`(?s:`+pattern+`)$`, output)
	if err == nil && (!matched || pattern == "" && refused) {
		err = fmt.Errorf("got `%s`, want `%s`", output, pattern)
	}
	return err
}
