package launch_test

import (
	"archive/zip"
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/internal/files"
	"github.com/cldbg/cldbg/launch"
)

const fixture = "testdata/version1.cldbg"

func TestSavedLaunchNeedsNoOtherFile(t *testing.T) {
	path := folder(t, "k.cl", "#include <h.h>\nkernel void k(global T *a, global T *b, T n, image2d_t img, sampler_t s, local T *l, global T *none) { /* \xe9 */ }",
		"inc/h.h", "typedef KIND T;")
	l := open(t, path, launch.Flags{
		Defines: []string{"KIND=short"}, Includes: []string{filepath.Join(filepath.Dir(path), "inc")}, Options: []string{"-cl-nv-verbose -w"},
		Offset: "3", Args: []string{"a[9]=i", "none=null"},
	})
	saved := filepath.Join(t.TempDir(), "k.cldbg")
	must(t, l.Save(saved, []byte("cursor")))
	must(t, os.RemoveAll(filepath.Dir(path)))
	again := open(t, saved, launch.Flags{})
	wantSame(t, again, l)
	if string(again.Request().State) != "cursor" || again.Main.Text != l.Main.Text || again.DeviceOptions() != "-w" {
		t.Errorf("got the state %q and the options %q", again.Request().State, again.Options)
	}
	if again.AssumedFlags() != l.AssumedFlags() {
		t.Errorf("assumed %s, then %s", l.AssumedFlags(), again.AssumedFlags())
	}
}

func TestArgumentsKeepSharingMemory(t *testing.T) {
	memory := &launch.Memory{Size: 4, Data: []byte{1, 2, 3, 4}}
	saved := filepath.Join(t.TempDir(), "k.cldbg")
	must(t, (&launch.Recording{
		Files:  []*diag.File{diag.NewFile("k.cl", []byte("kernel void k(global char *a, global char *b, global char *c) { barrier(0); }"))},
		Kernel: "k", Dims: 1, Global: [3]uint64{6},
		Args: []launch.Arg{
			{Kind: launch.Buffer, Memory: memory, Size: 4},
			{Kind: launch.Buffer, Memory: memory, Offset: 2, Size: 2},
			{Kind: launch.Value, Value: make([]byte, 8)},
		},
	}).Save(saved))
	l := open(t, saved, launch.Flags{})
	wantBytes(t, l.Args[1], []byte{3, 4})
	if l.Args[0].Memory != l.Args[1].Memory || l.Args[2].Kind != launch.Null || l.Guessed() {
		t.Errorf("got %+v", l.Args)
	}
}

func TestVersion1StillOpens(t *testing.T) {
	l := open(t, fixture, launch.Flags{})
	if l.Flags() != "--kernel scale --global 4 --local 2" || l.Args[3].Image.String() != "2x1 R/FLOAT" || l.Args[4].Size != 8 {
		t.Errorf("got %s with %+v", l.Flags(), l.Args)
	}
	wantBytes(t, l.Args[0], pack([]float32{0, 1, 2, 3}))
	wantBytes(t, l.Args[1], pack([]float32{7, 7, 7, 7}))
	wantBytes(t, l.Args[2], pack(float32(1.5)))
}

func zipOf(t *testing.T, entries ...string) string {
	var data bytes.Buffer
	archive := zip.NewWriter(&data)
	for i := 0; i < len(entries); i += 2 {
		w, err := archive.CreateHeader(&zip.FileHeader{Name: entries[i]})
		must(t, err)
		_, err = io.WriteString(w, entries[i+1])
		must(t, err)
	}
	must(t, archive.Close())
	return data.String()
}

func TestBadArchivesAreRefused(t *testing.T) {
	with := func(fields string) string {
		return zipOf(t, "launch.json", `{"format":"cldbg","version":1,"sources":["k.cl"],"kernel":"k","global":[1],`+fields+`}`,
			"sources/0", "kernel void k(global int *a) {}", "memory/0", "1234")
	}
	for _, c := range [][2]string{
		{"kernel void k() {}", "not a .cldbg file"},
		{zipOf(t, "launch.json", `{"format":"cldbg","version":2,"global":"changed"}`), "newer cldbg"},
		{zipOf(t, "../launch.json", "{}"), "outside"},
		{zipOf(t, "/launch.json", "{}"), "outside"},
		{zipOf(t, "other", ""), "launch.json is missing"},
		{with(`"options":["-o","x"]`), "OpenCL specification"},
		{with(`"memory":[{"size":8}],"args":[{"kind":"buffer","memory":0,"size":8}]`), "damaged"},
		{with(`"memory":[{"size":4}],"args":[{"kind":"buffer","memory":0,"size":4,"offset":2}]`), "outside its memory"},
		{with(`"args":[{"kind":"buffer","memory":3,"size":4}]`), "memory is missing"},
		{with(`"args":[{"kind":"local","size":4}]`), "argument a"},
		{with(`"args":[]`), "1 parameters"},
		{with(`"args":[` + strings.Repeat("{},", 300_000) + `{}]`), "values, the limit"},
	} {
		_, err := resolve(launch.Load(folder(t, "k.cldbg", c[0]), launch.Flags{}))
		wantError(t, err, c[1])
	}
}

