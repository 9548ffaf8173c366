package lower

import (
	"embed"
	"fmt"
	"maps"
	"math/bits"
	"slices"
	"strings"

	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/device"
	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/instrument/emit"
	"github.com/cldbg/cldbg/record"
)

//go:embed *.cl
var sources embed.FS

const (
	// MaxInlined is how many copies of large probes a driver inlines in good time.
	MaxInlined  = 150
	smallLaunch = 1 << 14 // work-items that a CPU runs in less time than it takes to inline a detailed survey's probes
	maxArea     = 1 << 30 // for all groups together, when it lies in global memory
	maxAlign    = 128
)

// Runtime is the probes' side of the device: their source, their context, and their share of each buffer.
type Runtime struct {
	*Unit
	BulkBytes, AreaWords uint64 // reserved so far; the area is one group's
	AreaIsLocal          bool
	Inlined              int // the copies of large probes that inlining would make
	// List gives the list at the end of the parameters.
	List func(record.Settings) []uint64

	linked    bool // the program has any of this
	regrouped bool
	spills    bool // the arguments that are values come in the parameters
	locals    []*ir.Var
	defines   map[string]any
	fields    []string // of the context
	included  []string
	slots     int
	fills     []func(record.Settings, []uint64)
	list      int // the slots of its start and length
	itemBytes uint64
	traits    int
	zero      string

	bufferMarks []BufferMarks
}

// link starts the runtime, and decides how it stays within the device's limits on groups and arguments.
func (r *Runtime) link() {
	r.linked, r.defines, r.TalliesAt, r.itemBytes, r.BulkBytes = true, record.Constants(), record.HeadWords, r.Items, r.Bulk
	r.regrouped = r.Thrift >= SparesGroup && !r.Table.MayHaveBarriers() && !r.Table.NeedsOffset() && !r.Table.UsesGroup()
	const pointer = 8
	size := 5 * pointer // the probes' own
	for _, v := range r.Table.Kernel.Params {
		if isValue(v) {
			size += v.Type.Size() + v.Type.Align() - 1
		} else {
			size += pointer
		}
	}
	r.spills = r.Device.MaxParameters != 0 && uint64(size) > r.Device.MaxParameters

	l := r.Launch
	vector := func(name string, value func(record.Settings) [3]uint64) {
		r.Define("P_"+name, r.reserve(3, func(s record.Settings, slots []uint64) { *(*[3]uint64)(slots) = value(s) }))
	}
	vector("FIRST_GROUP", func(s record.Settings) (first [3]uint64) { // at record.FirstGroupOffset
		if r.runsOneGroup(s) {
			return l.WorkItem(s.Item).Group
		}
		return first
	})
	vector("GROUPS", func(record.Settings) [3]uint64 { return l.Groups() })
	vector("OFFSET", func(record.Settings) [3]uint64 { return l.Offset })
	vector("LOCAL", func(record.Settings) [3]uint64 { return l.Local })
	r.Setting("BUDGET", func(s record.Settings) uint64 { return uint64(s.Budget) })
	r.Flag("GIVE_UP", func(s record.Settings) bool { return s.GiveUp })
	r.Setting("ITEM", func(s record.Settings) uint64 { return s.Item })
	r.Setting("LANE_BITS", func(record.Settings) uint64 { return uint64(r.LaneBits()) })
	r.Setting("AREA_WORDS", func(record.Settings) uint64 { return r.AreaWords })
	r.list = r.reserve(2, func(record.Settings, []uint64) {})
	r.Define("P_LIST", r.list)
	r.Define("P_LIST_LENGTH", r.list+1)
	r.Include(source("context"), "")
	r.Include(source("ids"), "")
	r.products = findProducts(r)
	r.inlining = planInlining(r.Unit)
	if r.inlining.sharesRoutines {
		r.Field("ulong spare[%d];", emit.MaxSpareResults)
	}
	if r.inlining.outlined {
		r.Define("OUTLINED", r.inlining.outlinedLinkage())
		r.Field("size_t local_size[3], local_id[3], launched_group[3];")
	}
}

func source(name string) string {
	text, _ := sources.ReadFile(name + ".cl") // embedded above
	return string(text)
}

