package recorder

import (
	"fmt"

	"github.com/cldbg/cldbg/instrument/lower"
	"github.com/cldbg/cldbg/launch"
	"github.com/cldbg/cldbg/record"
)

// Writers records a bit for each work-item: whether it stores to any byte of a span.
type Writers struct{ Span record.Span }

// Goal implements Recorder.
func (Writers) Goal(l *launch.Launch, _ record.Suspects) lower.Goal {
	return lower.Goal{Items: bitEach(l)}
}

// Attach implements Recorder.
func (w Writers) Attach(k *lower.Kernel) {
	answer(k, asBit)
	note := func(a lower.Access) {
		if a.Kind&record.Writes != 0 {
			eachSharedByte(k, a.Place, w.Span, "!c->muted", func(_, _ string) string { return "c->where = 1;" })
		}
	}
	k.On.Store.Do(note)
	k.On.AtomicDone.Do(func(a lower.Atomic) { note(a.Access) })
}

// eachSharedByte writes what body gives for each byte that an access shares with a span, if a condition holds.
// body gets the code of the byte's index in the span and in the access.
func eachSharedByte(k *lower.Kernel, p lower.Place, span record.Span, when string, body func(inSpan, inAccess string) string) {
	for _, o := range k.Table.ObjectsIn(p.Targets) {
		if offset, shared := offsetIn(k.Launch, o, span); shared {
			k.C.If(fmt.Sprintf("%s && %s.id == %d", when, p.Object, o.ID), func() {
				start, i := k.C.Set("long", fmt.Sprintf("(long)(%s) - (long)%s", p.Where(), k.Runtime.Number(uint64(offset)))), k.C.Scratch("long")
				k.C.Line("for (%[1]s = %[2]s < 0 ? 0 : %[2]s; %[1]s < %[2]s + %[3]d && %[1]s < (long)%[4]s; %[1]s++) { %[5]s }",
					i, start, p.Size(), k.Runtime.Number(uint64(span.Size)), body(i, i+" - "+start))
			})
		}
	}
}

// offsetIn returns where a span begins in an object, if it is the span's own or a part of the same allocation.
func offsetIn(l *launch.Launch, o *record.Object, span record.Span) (offset int64, shared bool) {
	if span.Object == nil {
		return 0, false
	}
	if span.Object.ID == o.ID || span.Object.Arg < 0 || o.Arg < 0 {
		return span.Offset, span.Object.ID == o.ID
	}
	from, to := l.Args[span.Object.Arg], l.Args[o.Arg]
	return span.Offset + int64(from.Offset) - int64(to.Offset), from.Memory != nil && from.Memory == to.Memory
}
