package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/cldbg/cldbg/cl"
	"github.com/cldbg/cldbg/internal/devicetest"
)

var update = flag.Bool("update", false, "rewrite the expected output in scripts and in the tutorial")

// root is the top of the repository, seen from this package's folder.
const root = "../.."

// TestMain puts this binary on the PATH as cldbg.
func TestMain(m *testing.M) {
	cl.RunWorkerIfAsked()
	testscript.Main(m, map[string]func(){"cldbg": main})
}

// TestScripts runs testdata/script, in which $DATA is the repository's testdata folder.
func TestScripts(t *testing.T) {
	devicetest.Need(t)
	t.Parallel()
	testscript.Run(t, testscript.Params{
		Dir:           filepath.Join("testdata", "script"),
		UpdateScripts: *update,
		Setup:         setUpScript,
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits":  exits,
			"replay": replayCmd,
		},
	})
}

// setUpScript passes on what finds the driver and its cache.
func setUpScript(env *testscript.Env) error {
	for _, variable := range os.Environ() {
		for _, prefix := range []string{"OCL_", "OPENCL_", "POCL_", "CUDA_", "NVIDIA_", "CLDBG_", "LD_LIBRARY_PATH=", "HOME=", "XDG_CACHE_HOME="} {
			if strings.HasPrefix(variable, prefix) {
				env.Vars = append(env.Vars, variable)
			}
		}
	}
	data, err := filepath.Abs(filepath.Join(root, "testdata"))
	env.Setenv("DATA", data)
	env.Values[environmentKey{}] = env.Vars
	return err
}

type environmentKey struct{}

// exits is the script command "exits CODE PROGRAM ARGS...".
func exits(ts *testscript.TestScript, _ bool, args []string) {
	want, err := strconv.Atoi(args[0])
	ts.Check(err)
	got, err := exitCode(ts.Exec(args[1], args[2:]...))
	ts.Check(err)
	if got != want {
		ts.Fatalf("exit code %d, want %d", got, want)
	}
}

// replayCmd is the script command "replay FILE", which prints the transcript in FILE with fresh output.
func replayCmd(ts *testscript.TestScript, _ bool, args []string) {
	text, err := replay(ts.ReadFile(args[0]), ts.MkAbs("."), ts.Value(environmentKey{}).([]string))
	ts.Check(err)
	_, err = fmt.Fprint(ts.Stdout(), text)
	ts.Check(err)
}

// exitCode turns the error of a finished process into its exit code.
func exitCode(err error) (int, error) {
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return exit.ExitCode(), nil
	}
	return 0, err
}

func must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}
