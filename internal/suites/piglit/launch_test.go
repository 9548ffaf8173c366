package piglit

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"
)

func TestRead(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.cl")
	text := "/*!\n[config]\nkernel_name: k # both\ndimensions: 2\n[test]\nglobal_size: 4 2 0\n" +
		"arg_out: 0 buffer char3[2] 1 2 3 \\\n -1 0x10 6\narg_in: 0 buffer char3[2] repeat 7\narg_in: 1 buffer int[4] NULL\n" +
		"[test]\nkernel_name: other\n!*/"
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	launches, err := Read(path)
	if err != nil || len(launches) != 2 {
		t.Fatalf("got %d launches, %v", len(launches), err)
	}
	l := launches[0]
	if l.Kernel != "k" || launches[1].Kernel != "other" || l.Global != [3]uint64{4, 2} || l.Args[1].Kind != Local || l.Args[1].Size != 16 {
		t.Errorf("got %+v", launches)
	}
	if a := l.Args[0]; !bytes.Equal(a.Data, []byte{7, 7, 7, 0, 7, 7, 7, 0}) || !bytes.Equal(a.Expected, []byte{1, 2, 3, 0, 255, 16, 6, 0}) {
		t.Errorf("got %+v", a)
	}
}

func TestComparison(t *testing.T) {
	for _, c := range []struct {
		want, got   string
		meets, same bool
	}{
		{"float 1 tolerance 1 ulp", "float 1.0000001", true, false},
		{"float 1 tolerance 1 ulp", "float 1.0000002", false, false},
		{"float -0x1p-149 tolerance 2 ulp", "float 0x1p-149", true, false},
		{"half 1 tolerance 0.5", "half 1.25", true, false},
		{"double 0", "double -0", true, false},
		{"float nan", "float -nan", true, true},
		{"float nan tolerance 9", "float 1", false, false},
		{"int -1 tolerance 1", "int 0", true, false},
		{"uint 0xffffffff tolerance 1", "uint 0", false, false},
		{"short3 1 2 3", "short4 1 2 3 9", true, true},
	} {
		_, want, wantErr := parseArg("0 " + c.want)
		_, got, gotErr := parseArg("0 " + c.got)
		if wantErr != nil || gotErr != nil {
			t.Fatal(wantErr, gotErr)
		}
		want.Expected = want.Data
		if meets, same := want.Meets(got.Data) == nil, want.Same(got.Data, want.Data) == nil; meets != c.meets || same != c.same {
			t.Errorf("%s against %s: meets %t, same %t", c.got, c.want, meets, same)
		}
	}
}
