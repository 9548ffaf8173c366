package instrument

import (
	"encoding/binary"
	"errors"
	"testing"

	"github.com/cldbg/cldbg/launch"
)

// buffer is a device's memory of a size: zeros, but for some words.
type buffer struct {
	size   uint64
	pieces map[int][]byte // by the word at which each begins
}

func (b buffer) reader(t *testing.T) Reader {
	return func(offset, size uint64) ([]byte, error) {
		if offset+size > b.size {
			t.Fatalf("%d bytes are read at %d from a buffer of %d", size, offset, b.size)
		}
		// Zeros by the megabyte only slow the fuzzer down.
		if size > 1<<14 {
			return nil, ErrRecords
		}
		data := make([]byte, size)
		for word, piece := range b.pieces {
			if at := 4*int64(word) - int64(offset); at >= 0 && at < int64(size) {
				copy(data[at:], piece)
			}
		}
		return data, nil
	}
}

func wordsOf(values ...uint32) []byte {
	data, _ := binary.Append(nil, binary.LittleEndian, values)
	return data
}

// failedCleanly reports whether there is an error, which must be one that the user is told of.
func failedCleanly(t *testing.T, err error) bool {
	if err != nil && !errors.Is(err, ErrRecords) && !errors.Is(err, ErrDiverged) {
		t.Fatal(err)
	}
	return err != nil
}

func FuzzSummary(f *testing.F) {
	p := rewrite(f, "testdata/everything.cl", launch.Flags{}, Plan{Pass: Survey, Detail: SuspectFault | SuspectUnset | SuspectNaN | SuspectLoop})
	for _, s := range p.sites {
		head, log := make([]uint32, outPartners), append([]uint32{uint32(s.id), 3, 1, 0, 64}, make([]uint32, s.words()-3)...)
		head[outLogEnd] = uint32(len(log))
		f.Add(wordsOf(head...), wordsOf(^uint32(s.id), ^uint32(2)), wordsOf(0, 64), uint8(s.id), wordsOf(1, 3, ^uint32(3)), wordsOf(log...))
	}
	f.Fuzz(func(t *testing.T, head, partners, extents []byte, firstSite uint8, tallies, log []byte) {
		cut := func(data []byte, words int) []byte { return data[:min(len(data), 4*words)] }
		site := int(firstSite) % len(p.sites)
		out := buffer{p.Needs().Out, map[int][]byte{
			0: cut(head, outPartners), outPartners: cut(partners, outExtents-outPartners), outExtents: cut(extents, maxGrown),
			outSites + site*siteWords: cut(tallies, (len(p.sites)-site)*siteWords), outSites + len(p.sites)*siteWords: log,
		}}.reader(t)
		s, err := p.Summarize(out)
		if failedCleanly(t, err) {
			return
		}
		for arg := range s.Wanted {
			p.plan.Launch.Grow(arg, s.Wanted[arg])
		}
		p.Params(Settings{Explain: s})
		if failedCleanly(t, s.Explain(out)) {
			return
		}
		s.Reach()
		for _, finding := range s.Findings() {
			for _, occurrence := range finding.Occurrences {
				if occurrence.Item.Linear >= p.plan.Launch.Items() {
					t.Fatalf("%s is in a work-item that the launch lacks", finding.Message)
				}
			}
		}
	})
}

func FuzzWindow(f *testing.F) {
	p := rewrite(f, "testdata/everything.cl", launch.Flags{}, Plan{Pass: Trace})
	var barrier uint32
	for id, r := range p.records {
		if r.kind == Barrier {
			barrier = uint32(id)
		}
	}
	seed := func(first uint32, size int) {
		head, event := make([]uint32, outPartners), append([]uint32{first}, make([]uint32, size-1)...)
		head[outLength], head[outSharedEnd] = uint32(size+1), uint32(size+2)
		f.Add(wordsOf(head...), wordsOf(append(event, barrier)...), wordsOf(append([]uint32{1, 0}, event...)...), false)
		head[outSharedEnd] = 0
		f.Add(wordsOf(head...), wordsOf(append(event, barrier)...), []byte{}, true)
	}
	for id, r := range p.records {
		seed(uint32(id), r.words)
	}
	for _, s := range p.sites {
		seed(uint32(s.id)|faultBit, 1+s.words())
	}
	f.Fuzz(func(t *testing.T, head, events, shared []byte, final bool) {
		out := buffer{p.Needs().Out, map[int][]byte{0: head}}
		bulk := buffer{p.Needs().Bulk, map[int][]byte{0: events, WindowWords: shared}}
		w, err := p.ReadWindow(Settings{}, out.reader(t), bulk.reader(t), final)
		if failedCleanly(t, err) {
			return
		}
		var e Event
		for at := 0; at < w.Len(); {
			next := w.Decode(at, &e)
			switch e.Kind {
			case Print:
				w.Output(at)
			case Fault:
				w.Finding(at)
				w.Stray(at)
			}
			at = next
		}
		for _, store := range w.Shared {
			if store.Kind != Store && store.Kind != Clobber || store.Item >= p.plan.Launch.Items() {
				t.Fatalf("the group's log holds %+v", store)
			}
		}
	})
}
