package across

import "math"

// Cell sums up some work-items for one spot of a heat map.
type Cell struct {
	Min, Max             float64 // of the values that are not NaN, if Any
	Any                  bool
	NaN, Absent, Unknown bool // some work-item is
}

func (c *Cell) include(x float64) {
	if !c.Any || x < c.Min {
		c.Min = x
	}
	if !c.Any || x > c.Max {
		c.Max = x
	}
	c.Any = true
}

// Merge includes the work-items of another cell.
func (c *Cell) Merge(other *Cell) {
	if other.Any {
		c.include(other.Min)
		c.include(other.Max)
	}
	c.NaN, c.Absent, c.Unknown = c.NaN || other.NaN, c.Absent || other.Absent, c.Unknown || other.Unknown
}

// add includes the work-items from first up to but not including end.
func (f *Field) add(c *Cell, first, end uint64) {
	for item := first; item < end; item++ {
		switch f.presence[item] {
		case absent:
			c.Absent = true
		case unknown:
			c.Unknown = true
		default:
			for lane := range f.lanes {
				if x := f.Number(f.values[f.offset(item, lane):]); math.IsNaN(x) {
					c.NaN = true
				} else {
					c.include(x)
				}
			}
		}
	}
}

// Span sums up the linear ids from first up to but not including end, in logarithmic time.
func (f *Field) Span(first, end uint64) Cell { return f.line.sum(box{first, 0, end, 1}, 0) }

// Rect sums up x0 <= x < x1, y0 <= y < y1 of slice z (ids with the offset removed).
// It is fastest for squares whose side is a power of two and that are aligned to it.
func (f *Field) Rect(x0, y0, x1, y1, z uint64) Cell { return f.plane.sum(box{x0, y0, x1, y1}, z) }

type box struct{ x0, y0, x1, y1 uint64 }

func (b box) empty() bool { return b.x0 >= b.x1 || b.y0 >= b.y1 }

// A pyramid holds a field's cells at every scale. Each level halves the one
// below it, and the lowest sums up tiles of about 16 work-items.
type pyramid struct {
	field  *Field
	shape  [3]uint64
	levels []level
}

type level struct {
	shift         uint // a cell is 1<<shift work-items wide and high
	width, height uint64
	cells         []Cell
}

func (l *level) at(x, y, z uint64) *Cell { return &l.cells[(z*l.height+y)*l.width+x] }

const tileItems = 16

func newPyramid(f *Field, shape [3]uint64) *pyramid {
	p := &pyramid{field: f, shape: shape}
	if shape[0]*shape[1] < tileItems {
		return p
	}
	for shift := uint(1); len(p.levels) == 0 || max(shape[0], shape[1]) > 1<<(shift-1); shift++ {
		side := uint64(1) << shift
		if min(side, shape[0])*min(side, shape[1]) < tileItems {
			continue
		}
		l := level{shift: shift, width: (shape[0] + side - 1) >> shift, height: (shape[1] + side - 1) >> shift}
		l.cells = make([]Cell, l.width*l.height*shape[2])
		for z := range shape[2] {
			for y := range l.height {
				for x := range l.width {
					p.gather(l.at(x, y, z), len(p.levels)-1, p.clip(box{x << shift, y << shift, (x + 1) << shift, (y + 1) << shift}), z)
				}
			}
		}
		p.levels = append(p.levels, l)
	}
	return p
}

func (p *pyramid) clip(b box) box {
	return box{b.x0, b.y0, min(b.x1, p.shape[0]), min(b.y1, p.shape[1])}
}

func (p *pyramid) sum(b box, z uint64) (c Cell) {
	b = p.clip(b)
	if !b.empty() && z < p.shape[2] {
		p.gather(&c, len(p.levels)-1, b, z)
	}
	return c
}

// gather adds b to c: the whole cells of the highest level that has any in b, and then the four strips around them.
func (p *pyramid) gather(c *Cell, top int, b box, z uint64) {
	if b.empty() {
		return
	}
	for ; top >= 0; top-- {
		l := &p.levels[top]
		up := func(n uint64) uint64 { return (n + 1<<l.shift - 1) >> l.shift }
		cells := box{up(b.x0), up(b.y0), b.x1 >> l.shift, b.y1 >> l.shift}
		if b.x1 == p.shape[0] {
			cells.x1 = l.width
		}
		if b.y1 == p.shape[1] {
			cells.y1 = l.height
		}
		if cells.empty() {
			continue
		}
		for y := cells.y0; y < cells.y1; y++ {
			for x := cells.x0; x < cells.x1; x++ {
				c.Merge(l.at(x, y, z))
			}
		}
		in := p.clip(box{cells.x0 << l.shift, cells.y0 << l.shift, cells.x1 << l.shift, cells.y1 << l.shift})
		p.gather(c, top-1, box{b.x0, b.y0, b.x1, in.y0}, z)
		p.gather(c, top-1, box{b.x0, in.y1, b.x1, b.y1}, z)
		p.gather(c, top-1, box{b.x0, in.y0, in.x0, in.y1}, z)
		p.gather(c, top-1, box{in.x1, in.y0, b.x1, in.y1}, z)
		return
	}
	for y := b.y0; y < b.y1; y++ {
		row := (z*p.shape[1] + y) * p.shape[0]
		p.field.add(c, row+b.x0, row+b.x1)
	}
}
