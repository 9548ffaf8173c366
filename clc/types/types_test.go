package types

import (
	"slices"
	"testing"
)

func named(name string, t *Type) *Type {
	alias := *t
	alias.Name = name
	return &alias
}

func record(r *Record, aligned int) *Type {
	r.Layout(aligned)
	if r.Union {
		return &Type{Kind: Union, Record: r}
	}
	return &Type{Kind: Struct, Record: r}
}

func TestSpelling(t *testing.T) {
	readOnly := &Type{Kind: Float, Space: Global, Const: true}
	fixed := &Type{Kind: Pointer, Elem: Lookup("int"), Const: true}
	inner := record(&Record{Union: true, Fields: []*Field{{Name: "u", Type: Lookup("uint")}}}, 0)
	point := record(&Record{Tag: "point", Fields: []*Field{{Name: "x", Type: ArrayOf(named("real", Lookup("float")), 2)}, {Type: inner}}}, 0)
	colour := &Type{Kind: UInt, Enum: &Enum{Tag: "colour", Members: []EnumMember{{"RED", 0}, {"GREEN", 5}, {"BLUE", 6}}}}
	for _, c := range []struct {
		t                 *Type
		spelled, expanded string
	}{
		{Lookup("uchar16"), "uchar16", "uchar16"},
		{SizeT(), "size_t", "ulong"},
		{Lookup("atomic_size_t"), "atomic_size_t", "atomic_size_t"},
		{PointerTo(readOnly), "global const float *", "global const float *"},
		{PointerTo(fixed), "int * const *", "int * const *"},
		{ArrayOf(ArrayOf(Lookup("int"), 3), 2).In(Local), "local int [2][3]", "local int [2][3]"},
		{PointerTo(named("row", ArrayOf(Lookup("int"), 4))), "row *", "int (*)[4]"},
		{&Type{Kind: Image, Builtin: "image2d_t", Access: WriteOnly, Space: Global}, "write_only image2d_t", "write_only image2d_t"},
		{colour, "enum colour", "enum colour {RED, GREEN = 5, BLUE}"},
		{PointerTo(point), "struct point *", "struct point {\n    real x[2];\n    union {\n        uint u;\n    };\n} *"},
	} {
		if c.t.String() != c.spelled || c.t.Expand() != c.expanded {
			t.Errorf("got %q and %q, want %q and %q", c.t, c.t.Expand(), c.spelled, c.expanded)
		}
	}
}

func TestLayout(t *testing.T) {
	for name, c := range map[string]struct {
		record                Record
		aligned, fieldAligned int
		want                  []int // the offsets, the size and the alignment
	}{
		"plain":          {Record{}, 0, 0, []int{0, 16, 32, 48, 16}},
		"packed":         {Record{Packed: true}, 0, 0, []int{0, 1, 17, 19, 1}},
		"packed aligned": {Record{Packed: true}, 8, 4, []int{0, 1, 20, 24, 8}},
		"aligned":        {Record{}, 64, 0, []int{0, 16, 32, 64, 64}},
		"union":          {Record{Union: true}, 0, 0, []int{0, 0, 0, 16, 16}},
	} {
		r := &c.record
		r.Fields = []*Field{{Type: Lookup("char")}, {Type: Lookup("float3")}, {Type: Lookup("short"), Aligned: c.fieldAligned}}
		r.Layout(c.aligned)
		if got := []int{r.Fields[0].Offset, r.Fields[1].Offset, r.Fields[2].Offset, r.Size, r.Align}; !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestArithmetic(t *testing.T) {
	for _, c := range [][3]string{
		{"char", "ushort", "int"}, {"bool", "bool", "int"}, {"int", "uint", "uint"}, {"uint", "long", "long"},
		{"size_t", "int", "size_t"}, {"ulong", "half", "half"}, {"half", "float", "float"}, {"char4", "int", "char4"},
		{"long", "float2", "float2"}, {"int4", "uint4", ""}, {"int4", "int2", ""}, {"int4", "float", ""}, {"event_t", "int", ""},
	} {
		for _, pair := range [][2]string{{c[0], c[1]}, {c[1], c[0]}} {
			got := ""
			if common, err := Arithmetic(Lookup(pair[0]), Lookup(pair[1])); err == nil {
				got = common.String()
			}
			if got != c[2] {
				t.Errorf("%v gives %q, want %q", pair, got, c[2])
			}
		}
	}
}

func TestIdentical(t *testing.T) {
	number := Lookup("float")
	if !Identical(number.In(Global), named("real", number)) {
		t.Error("a space or a typedef made a different type")
	}
	for _, pair := range [][2]*Type{
		{PointerTo(number.In(Global)), PointerTo(number)},
		{Lookup("atomic_float"), number},
		{Lookup("event_t"), Lookup("queue_t")},
		{record(&Record{Tag: "s"}, 0), record(&Record{Tag: "s"}, 0)},
	} {
		if Identical(pair[0], pair[1]) {
			t.Errorf("%s and %s are identical", pair[0], pair[1])
		}
	}
}
