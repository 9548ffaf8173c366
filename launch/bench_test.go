package launch_test

import (
	"testing"

	"github.com/cldbg/cldbg/launch"
)

func BenchmarkOpen(b *testing.B) {
	piece := make([]byte, 256<<10) // as the first argument goes to the device
	for name, c := range map[string]struct {
		file  string
		flags launch.Flags
	}{
		"sim":        {"tiled.sim", launch.Flags{}},
		"assumed":    {"saxpy.cl", launch.Flags{Global: "1<<22"}},
		"expression": {"saxpy.cl", args("x[1<<22]=i*0.5f")},
		"periodic":   {"saxpy.cl", args("x[1<<22]=(i%251)*0.25f+1")},
		"hashed":     {"saxpy.cl", args("x[1<<22]=(i*2654435761u>>8)%1000")},
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				l, err := resolve(launch.Load("../testdata/bench/"+c.file, c.flags))
				must(b, err)
				for at := int64(0); err == nil; at += int64(len(piece)) {
					_, err = l.Args[0].ReadAt(piece, at)
				}
			}
		})
	}
}
