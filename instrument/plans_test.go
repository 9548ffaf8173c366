package instrument

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/cldbg/cldbg/clc"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	values "github.com/cldbg/cldbg/clc/value"
	"github.com/cldbg/cldbg/device"
	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/findings"
	"github.com/cldbg/cldbg/instrument/check"
	"github.com/cldbg/cldbg/instrument/lower"
	"github.com/cldbg/cldbg/instrument/recorder"
	"github.com/cldbg/cldbg/launch"
	"github.com/cldbg/cldbg/record"
)

func write(t *testing.T, path, text string) {
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
}

func compile(request *launch.Request, narrow bool) (*clc.Program, error) {
	input := request.Input(map[string]string{"__OPENCL_C_VERSION__": "120", "cl_khr_fp64": "1", "cl_khr_fp16": "1", "__IMAGE_SUPPORT__": "1"})
	if narrow {
		return clc.CompileFor(input, amdPointers())
	}
	return clc.Compile(input)
}

// subject is a launch to rewrite.
type subject struct {
	program *clc.Program
	launch  *launch.Launch
	table   *record.Table
}

// load returns nil if the kernel cannot be launched.
func load(path string, flags launch.Flags, program *clc.Program) *subject {
	request, err := launch.Load(path, flags)
	if err != nil {
		return nil
	}
	l, err := request.Resolve(program, launch.Limits{MaxGroupSize: 1024, MaxItemSizes: [3]uint64{1024, 1024, 1024}, LocalMemory: 64 << 10, MaxAlloc: 1 << 30})
	if err != nil {
		return nil
	}
	table, err := record.NewTable(program.Unit, l.Kernel)
	if err != nil {
		return nil
	}
	return &subject{program, l, table}
}

var planNames = []string{
	"plain", "quick", "fault", "unset", "nan", "loop", "bits", "order", "epochs", "all", "selected", "lean", "leanest",
	"results", "traced-results", "trace", "skip", "edits", "overlay", "stops", "conditions", "across", "digest", "writers", "footprint", "profile", "warps",
}

func (s *subject) rewrite(name, profile string) (*Program, error) {
	plan := s.plan(name)
	plan.Launch, plan.Device = s.launch, device.Profiles()[profile]
	return Rewrite(s.table, plan)
}

func (s *subject) plan(name string) Plan {
	var last *record.Point
	for _, point := range s.table.Points {
		if point.Kind == record.StepPoint && point.Func == s.table.Kernel {
			last = point
		}
	}
	cond, _ := s.program.Expr("get_global_id(0) == 3", last.Scope, nil)
	stop, span := record.Stop{Point: last, Cond: cond, Entry: true}, record.Span{Object: s.table.Objects[0], Size: 1}
	var overlays []record.Edit
	for _, o := range s.table.Objects[1:] {
		if o.Space != types.Private && o.Written && o.Type.IsNumeric() && !o.Type.Atomic && !s.table.HasAtomics(o) {
			span.Object, overlays = o, []record.Edit{{Point: last, Object: o, Type: o.Type, Value: values.Zero(o.Type).Bytes, Place: record.Place{uint32(last.ID)}}}
		}
	}
	survey, trace := recorder.Survey{}, recorder.Trace{}
	detailed := func(more record.Suspects) Plan { return Plan{Recorder: survey, Detail: record.SuspectFault | more} }
	return map[string]Plan{
		"plain": {}, "quick": {Recorder: survey}, "fault": detailed(0), "unset": detailed(check.SuspectUnset), "nan": detailed(check.SuspectNaN),
		"loop": detailed(check.SuspectLoop), "bits": detailed(check.SuspectBits), "order": detailed(check.SuspectOrder), "epochs": detailed(check.SuspectEpochs),
		"all":     detailed(check.SuspectUnset | check.SuspectNaN | check.SuspectLoop | check.SuspectBits | check.SuspectOrder | check.SuspectEpochs),
		"results": detailed(check.SuspectResult), "traced-results": {Recorder: trace, Detail: check.SuspectResult},
		"selected":   {Recorder: survey, Detail: record.SuspectFault, Checks: []diag.Kind{diag.OutOfBounds, diag.Uninitialized}},
		"lean":       {Recorder: survey, Thrift: lower.SparesGroup, Edits: overlays},
		"leanest":    {Recorder: survey, Thrift: lower.SparesPrivate},
		"trace":      {Recorder: trace},
		"skip":       {Recorder: recorder.Skip{}},
		"edits":      {Recorder: trace, Edits: editsAt(last, s.table), Detail: check.SuspectLoop | check.SuspectBits},
		"overlay":    {Recorder: trace, Edits: overlays},
		"stops":      {Recorder: recorder.Stops{}},
		"conditions": {Recorder: recorder.Stops{Conditions: []record.Stop{stop}}, Detail: check.SuspectBits},
		"across":     {Recorder: recorder.Across{Point: last, Parts: []ir.Expr{cond}}, Edits: overlays},
		"profile":    {Recorder: recorder.All()["profile"]},
		"warps":      {Recorder: &recorder.Profile{Leaves: &recorder.Log{}}},
		"digest":     {Recorder: recorder.Digest{}},
		"footprint":  {Recorder: recorder.Footprint{}},
		"writers":    {Recorder: recorder.Writers{Span: span}, Edits: overlays},
	}[name]
}

