package audit

import (
	"fmt"
	"slices"

	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/history"
	"github.com/cldbg/cldbg/launch"
	"github.com/cldbg/cldbg/launch/span"
)

// written follows which bytes of an allocation were ever written. What cannot be known counts as written.
type written struct {
	unwritten span.Set // but for what the pending launches write
	pending   []pendingWrite
	source    *memory // from which unwritten bytes were last copied, or nil
}

// A pendingWrite is a launch that has not been measured yet.
type pendingWrite struct {
	*event
	binding history.Binding
}

func mayWrite(b history.Binding) span.Set { return b.Place(span.Set{}.Append(b.MayWrite)) }

// settle measures the pending launches for as long as they can make a difference, and returns the unwritten bytes.
func (w *written) settle() span.Set {
	for _, p := range w.pending {
		bytes := mayWrite(p.binding)
		if len(w.unwritten.Intersect(bytes)) == 0 {
			continue
		}
		if use, known := p.writes(p.binding); known && !use.Varies {
			bytes = p.binding.Place(use.Written)
		}
		w.unwritten = w.unwritten.Minus(bytes)
	}
	w.pending = nil
	return w.unwritten
}

// within returns the numbers of a region's unwritten bytes, among some. It measures only if that can matter.
func (w *written) within(r history.Region, numbers span.Span) span.Set {
	if len(w.unwritten) == 0 {
		return nil
	}
	wanted := r.Place(span.Set{}.Append(numbers))
	if len(w.unwritten.Intersect(wanted)) == 0 {
		return nil
	}
	return r.Numbers(w.settle().Intersect(wanted))
}

func (a *Auditor) noteWrites(e *event) {
	if e.Launch != nil {
		for _, b := range e.Launch.Args {
			m := a.memory(b.Allocation)
			m.byKernel = m.byKernel || b.MayWrite.Len() > 0
			// What a kernel writes before a pointer into shared virtual memory cannot be measured.
			if m.creation != nil && m.creation.Created.SVM && b.Offset > 0 && b.MayWrite.Len() == b.Len() {
				m.unwritten = m.unwritten.Minus(span.Of(0, b.Offset))
			}
			switch {
			case len(m.unwritten) == 0 || b.MayWrite.Len() == 0:
			case e.measure == nil && e.uses == nil:
				m.unwritten = m.unwritten.Minus(mayWrite(b))
			default:
				m.pending = append(m.pending, pendingWrite{e, b})
			}
		}
		return
	}
	if e.To == nil || e.To.InHost() {
		return
	}
	to := a.memory(e.To.Allocation)
	var carried span.Set
	if e.Kind == history.Copy && e.From != nil {
		from := a.memory(e.From.Allocation)
		to.byKernel = to.byKernel || from.byKernel
		if !e.Order.Gated && !to.creation.Created.Exposed {
			carried = e.To.Place(from.within(*e.From, span.Span{End: e.From.Len()}))
		}
		if len(carried) > 0 {
			to.settle()
			to.source = from
		}
	}
	if len(to.unwritten) > 0 || len(carried) > 0 {
		to.unwritten = to.unwritten.Minus(e.To.Set()).Union(carried)
	}
}

// markUnwritten gives the buffers that a launch may read their unwritten bytes, whose use its check then finds.
// Images have no marks, so it returns the reads of their unwritten pixels.
func (a *Auditor) markUnwritten(e *event, r *launch.Recording) (faults []history.Fault) {
	if e.Order.Gated || !e.Launch.Selected {
		return nil
	}
	for i, b := range e.Launch.Args {
		arg, m := r.Args[b.Arg], a.memory(b.Allocation)
		// Each argument has marks of its own, so none may be written through another.
		isWrittenAlias := func(other history.Binding) bool {
			return other.Arg != b.Arg && other.Allocation == b.Allocation && other.MayWrite.Len() > 0 && other.Hull().Overlaps(b.Hull())
		}
		if slices.ContainsFunc(e.Launch.Args, isWrittenAlias) {
			continue
		}
		switch unwritten := m.within(b.Region, b.MayRead); {
		case len(unwritten) == 0:
		case arg.Kind == launch.Image:
			faults = append(faults, unwrittenPixels(e, b, arg, m, unwritten)...)
		default:
			arg.Memory.Unwritten = arg.Memory.Unwritten.Union(unwritten.Intersect(span.Of(0, arg.Size)).Moved(0, arg.Offset))
			e.Launch.Args[i].Unwritten = m.origins(b.Name, unwritten)
		}
	}
	return faults
}

func unwrittenPixels(e *event, b history.Binding, arg launch.Arg, m *memory, unwritten span.Set) []history.Fault {
	use, known := e.use(b)
	read := use.Read.Intersect(unwritten).Minus(use.Written)
	fault := history.Fault{Kind: diag.Uninitialized, Severity: diag.SeverityError, Subject: b.Name, Notes: []history.Note{m.note()}}
	switch {
	case !known:
		return nil
	case unwritten.Len() == arg.Size && (use.Sampled || len(read) > 0):
		fault.Message = fmt.Sprintf("%s reads the image %s, of which no pixel was ever written", e.Title(), b.Name)
	case len(read) > 0:
		// Such pixels may be read at an edge, and thrown away.
		size := uint64(arg.Image.PixelSize())
		first := read[0].Start / size
		fault.Severity = diag.SeverityWarning
		fault.Message = fmt.Sprintf("%s reads %s of the image %s that nothing has written, first at x = %d in row %d",
			e.Title(), diag.Count(read.Len()/size, "pixel"), b.Name, first%arg.Image.Width, first/arg.Image.Width)
	default:
		return nil
	}
	return []history.Fault{fault}
}

// origins says where an argument with unwritten bytes was made.
func (m *memory) origins(name string, unwritten span.Set) []history.Note {
	notes := []history.Note{{Site: m.creation.Site, What: fmt.Sprintf("nothing has written %s of %s, which is %s, made by %s", unwritten, name, m, m.creation.Call)}}
	if from := m.source; from != nil && from != m {
		notes = append(notes, history.Note{Site: from.creation.Site, What: fmt.Sprintf("unwritten bytes were copied to it from %s, made by %s", from, from.creation.Call)})
	}
	return notes
}
