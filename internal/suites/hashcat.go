package main

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/instrument/recorder"
	"github.com/cldbg/cldbg/launch"
	"github.com/cldbg/cldbg/pass"
)

const (
	surveyBuilds = "builds with Survey probes"
	traceBuilds  = "builds with Trace probes"
)

// hashcatDefines are what hashcat passes for a CPU and a dictionary attack.
const hashcatDefines = `KERNEL_STATIC XM2S(x)=#x M2S(x)=XM2S(x) LOCAL_MEM_TYPE=2 VENDOR_ID=64 CUDA_ARCH=0 VECT_SIZE=1
	DEVICE_TYPE=2 DGST_R0=0 DGST_R1=1 DGST_R2=2 DGST_R3=3 DGST_ELEM=4 KERN_TYPE=0 ATTACK_EXEC=11 ATTACK_KERN=0 ATTACK_MODE=0
	FIXED_LOCAL_SIZE=8 FIXED_LOCAL_SIZE_COMP=8 SCRYPT_N=1024 SCRYPT_R=1 SCRYPT_P=1 SCRYPT_TMTO=1 SCRYPT_TMP_ELEM=8`

// hashcatTests has one test for each hash mode's program.
func hashcatTests(dir string) ([]test, error) {
	paths, err := filepath.Glob(filepath.Join(dir, "m[0-9]*.cl"))
	flags := launch.Flags{Includes: launch.Words{dir}, Defines: append(strings.Fields(hashcatDefines), "INCLUDE_PATH=.")}
	var tests []test
	for _, path := range paths {
		tests = append(tests, test{
			name:     filepath.Base(path),
			request:  fromFile(path, flags),
			measures: []string{typeChecks, surveyBuilds, traceBuilds},
			run:      runHashcat,
		})
	}
	return tests, err
}

func runHashcat(t *trial) error {
	request, err := t.request()
	if err != nil {
		return err
	}
	program, err := pass.Compile(t.ctx, t.client, request.Source)
	if err != nil {
		return err
	}
	if err := uncheckedFunctions(program.Unit); err != nil {
		return err
	}
	t.report(typeChecks, nil)
	kernel, err := longestKernel(program.Unit)
	if err != nil {
		return err
	}
	if request, err = request.WithKernel(kernel.Name); err != nil {
		return err
	}
	runner, err := pass.Open(t.ctx, t.client, request, pass.Options{Timeout: request.Timeout})
	if err != nil {
		return err
	}
	t.report(surveyBuilds, buildWith(t, runner, recorder.Survey{}))
	t.report(traceBuilds, buildWith(t, runner, recorder.Trace{}))
	return nil
}

// longestKernel returns the main file's kernel with the longest body. Many of the others are empty.
func longestKernel(unit *ir.Unit) (*ir.Func, error) {
	kernels := slices.DeleteFunc(unit.Kernels(), func(k *ir.Func) bool { return k.Pos.File != unit.Files[0] })
	if len(kernels) == 0 {
		return nil, skip{errors.New("the file has no kernel")}
	}
	lines := func(k *ir.Func) int { return int(k.Body.End.Pos.Line - k.Pos.Line) }
	return slices.MaxFunc(kernels, func(a, b *ir.Func) int { return lines(a) - lines(b) }), nil
}

func buildWith(t *trial, runner *pass.Runner, which recorder.Recorder) error {
	source, err := runner.Source(which)
	if err != nil {
		return err
	}
	l := runner.Launch()
	return t.client.Build(t.ctx, source, l.DeviceOptions())
}
