package capture

import (
	"errors"
	"path/filepath"
	"slices"

	"github.com/cldbg/cldbg/diag"
)

var (
	errBinary  = errors.New("its program was made from a binary that cldbg has not seen being built; empty the program's cache of binaries once")
	errSPIRV   = errors.New("its program was made from SPIR-V, which has no source")
	errBuiltIn = errors.New("it is built into the device, or another process built it")
)

// builds are the sources of one process's programs.
type builds struct {
	folder   string // cldbg's own
	programs map[word]*build
	textual  map[word]bool     // the program was made from source
	begun    map[word]building // by the call's id
}

// building is what must be undone after a call that builds.
type building struct {
	earlier *build
	options word // from malloc, or 0
}

func newBuilds(folder string) *builds {
	return &builds{folder: folder, programs: map[word]*build{}, textual: map[word]bool{}, begun: map[word]building{}}
}

func (all *builds) of(program word) *build {
	if b := all.programs[program]; b != nil {
		return b
	}
	return &build{err: errBuiltIn}
}

// note follows a call that makes a program, or asks for its binaries.
func (all *builds) note(r *report) {
	made := func(b *build) { all.programs[r.result], all.textual[r.result] = b, r.slot == createProgramWithSource }
	t := r.thread
	switch r.slot {
	case createProgramWithSource, createProgramWithBuiltIns:
		made(nil)
	case createProgramWithIL:
		made(&build{err: errSPIRV})
	case createProgramWithBinary:
		const sizes, binaries = 3, 4
		made(recall(t.peek(t.peekWords(r.args[binaries], 1)[0], t.peekWords(r.args[sizes], 1)[0]), t.workingDir()))
	case linkProgram:
		const count, list = 4, 5
		var inputs []*build
		for _, handle := range t.peekWords(r.args[list], r.args[count]) {
			inputs = append(inputs, all.of(handle))
		}
		made(linked(inputs))
	case getProgramInfo:
		const binarySizes, value = 0x1165, 3
		sizes := wordsOf(t.infoBytes(getProgramInfo, r.args[0], binarySizes))
		for i, address := range t.peekWords(r.args[value], word(len(sizes))) {
			if address != 0 && sizes[i] != 0 {
				all.of(r.args[0]).remember(t.peek(address, sizes[i]))
			}
		}
	}
}

// begin notes the source of a clBuildProgram or clCompileProgram call. A callback may use it before the call returns.
func (all *builds) begin(r *report, reply *answer) {
	const program, options, headerCount, headers, headerNames, programSource = 0, 3, 4, 5, 6, 0x1164
	t, handle := r.thread, r.args[program]
	undo := building{earlier: all.programs[handle]}
	if all.textual[handle] {
		text, given := cacheTag.ReplaceAllString(t.infoText(getProgramInfo, handle, programSource), ""), t.peekText(r.args[options])
		b := &build{main: diag.NewFile(madeUpName(text), []byte(text)), headers: map[string][]byte{}, options: splitOptions(given)}
		b.folder = t.workingDir()
		b.workingDir = b.folder
		if r.slot == compileProgram {
			names := t.peekWords(r.args[headerNames], r.args[headerCount])
			for i, header := range slices.Backward(t.peekWords(r.args[headers], r.args[headerCount])) {
				b.headers[filepath.Clean(t.peekText(names[i]))] = []byte(t.infoText(getProgramInfo, header, programSource))
			}
		}
		if more := b.scan(all.folder); more != "" {
			undo.options = t.give([]byte(given + more + "\x00"))
			reply.args[options] = undo.options
		}
		all.programs[handle] = b
	}
	all.begun[r.id] = undo
}

// end follows the same call once it has returned. If the driver refused it, the program is as it was.
func (all *builds) end(r *report) {
	undo := all.begun[r.id]
	delete(all.begun, r.id)
	if undo.options != 0 {
		r.thread.invoke(r.thread.free, nil, undo.options)
	}
	if r.status != 0 {
		all.programs[r.args[0]] = undo.earlier
	}
}
