package inspect

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/clc/value"
	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/launch"
	"github.com/cldbg/cldbg/record"
	"github.com/cldbg/cldbg/replay"
)

// symbols gives the things of one launch their names: objects, parts of them, work-items and moments.
type symbols struct {
	Launch *launch.Launch
	Layout *replay.Layout
	Limits *PrintLimits // the user's; nil for the defaults
}

// object returns what a pointer points into.
func (sy *symbols) object(p value.Pointer) (*record.Object, error) {
	if objects := sy.Layout.Table.Objects; p.Object > 0 && p.Object < len(objects) {
		return objects[p.Object], nil
	}
	if p.Object == 0 && p.Offset >= 0 {
		return nil, fmt.Errorf("cannot access memory at address %#x", p.Offset)
	}
	return nil, errors.New("cannot access memory: the pointer is into no known object")
}

func (sy *symbols) extent(p value.Pointer, t *types.Type) (replay.Extent, error) {
	o, err := sy.object(p)
	if err != nil {
		return replay.Extent{}, err
	}
	x := replay.Extent{Object: o, Offset: p.Offset, Size: int64(t.Size())}
	if !sy.Layout.Inside(x) {
		return x, fmt.Errorf("cannot access %s: %s", sy.NameOf(x, t), sy.Bounds(o))
	}
	return x, nil
}

// Bounds says how large an object is.
func (sy *symbols) Bounds(o *record.Object) string {
	size := sy.Layout.Size(o)
	switch {
	case o.Arg >= 0 && sy.Launch.Args[o.Arg].Kind == launch.Null:
		return o.Name + " is null"
	case o.Arg >= 0:
		return o.Name + " has " + diag.Count(size/int64(max(o.Type.Size(), 1)), "element")
	case o.Type.Kind == types.Array:
		return o.Name + " has " + diag.Count(o.Type.Len, "element")
	}
	return o.Name + " has " + diag.Count(size, "byte")
}

// address spells a pointer to a t, as &a[12].
func (sy *symbols) address(o *record.Object, offset int64, t *types.Type) string {
	if _, isString := o.Init.(*ir.String); isString && o.Var == nil && offset == 0 {
		return diag.CleanLine(o.Name)
	}
	name, _, rest := PathTo(o, offset, t)
	size := int64(max(o.Type.Size(), 1))
	switch {
	case rest == 0:
		return "&" + name
	case rest%size == 0:
		return fmt.Sprintf("&%s %s", name, signed(rest/size))
	}
	return fmt.Sprintf("(char *)&%s %s", name, signed(rest))
}

func signed(n int64) string {
	if n < 0 {
		return fmt.Sprintf("- %d", -n)
	}
	return fmt.Sprintf("+ %d", n)
}

// NameOf spells the t at x, as tile[2][3], p.mass, a[4]@2 or *(global uint *)&bytes[4].
func (sy *symbols) NameOf(x replay.Extent, t *types.Type) string {
	if o := x.Object; o.Arg >= 0 && o.Type.Kind == types.Image {
		image := sy.Launch.Args[o.Arg].Image
		i := uint64(x.Offset) / uint64(image.PixelSize())
		var at []string
		for _, size := range image.Axes() {
			at, i = append(at, strconv.FormatUint(i%size, 10)), i/size
		}
		return fmt.Sprintf("pixel (%s) of %s", strings.Join(at, ", "), o.Name)
	}
	name, part, rest := PathTo(x.Object, x.Offset, t)
	switch {
	case rest == 0 && (t == nil || types.Identical(part, t)):
		return name
	case t == nil:
		return "*(" + sy.address(x.Object, x.Offset, t) + ")"
	case t.Kind == types.Array:
		return fmt.Sprintf("%s@%d", sy.NameOf(x, t.Elem), t.Len)
	}
	space := ""
	if x.Object.Space != types.Private {
		space = strings.TrimPrefix(x.Object.Space.String(), "__") + " "
	}
	if rest != 0 {
		return fmt.Sprintf("*(%[1]s%[2]s *)((%[1]schar *)&%[3]s %[4]s)", space, t.Unqualified(), name, signed(rest))
	}
	return fmt.Sprintf("*(%s%s *)&%s", space, t.Unqualified(), name)
}

