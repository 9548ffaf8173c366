package check

import (
	"fmt"

	"github.com/cldbg/cldbg/clc/analysis"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/findings"
	"github.com/cldbg/cldbg/instrument/lower"
	"github.com/cldbg/cldbg/record"
)

var uninitialized = Check{
	Name: "uninitialized", Kinds: []diag.Kind{diag.Uninitialized},
	Doc:    "A value that was never set, where it decides a branch or an address, or is stored to global memory.",
	Attach: attachUninitialized,
}

// What a survey may suspect of unset values.
const (
	SuspectUnset record.Suspects = 1 << 1 // local memory may hold some
	SuspectBits  record.Suspects = 1 << 5 // one was used, whose unset bits may have been masked away
)

type unsetCheck struct{ *lower.Kernel }

func attachUninitialized(k *lower.Kernel) {
	k.Runtime.Define("SUSPECT_UNSET", SuspectUnset)
	k.Runtime.Define("SUSPECT_BITS", SuspectBits)
	// That following bits has cleared a kernel must not hide the need for it.
	k.Readers = append(k.Readers, func(s *record.Summary, _ record.Words) { s.Suspects |= k.Detail & SuspectBits })
	// The debugger must know what is unset, whether or not that is reported.
	if needed := k.Steps || k.Goal.Values || len(k.Questions) > 0 || k.Surveys && k.Selects(diag.Uninitialized); !needed || follows(k) {
		return
	}
	// Race words show cheaply whether local memory is read unwritten; only then is it worth marks.
	local := !watchesRaces(k) || k.Detail&SuspectUnset != 0
	k.Marks.Demand = lower.Demand{Private: true, Local: local, Buffers: k.Surveys, Bits: k.Detail&SuspectBits != 0}
	u := unsetCheck{k}
	k.Runtime.Include(source("uninitialized"), "")
	k.On.Use.Do(u.use)
	k.On.Store.Do(u.store)
	k.On.PixelGuard.Do(func(p *lower.Pixel) { usePixel(k, p) })
}

func (u unsetCheck) use(use lower.Use) {
	s := u.Faults.Site(use.What, record.Site{Kind: diag.Uninitialized, Node: use.Node, Describe: func(f record.Failure) record.Description {
		return u.describe(use.What, int(f.A>>16))
	}})
	u.C.Line("cldbg_use(c, %d, %s);", s.ID, use.Unset)
}

func (u unsetCheck) store(a lower.Access) {
	if a.Value.Unset == "" || a.Space == types.Private {
		return
	}
	unset := maskOfAll(u.Kernel, a)
	u.Memory.InSpace(a.Place, types.Global, func() { u.Use(unset, a.Node, "the value stored to global memory") })
	if u.Surveys && !u.Marks.Demand.Local {
		u.Memory.InSpace(a.Place, types.Local, func() { u.C.Line("c->suspects |= %s ? CLDBG_SUSPECT_UNSET : 0;", unset) })
	}
}

// maskOfAll returns the mask of a stored value. That of an aggregate tells of any mark outside its padding.
func maskOfAll(k *lower.Kernel, a lower.Access) string {
	if !a.Type.IsAggregate() {
		return a.Value.Unset
	}
	mask := k.C.Set("uint", "0")
	k.C.EachSpan(a.Type, func(offset string, size int) {
		k.C.Line("%[1]s = cldbg_join(%[1]s, cldbg_any_mark(%[2]s + %[3]s, %[4]d));", mask, a.Value.Unset, offset, size)
	})
	return mask
}

func usePixel(k *lower.Kernel, p *lower.Pixel) {
	if p.At.Unset != "" {
		k.Steer(k.Values.AnyOf(p.At.Unset, lower.LowBits(len(p.Sizes)), 1), p.Expr, "the coordinate")
	}
	if p.Value.Unset != "" {
		k.Use(fmt.Sprintf("cldbg_lanes(%[1]s, %[1]s & cldbg_channels(get_image_channel_order(%s)))", p.Value.Unset, p.Image.Code), p.Node, "the pixel written")
	}
}

func (u unsetCheck) describe(what string, number int) record.Description {
	if number == lower.NoResult {
		return u.describeNoResult(what)
	}
	if number == 0 || number > len(u.Marks.Origins) || number == lower.ManyOrigins {
		return record.Description{Message: what + " is uninitialized"}
	}
	o := u.Marks.Origins[number-1]
	return record.Description{Message: fmt.Sprintf("%s depends on %s, which is uninitialized", what, o.Name), Related: findings.Declared(o.Name, o.Pos), Cause: o, Unset: o}
}

// describeNoResult points to the functions that may lack a result, since all of them share one origin.
func (u unsetCheck) describeNoResult(what string) record.Description {
	var name string
	var ends []diag.Note
	for _, fn := range u.Facts.Funcs {
		if analysis.MayLackResult(fn) {
			name, ends = fn.Name+", which", append(ends, diag.Note{Pos: fn.Body.End.Pos, Message: fn.Name + " can end here, with no return"})
		}
	}
	if len(ends) != 1 {
		name = "a function that"
	}
	return record.Description{Message: what + " depends on " + name + " ended without returning a value", Related: ends, Cause: lower.NoResult}
}
