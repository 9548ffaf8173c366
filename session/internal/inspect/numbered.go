package inspect

import (
	"fmt"
	"slices"
)

// EachNumbered changes the entries with these numbers, or all if there is none, and keeps those for which f returns true.
func EachNumbered[T any](all []T, ids []int, noun string, number func(T) int, f func(*T) (keep bool)) (kept []T, err error) {
	for _, id := range ids {
		if !slices.ContainsFunc(all, func(entry T) bool { return number(entry) == id }) {
			return all, fmt.Errorf("no %s number %d", noun, id)
		}
	}
	for _, entry := range all {
		if len(ids) > 0 && !slices.Contains(ids, number(entry)) || f(&entry) {
			kept = append(kept, entry)
		}
	}
	return kept, nil
}
