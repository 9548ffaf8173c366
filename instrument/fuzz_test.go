package instrument

import (
	"encoding/binary"
	"errors"
	"testing"

	"github.com/cldbg/cldbg/findings"
	"github.com/cldbg/cldbg/instrument/check"
	"github.com/cldbg/cldbg/instrument/recorder"
	"github.com/cldbg/cldbg/launch"
	"github.com/cldbg/cldbg/record"
)

// buffer is a device's memory of a size: zeros, but for some words.
type buffer struct {
	size   uint64
	pieces map[int][]byte // by the word at which each begins
}

func (b buffer) reader(t *testing.T) record.Reader {
	return func(offset, size uint64) ([]byte, error) {
		if offset+size > b.size {
			t.Fatalf("%d bytes are read at %d from a buffer of %d", size, offset, b.size)
		}
		// Zeros by the megabyte only slow the fuzzer down.
		if size > 1<<14 {
			return nil, record.ErrRecords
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
	if err != nil && !errors.Is(err, record.ErrRecords) && !errors.Is(err, record.ErrDiverged) {
		t.Fatal(err)
	}
	return err != nil
}

func FuzzSummary(f *testing.F) {
	p := rewrite(f, "testdata/everything.cl", launch.Flags{}, Plan{Recorder: recorder.Survey{}, Detail: record.SuspectFault | check.SuspectUnset | check.SuspectNaN | check.SuspectLoop})
	for _, s := range p.Sites {
		head, log := make([]uint32, record.HeadWords), append([]uint32{uint32(s.ID), 3, 1, 0, 64}, make([]uint32, s.Words()-3)...)
		head[macro(p, "O_LOG_END")] = uint32(len(log))
		f.Add(wordsOf(head...), wordsOf(^uint32(s.ID), ^uint32(2)), wordsOf(0, 64), uint8(s.ID), wordsOf(1, 3, ^uint32(3)), wordsOf(log...))
	}
	f.Fuzz(func(t *testing.T, head, partners, extents []byte, firstSite uint8, tallies, log []byte) {
		cut := func(data []byte, words int) []byte { return data[:min(len(data), 4*words)] }
		site, tally := int(firstSite)%len(p.Sites), macro(p, "SITE_WORDS")
		out := buffer{p.Needs().Out, map[int][]byte{
			0: cut(head, record.HeadWords), macro(p, "O_RIVALS"): cut(partners, 2*64), macro(p, "O_EXTENTS"): cut(extents, 256),
			p.TalliesAt + site*tally: cut(tallies, (len(p.Sites)-site)*tally), p.TalliesAt + len(p.Sites)*tally: log,
		}}.reader(t)
		s, err := p.Summarize(out)
		if failedCleanly(t, err) {
			return
		}
		for arg := range s.Wanted {
			p.Launch.Grow(arg, s.Wanted[arg])
		}
		p.Params(record.Settings{Explain: s})
		if failedCleanly(t, s.Inquiry.Read(out)) {
			return
		}
		for _, finding := range findings.Of(s) {
			for _, occurrence := range finding.Occurrences {
				if occurrence.Item.Linear >= p.Launch.Items() {
					t.Fatalf("%s is in a work-item that the launch lacks", finding.Message)
				}
			}
		}
	})
}

func FuzzWindow(f *testing.F) {
	p := rewrite(f, "testdata/everything.cl", launch.Flags{}, Plan{Recorder: recorder.Trace{}})
	var barrier uint32
	for id, r := range p.Layouts {
		if r.Kind == record.Barrier {
			barrier = uint32(id)
		}
	}
	seed := func(first uint32, size int) {
		head, event := make([]uint32, record.HeadWords), append([]uint32{first}, make([]uint32, size-1)...)
		head[macro(p, "O_LENGTH")], head[macro(p, "O_SHARED_END")] = uint32(size+1), uint32(size+2)
		f.Add(wordsOf(head...), wordsOf(append(event, barrier)...), wordsOf(append([]uint32{1, 0}, event...)...), false)
		head[macro(p, "O_SHARED_END")] = 0
		f.Add(wordsOf(head...), wordsOf(append(event, barrier)...), []byte{}, true)
	}
	for id, r := range p.Layouts {
		seed(uint32(id), r.Words)
	}
	for _, s := range p.Sites {
		seed(uint32(s.ID)|1<<31, 1+s.Words())
	}
	f.Fuzz(func(t *testing.T, head, events, shared []byte, final bool) {
		out := buffer{p.Needs().Out, map[int][]byte{0: head}}
		bulk := buffer{p.Needs().Bulk, map[int][]byte{0: events, record.WindowWords: shared}}
		w, err := p.ReadWindow(record.Settings{}, out.reader(t), bulk.reader(t), final)
		if failedCleanly(t, err) {
			return
		}
		var e record.Event
		for at := 0; at < w.Len(); {
			next := w.Decode(at, &e)
			switch e.Kind {
			case record.Print:
				w.Output(at)
			case record.Fault:
				w.Finding(at)
				w.Stray(at)
			}
			at = next
		}
		for _, store := range w.Shared {
			if store.Kind != record.Store && store.Kind != record.Clobber || store.Item >= p.Launch.Items() {
				t.Fatalf("the group's log holds %+v", store)
			}
		}
	})
}
