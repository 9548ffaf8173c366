package tui

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/cldbg/cldbg/session"
)

// An elementQuery is an element as the user names it: 130, 2,5 (x first, as work-items are), [5][2] or out[gid + 1].
type elementQuery struct {
	buffer int      // among the buffers
	axes   []string // expressions, fastest first
}

// parseElement reads a query. With no buffer's name, it is about the current one.
func parseElement(text string, buffers []session.Buffer, current int) (elementQuery, error) {
	q, text := elementQuery{buffer: current}, strings.TrimSpace(text)
	if text == "" {
		return q, errors.New("give an index, as in 130, or a column and a row, as in 2,5")
	}
	name := text
	if end := strings.IndexAny(text, "[("); end >= 0 {
		name = text[:end]
	}
	if i := slices.IndexFunc(buffers, func(b session.Buffer) bool { return b.Name == strings.TrimSpace(name) }); i >= 0 {
		q.buffer, text = i, text[len(name):]
		if buffers[i].Image {
			text = strings.TrimSuffix(strings.TrimPrefix(text, "("), ")")
		}
	}
	subscripts, depth, start := strings.HasPrefix(text, "["), 0, 0
	for i, c := range text {
		switch c {
		case '[', '(':
			depth++
		case ']', ')':
			depth--
		}
		switch {
		case subscripts && c == ']' && depth == 0:
			q.axes, start = slices.Insert(q.axes, 0, strings.TrimPrefix(strings.TrimSpace(text[start:i]), "[")), i+1
		case !subscripts && c == ',' && depth == 0:
			q.axes, start = append(q.axes, text[start:i]), i+1
		}
	}
	if rest := text[start:]; subscripts && rest != "" {
		return q, fmt.Errorf("%q is no subscript", rest)
	} else if rest != "" {
		q.axes = append(q.axes, rest)
	}
	return q, nil
}

// integer evaluates an index or a size in the selected frame.
func integer(ctx context.Context, s *session.Session, expr string) (int, error) {
	if n, err := strconv.Atoi(strings.TrimSpace(expr)); err == nil {
		return n, nil
	}
	v, err := s.Evaluate(ctx, s.View().Frame, expr, "d")
	if err != nil {
		return 0, err
	}
	n, err := strconv.Atoi(v.Text)
	if err != nil || !v.Type.Kind.IsInteger() {
		return 0, fmt.Errorf("%s is no known integer", strings.TrimSpace(expr))
	}
	return n, nil
}

// index returns the element at some coordinates, fastest first.
func (s shape) index(buffer session.Buffer, at []int) (int, error) {
	sizes := []int{buffer.Len}
	switch {
	case len(at) < 2:
	case s.flat():
		return 0, fmt.Errorf("%s has no rows; = gives it a width", buffer.Name)
	case len(at) == 2:
		sizes = []int{s.width, divideUp(buffer.Len, s.width)}
	case len(at) == 3 && s.height > 0:
		sizes = []int{s.width, s.height, divideUp(buffer.Len, s.width*s.height)}
	default:
		return 0, fmt.Errorf("%s does not have %d axes", buffer.Name, len(at))
	}
	index := 0
	for axis, n := range slices.Backward(at) {
		index = index*sizes[axis] + n
		if n < 0 || n >= sizes[axis] || index >= buffer.Len {
			return 0, fmt.Errorf("that is outside %s, which has %s elements", buffer.Name, joinSizes(sizes))
		}
	}
	return index, nil
}
