package check

import (
	"fmt"
	"math/bits"

	"github.com/cldbg/cldbg/clc/analysis"
	"github.com/cldbg/cldbg/clc/builtin"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/device"
	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/findings"
	"github.com/cldbg/cldbg/instrument/lower"
	"github.com/cldbg/cldbg/record"
)

// The race check has three parts in files of their own: claims.go watches most buffers in a quick survey,
// order.go excuses what locks and flags put in order, and rivals.go finds the other access of each race.
var dataRace = Check{
	Name: "races", Kinds: []diag.Kind{diag.DataRace, diag.AsyncCopy},
	Doc:    "Two accesses to shared memory by different work-items, at least one a write, with nothing to order them.",
	Attach: attachRaces,
}

// SuspectEpochs says that a race came after more barriers than its word can count.
const SuspectEpochs record.Suspects = 1 << 7

// What races.cl tells apart in an access, beyond record.Access.
const (
	peek        record.Access = 1 << (3 + iota) // a read that may meet atomics
	groupScope                                  // it is atomic only within its group
	byCopy                                      // an asynchronous copy makes it
	unspoilable                                 // no earlier fault can have changed where or whether it happens
	unproven                                    // of a race: only its other access can prove it
	belated                                     // it is noted after it was made
)

const maxGrain = 128

type raceCheck struct {
	*lower.Kernel
	order      *order
	claims     *claims
	memories   []watched // by object
	racy       analysis.Set
	grainWords uint64 // the second one tells far epochs apart
	phases     *analysis.Phases
	peeks      map[ir.Node]bool // the plain reads that may meet atomics
	exact      bool             // stamps cannot judge some access to local memory
}

// watched is how one object is watched.
type watched struct {
	grain    int // the bytes that one race word stands for
	hasWords bool
	copied   bool // an asynchronous copy may access its memory
}

// sharedAccess is an access as the shadow sees it.
type sharedAccess struct {
	kind   record.Access // with its flags
	atomic bool

	// What stores must have in common to agree. If whole, it is not laid out as the memory is.
	stored string
	t      *types.Type
	whole  bool
}

func watchesRaces(k *lower.Kernel) bool { return k.Surveys && k.Selects(diag.DataRace) }

func attachRaces(k *lower.Kernel) {
	if !watchesRaces(k) {
		return
	}
	r := &raceCheck{Kernel: k, order: &order{Kernel: k}, claims: newClaims(k), memories: make([]watched, len(k.Table.Objects)), grainWords: 1}
	if k.Detail&SuspectEpochs != 0 {
		r.grainWords = 2
	}
	for _, o := range k.Table.Objects {
		r.memories[o.ID].grain = maxGrain
	}
	for _, access := range k.Facts.Accesses {
		for _, o := range k.Table.ObjectsIn(access.Targets) {
			m := &r.memories[o.ID]
			m.grain, m.copied = min(m.grain, access.Grain), m.copied || isAsyncCopy(access.Node)
		}
	}
	k.On.Start.Do(r.start)
	r.peeks, r.phases = analysis.Peeks(k.Facts), analysis.PhasesOf(k.Ranges, func(t analysis.Target) uint64 { return k.Size(k.Table.ObjectOf(t)) })
	r.layOutGlobal()
	for _, o := range k.Table.Objects[1:] {
		if m := &r.memories[o.ID]; o.Space == types.Local && !r.isSafe(o.Target) {
			m.hasWords, k.Objects.Shadows[o.ID].Words = true, k.Runtime.ReserveArea(r.wordsFor(k.Size(o), m.grain))
		}
	}
	k.On.Load.Do(func(a lower.Access) { r.note(a, sharedAccess{kind: record.Reads}) })
	k.On.Store.Do(func(a lower.Access) { r.note(a, sharedAccess{kind: record.Writes, stored: a.Value.Code, t: a.Type}) })
	for _, load := range analysis.Pretests(k.Facts) {
		r.peeks[load] = true
	}
	k.On.Atomic.Do(r.atomic)
	k.On.AtomicDone.Do(r.swapped)
	k.On.Builtin.Do(r.checkScope)
	k.On.Pixel.Do(func(p *lower.Pixel) {
		r.note(p.Access, sharedAccess{kind: p.Kind, stored: p.Value.Code, t: p.Color, whole: p.Kind == record.Writes})
	})
	k.On.PixelGuard.Do(func(p *lower.Pixel) {
		if p.Sampler.Code != "" && p.Targets.Overlaps(r.racy) {
			k.Skip(ir.PosOf(p.Node, k.C.Pos), "races of this read through a sampler, from an image that the kernel also writes")
		}
	})
}

