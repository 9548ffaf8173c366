package breaks

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/record"
	"github.com/cldbg/cldbg/replay"
	"github.com/cldbg/cldbg/session/internal/inspect"
)

// Locator finds the steps that locations stand for, and checks breakpoints' expressions there.
type Locator struct {
	run *inspect.Run
	ev  inspect.Evaluator
}

// NewLocator returns a locator for which "here" is the evaluator's position.
func NewLocator(ev inspect.Evaluator) Locator { return Locator{ev.Run, ev} }

// Site is the steps that a location stands for: one in each function that it names.
type Site struct {
	Points []*record.Point
	entry  bool // only as the first step of a call, although the step may be a loop's test
}

// Holds reports whether a state is at the site.
func (t *Site) Holds(at *replay.State) bool {
	return !at.Ended && slices.Contains(t.Points, at.Point()) && (!t.entry || at.Top().First)
}

// Locate reads a location. function is its name if it names one.
func (l Locator) Locate(location string) (pos diag.Pos, function string, err error) {
	pos = l.ev.Current().Point.Pos
	location = strings.TrimSpace(location)
	colon := strings.LastIndexByte(location, ':')
	if colon >= 0 {
		if pos.File, err = l.file(strings.Trim(location[:colon], `"' `)); err != nil {
			return pos, "", err
		}
		location = strings.TrimSpace(location[colon+1:])
	}
	if location == "" && colon < 0 {
		return pos, "", nil
	}
	if line, err := strconv.ParseInt(location, 10, 32); err == nil {
		if location[0] == '+' || location[0] == '-' {
			line = max(line+int64(pos.Line), 1)
		}
		if line < 1 || line > int64(len(pos.File.Lines())) {
			return pos, "", fmt.Errorf("no line %d in file %q", line, pos.File.Name)
		}
		return diag.Pos{File: pos.File, Line: int32(line)}, "", nil
	}
	for _, f := range l.run.Runner.Program.Unit.Funcs {
		if f.Name == location && (colon < 0 || f.Pos.File == pos.File) {
			return f.Pos, location, nil
		}
	}
	return pos, "", fmt.Errorf("function %q not defined", location)
}

// file finds a source file by its path, or by the end of its path.
func (l Locator) file(name string) (*diag.File, error) {
	files := l.run.Runner.Program.Unit.Files
	wanted, _ := filepath.Abs(name)
	i := slices.IndexFunc(files, func(f *diag.File) bool {
		path, _ := filepath.Abs(f.Name)
		return f.Name == name || path == wanted
	})
	if i < 0 {
		i = slices.IndexFunc(files, func(f *diag.File) bool {
			return strings.HasSuffix("/"+filepath.ToSlash(f.Name), "/"+filepath.ToSlash(name))
		})
	}
	if i < 0 {
		return nil, fmt.Errorf("no source file named %s", name)
	}
	return files[i], nil
}

// Resolve finds where a breakpoint stops. On a line with several steps that is the first where the condition has a meaning.
func (l Locator) Resolve(location, condition string) (Site, error) {
	if strings.TrimSpace(location) == "" {
		return Site{Points: []*record.Point{l.ev.Current().Point}}, nil
	}
	pos, function, err := l.Locate(location)
	if err != nil {
		return Site{}, err
	}
	if function != "" {
		return l.functionSite(function)
	}
	return l.lineSite(pos, condition)
}

func (l Locator) functionSite(name string) (Site, error) {
	points := firstInEachFunction(l.steps(func(p *record.Point) bool { return p.Func.Name == name }))
	if len(points) == 0 {
		return Site{}, l.notReached(name)
	}
	return Site{Points: points, entry: true}, nil
}

func (l Locator) notReached(function string) error {
	for _, f := range l.run.Runner.Table.Funcs {
		if f.Name == function && f.Err != nil {
			return fmt.Errorf("%s cannot be stepped: %w", function, f.Err)
		}
	}
	return fmt.Errorf("kernel %s never calls %s", l.run.Launch.Kernel.Name, function)
}

func (l Locator) lineSite(pos diag.Pos, condition string) (Site, error) {
	later := l.steps(func(p *record.Point) bool { return p.Pos.File == pos.File && p.Pos.Line >= pos.Line })
	line := int32(0)
	for _, p := range later {
		if line == 0 || p.Pos.Line < line {
			line = p.Pos.Line
		}
	}
	for _, f := range l.run.Runner.Program.Unit.Funcs {
		if line != pos.Line && spans(f, pos) && !slices.Contains(l.run.Runner.Table.Funcs, f) {
			return Site{}, l.notReached(f.Name)
		}
	}
	if line == 0 {
		return Site{}, fmt.Errorf("no statement of kernel %s is at or after line %d of %s", l.run.Launch.Kernel.Name, pos.Line, pos.File.Name)
	}
	onLine := slices.DeleteFunc(later, func(p *record.Point) bool { return p.Pos.Line != line })
	if line != pos.Line {
		if around := l.steps(func(p *record.Point) bool { return runsOver(p, pos) }); len(around) > 0 {
			onLine = around
		}
	}
	if condition != "" {
		meaningful := slices.DeleteFunc(slices.Clone(onLine), func(p *record.Point) bool {
			_, err := asCondition(l.ev.CheckForDevice(condition, p))
			return err != nil
		})
		if len(meaningful) > 0 {
			onLine = meaningful
		}
	}
	return Site{Points: firstInEachFunction(onLine)}, nil
}

// runsOver reports whether a step that begins on an earlier line has an expression on pos's line, or beyond.
func runsOver(p *record.Point, pos diag.Pos) (found bool) {
	if p.Pos.File != pos.File || p.Pos.Line >= pos.Line {
		return false
	}
	ir.Walk(p.Node, func(n ir.Node) bool {
		e, isExpr := n.(ir.Expr)
		found = found || isExpr && e.Pos().File == pos.File && e.Pos().Line >= pos.Line
		return !found && (isExpr || n == p.Node)
	})
	return found
}

func spans(f *ir.Func, pos diag.Pos) bool {
	return f.Body != nil && f.Pos.File == pos.File && f.Pos.Line <= pos.Line && pos.Line <= f.Body.End.Pos.Line
}

func (l Locator) steps(keep func(*record.Point) bool) (points []*record.Point) {
	for _, p := range l.run.Runner.Table.Points {
		if p.Kind == record.StepPoint && p.Func != nil && keep(p) {
			points = append(points, p)
		}
	}
	return points
}

func firstInEachFunction(points []*record.Point) []*record.Point {
	seen := map[*ir.Func]bool{}
	return slices.DeleteFunc(points, func(p *record.Point) bool {
		again := seen[p.Func]
		seen[p.Func] = true
		return again
	})
}

// Markers returns a breakpoint for each marker comment that the kernel reaches, in source order.
func (l Locator) Markers() (markers []Entry) {
	for _, point := range l.steps(func(p *record.Point) bool { return len(p.Markers) > 0 }) {
		for _, m := range point.Markers {
			markers = append(markers, Entry{
				Breakpoint: Breakpoint{Kind: MarkerBreak, MarkerPos: m.Pos, Name: m.Name},
				Site:       Site{Points: []*record.Point{point}},
			})
		}
	}
	slices.SortStableFunc(markers, func(a, b Entry) int {
		return cmp.Or(strings.Compare(a.MarkerPos.File.Name, b.MarkerPos.File.Name), cmp.Compare(a.MarkerPos.Line, b.MarkerPos.Line))
	})
	return markers
}
