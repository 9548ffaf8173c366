package instrument

import (
	"encoding/binary"
	"fmt"
	"os"
	"slices"
	"testing"

	"github.com/cldbg/cldbg/clc"
	"github.com/cldbg/cldbg/clc/types"
	values "github.com/cldbg/cldbg/clc/value"
	"github.com/cldbg/cldbg/device"
	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/launch"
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
	table   *Table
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
	table, err := NewTable(program.Unit, l.Kernel)
	if err != nil {
		return nil
	}
	return &subject{program, l, table}
}

var planNames = []string{
	"plain", "quick", "fault", "unset", "nan", "loop", "bits", "order", "epochs", "all", "selected", "lean", "leanest",
	"trace", "edits", "overlay", "stops", "conditions", "across", "digest", "writers",
}

func (s *subject) rewrite(name, profile string) (*Program, error) {
	plan, d := s.plan(name), device.Profiles()[profile]
	plan.Launch = s.launch
	plan.Device = d
	return Rewrite(s.table, plan)
}

func (s *subject) plan(name string) Plan {
	var last *Point
	for _, point := range s.table.Points {
		if point.Kind == StepPoint && point.Func == s.table.Kernel {
			last = point
		}
	}
	cond, _ := s.program.Expr("get_global_id(0) == 3", last.Scope, nil)
	stop, span := Stop{Point: last, Cond: cond, Entry: true}, Span{Object: s.table.Objects[0], Size: 1}
	var overlays []Edit
	for _, o := range s.table.Objects[1:] {
		if o.Space != types.Private && o.Written && o.Type.IsNumeric() && !o.Type.Atomic && !s.table.HasAtomics(o) {
			span.Object, overlays = o, []Edit{{Point: last, Object: o, Type: o.Type, Value: values.Zero(o.Type).Bytes, Place: Place{uint32(last.ID)}}}
		}
	}
	detailed := func(more Suspects) Plan { return Plan{Pass: Survey, Detail: SuspectFault | more} }
	return map[string]Plan{
		"plain": {}, "quick": {Pass: Survey}, "fault": detailed(0), "unset": detailed(SuspectUnset), "nan": detailed(SuspectNaN),
		"loop": detailed(SuspectLoop), "bits": detailed(SuspectBits), "order": detailed(SuspectOrder), "epochs": detailed(SuspectEpochs),
		"all":      detailed(SuspectUnset | SuspectNaN | SuspectLoop | SuspectBits | SuspectOrder | SuspectEpochs),
		"selected": {Pass: Survey, Detail: SuspectFault, Checks: []diag.Kind{diag.OutOfBounds, diag.Uninitialized}},
		"lean":     {Pass: Survey, Thrift: SparesGroup, Edits: overlays}, "leanest": {Pass: Survey, Thrift: SparesPrivate},
		"trace": {Pass: Trace}, "edits": {Pass: Trace, Edits: editsAt(last, s.table), Detail: SuspectLoop | SuspectBits},
		"overlay": {Pass: Trace, Edits: overlays}, "stops": {Pass: Query}, "conditions": {Pass: Query, Conditions: []Stop{stop}, Detail: SuspectBits},
		"across": {Pass: Query, Across: &stop, Edits: overlays}, "digest": {Pass: Query, Digest: true},
		"writers": {Pass: Query, Writers: &span, Edits: overlays},
	}[name]
}

func isPlain(p *Program) bool { return p.plan.Pass == Plain }

func someSettings(p *Program) Settings {
	return Settings{Budget: 99, GiveUp: true, Only: true, Item: p.plan.Launch.Items() - 1, Steps: p.table.Points[:1], Place: Place{1, 2}, Visits: 3}
}

// invent returns what a program makes of records in which every event has happened and every site has failed.
func invent(p *Program) (results []any) {
	for _, r := range p.records {
		results = append(results, fmt.Sprint(r.kind, r.pos, r.offset, r.dynamic, r.t, r.words, r.hashed, r.object != nil, r.point != nil))
	}
	if !p.detailed() {
		return results
	}
	for round := range 2 {
		out, rival := make([]uint32, outSites+len(p.sites)*siteWords), 0
		for _, s := range p.sites {
			if s.kind == diag.DataRace {
				rival = s.id
			}
			if round == 1 && s.id%3 != 0 && s.kind != diag.Uninitialized && s.kind != diag.NaN {
				continue
			}
			copy(out[outSites+s.id*siteWords:], []uint32{1, 0, ^uint32(0)})
			object := uint32(s.id%len(p.table.Objects)) << (values.OffsetBits - 32)
			payload := []uint32{8, object, 4, object}
			if s.kind == diag.Uninitialized || s.kind == diag.NaN {
				payload = []uint32{uint32(round)<<16 | 1, 0, 1, 0}
			}
			out = slices.Concat(out, []uint32{uint32(s.id), 0}, payload, make([]uint32, s.words()-4))
			out[outLogEnd] += uint32(2 + s.words())
		}
		out[outLimits], out[outPartners], out[outPartners+1] = uint32(limitHushed), ^uint32(rival), ^uint32(0)
		data, _ := binary.Append(nil, binary.LittleEndian, out)
		read := func(offset, size uint64) ([]byte, error) { return data[offset : offset+size], nil }
		s, err := p.Summarize(read)
		if err == nil && s.Unexplained() {
			results, err = append(results, p.Params(Settings{Explain: s})), s.Explain(read)
		}
		if err != nil {
			return append(results, err.Error())
		}
		results = append(results, s.Suspects, s.Reach(), s.Findings())
	}
	return results
}
