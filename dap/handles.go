package dap

import "fmt"

// handles gives things the small positive numbers that the protocol names them by.
type handles[T comparable] struct {
	list []T
	ids  map[T]int
}

func (h *handles[T]) id(thing T) int {
	if h.ids == nil {
		h.ids = map[T]int{}
	}
	if h.ids[thing] == 0 {
		h.list = append(h.list, thing)
		h.ids[thing] = len(h.list)
	}
	return h.ids[thing]
}

func (h *handles[T]) get(what string, id int) (thing T, err error) {
	if id < 1 || id > len(h.list) {
		return thing, fmt.Errorf("there is no %s %d", what, id)
	}
	return h.list[id-1], nil
}
