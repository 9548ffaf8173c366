package profile

import (
	"fmt"
	"path/filepath"
	"slices"
	"sort"
	"strings"

	"github.com/cldbg/cldbg/diag"
)

// LCOV returns a profile's coverage as a tracefile, in the format that geninfo(1) describes.
func LCOV(p *Profile) (string, error) {
	var b strings.Builder
	for rest := p.Lines; len(rest) > 0; {
		file := rest[0].Pos.File
		end := slices.IndexFunc(rest, func(l Line) bool { return l.Pos.File != file })
		if end < 0 {
			end = len(rest)
		}
		path, err := filepath.Abs(file.Name)
		if err != nil {
			return "", err
		}
		fmt.Fprintf(&b, "TN:\nSF:%s\n", path)
		writeFuncs(&b, file, p.Funcs)
		writeBranches(&b, rest[:end], p.Branches)
		var lines hits
		for _, l := range rest[:end] {
			lines.add(l.Executions)
			fmt.Fprintf(&b, "DA:%d,%d\n", l.Pos.Line, l.Executions)
		}
		fmt.Fprintf(&b, "LF:%d\nLH:%d\nend_of_record\n", lines.found, lines.hit)
		rest = rest[end:]
	}
	return b.String(), nil
}

// hits counts things, and those of them that ran.
type hits struct{ found, hit int }

func (h *hits) add(count uint64) {
	h.found++
	if count > 0 {
		h.hit++
	}
}

func writeFuncs(b *strings.Builder, file *diag.File, all []Func) {
	var funcs hits
	for _, f := range all {
		if f.Pos.File == file {
			funcs.add(f.Calls)
			fmt.Fprintf(b, "FN:%d,%s\nFNDA:%d,%[2]s\n", f.Pos.Line, f.Name, f.Calls)
		}
	}
	fmt.Fprintf(b, "FNF:%d\nFNH:%d\n", funcs.found, funcs.hit)
}

// writeBranches puts each test of one file at its statement's line, since only that has a count.
func writeBranches(b *strings.Builder, lines []Line, all []Branch) {
	var arms hits
	blocks := map[int32]int{}
	for _, branch := range all {
		after := sort.Search(len(lines), func(i int) bool { return lines[i].Pos.Line > branch.Pos.Line })
		if branch.Pos.File != lines[0].Pos.File || after == 0 {
			continue
		}
		line := lines[after-1].Pos.Line
		for arm, count := range []uint64{branch.Taken, branch.NotTaken} {
			arms.add(count)
			taken := fmt.Sprint(count)
			if branch.Taken+branch.NotTaken == 0 {
				taken = "-"
			}
			fmt.Fprintf(b, "BRDA:%d,%d,%d,%s\n", line, blocks[line], arm, taken)
		}
		blocks[line]++
	}
	fmt.Fprintf(b, "BRF:%d\nBRH:%d\n", arms.found, arms.hit)
}
