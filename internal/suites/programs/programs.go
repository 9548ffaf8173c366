// Package programs lists the OpenCL programs of darktable and hashcat, with the flags that those build them with.
package programs

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/cldbg/cldbg/clc"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/launch"
)

// A Program is one source file.
type Program struct {
	Path  string
	Flags launch.Flags
}

// Darktable returns the programs in a folder of darktable's kernels.
func Darktable(dir string) (all []Program, err error) {
	list, err := os.ReadFile(filepath.Join(dir, "programs.conf"))
	for _, file := range regexp.MustCompile(`(?m)^\w+\.cl`).FindAllString(string(list), -1) {
		all = append(all, Program{filepath.Join(dir, file), launch.Flags{Includes: launch.Words{dir}}})
	}
	return all, err
}

// hashcatDefines are what hashcat passes for a CPU and a dictionary attack.
const hashcatDefines = `KERNEL_STATIC XM2S(x)=#x M2S(x)=XM2S(x) LOCAL_MEM_TYPE=2 VENDOR_ID=64 CUDA_ARCH=0 VECT_SIZE=1
	DEVICE_TYPE=2 DGST_R0=0 DGST_R1=1 DGST_R2=2 DGST_R3=3 DGST_ELEM=4 KERN_TYPE=0 ATTACK_EXEC=11 ATTACK_KERN=0 ATTACK_MODE=0
	FIXED_LOCAL_SIZE=8 FIXED_LOCAL_SIZE_COMP=8 SCRYPT_N=1024 SCRYPT_R=1 SCRYPT_P=1 SCRYPT_TMTO=1 SCRYPT_TMP_ELEM=8`

// Hashcat returns the program of each hash mode in a folder of hashcat's kernels.
func Hashcat(dir string) (all []Program, err error) {
	paths, err := filepath.Glob(filepath.Join(dir, "m[0-9]*.cl"))
	flags := launch.Flags{Includes: launch.Words{dir}, Defines: append(strings.Fields(hashcatDefines), "INCLUDE_PATH=.")}
	for _, path := range paths {
		all = append(all, Program{path, flags})
	}
	return all, err
}

// Compile checks the program, with no device.
func (p Program) Compile() (*ir.Unit, error) {
	request, err := launch.Load(p.Path, p.Flags)
	if err != nil {
		return nil, err
	}
	program, err := clc.Compile(request.Input(nil))
	if err != nil {
		return nil, err
	}
	return program.Unit, nil
}
