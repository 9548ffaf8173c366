package analysis

import (
	"maps"
	"slices"

	"github.com/cldbg/cldbg/clc/builtin"
	"github.com/cldbg/cldbg/clc/eval"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
)

// Phases says which accesses to local memory the barriers keep apart. Most
// kernels fill a tile, meet, and then only read it, which needs no check.
//
// The walk follows the kernel through its calls with the accesses that may have
// been made since the last barrier. Work-items may be on different paths at once,
// so both arms of a branch count, and a jump is also taken to fall through.
type Phases struct {
	ranges     *Ranges
	uniformity *Uniformity
	sizeOf     func(Target) uint64
	accesses   map[ir.Node][]*Access
	contended  map[ir.Node]bool
	early      map[ir.Node]bool // reads of what may not have been written
	unsafe     Set              // the targets of either

	open    accessSet             // since the last barrier
	jumps   map[ir.Node]accessSet // open at the jumps to a loop, or with nil at the returns
	filled  Set                   // wholly written by now
	made    []*Access             // all so far, in order
	unsure  int                   // inside code whose barriers are not trusted
	effort  int
	settled bool
}

type accessSet map[*Access]bool

// maxEffort bounds the walk, which visits a loop twice and a function at each call.
const maxEffort = 1 << 20

// CLK_LOCAL_MEM_FENCE and CLK_GLOBAL_MEM_FENCE.
const (
	LocalFence  = 1
	GlobalFence = 2
)

// PhasesOf analyses the launch's local memory, given the size of each part of it.
func PhasesOf(r *Ranges, sizeOf func(Target) uint64) *Phases {
	f := r.facts
	p := &Phases{
		ranges: r, sizeOf: sizeOf, accesses: map[ir.Node][]*Access{}, contended: map[ir.Node]bool{}, early: map[ir.Node]bool{},
		open: accessSet{}, jumps: map[ir.Node]accessSet{},
	}
	for i, a := range f.Accesses {
		if a.Targets.Overlaps(f.In(types.Local)) {
			p.accesses[a.Node] = append(p.accesses[a.Node], &f.Accesses[i])
		}
	}
	if len(p.accesses) > 0 && !f.Calls(builtin.AsyncCopy) {
		p.uniformity = f.uniformity(true, true, nil)
		p.visit(f.Kernel.Body)
		p.settled = p.effort < maxEffort
	}
	return p
}

// Contended reports whether an access that n makes may race.
func (p *Phases) Contended(n ir.Node) bool {
	return !p.settled || p.contended[n] || p.accesses[n] == nil
}

// Early reports whether n may read what nobody has written.
func (p *Phases) Early(n ir.Node) bool { return p.Contended(n) || p.early[n] }

// Safe reports whether no access to t is contended or early.
func (p *Phases) Safe(t Target) bool { return p.settled && !p.ranges.facts.Has(p.unsafe, t) }

func (p *Phases) visit(n ir.Node) {
	p.effort++
	if n == nil || p.effort >= maxEffort {
		return
	}
	filled := p.filled
	switch n := n.(type) {
	case *ir.If:
		p.visit(n.Cond)
		before, first := maps.Clone(p.open), len(p.made)
		p.visit(n.Then)
		after := p.open
		for _, a := range p.made[first:] {
			before[a] = true
		}
		p.open, p.filled = before, filled
		p.visit(n.Else)
		maps.Copy(p.open, after)
	case *ir.Loop:
		p.loop(n)
	case *ir.Switch, *ir.Cond, *ir.Binary:
		p.unsure++
		ir.Children(n, p.visit)
		p.unsure--
	case *ir.Call:
		p.call(n)
	case *ir.Label:
		p.effort = maxEffort
	default:
		ir.Children(n, p.visit)
		p.act(n)
		return
	}
	p.filled = filled
}

func (p *Phases) loop(n *ir.Loop) {
	p.visit(n.Init)
	filled, exits := p.filled, maps.Clone(p.open)
	for range 2 {
		p.filled = filled
		if !n.TestsLast {
			p.visit(n.Cond)
		}
		maps.Copy(exits, p.open)
		p.visit(n.Body)
		maps.Copy(p.open, p.jumps[n])
		p.filled = filled
		p.visit(n.Post)
		if n.TestsLast {
			p.visit(n.Cond)
		}
	}
	maps.Copy(p.open, exits)
	maps.Copy(p.open, p.jumps[n])
}

func (p *Phases) call(n *ir.Call) {
	ir.Children(n, p.visit)
	if n.Func.Body == nil {
		return
	}
	outer := p.jumps
	p.jumps = map[ir.Node]accessSet{}
	p.visit(n.Func.Body)
	maps.Copy(p.open, p.jumps[nil])
	p.jumps = outer
}

func (p *Phases) jump(to ir.Node) {
	if p.jumps[to] == nil {
		p.jumps[to] = accessSet{}
	}
	maps.Copy(p.jumps[to], p.open)
}

// act applies what n itself does.
func (p *Phases) act(n ir.Node) {
	switch n := n.(type) {
	case *ir.Jump:
		p.jump(n.Target)
	case *ir.Return, *ir.Assert:
		p.jump(nil)
	case *ir.Builtin:
		if n.Class == builtin.Barrier && p.unsure == 0 {
			if fences, err := eval.Int(n.Args[0]); err == nil && fences&LocalFence != 0 {
				p.open = accessSet{}
			}
		}
	}
	for _, a := range p.accesses[n] {
		p.effort += len(p.open)
		p.open[a], p.made = true, append(p.made, a)
		for other := range p.open {
			if p.conflict(a, other) {
				p.contended[a.Node], p.contended[other.Node] = true, true
				p.unsafe = p.unsafe.union(a.Targets).union(other.Targets)
			}
		}
		if a.Reads && (a.Targets.Loose() || !p.filled.covers(a.Targets.targets())) {
			p.early[n], p.unsafe = true, p.unsafe.union(a.Targets)
		}
		if a.Writes && p.unsure == 0 && p.uniformity.Divider(n) == nil && p.fills(a) {
			p.filled = p.filled.union(a.Targets)
		}
	}
}

func (p *Phases) conflict(a, b *Access) bool {
	if !a.Writes && !b.Writes || atomicInGroup(a) && atomicInGroup(b) && a.Type.Size() == b.Type.Size() || !a.Targets.Overlaps(b.Targets) {
		return false
	}
	first, own := p.ownElement(a)
	second, known := p.ownElement(b)
	return !own || !known || !first.alike(second) || a.Type.Size() != b.Type.Size()
}

func atomicInGroup(a *Access) bool {
	return a.Atomic && Reaches(a.Node.(*ir.Builtin), GroupScope)
}

// ownElement returns the offset of an access, if no two work-items of a group share a byte of it.
func (p *Phases) ownElement(a *Access) (Range, bool) {
	offset, ok := p.ranges.offsetOf(a.Lvalue)
	return offset, ok && offset.affine && distinct(p.ranges, offset, int64(a.Type.Size()), localAxes)
}

// fills reports whether a write, made by the whole group, sets every byte of its object.
func (p *Phases) fills(a *Access) bool {
	offset, own := p.ownElement(a)
	targets := slices.Collect(p.ranges.facts.Each(a.Targets))
	if !own || len(targets) != 1 || a.Type.IsAggregate() || p.ranges.shape.Remainder != [3]uint64{} {
		return false
	}
	local, size, whole := p.ranges.shape.Local, uint64(a.Type.Size()), p.sizeOf(targets[0])
	return offset.Min >= 0 && uint64(offset.Max)+size <= whole && local[0]*local[1]*local[2]*size == whole
}
