package launch

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/cldbg/cldbg/clc/pp"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/launch/pixel"
	"github.com/cldbg/cldbg/launch/span"
)

// The format of .cldbg files, which docs/file-format.md describes.
const (
	formatName    = "cldbg"
	formatVersion = 1
	manifestEntry = "launch.json"
	stateEntry    = "state"
)

func sourceEntry(i int) string { return "sources/" + strconv.Itoa(i) }
func memoryEntry(i int) string { return "memory/" + strconv.Itoa(i) }

func kindNames() []string { return []string{"value", "buffer", "local", "null", "image", "sampler"} }

type manifestHead struct {
	Format  string `json:"format"`
	Version int    `json:"version"`
}

type manifest struct {
	manifestHead
	Sources       []string      `json:"sources"`
	Options       []string      `json:"options,omitempty"`
	Kernel        string        `json:"kernel"`
	Global        []uint64      `json:"global"`
	Local         []uint64      `json:"local"`
	Offset        []uint64      `json:"offset"`
	AssumedGlobal bool          `json:"assumed_global,omitempty"`
	AssumedLocal  bool          `json:"assumed_local,omitempty"`
	Device        Device        `json:"device,omitzero"`
	Memory        []savedMemory `json:"memory,omitempty"`
	Args          []savedArg    `json:"args,omitempty"`
	PointerSizes  PointerSizes  `json:"pointer_sizes,omitempty"`
}

type savedMemory struct {
	Size          uint64   `json:"size"`
	Fill          []byte   `json:"fill,omitempty"`
	Uninitialized bool     `json:"uninitialized,omitempty"`
	Unwritten     span.Set `json:"unwritten,omitempty"`
}

type savedArg struct {
	Kind      string       `json:"kind"`
	Size      uint64       `json:"size,omitempty"`
	Value     []byte       `json:"value,omitempty"`
	Memory    *int         `json:"memory,omitempty"`
	Offset    uint64       `json:"offset,omitempty"`
	Image     pixel.Layout `json:"image,omitzero"`
	Sampler   Sampling     `json:"sampler,omitzero"`
	ReadOnly  bool         `json:"read_only,omitempty"`
	WriteOnly bool         `json:"write_only,omitempty"`
	Lead      uint64       `json:"lead,omitempty"`
	Dump      string       `json:"dump,omitempty"`
	Hex       bool         `json:"hex,omitempty"`
	Assumed   Guess        `json:"assumed,omitempty"`
	Flag      string       `json:"flag,omitempty"`
}

// entry is one file in the archive.
type entry struct {
	name string
	data []byte
}

// encode returns the manifest, and the entries that it refers to.
func (r *Recording) encode() (manifest, []entry) {
	m := manifest{
		manifestHead: manifestHead{formatName, formatVersion}, Kernel: r.Kernel,
		Options: slices.DeleteFunc(slices.Clone(r.Options), func(option string) bool { return !isPortable(option) }),
		Global:  r.Global[:r.Dims], Local: r.Local[:r.Dims], Offset: r.Offset[:r.Dims],
		AssumedGlobal: r.AssumedGlobal, AssumedLocal: r.AssumedLocal, Device: r.Device, PointerSizes: r.PointerSizes,
	}
	var entries []entry
	for i, file := range r.Files {
		m.Sources = append(m.Sources, file.Name)
		entries = append(entries, entry{sourceEntry(i), []byte(file.Text)})
	}
	indexes := map[*Memory]*int{}
	for _, a := range r.Args {
		if memory := a.Memory; memory != nil && indexes[memory] == nil {
			indexes[memory] = new(len(m.Memory))
			if memory.Fill == nil {
				entries = append(entries, entry{memoryEntry(len(m.Memory)), memory.bytes()})
			}
			m.Memory = append(m.Memory, savedMemory{memory.Size, memory.Fill, memory.Uninitialized, coarse(memory.Unwritten)})
		}
		m.Args = append(m.Args, encodeArg(a, indexes[a.Memory]))
	}
	if r.State != nil {
		entries = append(entries, entry{stateEntry, r.State})
	}
	return m, entries
}