// editsAt assigns to each of the kernel's numbers and pointers.
func editsAt(point *record.Point, table *record.Table) (edits []record.Edit) {
	for _, v := range slices.Concat(table.Kernel.Params, table.Kernel.Locals) {
		o := table.Variable(v)
		if o == nil || o.Space == types.Constant || v.Type.Atomic || !v.Type.IsNumeric() && !types.IsPointer(v.Type) {
			continue
		}
		edits = append(edits, record.Edit{Point: point, Object: o, Type: v.Type, Value: values.Zero(v.Type).Bytes})
		if target := firstTarget(table, v); target != nil {
			edits = append(edits, record.Edit{Point: point, Object: o, Type: v.Type, Value: values.FromBits(v.Type, values.Pointer{Object: target.ID}.Bits()).Bytes})
		}
	}
	return edits
}

// firstTarget returns an array or buffer that v could point into, or nil.
func firstTarget(table *record.Table, v *ir.Var) *record.Object {
	for _, o := range table.Objects[1:] {
		if types.IsPointer(v.Type) && o.Space == v.Type.Elem.Space && o.Type.Kind < types.Image && (o.Arg >= 0 || o.Type.Kind == types.Array) {
			return o
		}
	}
	return nil
}

func someSettings(p *Program) record.Settings {
	return record.Settings{Budget: 99, GiveUp: true, Only: true, Item: p.Launch.Items() - 1, Steps: p.Table.Points[:1], Place: record.Place{1, 2}, Visits: 3}
}

// macro returns the number that a program's source gives CLDBG_name, or 0.
func macro(p *Program, name string) (n int) {
	_, rest, _ := strings.Cut(p.Source, "#define CLDBG_"+name+" ")
	_, _ = fmt.Sscan(rest, &n)
	return n
}

// invent returns what a program makes of records in which every event has happened and every site has failed.
func invent(p *Program) (results []any) {
	for _, r := range p.Layouts {
		results = append(results, fmt.Sprint(r.Kind, r.Pos, r.Offset, r.Dynamic, r.Type, r.Words, r.Hashed, r.Object != nil, r.Point != nil))
	}
	if !p.Tallied {
		return results
	}
	tally, logEnd, rivals := macro(p, "SITE_WORDS"), macro(p, "O_LOG_END"), macro(p, "O_RIVALS")
	for round := range 2 {
		out := make([]uint32, p.TalliesAt+len(p.Sites)*tally)
		for _, s := range p.Sites {
			if s.Kind == diag.DataRace {
				out[rivals], out[rivals+1] = ^uint32(s.ID), ^uint32(0)
			}
			if round == 1 && s.ID%3 != 0 && s.Kind != diag.Uninitialized && s.Kind != diag.NaN {
				continue
			}
			copy(out[p.TalliesAt+s.ID*tally:], []uint32{1, 0, ^uint32(0)})
			object := uint32(s.ID%len(p.Table.Objects)) << (values.OffsetBits - 32)
			payload := []uint32{8, object, 4, object}
			if s.Kind == diag.Uninitialized || s.Kind == diag.NaN {
				payload = []uint32{uint32(round)<<16 | 1, 0, 1, 0}
			}
			out = slices.Concat(out, []uint32{uint32(s.ID), 0}, payload, make([]uint32, s.Words()-4))
			out[logEnd] += uint32(2 + s.Words())
		}
		out[macro(p, "O_LIMITS")] = uint32(macro(p, "LIMIT_SUPPRESSED"))
		data := wordsOf(out...)
		read := func(offset, size uint64) ([]byte, error) { return data[offset : offset+size], nil }
		s, err := p.Summarize(read)
		if err == nil && s.Unexplained() {
			results, err = append(results, p.Params(record.Settings{Explain: s})), s.Inquiry.Read(read)
		}
		if err != nil {
			return append(results, err.Error())
		}
		results = append(results, s.Suspects, s.Reach, findings.Of(s))
	}
	return results
}