// isSafe reports whether no access to some local memory can race, or read what nobody has written.
func (r *raceCheck) isSafe(t analysis.Target) bool {
	return !r.Edited && r.phases.Safe(t) || !r.Proof.MayRace(t) && !r.Proof.MayReadUnset(t)
}

// isContended reports whether an access that a node makes to local memory may race.
func (r *raceCheck) isContended(n ir.Node) bool {
	return r.Edited || r.phases.Contended(n) && r.Proof.Contended(n)
}

func (r *raceCheck) wordsFor(size uint64, grain int) uint64 {
	return lower.CeilDiv(size, uint64(grain)) * r.grainWords
}

// layOutGlobal gives race words to writable global memory. Arguments cut from one allocation share them.
func (r *raceCheck) layOutGlobal() {
	type allocation struct {
		owner  any
		pixels bool
		size   uint64
	}
	parts := map[allocation][]*record.Object{}
	var all []allocation
	for _, o := range r.Table.Objects[1:] {
		if o.Space != types.Global || !r.Facts.Has(r.Facts.Written(), o.Target) {
			continue
		}
		a := allocation{o, o.Type.Kind == types.Image, r.Size(o)}
		if o.Arg >= 0 && r.Launch.Args[o.Arg].Memory != nil {
			a.owner, a.size = r.Launch.Args[o.Arg].Memory, r.Launch.Args[o.Arg].Memory.Size
		}
		if parts[a] == nil {
			all = append(all, a)
		}
		parts[a] = append(parts[a], o)
	}
	for _, a := range all {
		first, shared := parts[a][0], watched{grain: maxGrain, hasWords: true}
		buffer, isBuffer := first.Target.(analysis.Buffer)
		if isBuffer && len(parts[a]) == 1 && (!r.Proof.MayRace(buffer) || analysis.Exclusive(r.Ranges, buffer)) {
			continue
		}
		for _, o := range parts[a] {
			shared.grain, shared.copied = min(shared.grain, r.memories[o.ID].grain), shared.copied || r.memories[o.ID].copied
		}
		words := r.wordsFor(a.size, shared.grain)
		if a.pixels {
			words = r.wordsFor(r.Launch.Args[first.Arg].Image.Pixels(), shared.grain)
		}
		if words > r.Runtime.BulkRoom() {
			r.Skipped = append(r.Skipped, "data races in "+first.Name+": its shadow does not fit on the device")
			continue
		}
		if len(parts[a]) == 1 && r.claims.suit(first) {
			r.claims.watch(first, shared.grain)
			continue
		}
		start := r.Runtime.ReserveBulk(words)
		for _, o := range parts[a] {
			r.memories[o.ID], r.Objects.Shadows[o.ID].Words = shared, start
			if o.Arg >= 0 {
				r.Objects.Shadows[o.ID].Words += r.Launch.Args[o.Arg].Offset / uint64(shared.grain) * r.grainWords
			}
		}
	}
}

// start gives each object the traits that say whether it has race words, and what orders the accesses to it.
func (r *raceCheck) start() {
	trait := r.Runtime.Trait
	races, byLocal, byGlobal, byImage, byWait := trait("RACES"), trait("BY_LOCAL_FENCE"), trait("BY_GLOBAL_FENCE"), trait("BY_IMAGE_FENCE"), trait("BY_WAIT")
	for _, o := range r.Table.Objects[1:] {
		m, s, image := &r.memories[o.ID], &r.Objects.Shadows[o.ID], o.Type.Kind == types.Image
		m.hasWords = m.hasWords && (o.Space != types.Local || r.Runtime.AreaWords > 0)
		s.Traits |= uint32(lower.Log2(m.grain))
		// Before OpenCL C 2.0 gave images their own fence and read_write, the global fence ordered them.
		global := o.Space == types.Global && (!image || o.Type.Access != types.ReadWrite)
		for trait, has := range map[uint32]bool{races: true, byLocal: o.Space == types.Local, byGlobal: global, byImage: image, byWait: m.copied} {
			if has && m.hasWords {
				s.Traits |= trait
			}
		}
	}
	r.racy = r.Facts.Select(func(t analysis.Target) bool { return r.memories[r.Table.ObjectOf(t).ID].hasWords })
	r.claims.start()
	if !r.racy.IsEmpty() {
		r.link()
	}
}

