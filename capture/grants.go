package capture

import (
	"errors"
	"slices"

	"github.com/cldbg/cldbg/launch"
)

// An exchange with the program takes longer than a small launch. So the answer about one may come with a grant: the layer
// makes the same copies for the next launches of that kernel on the same queue and memory, and does not ask. These copy
// all their inputs, whatever is known, so that no other command can make a grant wrong.

const (
	maxGrants     = 16 // as in the layer
	maxKernelArgs = 63 // likewise
	rangesBit     = 1 << maxKernelArgs

	maxGrantedInputs = 64 << 10 // bytes of one launch; more take longer to copy than to ask about
	maxGrantBytes    = 512 << 10
	maxGrantUses     = 256
)

var errWrongGrant = errors.New("its arguments changed while it was being enqueued")

// terms are what the layer is told of a grant.
type terms struct {
	uses  word // after this launch's; 0 if there is no grant
	place word
	mask  word // the arguments that must stay as they are, and rangesBit
}

// A grant is the memory for the copies of some launches.
type grant struct {
	orders []copyOrder
	parts  [][]block // by order, for each use that is left
}

// grants mirror the layer's.
type grants struct {
	places   [maxGrants]*grant
	next     word
	launches map[*kernel]word // since the last revocation
}

func (all *grants) revoke() {
	for i := range all.places {
		all.retire(word(i))
	}
	clear(all.launches)
}

func (all *grants) retire(place word) {
	if g := all.places[place]; g != nil {
		for _, parts := range g.parts {
			for i := range parts {
				parts[i].release()
			}
		}
	}
	all.places[place] = nil
}

// take returns the blocks of a grant's next use, by order.
func (all *grants) take(place word) (orders []copyOrder, blocks []*block) {
	g := all.places[place]
	for i, parts := range g.parts {
		blocks, g.parts[i] = append(blocks, &parts[0]), parts[1:]
	}
	if len(g.parts[0]) == 0 {
		all.places[place] = nil
	}
	return g.orders, blocks
}

// count notes a launch that could have a grant, and returns how many of its kernel there have been.
func (all *grants) count(k *kernel) word {
	if all.launches == nil {
		all.launches = map[*kernel]word{}
	}
	all.launches[k]++
	return all.launches[k]
}

// offer makes a grant of a launch's copies, of which that launch takes the first use.
func (all *grants) offer(t *thread, from *arena, c *copier, uses, mask word) (terms, error) {
	g := &grant{orders: slices.Clone(c.orders)}
	for _, o := range c.orders {
		b, err := from.allocate(t, uses*o.size)
		if err != nil {
			return terms{}, err
		}
		if o.size == flagSize {
			clear(b.data[:uses*flagSize])
		}
		g.parts = append(g.parts, b.split(o.size, uses))
	}
	place := all.vacate()
	all.places[place] = g
	c.granted, c.blocks = all.take(place)
	return terms{uses - 1, place, mask}, c.useGrant()
}

// vacate returns a place that is free, or has been made so.
func (all *grants) vacate() word {
	if free := slices.Index(all.places[:], nil); free >= 0 {
		return word(free)
	}
	all.next = (all.next + 1) % maxGrants
	all.retire(all.next)
	return all.next
}

// grantMask returns what must stay the same for a launch's copies to be right for another, and whether a grant is possible and pays.
func grantMask(p *pending) (mask word, ok bool) {
	var size word
	for _, r := range p.snapshot.regions {
		size += r.Len()
		if r.allocation.SVM {
			return 0, false
		}
	}
	for i, arg := range p.Recording.Args {
		switch {
		case arg.Kind == launch.Sampler || i == maxKernelArgs: // only the program's thread can ask about a sampler
			return 0, false
		case arg.Kind == launch.Local:
		case arg.Kind != launch.Value || p.trimmedBy != nil && p.trimmedBy.bounds(arg.Param):
			mask |= 1 << i
		}
	}
	if p.trimmedBy != nil {
		mask |= rangesBit
	}
	return mask, size <= maxGrantedInputs
}
