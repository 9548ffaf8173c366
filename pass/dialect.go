package pass

import (
	"github.com/cldbg/cldbg/cl"
	"github.com/cldbg/cldbg/clc"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/launch"
)

// compileIn checks a source as a device's compiler would.
func compileIn(dialect cl.Dialect, source launch.Source) (*clc.Program, error) {
	format := func(p cl.Pointer) types.PointerFormat {
		return types.PointerFormat{Size: int(p.Size), Wraps: p.AddressBits == 32, Null: p.Null}
	}
	pointers := dialect.Pointers
	return clc.CompileFor(source.Input(dialect.Macros), &types.PointerFormats{
		types.Private: format(pointers.Private), types.Global: format(pointers.Global), types.Constant: format(pointers.Constant),
		types.Local: format(pointers.Local), types.Generic: format(pointers.Unqualified),
	})
}
