package lower

import "github.com/cldbg/cldbg/launch"

// BufferMarks says where the marks of a buffer that starts unset lie in the bulk memory.
type BufferMarks struct {
	Arg           int
	Offset, Grain uint64
	Set           byte // the mark of a grain that is set; zeros are unset
}

// InitialBulk returns the first bytes of the bulk memory, which mark as set the parts of l's buffers that a program has written.
func (p *Program) InitialBulk(l *launch.Launch) (bulk []byte) {
	for _, m := range p.runtime.bufferMarks {
		memory := l.Args[m.Arg].Memory
		if memory.Unwritten == nil {
			continue
		}
		count := CeilDiv(memory.Size, m.Grain)
		if end := int(m.Offset + count); end > len(bulk) {
			bulk = append(bulk, make([]byte, end-len(bulk))...)
		}
		marks := bulk[m.Offset:][:count]
		for i := range marks {
			marks[i] = m.Set
		}
		for _, s := range memory.Unwritten { // a grain of which any byte was written is set
			first := CeilDiv(s.Start, m.Grain)
			clear(marks[first:max(first, s.End/m.Grain)])
		}
	}
	return bulk
}
