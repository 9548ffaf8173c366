package pass

import (
	"context"
	"fmt"

	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/record"
)

// A departure is how the user's own text fails to give the result that it gives under probes.
type departure struct {
	*difference // nil if it did not end
	hangs       bool
}

func (d *departure) mayBeRounding() bool {
	return d.difference != nil && d.freedom == record.Approximated
}

func (d *departure) String() string {
	switch {
	case d.difference != nil:
		return fmt.Sprintf("%s is %s without probes and %s with them", d.name, d.Got, d.Want)
	case d.hangs:
		return "the kernel ends only with probes"
	}
	return "the kernel crashes without probes"
}

// miscompile returns the finding for a departure that optimising causes. known says that it is the driver's fault.
func (v *verifier) miscompile(ctx context.Context, d *departure, known bool) (diag.Finding, error) {
	kernel, l := v.runner.Table.Kernel, v.runner.Launch()
	f := diag.Finding{Kind: diag.Miscompile, Severity: diag.SeverityError, Kernel: kernel.Name, Function: kernel.Name, Pos: kernel.Pos}
	note := func(message string) { f.Related = append(f.Related, diag.Note{Pos: kernel.Pos, Message: message}) }
	switch {
	case d.difference != nil:
		f.Message = fmt.Sprintf("%s is %s when the driver optimises the kernel, and should be %s", d.name, d.Got, d.Want)
		if d.all.Count > 1 {
			f.Message += fmt.Sprintf("; %d elements of %s differ", d.all.Count, l.Args[d.arg].Param.Name)
		}
		fn, pos := v.runner.Table.FirstStore(v.runner.Table.Buffer(l.Args[d.arg].Param))
		f.Function, f.Pos = fn.Name, pos
		if _, err := placeAtStore(ctx, v.runner, &f, d.arg, d.all); err != nil {
			return f, err
		}
		if f.WorkItems == 0 {
			f.Related = append(f.Related, diag.Note{Pos: pos, Message: "no work-item should write " + d.name})
		}
	case d.hangs:
		f.Message = "the kernel does not end when the driver optimises it"
	default:
		f.Message = "the kernel crashes when the driver optimises it"
	}
	switch {
	case known:
		note("no fault was found in the kernel, and this driver is known to miscompile others like it")
	case l.Guessed():
		f.Severity = diag.SeverityWarning
		note("this may only come from what was assumed about the launch")
	default:
		note("no fault was found in the kernel: either the driver has a bug, or the kernel relies on undefined behaviour")
	}
	return f, nil
}
