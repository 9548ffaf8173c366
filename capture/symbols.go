package capture

import (
	"cmp"
	"debug/dwarf"
	"debug/elf"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/cldbg/cldbg/history"
)

// maxFrames is how much of a stack a site shows.
const maxFrames = 3

var pythonPackage = regexp.MustCompile(`^.*/(site|dist)-packages/[^/]+/`)

// A symbolizer turns the return addresses of one process into sites.
type symbolizer struct {
	pid      word
	layer    string // its path
	code     []codeRange
	packages []string // see Entry.Packages
	modules  map[string]*module
	sites    map[[stackDepth]word]history.Site
}

// A codeRange is a line of /proc/PID/maps.
type codeRange struct {
	start, end, offset word
	path               string
}

func (s *symbolizer) site(stack [stackDepth]word) history.Site {
	site, known := s.sites[stack]
	if known || stack[0] == 0 {
		return site
	}
	for _, address := range stack {
		if address == 0 || len(site) == maxFrames {
			break
		}
		in := s.find(address)
		name := filepath.Base(in.path)
		if in.path == "" || strings.HasPrefix(name, "libc.so") {
			break
		}
		if name == filepath.Base(s.layer) || strings.HasPrefix(name, "libOpenCL.") {
			continue
		}
		if s.modules[in.path] == nil {
			s.modules[in.path] = openModule(in.path)
		}
		frame := s.modules[in.path].frame(address - 1 - in.start + in.offset) // within the call, not after it
		// Of a library with neither names nor lines, one address is enough.
		if last := len(site) - 1; last >= 0 && site[last].Module == frame.Module && frame.Function == "" && frame.File == "" {
			continue
		}
		if len(site) > 0 || !strings.HasSuffix(filepath.Dir(frame.File), "/CL") { // the C++ bindings
			site = append(site, frame)
		}
	}
	s.sites[stack] = site
	return site
}

func (s *symbolizer) find(address word) codeRange {
	holds := func(r codeRange) bool { return r.start <= address && address < r.end }
	if !slices.ContainsFunc(s.code, holds) {
		s.readMaps()
	}
	if i := slices.IndexFunc(s.code, holds); i >= 0 {
		return s.code[i]
	}
	return codeRange{}
}

func (s *symbolizer) readMaps() {
	text, err := os.ReadFile(fmt.Sprintf("/proc/%d/maps", s.pid))
	if err != nil {
		return // sites then lack what was loaded since
	}
	s.code = nil
	for line := range strings.Lines(string(text)) { // START-END r-xp OFFSET DEVICE INODE PATH
		var r codeRange
		var permissions string
		if _, err := fmt.Sscanf(line, "%x-%x %s %x", &r.start, &r.end, &permissions, &r.offset); err == nil && strings.Contains(permissions, "x") {
			if i := strings.IndexByte(line, '/'); i >= 0 {
				r.path = strings.TrimSpace(line[i:])
			}
			s.code = append(s.code, r)
			if folder := pythonPackage.FindString(r.path); folder != "" && !slices.Contains(s.packages, folder) {
				s.packages = append(slices.Clip(s.packages), folder)
			}
		}
	}
}

// A module is an executable or a library. All but its path may be missing.
type module struct {
	path      string
	segments  []elf.ProgHeader
	functions []elf.Symbol // by address
	debug     *dwarf.Data
}

func openModule(path string) *module {
	m := &module{path: path}
	file, err := elf.Open(path)
	if err != nil {
		return m
	}
	defer func() { _ = file.Close() }()
	for _, p := range file.Progs {
		if p.Type == elf.PT_LOAD {
			m.segments = append(m.segments, p.ProgHeader)
		}
	}
	symbols, err := file.Symbols()
	if err != nil {
		symbols, _ = file.DynamicSymbols() // a stripped file may have these
	}
	m.functions = slices.DeleteFunc(symbols, func(s elf.Symbol) bool { return elf.ST_TYPE(s.Info) != elf.STT_FUNC || s.Size == 0 })
	slices.SortFunc(m.functions, func(a, b elf.Symbol) int { return cmp.Compare(a.Value, b.Value) })
	m.debug, _ = file.DWARF() // most have none
	return m
}

// frame describes the code at an offset in the file.
func (m *module) frame(offset word) history.Frame {
	f := history.Frame{Module: m.path, Address: offset}
	for _, s := range m.segments {
		if s.Off <= offset && offset < s.Off+s.Filesz {
			f.Address = offset - s.Off + s.Vaddr
		}
	}
	after, _ := slices.BinarySearchFunc(m.functions, f.Address+1, func(s elf.Symbol, a word) int { return cmp.Compare(s.Value, a) })
	if after > 0 && f.Address < m.functions[after-1].Value+m.functions[after-1].Size {
		f.Function = m.functions[after-1].Name
	}
	f.File, f.Line = m.line(f.Address)
	if f.File != "" && strings.HasPrefix(f.Function, "_Z") {
		f.Function = "" // a line says more than a mangled name
	}
	return f
}

func (m *module) line(address word) (file string, line int) {
	if m.debug == nil {
		return "", 0
	}
	unit, err := m.debug.Reader().SeekPC(address)
	if err != nil {
		return "", 0
	}
	lines, _ := m.debug.LineReader(unit) // nil if there are none
	// LineReader.SeekPC misses code whose sequences are out of order, as main's is when it is optimised.
	var last, entry dwarf.LineEntry
	for lines != nil && lines.Next(&entry) == nil {
		if last.File != nil && !last.EndSequence && last.Address <= address && address < entry.Address {
			folder, _ := unit.Val(dwarf.AttrCompDir).(string)
			return within(folder, last.File.Name), last.Line
		}
		last = entry
	}
	return "", 0
}
