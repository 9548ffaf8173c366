package profile

import (
	"math"
	"strings"

	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/findings"
	"github.com/cldbg/cldbg/record"
)

// Measured is all that the runs of one launch have shown.
type Measured struct {
	Layout *Layout
	Counts *Counts
	Sample *Warps // the groups that stand for the launch
	Spare  *Warps // more groups, for the sites that the sample never comes to
}

// Profile puts the parts together.
func (m Measured) Profile(warp int) *Profile {
	l, c := m.Layout, m.Counts
	kernel := Kernel{
		Name: l.Table.Kernel.Name, Launches: 1, WorkItems: l.Launch.Items(),
		Steps: Steps{c.MinSteps, c.MaxSteps, l.TotalSteps(c)}, Buffers: m.buffers(),
	}
	for _, barrier := range l.Barriers {
		kernel.Barriers += c.Sums[barrier]
	}
	p := &Profile{Warp: warp, Kernels: []Kernel{kernel}}
	for i, line := range l.Lines {
		row := Line{Pos: line.Pos, WorkItems: c.Reached[i]}
		for _, counter := range line.Counters {
			row.Executions = max(row.Executions, c.Sums[counter])
		}
		p.Lines = append(p.Lines, row)
	}
	for _, fn := range l.Table.Funcs {
		if entry, counted := l.Entries[fn]; counted {
			p.Funcs = append(p.Funcs, funcOf(fn, c.Sums[entry]))
		}
	}
	for _, s := range l.Sites {
		seen := m.seenIn(m.Sample, s)
		if seen.lanes == 0 {
			seen = m.seenIn(m.Spare, s)
		}
		switch {
		case s.Test != nil:
			b := seen.branch(c)
			if spare := m.seenIn(m.Spare, s); b.Divergent == 0 { // too rare for the sample
				b.Divergent, b.Worst = spare.divergent, spare.witness()
			}
			p.Branches = append(p.Branches, b)
		case s.Memory != nil && s.Memory.Logged:
			p.Accesses = append(p.Accesses, seen.accesses(c)...)
		default:
			continue
		}
		p.Estimated = p.Estimated || seen.lanes != seen.total
	}
	p.consolidate()
	return p
}

func funcOf(fn *ir.Func, calls uint64) Func {
	f := Func{Pos: fn.Pos, Name: fn.Name, Last: fn.Pos.Line, Calls: calls}
	if end := fn.Body.End.Pos; end.File == fn.Pos.File {
		f.Last = end.Line
	}
	return f
}

func (m Measured) buffers() (all []Buffer) {
	l := m.Layout
	moved := map[*record.Object]*Buffer{}
	for _, s := range l.Sites {
		if s.Memory == nil {
			continue
		}
		for _, t := range s.Memory.Targets {
			b, size := moved[t.Object], uint64(len(s.Memory.Parts))*uint64(s.Memory.Parts[0].Size)
			if b == nil {
				b = &Buffer{Name: t.Object.Name, Space: t.Object.Space.String()}
				moved[t.Object] = b
			}
			if t.Object.Type.Kind == types.Image {
				image := l.Launch.Args[t.Object.Arg].Image
				size = image.Size() / image.Pixels()
			}
			if s.Memory.Kind&record.Reads != 0 {
				b.Read += size * m.Counts.Sums[t.Counter]
			}
			if s.Memory.Kind&record.Writes != 0 {
				b.Written += size * m.Counts.Sums[t.Counter]
			}
		}
	}
	for _, o := range l.Table.Objects {
		if moved[o] != nil {
			all = append(all, *moved[o])
		}
	}
	return all
}

// seen is the warps' visits to a site, and how often work-items came to it in the whole launch.
type seen struct {
	*visits
	site  *Site
	meter *meter
	total uint64
}

func (m Measured) seenIn(from *Warps, s *Site) seen {
	return seen{&from.sites[s.ID], s, &from.meter, s.visits(m.Counts)}
}

// scaled extends a figure from the visits that were seen to all.
func (s seen) scaled(n uint64) uint64 {
	if s.lanes == s.total || s.lanes == 0 {
		return n
	}
	return uint64(math.Round(float64(n) * float64(s.total) / float64(s.lanes)))
}

