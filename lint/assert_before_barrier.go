package lint

import (
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/diag"
)

var assertBeforeBarrier = Rule{
	Kind: "assert-before-barrier",
	Doc:  "A work-item that fails an assertion returns, and leaves its group waiting at a barrier.",
	inKernel: func(k *kernel) (findings []diag.Finding) {
		waits := map[*ir.Assert]*ir.Builtin{}
		for _, d := range k.divided() {
			if assert, ok := d.cause.(*ir.Assert); ok && waits[assert] == nil {
				waits[assert] = d.call
			}
		}
		if len(waits) == 0 {
			return nil
		}
		for _, fn := range k.reached {
			for assert := range each[*ir.Assert](fn) {
				if call := waits[assert]; call != nil {
					f := fn.warn(assert.At, "a work-item that fails `%s` returns, and its group waits for it at %s; use assert, which goes on", assert.Text, call.Name)
					f.Related = []diag.Note{{Pos: call.At, Message: "the rest of the group waits here"}}
					findings = append(findings, f)
				}
			}
		}
		return findings
	},
}
