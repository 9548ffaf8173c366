package check

import (
	"fmt"

	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/findings"
	"github.com/cldbg/cldbg/instrument/lower"
	"github.com/cldbg/cldbg/record"
)

var accessMode = Check{
	Name: "mode", Kinds: []diag.Kind{diag.AccessMode},
	Doc:    "A write to a buffer that the host made read-only, or a read of one that it made write-only.",
	Attach: attachAccessMode,
}

func attachAccessMode(k *lower.Kernel) {
	readOnly, writeOnly := k.Runtime.Trait("READ_ONLY"), k.Runtime.Trait("WRITE_ONLY")
	forbids := func(o *record.Object, access record.Access) (traits uint32) {
		if o.Arg >= 0 && k.Launch.Args[o.Arg].ReadOnly && access&record.Writes != 0 {
			traits |= readOnly
		}
		if o.Arg >= 0 && k.Launch.Args[o.Arg].WriteOnly && access&record.Reads != 0 {
			traits |= writeOnly
		}
		return traits
	}
	for _, o := range k.Table.Objects {
		k.Objects.Shadows[o.ID].Traits |= forbids(o, record.Reads|record.Writes)
	}
	k.On.Guard.Do(func(g *lower.Guard) {
		var traits uint32
		for _, o := range k.Table.ObjectsIn(g.Targets) {
			traits |= forbids(o, g.Kind)
		}
		if traits != 0 {
			refuse(k, g, diag.AccessMode, fmt.Sprintf("%s.traits & %#x", g.Object, traits), func(o *record.Object, offset int64) string {
				use, mode := record.Reads, "write-only"
				if forbids(o, record.Writes) != 0 {
					use, mode = g.Kind, "read-only"
				}
				return fmt.Sprintf("%s %s; the host made %s %s", findings.Verb(use), findings.Element(o, offset), o.Name, mode)
			})
		}
	})
}
