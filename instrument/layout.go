package instrument

import (
	"cmp"
	"math/bits"

	"github.com/cldbg/cldbg/clc/analysis"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	values "github.com/cldbg/cldbg/clc/value"
	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/launch"
)

const (
	raceWordSize = 8
	maxGrain     = 128
	maxOrigins   = 254
	noResult     = 255     // the origin of what a function gives without a return
	maxBulkWords = 1 << 32 // an object says where its shadow begins in 32 bits
	maxArea      = 1 << 30 // for all groups together, when it lies in global memory
)

// shadow is how one object is watched.
type shadow struct {
	raceGrain, markGrain int // in bytes
	races, marked        bool
	copied               bool   // an asynchronous copy may access its memory
	hasMarks             bool   // although it may never be marked
	origin               int    // its number as a source of uninitialised values, or 0
	slot                 int    // of its size and place in the parameters, or 0
	words, marks         uint64 // where its race words and, if it is shared, its marks begin, in words
}

// layout places the shadows of a launch's objects.
type layout struct {
	shadows     []shadow // by object
	origins     []*Object
	params      int    // slots in use
	bulkWords   uint64 // for global memory
	areaWords   uint64 // for one group's local memory
	areaIsLocal bool
	unset       *analysis.Flow
	localMarks  bool
	bitwise     bool                 // integers say which of their bits are unset
	spoiling    *analysis.Uniformity // in a detailed survey: what an earlier fault may have a say in
	ranges      *analysis.Ranges
	phases      *analysis.Phases
	skipped     []string // what could not be checked, and why

	orderAt, orderEntries uint64 // the table of order.cl, in the bulk memory
	waits                 map[ir.Node]bool
	peeks                 map[ir.Node]bool // the plain reads that may meet atomics
}

func (p *Program) layOut() {
	facts := p.table.facts
	p.ranges = facts.Ranges(shapeOf(p.plan.Launch))
	p.shadows, p.params = make([]shadow, len(p.table.Objects)), paramObjects
	for _, o := range p.table.Objects[1:] {
		s := &p.shadows[o.ID]
		s.raceGrain, s.markGrain = maxGrain, markGrainOf(o.Type)
		if o.Arg >= 0 || o.Space == types.Local || o.Space == types.Global {
			s.slot, p.params = p.params, p.params+2
		}
	}
	for _, access := range facts.Accesses {
		for target := range facts.Each(access.Targets) {
			s := &p.shadows[p.table.objects[target].ID]
			s.raceGrain = min(s.raceGrain, access.Grain)
			s.copied = s.copied || isAsyncCopy(access.Node)
			s.markGrain = min(s.markGrain, access.Grain, markGrainOf(access.Type))
		}
	}

	races := p.plan.Pass == Survey && p.plan.checks(diag.DataRace)
	if races {
		p.layOutGlobal()
		p.peeks = analysis.Peeks(facts)
		p.phases = analysis.PhasesOf(p.ranges, func(t analysis.Target) uint64 { return p.size(p.table.objects[t]) })
	}
	// Race words show cheaply whether local memory is read unwritten; only then is it worth marks.
	marks := p.plan.Pass == Trace || len(p.plan.queries()) > 0 || p.plan.Pass == Survey && p.plan.checks(diag.Uninitialized)
	if marks && p.plan.Thrift >= SparesPrivate {
		marks = false
		p.skipped = append(p.skipped, "uninitialised values: their marks do not fit on the device")
	}
	p.bitwise = marks && p.plan.Detail&SuspectBits != 0
	p.localMarks = marks && (!races || p.plan.Detail&SuspectUnset != 0)
	if !p.layOutLocal(races) {
		p.localMarks = false
		p.layOutLocal(false)
		p.skipped = append(p.skipped, "local memory, for races and uninitialised values: its shadow does not fit on the device")
	}
	if marks {
		p.markUnset()
	}
	if p.detailed() {
		p.spoiling = facts.Spoiling(p.unset)
	}
	if races && p.plan.Detail&SuspectOrder != 0 {
		p.layOutOrder()
	}
}

