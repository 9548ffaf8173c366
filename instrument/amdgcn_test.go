package instrument

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/launch"
)

// No test has an AMD GPU, but clang is its compiler.

func amdPointers() *types.PointerFormats {
	wide, narrow := types.PointerFormat{Size: 8}, types.PointerFormat{Size: 4, Wraps: true, Null: 0xffffffff}
	return &types.PointerFormats{types.Private: narrow, types.Local: narrow, types.Global: wide, types.Constant: wide, types.Generic: wide}
}

func findClang(t *testing.T) string {
	if testing.Short() {
		t.Skip("it takes clang, and some time")
	}
	for _, name := range []string{"clang", "clang-15"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	t.Fatal("clang is not installed; run scripts/setup.sh --tests")
	return ""
}

func TestEveryPassCompilesForAMD(t *testing.T) {
	clang := findClang(t)
	toMachineCode := []string{"testdata/pointers.cl", "testdata/generic.cl"}
	paths := append([]string{"testdata/everything.cl", "../pass/testdata/half.cl"}, toMachineCode...)
	for _, folder := range []string{"../testdata/kernels", "../pass/testdata/correct", "../pass/testdata/faults"} {
		paths = append(paths, must(filepath.Glob(folder+"/*.cl"))(t)...)
	}
	for _, path := range paths {
		t.Run(strings.TrimPrefix(path, "../"), func(t *testing.T) {
			t.Parallel()
			folder := t.TempDir()
			version, files := writeAMDSources(t, path, folder)
			goal := "-fsyntax-only"
			if slices.Contains(toMachineCode, path) {
				goal = "-S"
			}
			// With -cc1, one process takes all the files.
			args := []string{
				"-cc1", "-triple", "amdgcn-amd-amdhsa", "-target-cpu", "gfx900", "-finclude-default-header", "-fdeclare-opencl-builtins",
				"-O2", "-w", goal, version,
			}
			command := exec.CommandContext(t.Context(), clang, append(args, files...)...)
			command.Dir = folder
			if log, err := command.CombinedOutput(); err != nil {
				t.Errorf("%v\n%s", err, log)
			}
		})
	}
}

// writeAMDSources writes each distinct source of a file's kernels, and returns the option for their version.
func writeAMDSources(t *testing.T, path, folder string) (version string, files []string) {
	program, seen := must(compile(must(launch.Load(path, launch.Flags{}))(t), true))(t), map[string]bool{}
	for _, kernel := range program.Unit.Kernels() {
		s := load(path, launch.Flags{Kernel: kernel.Name}, program)
		if s == nil {
			t.Fatalf("%s cannot be launched", kernel.Name)
		}
		for _, name := range planNames {
			source := must(s.rewrite(name, "amd"))(t).Source
			if seen[source] {
				continue
			}
			seen[source], files = true, append(files, kernel.Name+"."+name+".cl")
			if err := os.WriteFile(filepath.Join(folder, files[len(files)-1]), []byte(source), 0o644); err != nil {
				t.Fatal(err)
			}
		}
	}
	v := max(program.Unit.Version, 120)
	return fmt.Sprintf("-cl-std=CL%d.%d", v/100, v/10%10), files
}
