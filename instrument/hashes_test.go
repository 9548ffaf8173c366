package instrument

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/cldbg/cldbg/clc"
	"github.com/cldbg/cldbg/device"
	"github.com/cldbg/cldbg/internal/kernelgen"
	"github.com/cldbg/cldbg/launch"
)

// The hashes show that a change which should only move code has left all that the rewriter makes alone.
// testdata/hashes.txt has a sample. For the whole sweep, write a file before the change and compare after it:
//
//	go test ./instrument -run Hashes -sweep /tmp/before -update
//	go test ./instrument -run Hashes -sweep /tmp/before
var (
	sweep = flag.String("sweep", "", "the hashes of every plan on every device, and of 2,000 generated kernels, are in this `file`")
	dump  = flag.String("dump", "", "write all that is hashed into this `folder`")
)

// A row has a hash for each plan, under the hash of the kernel's own text.
type row map[string]string

const textColumn = "text"

func TestHashes(t *testing.T) {
	path, generated, plans := "testdata/hashes.txt", 20, 4
	if *sweep != "" {
		path, generated, plans = *sweep, 2000, len(planNames)
	}
	got := map[string]row{}
	for _, file := range repositoryKernels(t) {
		hashFile(got, strings.TrimPrefix(file, "../"), file, *sweep != "", plans)
	}
	folder := t.TempDir()
	t.Chdir(folder) // #line names the file
	for seed := range uint64(generated) {
		kernel := kernelgen.GenerateSmall(seed)
		if seed%20 == 0 {
			kernel = kernelgen.Generate(seed)
		}
		write(t, "k.cl", kernel.Source())
		write(t, "k.sim", kernel.Sim("k.cl"))
		hashFile(got, fmt.Sprintf("generated/%04d", seed), "k.sim", false, 3)
	}
	t.Chdir(packageFolder)
	if *update {
		write(t, path, formatRows(got))
		return
	}
	compared := 0
	for name, want := range parseRows(string(must(os.ReadFile(path))(t))) {
		// A kernel that has been edited or removed since says nothing about the rewriter.
		if got[name][textColumn] != want[textColumn] {
			continue
		}
		compared++
		if changed := slices.DeleteFunc(slices.Clone(planNames), func(plan string) bool { return got[name][plan] == want[plan] }); len(changed) > 0 {
			t.Errorf("%s has changed in %v; -dump shows how, and -update accepts it", name, changed)
		}
	}
	if t.Logf("%d of %d kernels were compared", compared, len(got)); compared < len(got)/2 {
		t.Error("most kernels have no hashes; run with -update")
	}
}

var packageFolder, _ = os.Getwd()

func repositoryKernels(t *testing.T) (files []string) {
	err := filepath.WalkDir("..", func(path string, _ fs.DirEntry, err error) error {
		isKernel := slices.Contains([]string{".cl", ".sim"}, filepath.Ext(path))
		if isKernel && (strings.Contains(path, "/testdata/") || strings.HasPrefix(path, "../docs/")) {
			files = append(files, path)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

// hashFile adds a row for each kernel in a file. Unless all are asked for, the kernel's name picks the devices and plans.
// A kernel that is meant not to compile or launch has none.
func hashFile(rows map[string]row, name, path string, everyDevice bool, plans int) {
	request, err := launch.Load(path, launch.Flags{})
	if err != nil {
		return
	}
	programs := map[bool]*clc.Program{}
	for _, narrow := range []bool{false, true} {
		if programs[narrow], err = compile(request, narrow); err != nil {
			return
		}
	}
	text, _ := os.ReadFile(path)
	profiles := slices.Sorted(maps.Keys(device.Profiles()))
	for _, kernel := range programs[false].Unit.Kernels() {
		key := name + ":" + kernel.Name
		turn, subjects, r := int(sha256.Sum256([]byte(key))[0]), map[bool]*subject{}, row{textColumn: hash(string(text))}
		for narrow, program := range programs {
			subjects[narrow] = load(path, launch.Flags{Kernel: kernel.Name}, program)
		}
		if subjects[false] == nil || subjects[true] == nil {
			continue
		}
		for i := turn; i < turn+plans; i++ {
			plan, made := planNames[i%len(planNames)], ""
			for j, profile := range profiles {
				if everyDevice || j == (i+turn/len(planNames))%len(profiles) {
					made += "==== " + profile + "\n" + describe(subjects[profile == "amd"].rewrite(plan, profile))
				}
			}
			if r[plan] = hash(made); *dump != "" {
				_ = os.WriteFile(filepath.Join(*dump, strings.ReplaceAll(key, "/", "_")+"."+plan), []byte(made), 0o644)
			}
		}
		rows[key] = r
	}
}

// describe prints all that a program gives the device, and what it makes of records in which everything has happened.
func describe(p *Program, err error) string {
	if err != nil {
		return err.Error()
	}
	text := fmt.Sprintln(p.Source, p.Kernel, p.Unoptimized, p.Regrouped)
	if !p.HasProbes() {
		return text
	}
	results, _ := json.MarshalIndent(invent(p), "", " ")
	return text + fmt.Sprintf("%+v\n%x\n%s\n", p.Needs(), p.Params(someSettings(p)), results)
}

func hash(text string) string { return fmt.Sprintf("%.2x", sha256.Sum256([]byte(text))) }

func formatRows(rows map[string]row) string {
	var b strings.Builder
	columns := append([]string{textColumn}, planNames...)
	fmt.Fprintln(&b, strings.Join(columns, " "), "kernel")
	for _, name := range slices.Sorted(maps.Keys(rows)) {
		for _, column := range columns {
			fmt.Fprintf(&b, "%s ", cmp.Or(rows[name][column], "-"))
		}
		fmt.Fprintln(&b, name)
	}
	return b.String()
}

func parseRows(text string) map[string]row {
	rows, lines := map[string]row{}, strings.Split(strings.TrimSpace(text), "\n")
	columns := strings.Fields(lines[0])
	for _, line := range lines[1:] {
		cells, r := strings.Fields(line), row{}
		for i, cell := range cells[:len(cells)-1] {
			r[columns[i]] = strings.Trim(cell, "-")
		}
		rows[cells[len(cells)-1]] = r
	}
	return rows
}
