package pass

import (
	"maps"
	"reflect"
	"slices"
	"sync"

	"github.com/cldbg/cldbg/cl"
	"github.com/cldbg/cldbg/clc"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/instrument"
	"github.com/cldbg/cldbg/launch"
	"github.com/cldbg/cldbg/lint"
	"github.com/cldbg/cldbg/record"
)

// What a Series keeps, at most.
const (
	maxKernels    = 512
	maxShapes     = 256
	maxShapeBytes = 128 << 20 // of the launches that the shapes' programs keep alive
	maxInputs     = 64
	maxInputBytes = 256 << 20
)

// A Series runs one launch after another on a device, as a program makes them. They share
// the analysis of their kernel, its rewritten source, and the inputs that have not changed.
type Series struct {
	client     *cl.Client
	kernels    map[*ir.Func]analysed
	shapes     map[shapeKey]*shape
	shapeBytes uint64
	inputs     inputs
}

// analysed is what holds for every launch of a kernel.
type analysed struct {
	table *record.Table
	lints func() []diag.Finding
}

func analyse(program *clc.Program, kernel *ir.Func) (analysed, error) {
	table, err := record.NewTable(program.Unit, kernel)
	return analysed{table, sync.OnceValue(func() []diag.Finding { return lint.BesideRun(program.Unit, kernel) })}, err
}

// NewSeries returns a Series on the client's device.
func NewSeries(client *cl.Client) *Series {
	return &Series{client: client, kernels: map[*ir.Func]analysed{}, shapes: map[shapeKey]*shape{}, inputs: inputs{client: client, written: map[*cl.Memory]bool{}}}
}

// Runner is New for the next launch. The runners of earlier ones must no longer be used.
func (s *Series) Runner(program *clc.Program, l *launch.Launch, options Options) (*Runner, error) {
	if len(s.kernels) > maxKernels || len(s.shapes) > maxShapes || s.shapeBytes > maxShapeBytes {
		clear(s.kernels)
		clear(s.shapes)
		s.shapeBytes = 0
	}
	if s.kernels[l.Kernel].table == nil {
		kernel, err := analyse(program, l.Kernel)
		if err != nil {
			return nil, err
		}
		s.kernels[l.Kernel] = kernel
	}
	s.inputs.trim(l)
	r := newRunner(s.client, program, s.kernels[l.Kernel], l, options)
	r.resources.inputs = &s.inputs
	if key, size := shapeOf(l); size <= maxShapeBytes/4 {
		if s.shapes[key] == nil {
			s.shapes[key] = &shape{programs: map[programKey]*instrument.Program{}, racing: map[*instrument.Program]map[*record.Site]*record.Tally{}}
			s.shapeBytes += size
		}
		r.shape = s.shapes[key]
	}
	return r, nil
}

// A shape stands for the launches that differ only in the contents of their memory, which rewriting never looks at.
type shape struct {
	programs  map[programKey]*instrument.Program
	racing    map[*instrument.Program]map[*record.Site]*record.Tally // see hasConfirmed
	precedent *precedent                                             // or nil
}

type shapeKey struct {
	kernel *ir.Func
	launch string
}

func shapeOf(l *launch.Launch) (key shapeKey, size uint64) {
	for _, a := range l.Args {
		if a.Memory != nil {
			size += uint64(len(a.Memory.Data))
		}
	}
	ranges := launch.Recording{Dims: l.Dims, Global: l.Global, Local: l.Local, Offset: l.Offset, Args: l.Args}
	return shapeKey{l.Kernel, ranges.ShapeKey(nil)}, size
}

// rewrite is instrument.Rewrite. What faults say of a guessed launch may depend on its contents, so there a detailed program is not shared.
func (s *shape) rewrite(table *record.Table, plan instrument.Plan) (*instrument.Program, error) {
	if s == nil || plan.Detail != 0 && plan.Launch.Guessed() || len(plan.Edits) > 0 || !isReusable(plan.Recorder) {
		return instrument.Rewrite(table, plan)
	}
	key := programKey{recorder: reflect.TypeOf(plan.Recorder), detail: plan.Detail, thrift: plan.Thrift}
	if s.programs[key] == nil {
		program, err := instrument.Rewrite(table, plan)
		if err != nil {
			return nil, err
		}
		s.programs[key] = program
	}
	return s.programs[key], nil
}

// hasConfirmed reports whether a build without optimisation has agreed that the same build races, when just the same
// checks failed. It would have no other say now: two surveys that find a race always agree.
func (s *shape) hasConfirmed(v *surveyed) bool {
	return s != nil && v.Has(diag.DataRace) && maps.EqualFunc(s.racing[v.job.program], v.Tallies, func(_, _ *record.Tally) bool { return true })
}

func (s *shape) confirm(v *surveyed) {
	if s != nil && v.Has(diag.DataRace) {
		s.racing[v.job.program] = v.Tallies
	}
}

// inputs are the memories that launches have left on the device. Two are the same if their Data is the very same slice.
type inputs struct {
	client  *cl.Client
	recent  []*cl.Memory        // least recently used first
	written map[*cl.Memory]bool // by the last launch, so that the program has other contents now
}

func isSameSlice(a, b []byte) bool { return len(a) == len(b) && len(a) > 0 && &a[0] == &b[0] }

// share returns a memory with the contents of m, which the device may have already.
func (in *inputs) share(m *cl.Memory) *cl.Memory {
	if in == nil || len(m.Data) == 0 || m.Image != nil {
		return m
	}
	if i := slices.IndexFunc(in.recent, func(other *cl.Memory) bool { return isSameSlice(other.Data, m.Data) }); i >= 0 {
		m = in.recent[i]
		in.recent = slices.Delete(in.recent, i, i+1)
	}
	in.recent = append(in.recent, m)
	return m
}

// trim frees the memories that a launch is unlikely to want again, before the next one takes any.
func (in *inputs) trim(next *launch.Launch) {
	var size uint64
	for i, m := range slices.Backward(in.recent) {
		isNext := slices.ContainsFunc(next.Args, func(a launch.Arg) bool { return a.Memory != nil && isSameSlice(a.Memory.Data, m.Data) })
		size += m.Size
		if !isNext && (size > maxInputBytes || len(in.recent)-i > maxInputs || in.written[m]) {
			in.client.Release(m)
			in.recent[i] = nil
		}
	}
	in.recent = slices.DeleteFunc(in.recent, func(m *cl.Memory) bool { return m == nil })
	clear(in.written)
}