// coarse keeps a manifest within its limits. The unwritten bytes that it leaves out count as written.
func coarse(unwritten span.Set) span.Set {
	const maxSpans = 4096
	return unwritten[:min(len(unwritten), maxSpans)]
}

func encodeArg(a Arg, memory *int) savedArg {
	saved := savedArg{
		Kind: kindNames()[a.Kind], Size: a.Size, Value: a.Value, Memory: memory, Offset: a.Offset,
		Image: a.Image, Sampler: a.Sampler, ReadOnly: a.ReadOnly, WriteOnly: a.WriteOnly, Lead: a.Lead, Assumed: a.Assumed,
	}
	if a.Dump != nil {
		saved.Dump, saved.Hex = a.Dump.Type.String(), a.Dump.Hex
	}
	if a.Assumed != 0 {
		saved.Flag = a.spec.String()
	}
	return saved
}

// decode is the inverse of encode.
func (m manifest) decode(read func(name string, limit uint64) ([]byte, error)) (*Recording, error) {
	r := &Recording{Options: m.Options, Kernel: m.Kernel, Device: m.Device, Dims: len(m.Global), AssumedGlobal: m.AssumedGlobal, AssumedLocal: m.AssumedLocal}
	r.PointerSizes = PointerSizes{} // not nil, since a file may come from any device
	maps.Copy(r.PointerSizes, m.PointerSizes)
	copy(r.Global[:], m.Global)
	copy(r.Local[:], m.Local)
	copy(r.Offset[:], m.Offset)
	room := uint64(pp.MaxSourceBytes)
	for i, name := range m.Sources {
		text, err := read(sourceEntry(i), MaxSource)
		if err != nil {
			return nil, err
		}
		if uint64(len(text)) > room {
			return nil, fmt.Errorf("its sources add up to more than %s", byteCount(pp.MaxSourceBytes))
		}
		r.Files, room = append(r.Files, diag.NewFile(name, text)), room-uint64(len(text))
	}
	used := map[int]bool{}
	for _, saved := range m.Args {
		if saved.Memory != nil {
			used[*saved.Memory] = true
		}
	}
	memories := make([]*Memory, len(m.Memory))
	for i, saved := range m.Memory {
		memories[i] = &Memory{Size: saved.Size, Fill: saved.Fill, Uninitialized: saved.Uninitialized, Unwritten: saved.Unwritten}
		if saved.Fill == nil && used[i] {
			var err error
			if memories[i].Data, err = read(memoryEntry(i), saved.Size); err != nil {
				return nil, err
			}
		}
	}
	for i, saved := range m.Args {
		a, err := saved.decode(memories)
		if err != nil {
			return nil, fmt.Errorf("argument %d: %w", i, err)
		}
		r.Args = append(r.Args, a)
	}
	return r, r.validate()
}

func (s savedArg) decode(memories []*Memory) (Arg, error) {
	kind := slices.Index(kindNames(), s.Kind)
	a := Arg{
		Kind: Kind(kind), Size: s.Size, Value: s.Value, Offset: s.Offset, Image: s.Image, Sampler: s.Sampler,
		ReadOnly: s.ReadOnly, WriteOnly: s.WriteOnly, Lead: s.Lead, Assumed: s.Assumed,
	}
	if kind < 0 {
		return a, fmt.Errorf("its kind %.40q is unknown", s.Kind)
	}
	if s.Memory != nil {
		if *s.Memory < 0 || *s.Memory >= len(memories) {
			return a, errors.New("its memory is missing")
		}
		a.Memory = memories[*s.Memory]
	}
	if t := types.Lookup(s.Dump); t != nil {
		a.Dump = &Dump{Type: t.Kind, Hex: s.Hex}
	}
	if flag, ok := parseSpec(s.Flag); ok && !flag.isFile() {
		a.spec = flag
	}
	return a, nil
}