func shapeOf(l *launch.Launch) analysis.Shape {
	shape := analysis.Shape{Local: l.Local, Groups: l.Groups(), Offset: l.Offset, Args: map[*ir.Var]int64{}, Sizes: map[*ir.Var]int64{}}
	for _, arg := range l.Args {
		if t := arg.Param.Type; t.Kind.IsInteger() {
			shape.Args[arg.Param] = values.New(t, arg.Value).Int()
		} else if t.Kind == types.Pointer {
			shape.Sizes[arg.Param] = int64(cmp.Or(arg.GrownFrom, arg.Size)) // fewer guards would cost another build
		}
	}
	return shape
}

// markGrainOf returns the largest grain that no two of t's scalars share.
func markGrainOf(t *types.Type) int {
	sizes := maxGrain
	for _, part := range typesIn(t) {
		if sizes |= part.Lane().Size(); part.Record != nil {
			for _, field := range part.Record.Fields {
				sizes |= field.Offset
			}
		}
	}
	return sizes & -sizes
}

func (p *Program) markCount(o *Object) uint64 {
	return max(ceilDiv(p.size(o), uint64(p.shadows[o.ID].markGrain)), 1)
}

// markBytes returns the size of a private or local object's marks, with the set bits that may follow them.
func (p *Program) markBytes(o *Object) uint64 {
	if p.bitwise {
		return p.markCount(o) * uint64(1+p.shadows[o.ID].markGrain)
	}
	return p.markCount(o)
}

func (p *Program) markUnset() {
	facts := p.table.facts
	flow, sources := facts.Unset(facts.Select(func(t analysis.Target) bool {
		o := p.table.objects[t]
		return o.Space == types.Local && p.localMarks || p.plan.Pass == Survey && p.startsUnset(o)
	}))
	p.unset = flow
	for target := range facts.Each(flow.Marked()) {
		o := p.table.objects[target]
		p.shadows[o.ID].marked = true
		if o.Space == types.Global {
			p.shadows[o.ID].marks = p.bulkWords
			p.bulkWords += ceilDiv(p.markCount(o), raceWordSize)
		}
		if facts.Has(sources, target) {
			p.origins = append(p.origins, o)
			p.shadows[o.ID].origin = min(len(p.origins), maxOrigins)
		}
	}
	// An access that may meet marks need not ask whether there are any, if all its private targets have them.
	for _, access := range facts.Accesses {
		if access.Targets.Overlaps(flow.Marked()) {
			for target := range facts.Each(access.Targets) {
				o := p.table.objects[target]
				p.shadows[o.ID].hasMarks = o.Space == types.Private
			}
		}
	}
}

// startsUnset reports whether o is a buffer that the launch gives no contents.
func (p *Program) startsUnset(o *Object) bool {
	if o.Arg < 0 || o.Space != types.Global {
		return false
	}
	arg := p.plan.Launch.Args[o.Arg]
	return arg.Kind == launch.Buffer && arg.Memory.Uninitialized && arg.Size == arg.Memory.Size
}

// layOutGlobal gives race words to writable global memory. Arguments cut from one allocation share them.
func (p *Program) layOutGlobal() {
	facts := p.table.facts
	type allocation struct {
		memory *launch.Memory
		pixels bool
	}
	parts := map[any][]*Object{}
	var order []any
	for _, o := range p.table.Objects[1:] {
		if o.Space != types.Global || !facts.Has(facts.Written(), o.target) {
			continue
		}
		var key any = o
		if o.Arg >= 0 && p.plan.Launch.Args[o.Arg].Memory != nil {
			key = allocation{p.plan.Launch.Args[o.Arg].Memory, o.Type.Kind == types.Image}
		}
		if parts[key] == nil {
			order = append(order, key)
		}
		parts[key] = append(parts[key], o)
	}
	for _, key := range order {
		objects := parts[key]
		if buffer, ok := objects[0].target.(analysis.Buffer); ok && len(objects) == 1 && analysis.Exclusive(p.ranges, buffer) {
			continue
		}
		grain, size := maxGrain, p.size(objects[0])
		if shared, ok := key.(allocation); ok {
			size = shared.memory.Size
		}
		if o := objects[0]; o.Type.Kind == types.Image {
			size = p.plan.Launch.Args[o.Arg].Image.Pixels()
		}
		copied := false
		for _, o := range objects {
			grain, copied = min(grain, p.shadows[o.ID].raceGrain), copied || p.shadows[o.ID].copied
		}
		words := ceilDiv(size, uint64(grain)) * p.grainWords()
		if p.bulkWords+words > min(p.plan.Device.MaxAlloc/raceWordSize, maxBulkWords) {
			p.skipped = append(p.skipped, "data races in "+objects[0].Name+": its shadow does not fit on the device")
			continue
		}
		for _, o := range objects {
			s := &p.shadows[o.ID]
			s.races, s.copied, s.raceGrain, s.words = true, copied, grain, p.bulkWords
			if o.Arg >= 0 {
				s.words += p.plan.Launch.Args[o.Arg].Offset / uint64(grain) * p.grainWords()
			}
		}
		p.bulkWords += words
	}
}

