package types

// Layout completes r: it sets each field's Offset, and r's Size and Align, from
// Fields, Union and Packed. aligned is the record's own aligned attribute, or 0.
func (r *Record) Layout(aligned int) {
	end, align := 0, max(aligned, 1)
	for _, f := range r.Fields {
		fieldAlign := f.Type.Align()
		if r.Packed || f.Packed {
			fieldAlign = 1
		}
		fieldAlign = max(fieldAlign, f.Aligned)
		f.Offset = 0
		if !r.Union {
			f.Offset = roundUp(end, fieldAlign)
		}
		end, align = max(end, f.Offset+f.Type.Size()), max(align, fieldAlign)
	}
	r.Size, r.Align, r.Complete = roundUp(end, align), align, true
}

// Find returns the fields that lead to the member name, through any anonymous
// records on the way, or nil if there is none.
func (r *Record) Find(name string) []*Field {
	for _, f := range r.Fields {
		if f.Name == name {
			return []*Field{f}
		}
		if f.Name == "" && f.Type.Record != nil {
			if path := f.Type.Record.Find(name); path != nil {
				return append([]*Field{f}, path...)
			}
		}
	}
	return nil
}

func roundUp(n, multiple int) int { return (n + multiple - 1) / multiple * multiple }