func isValue(param *ir.Var) bool { return param.Type.IsNumeric() || param.Type.IsAggregate() }

func (r *Runtime) runsOneGroup(s record.Settings) bool {
	return !r.Table.NeedsOffset() && (s.OneGroup || r.Steps && s.Reach != record.WholeLaunch)
}

// LaneBits returns the width of a work-item's rank in its group, with room for one more.
func (r *Runtime) LaneBits() int { return bits.Len64(r.Launch.GroupSize()) }

// Include adds probes to the program, after those that are there, with the fields that they need in the context.
func (r *Runtime) Include(source, state string) {
	r.included = append(r.included, source)
	if state != "" {
		r.Field("%s", state)
	}
}

// Field adds fields to the context.
func (r *Runtime) Field(format string, args ...any) {
	r.fields = append(r.fields, fmt.Sprintf(format, args...))
}

// Define defines the macro CLDBG_name. A bool becomes 0 or 1.
func (r *Runtime) Define(name string, value any) {
	if on, ok := value.(bool); ok {
		value = bit(on)
	}
	r.defines[name] = value
}

// DefineAll defines several.
func (r *Runtime) DefineAll(macros map[string]any) {
	for name, value := range macros {
		r.Define(name, value)
	}
}

// reserve returns the first of some slots in the parameters, which fill sets for each run.
func (r *Runtime) reserve(count int, fill func(s record.Settings, slots []uint64)) int {
	first := r.slots
	r.slots += count
	r.fills = append(r.fills, func(s record.Settings, all []uint64) { fill(s, all[first:first+count]) })
	return first
}

// Setting gives each run a parameter, whose slot is CLDBG_P_name.
func (r *Runtime) Setting(name string, value func(record.Settings) uint64) {
	r.Define("P_"+name, r.reserve(1, func(s record.Settings, slots []uint64) { slots[0] = value(s) }))
}

// Flag is a Setting of 0 or 1.
func (r *Runtime) Flag(name string, on func(record.Settings) bool) {
	r.Setting(name, func(s record.Settings) uint64 { return bit(on(s)) })
}

func bit(on bool) uint64 {
	if on {
		return 1
	}
	return 0
}

// Number returns the code of a number that is kept out of the source, so that changing it needs no new build.
func (r *Runtime) Number(bits uint64) string {
	return fmt.Sprintf("c->params[%d]", r.reserve(1, func(_ record.Settings, slots []uint64) { slots[0] = bits }))
}

// Zero returns the code of a uint that is 0, which the compiler cannot know.
func (r *Runtime) Zero() string {
	if r.zero == "" {
		r.zero = "c->zero"
		r.Field("uint zero;")
		number := r.Number(0)
		r.On.Begin.Do(func() { r.C.Line("%s = %s;", r.zero, number) })
	}
	return r.zero
}

// Output reserves 64-bit aligned words of the output, and returns the first, which is CLDBG_O_name.
func (r *Runtime) Output(name string, words int) int {
	first := r.TalliesAt
	r.TalliesAt += words + words%2
	r.Define("O_"+name, first)
	return first
}

// Limit declares something that a run may be unable to check, and returns its bit, which is CLDBG_LIMIT_name.
func (r *Runtime) Limit(name, reason string) uint32 {
	limit := uint32(1) << len(r.Limits)
	r.Limits = append(r.Limits, reason)
	r.Define("LIMIT_"+name, limit)
	return limit
}

// Trait returns a new flag for Shadow.Traits, which is CLDBG_name.
func (r *Runtime) Trait(name string) uint32 {
	trait := uint32(1) << (firstTraitFlag + r.traits)
	r.traits++
	if trait == 0 {
		r.Fail(diag.Pos{}, "no bit is left for the trait %s", name)
	}
	r.Define(name, trait)
	return trait
}

// ReserveItems returns the start of more bytes in the work-items' buffer.
func (r *Runtime) ReserveItems(bytes uint64) uint64 {
	r.itemBytes += bytes
	return r.itemBytes - bytes
}

// BulkRoom returns how many more 64-bit words the bulk memory can have. An object says where its shadow begins in 32 bits.
func (r *Runtime) BulkRoom() uint64 {
	most := min(r.Device.MaxAlloc/8, 1<<32)
	return most - min(most, CeilDiv(r.BulkBytes, 8))
}