// ElementName is nameOf as findings spell it: the part of the object where the access begins, with no cast.
func (sy *symbols) ElementName(x replay.Extent, t *types.Type) string {
	if x.Object.Type.Kind == types.Image {
		return sy.NameOf(x, t)
	}
	name, _, _ := PathTo(x.Object, x.Offset, t)
	return name
}

// PathTo names the part of an object that holds an offset, going in until it has type t. rest is how far the offset lies past the part's start.
func PathTo(o *record.Object, offset int64, t *types.Type) (name string, part *types.Type, rest int64) {
	name, rest = diag.CleanLine(o.Name), offset
	part = o.Type
	if o.Arg >= 0 {
		part = types.ArrayOf(o.Type, -1)
	}
	for outermost := true; ; outermost = false {
		sought := t != nil && (types.Identical(part, t) || part.Kind != types.Array && part.Size() <= t.Size() && t.Kind != types.Void && t.IsNumeric() == part.IsNumeric())
		inside := rest >= 0 && rest < int64(part.Size())
		switch {
		case sought && rest == 0 && part.Len >= 0, !inside && (!outermost || part.Kind != types.Array):
			return name, part, rest
		case part.Kind == types.Array:
			size := int64(max(part.Elem.Size(), 1))
			within := (rest%size + size) % size
			name, rest, part = fmt.Sprintf("%s[%d]", name, (rest-within)/size), within, part.Elem
		case part.Kind == types.Vector && t != nil && t.Kind != types.Void && rest < int64(part.Len*part.Elem.Size()):
			size := int64(part.Elem.Size())
			name, rest, part = name+"."+laneName(part, int(rest/size)), rest%size, part.Elem
		case part.Record != nil && (rest > 0 || t != nil && t.Kind != types.Void):
			field := fieldAt(part.Record, rest, t)
			if field == nil {
				return name, part, rest
			}
			rest, part = rest-int64(field.Offset), field.Type
			if field.Name != "" {
				name += "." + field.Name
			}
		default:
			return name, part, rest
		}
	}
}

// fieldAt returns the field that holds an offset; in a union, one made of t if there is one.
func fieldAt(record *types.Record, offset int64, t *types.Type) (found *types.Field) {
	for _, f := range record.Fields {
		if int64(f.Offset) <= offset && offset < int64(f.Offset+f.Type.Size()) && (found == nil || t != nil && madeOf(f.Type, t)) {
			found = f
		}
	}
	return found
}

func laneName(vector *types.Type, lane int) string {
	if vector.Len <= 4 {
		return "xyzw"[lane : lane+1]
	}
	return fmt.Sprintf("s%x", lane)
}

// Moment is a point in some work-item's history. Goto moves there.
type Moment struct {
	Launch   uint64 // of a program; 0 stands for the cursor's
	Item     diag.WorkItem
	Step     uint64
	Pos      diag.Pos
	Function string
}

// Moment returns the statement that a state is in, which during a visit may be a step that began earlier.
func (sy *symbols) Moment(item uint64, at *replay.State) Moment {
	f := at.Top()
	if f.Point == nil && len(at.Frames) > 1 {
		f = &at.Frames[len(at.Frames)-2]
	}
	m := Moment{Item: sy.Launch.WorkItem(item), Step: f.Step, Function: f.Func.Name}
	if at.Ended {
		m.Step = at.Step
	} else if f.Point != nil {
		m.Pos = f.Point.Pos
	}
	return m
}

// MomentOf returns when an assignment was made.
func (sy *symbols) MomentOf(edit *record.Edit) Moment {
	return Moment{Item: sy.Launch.WorkItem(edit.Item), Step: edit.Step, Pos: edit.Point.Pos, Function: edit.Point.Func.Name}
}

// ItemName spells a work-item, given its linear id.
func (sy *symbols) ItemName(item uint64) string {
	id := sy.Launch.WorkItem(item).Global
	if sy.Launch.Dims == 1 {
		return fmt.Sprintf("work-item %d", id[0])
	}
	return "work-item " + diag.FormatID(id, sy.Launch.Dims)
}
