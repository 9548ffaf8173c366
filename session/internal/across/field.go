package across

import (
	"fmt"
	"math"
	"strconv"
	"sync"

	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/clc/value"
	"github.com/cldbg/cldbg/launch"
	"github.com/cldbg/cldbg/pass"
	"github.com/cldbg/cldbg/session/internal/inspect"
)

// Field is one expression's value in every work-item. It never changes, and its methods never wait for the device.
// Figures and maps of a vector or an array cover all its numbers.
type Field struct {
	Expr    string
	Type    *types.Type
	Note    string    // "" or a caveat
	Shape   [3]uint64 // the launch's global size
	Count   uint64    // work-items that reach the place
	Absent  uint64    // those that do not
	Unknown uint64    // those of Count whose value is uninitialised or was read out of bounds
	NaNs    uint64    // work-items with a NaN
	Infs    uint64    // work-items with an infinity
	Numbers uint64    // how many values are not NaN; with none, Min and Max mean nothing
	Min     Extreme
	Max     Extreme
	Mean    float64 // of the finite values
	Low     float64 // the least finite value: where the colours and the histogram start
	High    float64 // the greatest

	FirstNaN  uint64 // a linear id, if NaNs > 0
	Histogram []Bin  // of the finite values; one bin per value if they are a few integers

	dims           int
	values         []byte
	presence       []presence
	lanes          int
	size, laneSize uint64
	Number         func([]byte) float64
	line, plane    *pyramid
}

type presence uint8

const (
	present presence = iota
	absent
	unknown
)

// Extreme is a least or greatest value, and the first work-item that has it.
type Extreme struct {
	Item  uint64
	Value float64
	Text  string
}

// Bin is one bar of a histogram.
type Bin struct {
	Low, High float64
	Label     string // "3" or "0.5 … 1"
	Count     uint64
}

const histogramBins = 16

func newField(expr string, l *launch.Launch, sample *pass.Sample) *Field {
	t := sample.Type.Unqualified()
	lane, lanes := numberOf(t)
	f := &Field{
		Expr: expr, Type: t, Shape: l.Global, dims: l.Dims, values: sample.Values, presence: make([]presence, l.Items()),
		lanes: lanes, size: uint64(t.Size()), laneSize: uint64(lane.Size()), Number: inspect.NumberReader(lane),
	}
	for item := range l.Items() {
		if sample.Known(item) {
			continue
		}
		if _, here := sample.At(item); here {
			f.presence[item] = unknown
			f.Unknown++
		} else {
			f.presence[item] = absent
			f.Absent++
		}
	}
	f.Count = l.Items() - f.Absent
	f.summarize()
	return f
}

// numberOf returns the type of the numbers in a vector or in arrays of them, and how many there are.
func numberOf(t *types.Type) (number *types.Type, count int) {
	if t.Kind != types.Array {
		return t.Lane(), t.Lanes()
	}
	number, count = numberOf(t.Elem)
	return number, count * t.Len
}

func (f *Field) laneType() *types.Type {
	lane, _ := numberOf(f.Type)
	return lane
}

func (f *Field) summarize() {
	items := uint64(len(f.presence))
	var maps sync.WaitGroup
	maps.Go(func() {
		f.line = newPyramid(f, [3]uint64{items, 1, 1})
		f.plane = f.line
		if f.Shape[0] < items {
			f.plane = newPyramid(f, f.Shape)
		}
	})
	f.measure()
	f.bin()
	maps.Wait()
}

func (f *Field) offset(item uint64, lane int) uint64 { return item*f.size + uint64(lane)*f.laneSize }

func (f *Field) lane(offset uint64) value.Value {
	return value.New(f.laneType(), f.values[offset:offset+f.laneSize])
}