// layOutLocal fills the group's area, and reports whether the device has room for it.
func (p *Program) layOutLocal(races bool) bool {
	p.areaWords = 0
	used := uint64(maxGrain)
	for _, o := range p.table.Objects[1:] {
		if o.Space != types.Local {
			continue
		}
		s, size := &p.shadows[o.ID], p.size(o)
		used += size + maxGrain
		if s.races = races && (len(p.plan.Edits) > 0 || !p.phases.Safe(o.target)); s.races {
			s.words = p.areaWords
			p.areaWords += ceilDiv(size, uint64(s.raceGrain)) * p.grainWords()
		}
	}
	for _, o := range p.table.Objects[1:] {
		if o.Space == types.Local && p.localMarks {
			p.shadows[o.ID].marks = p.areaWords
			p.areaWords += ceilDiv(p.markBytes(o), raceWordSize)
		}
	}
	p.areaIsLocal = used+p.areaWords*raceWordSize <= p.plan.Device.LocalMemory && (p.plan.Thrift == Unsparing || !p.table.MayHaveBarriers())
	return p.areaIsLocal || p.areaWords*raceWordSize*p.groups() <= min(maxArea, p.plan.Device.MaxAlloc)
}

// grainWords returns how many words a grain has for races. The second one tells far epochs apart.
func (p *Program) grainWords() uint64 {
	if p.plan.Detail&SuspectEpochs != 0 {
		return 2
	}
	return 1
}

func (p *Program) groups() uint64 { return p.plan.Launch.Items() / p.plan.Launch.GroupSize() }

// size returns an object's size in bytes.
func (p *Program) size(o *Object) uint64 {
	switch {
	case o.Arg >= 0:
		return p.plan.Launch.Args[o.Arg].Size
	case o.Type == nil:
		return 0
	}
	return uint64(o.Type.Size())
}

func (p *Program) traits(o *Object) uint32 {
	s := p.shadows[o.ID]
	traits := log2(s.raceGrain) | log2(s.markGrain)<<traitMarkShift | int(o.Space)<<traitSpaceShift | s.origin<<traitOriginShift
	flag := func(on bool, bit int) {
		if on {
			traits |= bit
		}
	}
	flag(s.races, traitRaces)
	flag(s.marked, traitMarked)
	if s.races {
		// Before OpenCL C 2.0 gave images their own fence and read_write, the global fence ordered them.
		image := o.Type.Kind == types.Image
		flag(o.Space == types.Local, traitByLocalFence)
		flag(o.Space == types.Global && (!image || o.Type.Access != types.ReadWrite), traitByGlobalFence)
		flag(image, traitByImageFence)
		flag(s.copied, traitByWait)
	}
	if o.Arg >= 0 {
		arg := p.plan.Launch.Args[o.Arg]
		flag(arg.ReadOnly, traitReadOnly)
		flag(arg.WriteOnly, traitWriteOnly)
		flag(p.plan.Pass == Survey && arg.Assumed&launch.GuessedSize != 0 && o.ID < maxGrown, traitGuessed)
	}
	return uint32(traits)
}

func log2(n int) int { return bits.Len(uint(n)) - 1 }

func ceilDiv(n, unit uint64) uint64 { return (n + unit - 1) / unit }
