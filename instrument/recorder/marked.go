package recorder

import (
	"encoding/binary"
	"fmt"

	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/instrument/lower"
	"github.com/cldbg/cldbg/launch"
	"github.com/cldbg/cldbg/record"
)

// Marked records a bit for each work-item: whether it stores to a marked cell of a buffer or image. LastStore
// then gives the latest such store. All questions about one argument share a build.
type Marked struct {
	Cell  record.Span // the first; the others follow it. In an image each pixel is one byte.
	Marks []uint32    // a bit for each cell
	At    diag.Pos    // if valid, only the stores here count

	stores []ir.Node // numbered from 1
}

// Goal implements Recorder.
func (*Marked) Goal(l *launch.Launch, _ record.Suspects) lower.Goal {
	return lower.Goal{Items: bitEach(l), Bulk: 8}
}

// Attach implements Recorder.
func (m *Marked) Attach(k *lower.Kernel) {
	answer(k, asBit)
	k.Runtime.Include(source("marked"), "")
	k.Runtime.Setting("CELL_SIZE", func(record.Settings) uint64 { return uint64(m.Cell.Size) })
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
			origin, shared := offsetIn(k.Launch, o, m.Cell)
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

// LastStore reads a run's bulk memory. The store is nil if there was none.
func (m *Marked) LastStore(bulk record.Reader) (store ir.Node, item uint64, err error) {
	data, err := bulk(0, 8)
	if err != nil {
		return nil, 0, err
	}
	switch number := int(binary.LittleEndian.Uint32(data)); {
	case number == 0:
		return nil, 0, nil
	case number > len(m.stores):
		return nil, 0, record.ErrRecords
	default:
		return m.stores[number-1], uint64(binary.LittleEndian.Uint32(data[4:])), nil
	}
}