func TestDamageIsNeverSilent(t *testing.T) {
	data, err := os.ReadFile(fixture)
	must(t, err)
	whole, path := open(t, fixture, launch.Flags{}), filepath.Join(t.TempDir(), "k.cldbg")
	for at := 0; at < len(data); at += 7 {
		must(t, os.WriteFile(path, data[:at], 0o644))
		_, err := launch.Load(path, launch.Flags{})
		wantError(t, err, "cut short")

		flipped := bytes.Clone(data)
		flipped[at] ^= 0x10
		must(t, os.WriteFile(path, flipped, 0o644))
		if l, err := resolve(launch.Load(path, launch.Flags{})); err == nil {
			wantSame(t, l, whole)
		}
	}
}

func TestFailedWriteLeavesTheOldFile(t *testing.T) {
	path, full := folder(t, "k.cldbg", "old"), errors.New("disk full")
	err := files.WriteAtomically(path, func(w io.Writer) error {
		_, _ = io.WriteString(w, "part")
		return full
	})
	kept, _ := os.ReadFile(path)
	if left, _ := os.ReadDir(filepath.Dir(path)); !errors.Is(err, full) || string(kept) != "old" || len(left) != 1 {
		t.Errorf("got %v, the contents %q and the files %v", err, kept, left)
	}
}

func TestReplacedFileKeepsItsLinkAndPrivacy(t *testing.T) {
	path := folder(t, "k.cldbg", "old")
	link := path + ".link"
	must(t, errors.Join(os.Chmod(path, 0o600), os.Symlink(path, link)))
	write := func(w io.Writer) error {
		_, err := io.WriteString(w, "new")
		return err
	}
	must(t, files.WriteAtomically(link, write))
	text, _ := os.ReadFile(path)
	if info, _ := os.Stat(path); string(text) != "new" || info.Mode().Perm() != 0o600 {
		t.Errorf("the file holds %q with the mode %v", text, info.Mode())
	}
	if err := files.WriteAtomically(filepath.Join(path, "x.npy"), write); err == nil || !strings.Contains(err.Error(), "x.npy: ") {
		t.Errorf("the error does not name the file: %v", err)
	}
}

// FuzzArchive tries its input as a whole file and, since checksums stop most of those, as the manifest.
func FuzzArchive(f *testing.F) {
	data, err := os.ReadFile(fixture)
	must(f, err)
	f.Add(string(data))
	f.Add(`{"format":"cldbg","version":1,"sources":["k.cl","h.h"],"options":["-DN=1","-cl-std=CL2.0"],"kernel":"k",
		"global":[4,2],"local":[2,1],"offset":[1,0],"assumed_local":true,"memory":[{"size":4},{"size":64,"fill":"AQI=","uninitialized":true}],"args":[
		{"kind":"buffer","memory":1,"size":8,"offset":4,"dump":"int","hex":true,"assumed":3,"flag":"a[2]=i"},
		{"kind":"image","memory":0,"size":4,"image":{"order":4272,"type":4318,"shape":4337,"width":1,"height":1,"depth":1,"layers":1}},
		{"kind":"sampler","sampler":{"addressing":4400,"filter":4416}},{"kind":"local","size":8},{"kind":"value","value":"AQIDBAUG"},{"kind":"null"}]}`)
	f.Fuzz(func(t *testing.T, text string) {
		wrapped := zipOf(t, "launch.json", text, "memory/0", "1234", "state", "{}", "sources/1", "typedef short3 T;",
			"sources/0", "#include \"h.h\"\nkernel void k(global int *a, image2d_t b, sampler_t s, local int *l, T v, global T *p) {}")
		for _, contents := range []string{text, wrapped} {
			r, err := launch.ReadRecordingFrom(strings.NewReader(contents), int64(len(contents)))
			if err != nil {
				continue
			}
			l, err := resolve(r.Request(launch.Flags{}))
			if err != nil {
				wantError(t, err)
				continue
			}
			for i, a := range l.Args {
				if _, err := a.ReadAt(make([]byte, min(a.Size, 64)), 0); err != nil && a.Memory != nil {
					t.Errorf("%s: argument %d: %v", l.Flags(), i, err)
				}
				l.Grow(i, 256)
			}
		}
	})
}