// link adds the probes, once some memory is known to need them.
func (r *raceCheck) link() {
	r.Runtime.Include(source("epochs"), "uint local_epoch, global_epoch, image_epoch;")
	r.On.Met.Do(func(m lower.Met) { r.C.Line("cldbg_next_epoch(c, %s);", m.Fences) })
	r.order.start()
	r.Runtime.Include(source("races"), "ulong racer; uint racer_bits, passed;")
	r.Runtime.Setting("RACER_BITS", func(record.Settings) uint64 {
		return uint64(r.Runtime.LaneBits() + bits.Len64(r.Launch.GroupCount()-1))
	})
	r.Runtime.Limit("CONTENTION", "some accesses, for races: too many came at once for a device without 64-bit atomics")
	seekRivals(r)
	r.On.Begin.Do(func() { r.C.Line("cldbg_begin_races(c);") })
	r.On.Finish.Do(func() {
		// A quick survey can suspect races in local memory by stamps, which cost far less than race words.
		const maxStampedLanes = 1 << 13
		stamps := !r.Detailed() && !r.exact && r.Runtime.AreaIsLocal && !r.Facts.Calls(builtin.AsyncCopy) && r.Launch.GroupSize() <= maxStampedLanes
		r.Runtime.DefineAll(map[string]any{
			"READ": record.Reads, "WRITE": record.Writes, "ATOMIC": record.Atomically, "PEEK": peek, "KINDS": record.Reads | record.Writes | record.Atomically | peek,
			"GROUP_SCOPE": groupScope, "COPY": byCopy,
			"UNSPOILABLE": unspoilable, "UNPROVEN": unproven, "BELATED": belated, "SUSPECT_EPOCHS": SuspectEpochs, "STAMPS": stamps,
			"ONE_THREAD":  r.Device.Has(device.VectorizesItems),
			"GRAIN_WORDS": r.grainWords, "GLOBAL_EPOCHS": analysis.OrdersGlobalMemory(r.Facts), "ATOMICS64": r.Device.Atomics64,
		})
	})
}

// note tells the shadow of an access.
func (r *raceCheck) note(p lower.Access, a sharedAccess) {
	r.order.acquire(p)
	r.claims.note(p, a.kind == record.Writes)
	if !p.Targets.Overlaps(r.racy) {
		return
	}
	if p.Space == types.Local && !r.isContended(p.Node) {
		if a.kind == record.Writes || r.phases.Early(p.Node) && r.Proof.Early(p.Node) {
			r.Runtime.Inlined += r.unrolled(p.Place)
			r.C.Line("cldbg_touch(c, %s, %t);", p.Span(), a.kind == record.Writes)
		}
		return
	}
	shown := a.kind
	switch {
	case a.atomic:
		shown = record.Atomically
	case a.kind == record.Reads && r.peeks[p.Node]:
		a.kind = peek
	case isAsyncCopy(p.Node):
		a.kind |= byCopy
	}
	if p.Targets.Overlaps(r.Facts.In(types.Local)) {
		r.exact = r.exact || a.atomic || a.kind == peek || r.storesAlike(p.Node)
		r.checkInFlight(p, shown, a.kind)
	}
	if r.Faults.Unspoilable(p.Node, p.Expr) {
		a.kind |= unspoilable
	}
	s := r.Faults.SiteEvenIfAllowed(shown, record.Site{Kind: diag.DataRace, Node: p.Node, Access: shown, Operands: 1, Depends: []ir.Expr{p.Expr}})
	r.Runtime.Inlined += max(r.unrolled(p.Place), 1)
	bytes, width := "0", 0
	if a.stored != "" {
		bytes = r.C.Bytes(a.stored, a.t)
	}
	if a.whole {
		width = a.t.Size()
	}
	r.C.Line("cldbg_race(c, %d, %s, %d, %s, %d);", s.ID, p.Span(), a.kind, bytes, width)
}

