package pass

import (
	"context"
	"errors"
	"fmt"

	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/launch"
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
		return fmt.Sprintf("%s is %s without probes and %s with them", d.name, d.got, d.want)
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
		f.Message = fmt.Sprintf("%s is %s when the driver optimises the kernel, and should be %s", d.name, d.got, d.want)
		if d.elements > 1 {
			f.Message += fmt.Sprintf("; %d elements of %s differ", d.elements, l.Args[d.arg].Param.Name)
		}
		if err := v.placeAtStore(ctx, &f, d.difference); err != nil {
			return f, err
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

// placeAtStore moves a finding to the store that gives the differing element its right value.
func (v *verifier) placeAtStore(ctx context.Context, f *diag.Finding, d *difference) error {
	r := v.runner
	l := r.Launch()
	object := r.Table.Buffer(l.Args[d.arg].Param)
	fn, pos := r.Table.FirstStore(object)
	f.Function, f.Pos = fn.Name, pos
	if l.Args[d.arg].Kind != launch.Buffer {
		return nil
	}
	span := record.Span{Object: object, Offset: d.offset, Size: int64(d.want.Type.Size())}
	writers, err := r.Writers(ctx, span)
	if err != nil {
		return err
	}
	item, written := writers.Prev(l.Items())
	if !written {
		f.Related = append(f.Related, diag.Note{Pos: pos, Message: "no work-item should write " + d.name})
		return nil
	}
	f.Last = l.WorkItem(item)
	f.WorkItems, f.Occurrences = 1, []diag.Occurrence{{Item: f.Last}}
	for from := (record.Position{}); ; {
		window, err := r.Trace(ctx, item, from)
		if errors.Is(err, ErrDiverged) {
			return nil
		} else if err != nil {
			return err
		}
		var e record.Event
		for at := 0; at < window.Len(); {
			at = window.Decode(at, &e)
			if e.Kind == record.Store && e.Object.ID == object.ID && e.Offset <= span.Offset && span.Offset < e.Offset+e.Size {
				f.Function, f.Pos = r.Table.FunctionOf(e.Node).Name, e.Pos
			}
		}
		from = window.Next
		if window.Last {
			return nil
		}
	}
}
