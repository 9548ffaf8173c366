package lower

import (
	"embed"
	"fmt"
	"strings"

	values "github.com/cldbg/cldbg/clc/value"
	"github.com/cldbg/cldbg/record"
)

// This file keeps the probes' source and numbers as they were before the split, so that the hashes can show
// that nothing else changed. The next commit removes it.

//go:embed legacy/*.cl
var legacyFiles embed.FS

func legacyFile(name string) string {
	text, _ := legacyFiles.ReadFile("legacy/" + name + ".cl")
	return "\n" + string(text)
}

func (r *Runtime) seedLegacy() {
	r.legacy = map[string]int{
		"RACES": 8, "READ_ONLY": 10, "WRITE_ONLY": 11, "GUESSED": 15, "BY_LOCAL_FENCE": 24, "BY_GLOBAL_FENCE": 25, "BY_IMAGE_FENCE": 26, "BY_WAIT": 27,
	}
	for line := range strings.Lines(legacyFile("protocol")) {
		var name string
		var n int
		_, _ = fmt.Sscanf(line, "#define CLDBG_%s %d", &name, &n)
		if strings.HasPrefix(name, "LIMIT_") {
			r.legacy[name], r.Limits = Log2(n), append(r.Limits, "")
		} else if strings.HasPrefix(name, "P_") || strings.HasPrefix(name, "O_") {
			r.legacy[name] = n
		}
	}
	r.legacy["LIMIT_WITNESSES"], r.Limits = len(r.Limits), append(r.Limits, "")
	r.slots, r.TalliesAt = r.legacy["P_LOCAL"]+3, r.legacy["O_SITES"]
	r.Flag("ALONE", func(s record.Settings) bool { return s.Reach == record.OwnItem })
	r.Flag("ONLY", func(s record.Settings) bool { return s.Only })
	r.Setting("VISITS", func(s record.Settings) uint64 { return s.Visits })
	r.Setting("GROUP", func(s record.Settings) uint64 { return r.Launch.GroupOf(s.Item) })
	r.Setting("ROOM", func(record.Settings) uint64 { return record.WindowWords })
}

func (r *Runtime) legacySlot(name string, count int, fill func(record.Settings, []uint64)) int {
	first := r.legacy[name]
	r.fills = append(r.fills, func(s record.Settings, all []uint64) { fill(s, all[first:first+count]) })
	return first
}

func legacyPointers(b *Objects) {
	if b.tracked {
		b.C.Global("#define CLDBG_UNKNOWN_POINTER %#xul\n#define CLDBG_NARROW_OFFSET_BITS %d\n#define CLDBG_UNKNOWN_NARROW_POINTER %d\n#define CLDBG_NARROW_OBJECTS %d\n%s",
			uint64(values.UnknownPointer), values.NarrowOffsetBits, values.UnknownNarrowPointer, values.NarrowObjects, legacyFile("pointers"))
	}
}

func (r *Runtime) writeLegacy(b *strings.Builder) {
	d := r.defines
	r.Field("uint image_epoch, copy_waits;")
	if d["ORDERED"] == true {
		r.Field("uint group_fences[3], device_fences[3], sub_group_epochs[3], fenced_at;")
	}
	d["SURVEY"], d["TRACE"], d["FIELDS"], d["WORD_EACH"] = r.Surveys, r.Steps, strings.Join(r.fields, " "), r.Reporting == Ignores && d["LEGACY_WORDS"] == true
	b.WriteString(legacyFile("protocol")[1:])
	for name := range strings.FieldsSeq(`SURVEY DETAIL TRACE WORD_EACH NAN_ORIGINS DOUBLE GROWS REGROUPED MEETS VOTES HAS_FUEL HAS_AREA AREA_IS_LOCAL
		AREA BULKY REPORT ROUGH ORDERED SUB_GROUP MASKS BITS MEMBERS NAN_SITES SUB_GROUP_BARRIERS ATOMICS64 GLOBAL_EPOCHS GRAIN_WORDS SITES FIELDS`) {
		value := d[name]
		if on, ok := value.(bool); ok || value == nil {
			value = bit(on)
		}
		if name == "NAN_SITES" && d[name] == nil {
			value = "CLDBG_SILENT"
		}
		fmt.Fprintf(b, "#define CLDBG_%s %v\n", name, value)
	}
	needed := map[string]bool{
		"trace": r.Steps, "order": d["ORDERED"] == true, "races": d["LEGACY_RACY"] == true, "unset": d["MARKED"] != nil,
		"holes": d["BITS"] == true, "nan": d["NAN_ORIGINS"] != nil, "query": r.Reporting == Ignores,
	}
	for name := range strings.FieldsSeq("context ids trace faults group order races unset holes nan query kernel") {
		if on, optional := needed[name]; on || !optional {
			b.WriteString(legacyFile(name))
		}
	}
}
