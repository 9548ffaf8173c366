package recorder

import (
	"fmt"

	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/instrument/lower"
	"github.com/cldbg/cldbg/launch"
	"github.com/cldbg/cldbg/record"
)

// Marked records a bit for each work-item: whether it stores to a marked cell of a buffer or image.
// Read tells of the stores themselves. All questions about one argument share a build.
type Marked struct {
	Focus    record.Span // within a marked cell. In an image each pixel is one byte.
	CellSize int64
	Marks    []uint32 // a bit for each cell, from the start of the focus's object
	At       diag.Pos // if valid, only the stores here count

	stores []ir.Node // numbered from 1
}

// MarkedStores is what a run found.
type MarkedStores struct {
	Last  ir.Node // the latest store to the focus, or nil
	Item  uint64  // which made it
	Alone bool    // no other store of the source wrote a marked cell
}

const markedBulk = 16 // bytes: the four words that marked.cl describes

// Goal implements Recorder.
func (*Marked) Goal(l *launch.Launch, _ record.Suspects) lower.Goal {
	return lower.Goal{Items: bitEach(l), Bulk: markedBulk}
}

// Attach implements Recorder.
func (m *Marked) Attach(k *lower.Kernel) {
	answer(k, asBit)
	k.Runtime.Include(source("marked"), "")
	k.Runtime.Setting("CELL_SIZE", func(record.Settings) uint64 { return uint64(m.CellSize) })
	k.Runtime.Setting("FOCUS_START", func(record.Settings) uint64 { return uint64(m.Focus.Offset) })
	k.Runtime.Setting("FOCUS_END", func(record.Settings) uint64 { return uint64(m.Focus.Offset + m.Focus.Size) })
	k.Runtime.List = func(record.Settings) []uint64 {
		list := make([]uint64, (len(m.Marks)+1)/2)
		for i, word := range m.Marks {
			list[i/2] |= uint64(word) << (i % 2 * 32)
		}
		return list
	}
	m.stores = nil
	note := func(a lower.Access, size int) {
		for _, o := range k.Table.ObjectsIn(a.Targets) {
			origin, shared := offsetIn(k.Launch, o, record.Span{Object: m.Focus.Object})
			if !shared || a.Kind&record.Writes == 0 {
				continue
			}
			m.stores = append(m.stores, a.Node)
			var counts uint64
			if !m.At.IsValid() || m.At == ir.PosOf(a.Node, diag.Pos{}) {
				counts = 1
			}
			k.C.If(fmt.Sprintf("%s && !c->muted && %s.id == %d", k.Runtime.Number(counts), a.Object, o.ID), func() {
				k.C.Line("cldbg_mark_store(c, %d, (long)(%s) - (long)%s, %d);", len(m.stores), a.Where(), k.Runtime.Number(uint64(origin)), size)
			})
		}
	}
	k.On.Store.Do(func(a lower.Access) { note(a, a.Size()) })
	k.On.AtomicDone.Do(func(a lower.Atomic) { note(a.Access, a.Size()) })
	k.On.Pixel.Do(func(p *lower.Pixel) { note(p.Access, 1) })
}

// Read decodes a run's bulk memory.
func (m *Marked) Read(bulk record.Reader) (MarkedStores, error) {
	words, err := bulk.Words(0, markedBulk/4)
	if err != nil || words.At(0) == 0 {
		return MarkedStores{}, err
	}
	last, highest, lowest := words.At(0), words.At(2), ^words.At(3)
	if int(last) > len(m.stores) {
		return MarkedStores{}, record.ErrRecords
	}
	return MarkedStores{Last: m.stores[last-1], Item: uint64(words.At(1)), Alone: lowest == highest}, nil
}
