package profile_test

// The counts are worked out again from every work-item's trace, in the plainest way: by places, and byte by byte.

import (
	"crypto/sha256"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/cldbg/cldbg/clc/builtin"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/internal/devicetest"
	"github.com/cldbg/cldbg/internal/kernelgen"
	"github.com/cldbg/cldbg/launch"
	"github.com/cldbg/cldbg/pass"
	"github.com/cldbg/cldbg/profile"
	"github.com/cldbg/cldbg/record"
	"github.com/cldbg/cldbg/replay"
)

var (
	first   = flag.Uint64("first", 0, "the first seed")
	kernels = flag.Uint64("kernels", 2, "how many generated kernels to compare with their traces")
)

func TestGeneratedKernelsAgreeWithTheirTraces(t *testing.T) {
	client := devicetest.Connect(t)
	for seed := *first; seed < *first+*kernels; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			k, dir := kernelgen.GenerateSmall(seed).Unfused(), t.ArtifactDir()
			if seed%4 == 3 {
				k = kernelgen.Generate(seed).Unfused()
			}
			for name, text := range map[string]string{"k.cl": k.Source(), "k.sim": k.Sim("k.cl")} {
				if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644); err != nil {
					t.Fatal(err)
				}
			}
			compareWithTraces(t, open(t, client, filepath.Join(dir, "k.sim"), launch.Flags{}), 3, 8)
		})
	}
}

func TestChosenKernelsAgreeWithTheirTraces(t *testing.T) {
	client := devicetest.Connect(t)
	for _, flags := range []launch.Flags{
		{Kernel: "places", Global: "96", Local: "48", Args: []string{"a[512]=i%3", "b[512]=1", "out[96]"}},
		{Kernel: "widths", Global: "16,6", Local: "8,6", Args: []string{"v[192]=1", "points[96]", "bytes[288]=1", "out[96]", "bins[8]"}},
		{Kernel: "slides", Global: "32", Local: "32", Args: []string{"bytes[256]=1", "a[256]=1", "b[256]=2", "out[32]"}},
	} {
		t.Run(flags.Kernel, func(t *testing.T) { compareWithTraces(t, open(t, client, "testdata/shapes.cl", flags), 32, 5) })
	}
}

// figures are sums under names such as "line 3 executions".
type figures map[string]uint64

func (f figures) add(n uint64, name ...any) {
	if n > 0 {
		f[fmt.Sprintln(name...)] += n
	}
}

func figuresOf(p *profile.Profile) figures {
	f, k := figures{}, p.Kernels[0]
	f.add(k.Steps.Min, "least steps")
	f.add(k.Steps.Max, "most steps")
	f.add(k.Steps.Total, "steps")
	f.add(k.Barriers, "barriers")
	for _, b := range k.Buffers {
		if b.Space != "constant" {
			f.add(b.Read, b.Name, "read")
			f.add(b.Written, b.Name, "written")
		}
	}
	for _, l := range p.Lines {
		f.add(1, l.Pos.Line, "has a statement")
		f.add(l.Executions, l.Pos.Line, "executions")
		f.add(l.WorkItems, l.Pos.Line, "work-items")
	}
	for _, b := range p.Branches {
		if b.Construct == profile.Conditional { // which is no step of a trace
			continue
		}
		if b.Construct != profile.Switch {
			f.add(b.Taken, b.Pos.Line, "taken")
		}
		f.add(b.Taken+b.NotTaken, b.Pos.Line, "tests")
		f.add(b.Evaluations, b.Pos.Line, "evaluations")
		f.add(b.Divergent, b.Pos.Line, "divergent")
	}
	for _, a := range p.Accesses {
		f.add(a.Count, a.Pos.Line, a.Space, a.Access, "count")
		f.add(a.Transactions, a.Pos.Line, a.Space, a.Access, "transactions")
		f.add(a.Ideal, a.Pos.Line, a.Space, a.Access, "ideal")
	}
	return f
}

func compareWithTraces(t *testing.T, r *pass.Runner, warps ...int) {
	profiler := profilerOf(t, r)
	layout := replay.NewLayout(r.Table, r.Launch(), func(*record.Object) []byte { return nil })
	var traces []*trace
	for item := range r.Launch().Items() {
		traces = append(traces, traceOf(t, replay.New(layout, r, item, nil, func(string) {})))
	}
	for _, warp := range warps {
		p := must(profiler.Profile(t.Context(), warp))(t)
		got, want := figuresOf(p), workOut(r, traces, uint64(warp))
		both := maps.Clone(got)
		maps.Copy(both, want)
		for _, name := range slices.Sorted(maps.Keys(both)) {
			if got[name] != want[name] {
				t.Errorf("in warps of %d, the profile has %d and the traces %d for %s", warp, got[name], want[name], name)
			}
		}
		if p.Estimated {
			t.Error("the profile is only an estimate")
		}
		t.Logf("digest of %s in warps of %d: %.8x", t.Name(), warp, sha256.Sum256(fmt.Append(nil, got))) // to compare devices by
	}
}

// trace is what one work-item did.
type trace struct {
	steps    []*record.Point
	barriers uint64
	tests    []*tested
	accesses []accessed
}

type tested struct {
	place string
	point *record.Point
	next  *record.Point // the next step of the same call
}

type accessed struct {
	place string
	record.Event
}

