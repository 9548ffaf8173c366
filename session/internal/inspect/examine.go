package inspect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/clc/value"
	"github.com/cldbg/cldbg/replay"
)

const (
	maxExamined   = 1 << 20 // units in one command
	longestString = 200
)

// MemoryRow is one line of Examine.
type MemoryRow struct {
	Address string // as &a[12]
	Cells   []string
}

// examination is how x shows memory, and where it goes on.
type examination struct {
	next   value.Pointer
	count  int
	letter byte
	size   int
}

func parseExamination(spec string) (x examination, err error) {
	letters := strings.TrimLeft(spec, "-0123456789")
	if digits := spec[:len(spec)-len(letters)]; digits != "" {
		if x.count, err = strconv.Atoi(digits); err != nil || x.count == 0 || max(x.count, -x.count) > maxExamined {
			return x, fmt.Errorf("the count must be from 1 to %d", maxExamined)
		}
	}
	for _, c := range letters {
		if i := strings.IndexRune("bhwg", c); i >= 0 {
			x.size = 1 << i
		} else if x.letter, err = FormatLetter(string(c)); err != nil {
			return x, err
		}
	}
	return x, nil
}

// Examine shows memory as GDB's x does.
func (ev Evaluator) Examine(ctx context.Context, spec, expr string) ([]MemoryRow, error) {
	x, err := parseExamination(spec)
	if err != nil {
		return nil, err
	}
	defaults := ev.Env.examined
	if strings.TrimSpace(expr) != "" {
		if defaults, err = ev.examinationOf(ctx, expr); err != nil {
			return nil, err
		}
	} else if defaults.size == 0 {
		return nil, errors.New("a starting address is needed")
	}
	x.next, x.count, x.letter = defaults.next, cmp.Or(x.count, defaults.count), cmp.Or(x.letter, defaults.letter)
	switch {
	case x.letter == 's', x.letter == 'c' && x.size == 0:
		x.size = 1
	case x.letter == 'f' && cmp.Or(x.size, defaults.size) == 1:
		x.size = 4
	}
	x.size = cmp.Or(x.size, defaults.size)
	if x.count < 0 {
		x.next, x.count = x.next.Add(int64(x.count*x.size)), -x.count
	}
	rows, err := x.read(ev.Here())
	if err == nil {
		ev.Env.examined = x
	}
	return rows, err
}

// examinationOf starts at a pointer's target, or at any other lvalue itself.
func (ev Evaluator) examinationOf(ctx context.Context, text string) (x examination, err error) {
	e, err := ev.CheckPure(text, ev.Scope())
	if err != nil {
		return x, err
	}
	v, t := ev.Here(), e.Type()
	switch {
	case t.Kind == types.Pointer:
		d, err := v.Eval(ctx, e)
		if err != nil {
			return x, err
		}
		if d.State() != value.Known {
			return x, fmt.Errorf("the address is %s", d.State())
		}
		x.next, t = d.Pointer(), t.Elem
	case ir.IsLvalue(e):
		where, err := v.Locate(ctx, e)
		if err != nil {
			return x, err
		}
		x.next = value.Pointer{Object: where.Object.ID, Offset: where.Extents()[0].Offset}
	default:
		return x, fmt.Errorf("x needs a pointer or an array, and %s has type %s", ir.Text(e), t)
	}
	for t.Kind == types.Array || t.Kind == types.Vector {
		t = t.Elem
	}
	x.count, x.letter, x.size = 1, 'x', 4
	if t.IsNumeric() {
		x.size = t.Size()
	}
	if t.Kind.IsFloat() {
		x.letter = 'f'
	}
	return x, nil
}

func (x *examination) unit() *types.Type {
	if x.letter == 'f' {
		return types.Scalar(map[int]types.Kind{2: types.Half, 4: types.Float, 8: types.Double}[x.size])
	}
	return types.Scalar(map[int]types.Kind{1: types.Char, 2: types.Short, 4: types.Int, 8: types.Long}[x.size])
}

// read reads until the count or the object runs out. It fails only if there is nothing to show.
func (x *examination) read(v *Viewpoint) (rows []MemoryRow, err error) {
	t, format := x.unit(), value.Format{Letter: x.letter}
	perRow := min(16/x.size, 8)
	switch x.letter {
	case 'x':
		format.Letter = 'z' // x pads its numbers, and print does not
	case 's':
		perRow = 1
	}
	for i := range x.count {
		extent, err := v.Run.extent(x.next, t)
		if err != nil {
			if i == 0 {
				return nil, err
			}
			v.env.Note("%s.", v.Run.Bounds(extent.Object))
			break
		}
		if i%perRow == 0 {
			rows = append(rows, MemoryRow{Address: v.Run.address(extent.Object, extent.Offset, t)})
		}
		d := readDatum(v.At, extent, t)
		if x.letter == 's' {
			d = v.stringAt(extent)
		}
		if d.Doubt != replay.Certain {
			v.env.Note("%s", caveats[d.Doubt].several)
		}
		rows[len(rows)-1].Cells = append(rows[len(rows)-1].Cells, format.Sprint(d.Value))
		x.next = x.next.Add(int64(len(d.Bytes)))
	}
	return rows, nil
}
