package check

import (
	"fmt"

	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/findings"
	"github.com/cldbg/cldbg/instrument/lower"
	"github.com/cldbg/cldbg/record"
)

var misaligned = Check{
	Name: "misaligned", Kinds: []diag.Kind{diag.Misaligned},
	Doc: "An access through a cast pointer, at an offset that does not suit its type.",
	Attach: func(k *lower.Kernel) {
		k.On.Guard.Do(func(g *lower.Guard) {
			align := g.Align
			if !g.Unpadded {
				align = min(align, g.Type.Align())
			}
			if align > 1 {
				refuse(k, g, diag.Misaligned, fmt.Sprintf("%s & %d", g.Where(), align-1), func(o *record.Object, offset int64) string {
					return fmt.Sprintf("%s %s at byte %d of %s, which is not a multiple of %d", findings.Verb(g.Kind), g.Type.Unqualified(), offset, o.Name, align)
				})
			}
		})
	},
}
