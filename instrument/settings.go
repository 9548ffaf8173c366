package instrument

import (
	"encoding/binary"
	"fmt"
	"math/bits"

	"github.com/cldbg/cldbg/clc/types"
)

// WindowWords is the most that one run records of a work-item's history.
const WindowWords = 1 << 23

// Settings is what can change between runs of one program without a rebuild.
type Settings struct {
	Budget int64 // loop iterations for each work-item
	GiveUp bool  // once one budget has run out, skip the work-items that have not begun

	Explain *Summary // a Survey finds the other access of these races
	Only    bool     // a detailed Survey reports the faults of Item alone

	OneGroup bool // a Survey runs only the group of Item

	Item  uint64 // a Trace's focus
	From  Position
	Reach Reach

	Steps  []*Point // a Query's stops
	Place  Place    // or the place of its Across,
	Visits uint64   // which a goto has led to this often before
}

// Needs is the memory behind a probed kernel's own arguments, in bytes. All must start as zeros but a Trace's Bulk.
type Needs struct {
	Out, Items, Bulk, Area uint64
	AreaIsLocal            bool
}

// Needs returns the sizes of the buffers that a run takes after its parameters.
func (p *Program) Needs() Needs {
	items := p.plan.Launch.Items()
	n := Needs{Out: 4 * outSites, Area: p.areaWords * raceWordSize, AreaIsLocal: p.areaIsLocal}
	if !p.areaIsLocal {
		n.Area = (n.Area + raceWordSize) * p.groups() // with the votes
	}
	switch across := p.plan.Across; {
	case p.plan.Pass == Trace:
		n.Bulk = 4 * (WindowWords + sharedWords)
	case p.plan.Pass == Survey:
		if n.Bulk = p.bulkWords * raceWordSize; p.detailed() {
			n.Out += 4 * uint64(len(p.sites)*siteWords+logWords)
			n.Items = 4 * ceilDiv(items, 32)
		}
	case !p.plan.answersInWords():
		n.Items = 4 * ceilDiv(items, 32)
	default:
		if n.Items = 4 * items; across != nil && across.Cond != nil {
			n.Bulk = items * uint64(across.Cond.Type().Size())
		}
	}
	n.Items += p.plan.overlayFlags()
	return n
}

// Writes reports whether a run may change the memory of an argument.
func (p *Program) Writes(arg int) bool {
	o := p.table.Buffer(p.table.Kernel.Params[arg])
	return o != nil && p.table.facts.Has(p.table.facts.Written(), o.target)
}

// WritesStatics reports whether a run may change a program-scope variable.
func (p *Program) WritesStatics() bool {
	facts := p.table.facts
	for _, v := range facts.Statics {
		if v.Type.Space == types.Global && facts.Has(facts.Written(), v) {
			return true
		}
	}
	return false
}

// RunsOneGroup reports whether only the group of s.Item is to be launched.
func (p *Program) RunsOneGroup(s Settings) bool {
	return !p.table.NeedsOffset() && (s.OneGroup || p.plan.Pass == Trace && s.Reach != WholeLaunch)
}

// FirstGroupOffset is the byte of the parameters at which three words give the ids of the first group that is launched.
const FirstGroupOffset = 8 * paramFirstGroup

// laneBits leaves room for one more than a group's work-items.
func (p *Program) laneBits() int { return bits.Len64(p.plan.Launch.GroupSize()) }

// Params returns the first of a probed kernel's own arguments.
func (p *Program) Params(s Settings) []byte {
	l := p.plan.Launch
	params := make([]uint64, p.params)
	flag := func(slot int, on bool) {
		if on {
			params[slot] = 1
		}
	}
	params[paramBudget], params[paramAreaWords] = uint64(s.Budget), p.areaWords
	params[paramOrderAt], params[paramOrderEntries] = p.orderAt, p.orderEntries
	params[paramLaneBits] = uint64(p.laneBits())
	params[paramRacerBits] = uint64(p.laneBits() + bits.Len64(p.groups()-1))
	flag(paramGiveUp, s.GiveUp)
	flag(paramAlone, s.Reach == OwnItem)
	flag(paramOnly, s.Only)
	params[paramVisits] = s.Visits

	focus, groups := l.WorkItem(s.Item), l.Groups()
	params[paramItem], params[paramGroup] = s.Item, linear(focus.Group, groups)
	params[paramFrom], params[paramRoom], params[paramBarriers] = s.From.word, WindowWords, uint64(s.From.barriers)
	copy(params[paramGroups:], groups[:])
	copy(params[paramOffset:], l.Offset[:])
	copy(params[paramLocal:], l.Local[:])
	if p.RunsOneGroup(s) {
		copy(params[paramFirstGroup:], focus.Group[:])
	}

	for _, o := range p.table.Objects {
		if shadow := p.shadows[o.ID]; shadow.slot != 0 {
			params[shadow.slot], params[shadow.slot+1] = p.size(o), shadow.marks<<32|shadow.words
			switch o.Type.Kind {
			case types.Image:
				params[shadow.slot] = l.Args[o.Arg].Image.Pixels()
			case types.Sampler:
				params[shadow.slot] = l.Args[o.Arg].Sampler.Flags()
			}
		}
	}
	params = append(params, p.numbers...)
	list := p.list(s)
	params[paramList], params[paramListLength] = uint64(len(params)), uint64(len(list))
	// cldbg_enter looks one past a place.
	data, _ := binary.Append(nil, binary.LittleEndian, append(append(params, list...), 0))
	return data
}

// parameter returns the code of a number that is kept out of the source, so that changing it needs no new build.
func (g *generator) parameter(bits uint64) string {
	g.numbers = append(g.numbers, bits)
	return fmt.Sprintf("c->params[%d]", g.params+len(g.numbers)-1)
}

func (p *Program) list(s Settings) (list []uint64) {
	switch {
	case s.Explain != nil:
		for _, w := range s.Explain.witnesses() {
			list = append(list, p.watch(w)...)
		}
	case p.plan.Across != nil:
		for _, component := range s.Place {
			list = append(list, uint64(component))
		}
	case p.plan.Pass == Query:
		list = make([]uint64, len(p.table.Points)/64+1)
		for _, step := range s.Steps {
			list[step.ID/64] |= 1 << (step.ID % 64)
		}
	}
	return list
}

// Whereabouts decodes a work-item's word from a Query with Across: the step
// at the place or else the first after it, nil if there is none; whether it is the place; and whether the value is known.
func (t *Table) Whereabouts(word uint32) (step *Point, present, known bool) {
	if id := int(word&(whereKnown-1)) - 1; id >= 0 && id < len(t.Points) {
		step = t.Points[id]
	}
	return step, word&wherePresent != 0, word&whereKnown != 0
}
