package emit

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/x448/float16"

	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
)

// Names spells types. Typedefs are resolved, const is dropped, and records move to the top of the file.
type Names struct {
	OwnEvents bool // event_t is a number, since the probes carry out asynchronous copies
	usesHalf  bool
	records   map[*types.Record]string
	tags      map[string]bool
	defined   map[*types.Record]bool
	order     []*types.Record
	aligned   map[string]string
	bodies    []string
}

// Spell returns the type of t's values, as a cast names it.
func (n *Names) Spell(t *types.Type) string { return strings.TrimSpace(n.Declare(t.Unqualified(), "")) }

// Declare declares name as a t, in t's space unless that is private.
func (n *Names) Declare(t *types.Type, name string) string { return n.declarator(t, name, false) }

func (n *Names) declarator(t *types.Type, name string, pointee bool) string {
	qualifiers := ""
	if t.Volatile {
		qualifiers = "volatile "
	}
	if t.Space != types.Generic && t.Kind != types.Image && (pointee || t.Space != types.Private) {
		qualifiers += "__" + t.Space.String() + " "
	}
	switch {
	case t.Aligned != 0:
		return qualifiers + n.alignedName(t) + " " + name
	case t.Kind == types.Pointer:
		name = "*" + qualifiers + name
		if t.Elem.Kind == types.Array {
			name = "(" + name + ")"
		}
		return n.declarator(t.Elem, name, true)
	case t.Kind == types.Array:
		n.Complete(t.Elem)
		if t.Len < 0 {
			return n.declarator(t.Elem, name+"[]", pointee)
		}
		return n.declarator(t.Elem, fmt.Sprintf("%s[%d]", name, t.Len), pointee)
	case !pointee:
		n.Complete(t)
	}
	n.usesHalf = n.usesHalf || t.Lane().Kind == types.Half && (!pointee || t.Kind == types.Vector)
	return qualifiers + n.base(t) + " " + name
}

func (n *Names) base(t *types.Type) string {
	switch {
	case t.Record != nil:
		return n.recordName(t.Record)
	case t.Kind == types.Image:
		return []string{"__read_only ", "__write_only ", "__read_write "}[t.Access] + t.Builtin
	case t.Kind == types.Sampler:
		return "sampler_t"
	case types.IsEvent(t) && n.OwnEvents:
		return "ulong"
	case t.Kind == types.Opaque || t.Atomic:
		return t.Builtin
	case t.Lane().Kind == types.Half:
		return "cldbg_half" + Width(t)
	}
	return t.Lane().Kind.String() + Width(t)
}

// Width returns the suffix of a vector's name, and "" for a scalar.
func Width(t *types.Type) string {
	if t.Kind == types.Vector {
		return strconv.Itoa(t.Len)
	}
	return ""
}

// alignedName returns a typedef, which is the only way to lower an alignment.
func (n *Names) alignedName(t *types.Type) string {
	bare := *t.Unqualified()
	bare.Aligned = 0
	definition := fmt.Sprintf("typedef %s __attribute__((aligned(%d)));", n.Declare(&bare, "@"), t.Aligned)
	if n.aligned[definition] == "" {
		n.aligned[definition] = fmt.Sprintf("cldbg_aligned%d", len(n.aligned))
		n.bodies = append(n.bodies, strings.Replace(definition, "@", n.aligned[definition], 1))
	}
	return n.aligned[definition]
}

func (n *Names) recordName(r *types.Record) string {
	if n.records[r] == "" {
		keyword, tag := "struct ", r.Tag
		if r.Union {
			keyword = "union "
		}
		if tag == "" || n.tags[tag] {
			tag = fmt.Sprintf("cldbg_record%d", len(n.order))
		}
		n.records[r], n.tags[tag], n.order = keyword+tag, true, append(n.order, r)
	}
	return n.records[r]
}

// Complete makes sure that t is defined, if it is a record.
func (n *Names) Complete(t *types.Type) {
	if t.Record != nil {
		n.defineRecord(t.Record)
	}
}