func (f *Field) measure() {
	var least, greatest, finite uint64 // the first two are offsets
	var sum float64
	kind := f.laneType().Kind
	// A float64 cannot tell the largest integers apart.
	order := func(x, y float64, at, other uint64, wanted value.Order) bool {
		return x == y && math.Abs(x) >= 1<<53 && value.Compare(kind, f.lane(at).Bits(), f.lane(other).Bits()) == wanted
	}
	low, high := math.Inf(1), math.Inf(-1)
	for i, p := range f.presence {
		if p != present {
			continue
		}
		item := uint64(i)
		var nan, inf bool
		for lane := range f.lanes {
			at := f.offset(item, lane)
			x := f.Number(f.values[at:])
			if math.IsNaN(x) {
				nan = true
				continue
			}
			if f.Numbers == 0 || x < f.Min.Value || order(x, f.Min.Value, at, least, value.Less) {
				f.Min.Item, f.Min.Value, least = item, x, at
			}
			if f.Numbers == 0 || x > f.Max.Value || order(x, f.Max.Value, at, greatest, value.Greater) {
				f.Max.Item, f.Max.Value, greatest = item, x, at
			}
			f.Numbers++
			if math.IsInf(x, 0) {
				inf = true
				continue
			}
			finite++
			sum += x * sumScale
			if x < low {
				low = x
			}
			if x > high {
				high = x
			}
		}
		if nan {
			f.NaNs++
			if f.NaNs == 1 {
				f.FirstNaN = item
			}
		}
		if inf {
			f.Infs++
		}
	}
	if f.Numbers > 0 {
		f.Min.Text, f.Max.Text = f.lane(least).String(), f.lane(greatest).String()
	}
	if finite > 0 {
		f.Low, f.High, f.Mean = low, high, min(max(sum/float64(finite)/sumScale, low), high)
		f.Histogram = bins(low, high, kind)
	}
}

// sumScale keeps a sum of the largest doubles finite.
const sumScale = 1.0 / (1 << 40)

func bins(low, high float64, kind types.Kind) (all []Bin) {
	if kind.IsInteger() && max(-low, high) < 1<<53 {
		width := math.Ceil((high - low + 1) / histogramBins)
		for from := low; from <= high; from += width {
			bin := Bin{Low: from, High: min(from+width-1, high), Label: strconv.FormatInt(int64(from), 10)}
			if bin.High > bin.Low {
				bin.Label += " … " + strconv.FormatInt(int64(bin.High), 10)
			}
			all = append(all, bin)
		}
		return all
	}
	width := high/histogramBins - low/histogramBins
	if width == 0 {
		return []Bin{{Low: low, High: high, Label: value.FromFloat(types.Scalar(kind), low).String()}}
	}
	// Enough digits that neighbouring edges differ.
	digits := min(max(4, 2+int(math.Log10(max(-low, high)/width))), 17)
	edge := func(i int) float64 {
		part := float64(i) / histogramBins
		return low*(1-part) + high*part
	}
	for i := range histogramBins {
		all = append(all, Bin{Low: edge(i), High: edge(i + 1), Label: fmt.Sprintf("%.*g … %.*g", digits, edge(i), digits, edge(i+1))})
	}
	return all
}

func (f *Field) bin() {
	last := len(f.Histogram) - 1
	if last < 0 {
		return
	}
	width := 1.0
	if last > 0 {
		width = f.Histogram[1].Low - f.Histogram[0].Low
	}
	for item, p := range f.presence {
		for lane := 0; lane < f.lanes && p == present; lane++ {
			if x := f.Number(f.values[f.offset(uint64(item), lane):]); x >= f.Low && x <= f.High {
				f.Histogram[max(min(int((x/2-f.Low/2)/width*2), last), 0)].Count++
			}
		}
	}
}

// Text prints one work-item's value, or <absent>.
func (f *Field) Text(item uint64) string {
	switch f.presence[item] {
	case absent:
		return "<absent>"
	case unknown:
		return "<unknown>"
	}
	return value.New(f.Type, f.values[item*f.size:][:f.size]).String()
}
