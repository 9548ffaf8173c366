package sim_test

import (
	"io"
	"strings"
	"testing"

	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/launch/sim"
)

func contents(a sim.Arg, k types.Kind) ([]byte, error) {
	data, series, err := a.Contents(k)
	if series != nil {
		data = make([]byte, a.Size)
		series.Fill(data, 0)
	}
	return data, err
}

// The expected texts are what oclgrind-kernel prints.
func TestDump(t *testing.T) {
	for _, c := range []struct{ argument, want string }{
		{"<size=28 float> 0.1 100000 1000000 1234567 0.00001 -0 -inf", "0.1 100000 1e+06 1.23457e+06 1e-05 -0 -inf"},
		{"<size=8 double> 3.14159265", "3.14159"},
		{"<size=2 char> -128 65", "-128 65"},
		{"<size=2 char hex> -1 a", "0xffffffff 0x0a"},
		{"<size=4 short hex> -1 0x12", "0xffff 0x0012"},
		{"<size=4 float hex> 1.5", "0x000001.5"},
		{"<size=12 float range=1:-0.25:0.5>", "1 0.75 0.5"},
		{"<size=24 double range=-1:1.5:2>", "-1 0.5 2"},
		{"<size=12 int range=2:-3:-4>", "2 -1 -4"},
		{"<size=6 short range=-300:300:300>", "-300 0 300"},
		{"<size=8 ulong> -1", "18446744073709551615"},
	} {
		file, err := sim.Parse(diag.NewFile("k.sim", []byte("k.cl k 1 1 1 1 1 1 "+c.argument)))
		if err != nil {
			t.Fatal(err)
		}
		a := file.Args[0]
		data, err := contents(a, a.Type)
		if err != nil {
			t.Fatal(err)
		}
		var out strings.Builder
		if err := sim.Dump(&out, "a", a.Type, a.Hex, data); err != nil {
			t.Fatal(err)
		}
		var values []string
		for line := range strings.Lines(out.String()) {
			if _, value, ok := strings.Cut(strings.TrimSpace(line), " = "); ok {
				values = append(values, value)
			}
		}
		if got := strings.Join(values, " "); got != c.want {
			t.Errorf("%s dumps as %s, want %s", c.argument, got, c.want)
		}
	}
}

func TestDumpLayout(t *testing.T) {
	var out strings.Builder
	err := sim.Dump(&out, "data", types.UChar, false, []byte{7, 200})
	if want := "\nArgument 'data': 2 bytes\n  data[0] = 7\n  data[1] = 200\n\n"; err != nil || out.String() != want {
		t.Errorf("got %q, %v", out.String(), err)
	}
}

func BenchmarkRange(b *testing.B) {
	file, err := sim.Parse(diag.NewFile("k.sim", []byte("k.cl k 1 1 1 1 1 1 <size=12000000 range=1:1:3000000>")))
	if err != nil {
		b.Fatal(err)
	}
	for _, k := range []types.Kind{types.Int, types.Float} {
		b.Run(k.String(), func(b *testing.B) {
			for b.Loop() {
				if _, err := contents(file.Args[0], k); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func FuzzParse(f *testing.F) {
	f.Add("k.cl\nk\n4 1 1\n2 1 1 # groups\n<size=8 range=0:1:1 dump>\n<size=2 hex char> 0x1 2 <null> <size=4 fill=1.5 float>")
	f.Add("\ufeffmy k.cl\r\nk\r\n1 1 1\r\n1 1 1\r\n<size=24 double range=-1:1.5:2 ro>\r\n<size=6 range=300:-300:-300 wo>\r\n<size=4 noinit>")
	f.Add("k.cl k 1 1 1 1 1 1 <size=16 ulong> -1 18446744073709551615 <size=8 float> -inf 1e-5 <size=8 hex fill=ff>")
	f.Fuzz(func(t *testing.T, text string) {
		file, err := sim.Parse(diag.NewFile("k.sim", []byte(text)))
		if err != nil {
			return
		}
		for _, a := range file.Args {
			for k := types.Char; k <= types.Double && a.Size < 1<<16; k++ {
				data, err := contents(a, k)
				if err != nil {
					continue
				}
				if !a.Repeats() && uint64(len(data)) != a.Size {
					t.Errorf("size=%d gave %d bytes", a.Size, len(data))
				}
				if err := sim.Dump(io.Discard, "a", k, a.Hex, data[:min(len(data), 32)]); err != nil {
					t.Error(err)
				}
			}
		}
	})
}