func (n *Names) defineRecord(r *types.Record) {
	if n.defined[r] || !r.Complete {
		return
	}
	n.defined[r] = true
	name := n.recordName(r)
	var b strings.Builder
	for _, field := range r.Fields {
		t := *field.Type.In(types.Private)
		fmt.Fprintf(&b, " %s%s;", n.Declare(&t, FieldName(field)), Attributes(field.Packed, field.Aligned))
	}
	// The array of negative length stops the build if the device lays the record out otherwise.
	// The sizes of pointers were asked of the device, so one that has others is not the device that will run it.
	holds := []string{fmt.Sprintf("sizeof(%s) == %d", name, r.Size)}
	for _, field := range r.Fields {
		for _, t := range field.Type.Parts() {
			if types.IsPointer(t) {
				holds = append(holds, fmt.Sprintf("sizeof(%s) != %d", n.Spell(types.PointerTo(types.Scalar(types.Char).In(t.Elem.Space))), t.Size()))
			}
		}
	}
	n.bodies = append(n.bodies, fmt.Sprintf("%s {%s }%s;\ntypedef char cldbg_layout%d[%s ? 1 : -1];",
		name, b.String(), Attributes(r.Packed, r.Align), len(n.bodies), strings.Join(slices.Compact(holds), " || ")))
}

// Attributes spells the packing and alignment of a declaration.
func Attributes(packed bool, aligned int) (text string) {
	if packed {
		text = " __attribute__((packed))"
	}
	if aligned != 0 {
		text += fmt.Sprintf(" __attribute__((aligned(%d)))", aligned)
	}
	return text
}

// FieldName names a member, even an anonymous one.
func FieldName(field *types.Field) string {
	return cmp.Or(field.Name, fmt.Sprintf("cldbg_member%d_%d_%d", field.Offset, field.Pos.Line, field.Pos.Col))
}

// definitions returns the definition of every type spelled so far.
func (n *Names) definitions() string {
	var b strings.Builder
	for i := 0; i < len(n.order); i++ {
		n.defineRecord(n.order[i])
		b.WriteString(n.records[n.order[i]] + ";\n")
	}
	for _, body := range n.bodies {
		b.WriteString(body + "\n")
	}
	return b.String()
}

// Literal spells a constant so that it has its own type.
func (n *Names) Literal(c *ir.Const) string {
	if c.Builtin {
		return c.Text
	}
	switch t := c.Type(); t.Kind {
	case types.Int:
		if int32(c.Bits) >= 0 {
			return strconv.Itoa(int(int32(c.Bits)))
		}
	case types.UInt:
		return fmt.Sprintf("%du", uint32(c.Bits))
	case types.ULong:
		return fmt.Sprintf("%dul", c.Bits)
	case types.Half:
		return "((" + n.Spell(t) + ")" + floatLiteral(float64(float16.Frombits(uint16(c.Bits)).Float32()), 32) + ")"
	case types.Float:
		return floatLiteral(float64(math.Float32frombits(uint32(c.Bits))), 32)
	case types.Double:
		return floatLiteral(math.Float64frombits(c.Bits), 64)
	}
	if signed := int64(c.Bits); signed > math.MinInt64 {
		return fmt.Sprintf("((%s)%dl)", n.Spell(c.Type()), signed)
	}
	return fmt.Sprintf("((%s)%dul)", n.Spell(c.Type()), c.Bits)
}

func floatLiteral(f float64, size int) string {
	text := strconv.FormatFloat(math.Abs(f), 'g', -1, size)
	switch {
	case math.IsNaN(f):
		text = "NAN"
	case math.IsInf(f, 0):
		text = "INFINITY"
	default:
		if !strings.ContainsAny(text, ".e") {
			text += ".0"
		}
		if size == 32 {
			text += "f"
		}
	}
	if size == 64 && (math.IsNaN(f) || math.IsInf(f, 0)) {
		text = "((double)" + text + ")"
	}
	if math.Signbit(f) {
		return "(-" + text + ")"
	}
	return text
}
