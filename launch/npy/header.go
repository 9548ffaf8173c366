package npy

import (
	"errors"
	"math/bits"
	"strconv"
	"strings"
)

const (
	magic      = "\x93NUMPY"
	maxNesting = 32
	maxAxes    = 64
)

var errHeader = errors.New("the .npy header is damaged")

// literal reads the Python literals that headers are made of. Tuples and lists
// become []any, and so does a dictionary, as keys and values in turn.
type literal struct{ rest string }

func (l *literal) value(depth int) (any, error) {
	l.rest = strings.TrimSpace(l.rest)
	if l.rest == "" || depth > maxNesting {
		return nil, errHeader
	}
	first := l.rest[:1]
	if bracket := strings.Index("([{", first); bracket >= 0 {
		l.rest = l.rest[1:]
		return l.sequence(")]}"[bracket:bracket+1], depth)
	}
	if first == "'" || first == `"` {
		text, rest, closed := strings.Cut(l.rest[1:], first)
		if !closed {
			return nil, errHeader
		}
		l.rest = rest
		return text, nil
	}
	end := strings.IndexAny(l.rest, ",)]} ")
	if end < 0 {
		return nil, errHeader
	}
	word := l.rest[:end]
	l.rest = l.rest[end:]
	if word == "True" || word == "False" {
		return word == "True", nil
	}
	n, err := strconv.ParseUint(strings.TrimSuffix(word, "L"), 10, 63)
	if err != nil {
		return nil, errHeader
	}
	return n, nil
}

func (l *literal) sequence(closer string, depth int) (any, error) {
	items := []any{}
	for {
		var closed bool
		l.rest, closed = strings.CutPrefix(strings.TrimLeft(l.rest, " ,:"), closer)
		if closed {
			return items, nil
		}
		item, err := l.value(depth + 1)
		if err != nil {
			return nil, err
		}
		items = append(items, item)
	}
}

func parseHeader(text string) (map[string]any, error) {
	value, err := (&literal{text}).value(0)
	items, _ := value.([]any)
	header := map[string]any{}
	for i := 0; i+1 < len(items); i += 2 {
		key, _ := items[i].(string)
		header[key] = items[i+1]
	}
	return header, err
}

// parseShape returns a tuple's sizes and their product.
func parseShape(value any) (shape []uint64, count uint64, err error) {
	items, ok := value.([]any)
	if !ok || len(items) > maxAxes {
		return nil, 0, errHeader
	}
	count = 1
	for _, item := range items {
		size, ok := item.(uint64)
		var overflow uint64
		overflow, count = bits.Mul64(count, size)
		if !ok || overflow != 0 {
			return nil, 0, errHeader
		}
		shape = append(shape, size)
	}
	return shape, count, nil
}

func formatShape(shape []uint64) string {
	sizes := make([]string, len(shape))
	for i, size := range shape {
		sizes[i] = strconv.FormatUint(size, 10)
	}
	if len(shape) == 1 {
		return "(" + sizes[0] + ",)"
	}
	return "(" + strings.Join(sizes, ", ") + ")"
}