func (s seen) branch(c *Counts) Branch {
	test := s.site.Test
	b := Branch{
		Pos: s.site.Pos, Construct: test.Construct, Text: ir.Text(s.site.Expr), Taken: c.Sums[test.Taken], NotTaken: s.total - c.Sums[test.Taken],
		Evaluations: s.scaled(s.requests), Divergent: s.scaled(s.divergent), Worst: s.witness(),
	}
	if test.Construct != Switch { // an estimate must not contradict the exact counts
		b.Divergent = min(b.Divergent, b.Taken, b.NotTaken)
	}
	return b
}

// accesses returns two rows for an update such as +=, which reads and writes.
func (s seen) accesses(c *Counts) (rows []Access) {
	m := s.site.Memory
	var reached []string
	for _, t := range m.Targets {
		if c.Sums[t.Counter] > 0 || s.total == 0 {
			reached = append(reached, t.Object.Name)
		}
	}
	stride, votes := commonest(s.strides)
	a := Access{
		Pos: s.site.Pos, Space: m.Space.String(), Text: ir.Text(s.site.Expr), Buffers: strings.Join(reached, " or "), Count: s.total,
		Requests: s.scaled(s.requests), Transactions: s.scaled(s.transactions), Ideal: s.scaled(s.ideal), Worst: s.witness(),
		Stride: Stride{Regular: 2*votes > s.compared, Bytes: stride, Elem: m.Type.String(), ElemSize: m.Parts[0].Size},
	}
	if m.Kind&record.Atomically != 0 {
		a.Access, a.Collisions = Atomic, s.scaled(s.collisions)
		// A sample says little of a word that only its own groups use.
		if word, atomics := commonest(s.words); atomics > 0 && m.Space == types.Global && (s.lanes == s.total || atomics == s.lanes) {
			a.Busiest = Word{s.element(word), s.scaled(atomics)}
		}
		return []Access{a}
	}
	if m.Kind&record.Reads != 0 {
		a.Access = Read
		rows = append(rows, a)
	}
	if m.Kind&record.Writes != 0 {
		a.Access = Write
		rows = append(rows, a)
	}
	return rows
}

func (s seen) element(e Event) string {
	return findings.Element(s.site.Memory.Targets[e.target()].Object, e.value())
}

func (s seen) witness() *Visit {
	if s.worst == nil {
		return nil
	}
	v := &Visit{Pos: s.site.Pos, Transactions: s.cost.transactions, Ideal: s.cost.ideal, Item: s.items[s.worst[0].lane], Event: s.event}
	for _, item := range s.items {
		v.Lanes = append(v.Lanes, Lane{Item: item})
	}
	m := s.site.Memory
	for _, a := range s.worst {
		lane := &v.Lanes[a.lane]
		lane.Active = true
		if m == nil {
			lane.Taken, lane.Text = a.event.value() != 0, s.site.Test.Arms[a.event.value()]
		} else {
			lane.Text, lane.Offset, lane.Unit = s.element(a.event), a.event.value()+m.Parts[0].Offset, s.meter.unit(m, a.event)
		}
	}
	if m != nil {
		v.Unit = "sector"
		if m.Space == types.Local {
			v.Unit = "bank"
		}
	}
	return v
}

// Unreached returns all the functions of a source with no counts. Adding it shows those that no launch has reached.
func Unreached(unit *ir.Unit) *Profile {
	more := &Profile{}
	for _, fn := range unit.Funcs {
		table, err := record.NewTable(unit, fn)
		if err != nil {
			continue
		}
		more.Funcs = append(more.Funcs, funcOf(fn, 0))
		for _, point := range table.Points {
			if point.Func == fn && IsStatement(point) {
				more.Lines = append(more.Lines, Line{Pos: LineOf(point.Pos)})
			}
		}
	}
	return more
}

// IsStatement reports whether a point gives its line a row: a statement, a loop's test or its increment.
func IsStatement(p *record.Point) bool {
	_, isBrace := p.Node.(*ir.Block)
	return p.Kind == record.StepPoint && !isBrace && p.Pos.IsValid()
}