// ReserveBulk returns the first of more 64-bit words in the bulk memory.
func (r *Runtime) ReserveBulk(words uint64) uint64 {
	first := CeilDiv(r.BulkBytes, 8)
	r.BulkBytes = 8 * (first + words)
	return first
}

// ReserveArea does the same in each group's area. If the device has no room for it, AreaWords is 0 at Events.Start.
func (r *Runtime) ReserveArea(words uint64) uint64 {
	r.AreaWords += words
	return r.AreaWords - words
}

// placeArea puts the area in local memory if it can, and reports whether the device has room for it at all.
func (r *Runtime) placeArea() bool {
	used, area := uint64(maxAlign), 8*r.AreaWords
	for _, o := range r.Table.Objects[1:] {
		if o.Space == types.Local {
			used += r.Size(o) + maxAlign
		}
	}
	r.AreaIsLocal = used+area <= r.Device.LocalMemory && (r.Thrift == Unsparing || !r.Table.MayHaveBarriers())
	return r.AreaIsLocal || area*r.Launch.GroupCount() <= min(maxArea, r.Device.MaxAlloc)
}

// hasContext reports whether functions take a hidden parameter. Without probes it only holds the local variables.
func (r *Runtime) hasContext() bool { return r.linked || len(r.locals) > 0 }

// header returns all that precedes the functions.
func (r *Runtime) header() string {
	var b strings.Builder
	if r.Device.Double {
		b.WriteString("#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n")
	}
	for _, pragma := range r.Table.Unit.Pragmas {
		if !strings.HasSuffix(pragma, "disable") {
			fmt.Fprintf(&b, "#pragma %s\n", pragma)
		}
	}
	b.WriteString(r.C.Types())
	if r.linked {
		r.defineModes()
		for _, name := range slices.Sorted(maps.Keys(r.defines)) {
			fmt.Fprintf(&b, "#define CLDBG_%s %v\n", name, r.defines[name])
		}
		b.WriteString("\n" + strings.Join(r.included, "\n"))
	} else if r.hasContext() {
		fmt.Fprintf(&b, "typedef struct { %s } cldbg_context;\n#define CLDBG_C __private cldbg_context *c\n", strings.Join(r.fields, " "))
	}
	for _, global := range r.C.Globals {
		b.WriteString(global + "\n")
	}
	return b.String()
}

func (r *Runtime) defineModes() {
	choose := func(cond bool, then, otherwise string) string {
		if cond {
			return then
		}
		return otherwise
	}
	// Inlined probes run faster, but a trace or a large kernel would take too long to build.
	compact := r.Steps && !r.inlining.hurries || r.inlining.outlined || r.Detailed() && r.Device.Has(device.SlowInlining) && r.Launch.Items() <= smallLaunch
	r.DefineAll(map[string]any{
		"SURVEYS": r.Surveys, "DESCRIBES": r.Reporting == Describes, "DETAIL": r.Detailed(), "DOUBLE": r.Device.Double,
		"REGROUPED": r.regrouped, "MEETS": r.Table.HasBarriers(), "FIELDS": strings.Join(r.fields, " "), "SITES": len(r.Sites), "O_SITES": r.TalliesAt,
		"HAS_AREA": r.AreaWords > 0, "AREA_IS_LOCAL": r.AreaIsLocal, "AREA": choose(r.AreaIsLocal, "__local", "__global"),
		"EVENT":  choose(r.inlining.hurries, "CLDBG_HOT", "CLDBG_COLD"),
		"BULKY":  choose(compact || r.Inlined > MaxInlined, "CLDBG_COLD", "CLDBG_HOT"),
		"REPORT": choose(compact || r.Detailed() && len(r.Sites) > MaxInlined, "CLDBG_COLD", "CLDBG_HOT"),
	})
}

// CeilDiv divides, rounding up.
func CeilDiv(n, unit uint64) uint64 { return (n + unit - 1) / unit }

// Log2 returns the position of n's highest bit.
func Log2(n int) int { return bits.Len(uint(n)) - 1 }