func traceOf(t *testing.T, h *replay.History) *trace {
	tr, open := &trace{}, map[uint64]*tested{}
	visits := map[string]int{} // a goto can lead to a place again
	placeOf := func(s *replay.State) string { return fmt.Sprint(s.Place(), visits[fmt.Sprint(s.Place())]) }
	visit := func(s *replay.State, e *record.Event, shared *record.SharedStore) {
		isShared := e.Object != nil && (e.Object.Space == types.Global || e.Object.Space == types.Local)
		if shared == nil && isShared && (e.Kind == record.Load || e.Kind == record.Store) {
			tr.accesses = append(tr.accesses, accessed{placeOf(s), *e})
		}
	}
	_, _, err := h.Scan(t.Context(), visit, func(s *replay.State) bool {
		if s.Ended {
			return false
		}
		visits[fmt.Sprint(s.Place())]++
		point, call := s.Point(), s.Top().Serial
		tr.steps, tr.barriers = append(tr.steps, point), uint64(s.Barriers)
		if open[call] != nil {
			open[call].next, open[call] = point, nil
		}
		if point.Branch {
			open[call] = &tested{place: placeOf(s), point: point}
			tr.tests = append(tr.tests, open[call])
		}
		return false
	})
	if err != nil {
		t.Fatal(err)
	}
	return tr
}

// outcome returns the line of a test, and a value that is the same for work-items that go the same way.
func (x *tested) outcome() (line int32, way any) {
	switch n := x.point.Node.(type) {
	case *ir.If:
		return n.Cond.Pos().Line, ir.Has(n.Then, func(inner ir.Node) bool { return inner == x.next.Node })
	case *ir.Switch:
		return n.Tag.Pos().Line, x.next
	}
	return x.point.Pos.Line, slices.Contains(x.next.Loops, x.point.Loops[len(x.point.Loops)-1])
}

type warpVisit struct {
	group, warp uint64
	place       string
	node        ir.Node
	line        int32
	space       types.Space
	access      string
}

type byteOf struct {
	object *record.Object
	offset int64
}

func workOut(r *pass.Runner, traces []*trace, warp uint64) figures {
	f, l := figures{}, r.Launch()
	countSteps(f, r.Table, traces)
	ways, bytes := map[warpVisit]map[any]bool{}, map[warpVisit]map[byteOf]bool{}
	for item, tr := range traces {
		in := warpVisit{group: l.GroupOf(uint64(item)), warp: l.LaneOf(uint64(item)) / warp}
		for _, test := range tr.tests {
			line, way := test.outcome()
			at := in
			at.place, at.line = test.place, line
			put(ways, at, way)
			f.add(1, line, "tests")
			if way == true {
				f.add(1, line, "taken")
			}
		}
		made := map[warpVisit]bool{}
		for _, a := range tr.accesses {
			at := in
			at.place, at.node, at.line, at.space, at.access = a.place, a.Node, a.Pos.Line, a.Object.Space, profile.Read
			moved := "read"
			if a.Kind == record.Store {
				at.access, moved = profile.Write, "written"
			}
			if call, ok := a.Node.(*ir.Builtin); ok && call.Class == builtin.Atomic {
				at.access = profile.Atomic
			}
			f.add(uint64(a.Size), a.Object.Name, moved)
			for i := range a.Size {
				put(bytes, at, byteOf{a.Object, a.Offset + i})
			}
			made[at] = true
		}
		for at := range made {
			f.add(1, at.line, at.space, at.access, "count")
		}
	}
	for at, seen := range ways {
		f.add(1, at.line, "evaluations")
		if len(seen) > 1 {
			f.add(1, at.line, "divergent")
		}
	}
	for at, touched := range bytes {
		transactions, ideal := costOf(at.space, touched)
		f.add(transactions, at.line, at.space, at.access, "transactions")
		f.add(ideal, at.line, at.space, at.access, "ideal")
	}
	return f
}

func put[K, V comparable](sets map[K]map[V]bool, key K, value V) {
	if sets[key] == nil {
		sets[key] = map[V]bool{}
	}
	sets[key][value] = true
}

func countSteps(f figures, table *record.Table, traces []*trace) {
	runs, items := map[*record.Point]uint64{}, map[int32]map[int]bool{}
	var lengths []uint64
	for item, tr := range traces {
		lengths = append(lengths, uint64(len(tr.steps)))
		f.add(uint64(len(tr.steps)), "steps")
		f.add(tr.barriers, "barriers")
		for _, point := range tr.steps {
			if profile.IsStatement(point) {
				runs[point]++
				put(items, point.Pos.Line, item)
			}
		}
	}
	f.add(slices.Min(lengths), "least steps")
	f.add(slices.Max(lengths), "most steps")
	most := map[int32]uint64{}
	for _, point := range table.Points {
		if profile.IsStatement(point) {
			most[point.Pos.Line] = max(most[point.Pos.Line], runs[point])
		}
	}
	for line, n := range most {
		f.add(1, line, "has a statement")
		f.add(n, line, "executions")
		f.add(uint64(len(items[line])), line, "work-items")
	}
}

func costOf(space types.Space, touched map[byteOf]bool) (transactions, ideal uint64) {
	sectors, banks := map[byteOf]bool{}, map[int64]map[byteOf]bool{}
	for b := range touched {
		sectors[byteOf{b.object, b.offset / 32}] = true
		put(banks, b.offset/4%32, byteOf{b.object, b.offset / 4})
	}
	if space == types.Global {
		return uint64(len(sectors)), uint64(len(touched)+31) / 32
	}
	for _, words := range banks {
		transactions = max(transactions, uint64(len(words)))
	}
	return transactions, uint64(len(touched)+127) / 128
}
