package instrument

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/cldbg/cldbg/clc"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	values "github.com/cldbg/cldbg/clc/value"
	"github.com/cldbg/cldbg/device"
	"github.com/cldbg/cldbg/launch"
)

// No test has an AMD GPU, but clang is its compiler.

func amdPointers() *types.PointerFormats {
	wide, narrow := types.PointerFormat{Size: 8}, types.PointerFormat{Size: 4, Wraps: true, Null: 0xffffffff}
	return &types.PointerFormats{types.Private: narrow, types.Local: narrow, types.Global: wide, types.Constant: wide, types.Generic: wide}
}

func findClang(t *testing.T) string {
	for _, name := range []string{"clang", "clang-15"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	if testing.Short() {
		t.Skip("clang is not installed")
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
	const localMemory, maxAlloc = 64 << 10, 1 << 30
	limits := launch.Limits{MaxGroupSize: 1024, MaxItemSizes: [3]uint64{1024, 1024, 1024}, LocalMemory: localMemory, MaxAlloc: maxAlloc}
	macros := map[string]string{"__OPENCL_C_VERSION__": "120", "cl_khr_fp64": "1", "cl_khr_fp16": "1", "__IMAGE_SUPPORT__": "1"}
	input := must(launch.Load(path, launch.Flags{}))(t).Input(macros)
	program := must(clc.CompileFor(input, amdPointers()))(t)
	seen := map[string]bool{}
	for _, kernel := range program.Unit.Kernels() {
		l := must(must(launch.Load(path, launch.Flags{Kernel: kernel.Name}))(t).Resolve(program, limits))(t)
		table := must(NewTable(program.Unit, l.Kernel))(t)
		for name, plan := range everyPlan(t, program, table) {
			plan.Launch = l
			plan.Device = device.Profile{Quirks: device.Profiles()["amd"].Quirks, Double: true, Atomics64: true, LocalMemory: localMemory, MaxAlloc: maxAlloc}
			source := must(Rewrite(table, plan))(t).Source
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

func everyPlan(t *testing.T, program *clc.Program, table *Table) map[string]Plan {
	var last *Point
	for _, point := range table.Points {
		if point.Kind == StepPoint && point.Func == table.Kernel {
			last = point
		}
	}
	stop := Stop{Point: last, Cond: must(program.Expr("get_global_id(0) == 3", last.Scope, nil))(t)}
	plans := map[string]Plan{
		"plain": {Pass: Plain}, "quick": {Pass: Survey}, "trace": {Pass: Trace},
		"stops": {Pass: Query, Conditions: []Stop{stop}}, "across": {Pass: Query, Across: &stop}, "digest": {Pass: Query, Digest: true},
		"edited": {Pass: Trace, Edits: editsAt(last, table), Detail: SuspectLoop | SuspectBits},
	}
	for suspect := SuspectFault; suspect <= SuspectEpochs; suspect <<= 1 {
		plans[fmt.Sprint("detailed", uint32(suspect))] = Plan{Pass: Survey, Detail: SuspectFault | suspect}
	}
	for _, o := range table.Objects[1:] {
		if o.Space == types.Global && o.Written && o.Type.IsNumeric() && !o.Type.Atomic {
			edit := Edit{Point: last, Object: o, Type: o.Type, Value: values.Zero(o.Type).Bytes}
			plans["writers"] = Plan{Pass: Query, Writers: &Span{Object: o, Size: 1}, Edits: []Edit{edit}}
		}
	}
	return plans
}

// editsAt assigns to each of the kernel's numbers and pointers.
func editsAt(point *Point, table *Table) (edits []Edit) {
	for _, v := range slices.Concat(table.Kernel.Params, table.Kernel.Locals) {
		o := table.Variable(v)
		if o == nil || o.Space == types.Constant || v.Type.Atomic || !v.Type.IsNumeric() && !isPointer(v.Type) {
			continue
		}
		edits = append(edits, Edit{Point: point, Object: o, Type: v.Type, Value: values.Zero(v.Type).Bytes})
		if target := firstTarget(table, v); target != nil {
			edits = append(edits, Edit{Point: point, Object: o, Type: v.Type, Value: values.FromBits(v.Type, values.Pointer{Object: target.ID}.Bits()).Bytes})
		}
	}
	return edits
}

// firstTarget returns an array or buffer that v could point into, or nil.
func firstTarget(table *Table, v *ir.Var) *Object {
	for _, o := range table.Objects[1:] {
		if isPointer(v.Type) && o.Space == v.Type.Elem.Space && o.Type.Kind < types.Image && (o.Arg >= 0 || o.Type.Kind == types.Array) {
			return o
		}
	}
	return nil
}