// atomic notes an atomic beforehand. Afterwards, it could seem to follow an access that its own value let through.
// A compare-and-swap only reads until it has succeeded.
func (r *raceCheck) atomic(call lower.Atomic) {
	if call.Call.Op == builtin.AtomicInit {
		r.note(call.Access, sharedAccess{kind: record.Writes, stored: call.Args[1].Code, t: call.Type})
		return
	}
	writes := call.Kind&record.Writes != 0
	r.note(call.Access, atomicAccess(call, writes && !call.Call.Op.Compares()))
	if writes {
		r.order.release(call)
	}
}

// swapped notes the write of a compare-and-swap that has succeeded.
func (r *raceCheck) swapped(call lower.Atomic) {
	if !call.Call.Op.Compares() || !call.Targets.Overlaps(r.racy) {
		return
	}
	succeeded := call.Value.Code
	if call.Call.Op == builtin.AtomicCmpxchg {
		succeeded = fmt.Sprintf("%s == (%s)", succeeded, call.Args[1].Code)
	}
	a := atomicAccess(call, true)
	a.kind |= belated
	r.C.If(succeeded, func() { r.note(call.Access, a) })
}

// atomicAccess describes an atomic's read or write. Two atomics agree if they have one size, and each lies in the other's scope.
func atomicAccess(call lower.Atomic, writes bool) sharedAccess {
	a, scope := sharedAccess{kind: peek, atomic: true}, scopeOf(call.Node)
	if writes {
		a.kind, a.stored, a.t, a.whole = record.Atomically, fmt.Sprint(call.Size()), types.Scalar(types.UInt), true
	}
	switch {
	case scope == analysis.ItemScope && writes:
		a.kind, a.stored = record.Writes, "~c->item"
	case scope == analysis.ItemScope:
		a.kind = record.Reads
	case scope == analysis.SubGroupScope && writes:
		a.stored += " | (get_sub_group_id() + 1) << 8"
	}
	if scope < analysis.DeviceScope {
		a.kind |= groupScope
	}
	return a
}

// scopeOf returns the scope of an atomic, fence or barrier. One that is only known at run time is taken to be wide enough.
func scopeOf(call ir.Node) analysis.Scope {
	scope, _ := analysis.ScopeOf(call.(*ir.Builtin))
	return scope
}

func (r *raceCheck) checkScope(b lower.Builtin) {
	e := b.Call
	orders := e.Class == builtin.Atomic || e.Class == builtin.Barrier || e.Class == builtin.SubGroupBarrier || isReleaseFence(e)
	if _, known := analysis.ScopeOf(e); orders && !known && (!r.racy.IsEmpty() || len(r.claims.objects) > 0) {
		r.Skip(e.Pos(), "the scope of "+e.Name+", which is not a constant")
	}
}

// checkInFlight finds an access before the wait for a copy, which a barrier or another copy would hide from the race words.
func (r *raceCheck) checkInFlight(p lower.Access, shown, kind record.Access) {
	if !r.Facts.Calls(builtin.AsyncCopy) {
		return
	}
	s := r.Faults.Site("in flight", record.Site{Kind: diag.AsyncCopy, Node: p.Node, Describe: func(f record.Failure) record.Description {
		o, offset := r.Pointee(f.A)
		does := "reads"
		if record.Access(f.B)&record.Writes != 0 {
			does = "writes"
		}
		message := fmt.Sprintf("%s %s before wait_group_events for the copy that %s it", findings.Verb(shown), findings.Element(o, offset), does)
		return record.Description{Message: message, Cause: o.Target, Element: findings.Element(o, offset)}
	}})
	found := r.C.Set("uint", fmt.Sprintf("cldbg_in_flight(c, %s, %d)", p.Span(), kind))
	r.C.Line("if (%s) %s", found, r.Faults.Report(s, 0, p.Packed(), found))
}

// storesAlike reports whether a whole group may store one value, as to a flag.
func (r *raceCheck) storesAlike(node ir.Node) bool {
	store, ok := node.(*ir.Assign)
	return ok && store.Op == "" && (r.Group.Uniform == nil || !r.Group.Uniform.Varies(store.Y))
}

// unrolled returns how many copies of a probe the compiler makes, one for each race word of the place, if that slows it down.
// Elsewhere they do not count, since calls would move the context out of registers.
func (r *raceCheck) unrolled(p lower.Place) (grains int) {
	for _, o := range r.Table.ObjectsIn(p.Targets) {
		if r.Device.Has(device.SlowInlining) {
			grains = max(grains, p.Size()/r.memories[o.ID].grain)
		}
	}
	return grains
}
