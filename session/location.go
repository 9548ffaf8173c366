package session

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/record"
	"github.com/cldbg/cldbg/replay"
)

// site is the steps that a location stands for: one in each function that it names.
type site struct {
	points []*record.Point
	entry  bool // only as the first step of a call, although the step may be a loop's test
}

func (t *site) holds(at *replay.State) bool {
	return !at.Ended && slices.Contains(t.points, at.Point()) && (!t.entry || at.Top().First)
}

// Locate finds LINE, FILE:LINE or FUNCTION in the source, for list. The line need not hold a statement.
func (s *Session) Locate(location string) (diag.Pos, error) {
	return look(context.Background(), s, func() (diag.Pos, error) {
		pos, _, err := s.locate(location)
		return pos, err
	})
}

// Statement returns where a breakpoint at a location would stop, and in which function.
func (s *Session) Statement(location string) (pos diag.Pos, function string, err error) {
	found, err := look(context.Background(), s, func() (site, error) { return s.resolve(location, "") })
	if err != nil {
		return pos, "", err
	}
	return found.points[0].Pos, found.points[0].Func.Name, nil
}

// locate reads a location. function is its name if it names one.
func (s *Session) locate(location string) (pos diag.Pos, function string, err error) {
	pos = s.current().Point.Pos
	location = strings.TrimSpace(location)
	colon := strings.LastIndexByte(location, ':')
	if colon >= 0 {
		if pos.File, err = s.file(strings.Trim(location[:colon], `"' `)); err != nil {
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
	for _, f := range s.run.runner.Program.Unit.Funcs {
		if f.Name == location && (colon < 0 || f.Pos.File == pos.File) {
			return f.Pos, location, nil
		}
	}
	return pos, "", fmt.Errorf("function %q not defined", location)
}

// file finds a source file by its path, or by the end of its path.
func (s *Session) file(name string) (*diag.File, error) {
	files := s.run.runner.Program.Unit.Files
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

// resolve finds where a breakpoint stops. On a line with several steps that is the first where the condition has a meaning.
func (s *Session) resolve(location, condition string) (site, error) {
	if strings.TrimSpace(location) == "" {
		return site{points: []*record.Point{s.current().Point}}, nil
	}
	pos, function, err := s.locate(location)
	if err != nil {
		return site{}, err
	}
	if function != "" {
		return s.functionSite(function)
	}
	return s.lineSite(pos, condition)
}

func (s *Session) functionSite(name string) (site, error) {
	points := firstInEachFunction(s.steps(func(p *record.Point) bool { return p.Func.Name == name }))
	if len(points) == 0 {
		return site{}, s.notReached(name)
	}
	return site{points: points, entry: true}, nil
}

func (s *Session) notReached(function string) error {
	for _, f := range s.run.runner.Table.Funcs {
		if f.Name == function && f.Err != nil {
			return fmt.Errorf("%s cannot be stepped: %w", function, f.Err)
		}
	}
	return fmt.Errorf("kernel %s never calls %s", s.run.launch.Kernel.Name, function)
}

func (s *Session) lineSite(pos diag.Pos, condition string) (site, error) {
	later := s.steps(func(p *record.Point) bool { return p.Pos.File == pos.File && p.Pos.Line >= pos.Line })
	line := int32(0)
	for _, p := range later {
		if line == 0 || p.Pos.Line < line {
			line = p.Pos.Line
		}
	}
	for _, f := range s.run.runner.Program.Unit.Funcs {
		if line != pos.Line && spans(f, pos) && !slices.Contains(s.run.runner.Table.Funcs, f) {
			return site{}, s.notReached(f.Name)
		}
	}
	if line == 0 {
		return site{}, fmt.Errorf("no statement of kernel %s is at or after line %d of %s", s.run.launch.Kernel.Name, pos.Line, pos.File.Name)
	}
	onLine := slices.DeleteFunc(later, func(p *record.Point) bool { return p.Pos.Line != line })
	if line != pos.Line {
		if around := s.steps(func(p *record.Point) bool { return runsOver(p, pos) }); len(around) > 0 {
			onLine = around
		}
	}
	if condition != "" {
		meaningful := slices.DeleteFunc(slices.Clone(onLine), func(p *record.Point) bool {
			_, err := asCondition(s.checkForDevice(condition, p))
			return err != nil
		})
		if len(meaningful) > 0 {
			onLine = meaningful
		}
	}
	return site{points: firstInEachFunction(onLine)}, nil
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

func (s *Session) steps(keep func(*record.Point) bool) (points []*record.Point) {
	for _, p := range s.run.runner.Table.Points {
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
