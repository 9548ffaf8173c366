package tui

import (
	"image"
	"math/bits"
)

// Zoom levels below zero give one work-item several cells. From zero up, each level halves the picture.
const (
	valueZoom = -2 // wide enough for a number
	closeZoom = -1 // two cells, which make a square

	valueCells = 10
)

// A block is the work-items from x0, y0 up to x1, y1 in one slice. In a line of work-items, y0 is 0 and y1 is 1.
type block struct{ x0, y0, x1, y1 uint64 }

func (b block) empty() bool { return b.x0 >= b.x1 || b.y0 >= b.y1 }

func (b block) halves() (first, second block) {
	first, second = b, b
	if b.x1-b.x0 > b.y1-b.y0 {
		first.x1 = b.x0 + divideUp(b.x1-b.x0, 2)
		second.x0 = first.x1
	} else {
		first.y1 = b.y0 + divideUp(b.y1-b.y0, 2)
		second.y0 = first.y1
	}
	return first, second
}

// A viewport maps the work-items of one slice onto tiles, the units that the grid draws.
// A plane keeps its shape; a line is wrapped into rows. It is comparable, so that it can key a cache.
type viewport struct {
	width, height uint64 // of the slice
	group         uint64 // the width of a work-group
	size          image.Point
	zoom          int
	col, row      int64 // the first tile shown
}

func (v viewport) wrapped() bool { return v.height == 1 }

// tileCells is the width of a tile on the screen.
func (v viewport) tileCells() int {
	switch v.zoom {
	case valueZoom:
		return valueCells
	case closeZoom:
		return 2
	}
	return 1
}

// tile returns how many work-items one tile spans. A cell is twice as high as wide, and so is its part of a plane.
func (v viewport) tile() (width, height uint64) {
	switch {
	case v.zoom < 0:
		return 1, 1
	case v.wrapped():
		return 1 << v.zoom, 1
	}
	return 1 << v.zoom, 2 << v.zoom
}

// shown returns how many tiles the pane has room for.
func (v viewport) shown() (cols, rows int64) {
	return int64(max(v.size.X/v.tileCells(), 1)), int64(max(v.size.Y, 1))
}

// extent returns the size of the whole picture in tiles.
func (v viewport) extent() (cols, rows int64) {
	tileWidth, tileHeight := v.tile()
	cols, rows = int64(divideUp(v.width, tileWidth)), int64(divideUp(v.height, tileHeight))
	if !v.wrapped() {
		return cols, rows
	}
	// Rows hold whole groups if they can, else a power of two, so that patterns line up.
	room, _ := v.shown()
	perRow := int64(1) << (bits.Len64(uint64(room)) - 1)
	if group := int64(v.group); v.zoom <= 0 && group > 1 && group <= room {
		perRow = group << (bits.Len64(uint64(room/group)) - 1)
	}
	return min(cols, perRow), divideUp(cols, perRow)
}

func divideUp[N int | int64 | uint64](n, d N) N { return (n + d - 1) / d }

// block returns the work-items of a tile.
func (v viewport) block(col, row int64) block {
	cols, rows := v.extent()
	return v.blockOf(col, row, cols, rows)
}

// blockOf is block, for a caller that has the extent.
func (v viewport) blockOf(col, row, cols, rows int64) block {
	if col < 0 || col >= cols || row < 0 || row >= rows {
		return block{}
	}
	if v.wrapped() {
		col, row = row*cols+col, 0
	}
	width, height := v.tile()
	x, y := uint64(col)*width, uint64(row)*height
	return block{x, y, min(x+width, v.width), min(y+height, v.height)}
}

// locate returns the tile of a work-item.
func (v viewport) locate(x, y uint64) (col, row int64) {
	width, height := v.tile()
	col, row = int64(x/width), int64(y/height)
	if cols, _ := v.extent(); v.wrapped() {
		return col % cols, col / cols
	}
	return col, row
}

// fitZoom returns the closest zoom, from closest on, at which the whole slice is in sight.
func (v viewport) fitZoom(closest int) int {
	for v.zoom = closest; ; v.zoom++ {
		cols, rows := v.extent()
		if shownCols, shownRows := v.shown(); cols <= shownCols && rows <= shownRows {
			return v.zoom
		}
	}
}

// scrollTo makes a tile the first shown, or the nearest that leaves no needless gap.
func (v *viewport) scrollTo(col, row int64) {
	cols, rows := v.extent()
	shownCols, shownRows := v.shown()
	v.col, v.row = max(min(col, cols-shownCols), 0), max(min(row, rows-shownRows), 0)
}

// reveal scrolls a work-item into sight: by one tile if it is just outside, else to the middle.
func (v *viewport) reveal(x, y uint64) {
	follow := func(first, at, shown int64) int64 {
		if at < first-1 || at > first+shown {
			return at - shown/2
		}
		return min(max(first, at-shown+1), at)
	}
	col, row := v.locate(x, y)
	shownCols, shownRows := v.shown()
	v.scrollTo(follow(v.col, col, shownCols), follow(v.row, row, shownRows))
}

// zoomAround changes the zoom, and keeps a work-item where it is on the screen.
func (v *viewport) zoomAround(zoom int, x, y uint64) {
	col, row := v.locate(x, y)
	left, above := (col-v.col)*int64(v.tileCells()), row-v.row
	v.zoom = zoom
	col, row = v.locate(x, y)
	v.scrollTo(col-left/int64(v.tileCells()), row-above)
}
