package history

import (
	"cmp"
	"fmt"
	"iter"
	"slices"

	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/launch/span"
)

// A Program is a whole history.
type Program struct {
	Words    []string   // its command line
	Commands []*Command // by Index
	Folder   string     // where its launches are saved

	creations map[int]*Command // by allocation
	launches  map[uint64]*Command
	sources   [][]*diag.File // of the recordings read so far
}

// Add appends a command, and gives it its Index.
func (p *Program) Add(c *Command) {
	if p.creations == nil {
		p.creations, p.launches = map[int]*Command{}, map[uint64]*Command{}
	}
	if c.Index != len(p.Commands) { // capture, which gives the same, may still be reading it
		c.Index = len(p.Commands)
	}
	p.Commands = append(p.Commands, c)
	if c.Created != nil {
		p.creations[c.Created.ID] = c
	}
	if c.Launch != nil {
		p.launches[c.Launch.Number] = c
	}
}

// Launch returns the command of a launch by its number, or nil.
func (p *Program) Launch(number uint64) *Command { return p.launches[number] }

// Launches returns the commands that are launches, by their numbers.
func (p *Program) Launches() []*Command {
	all := slices.DeleteFunc(slices.Clone(p.Commands), func(c *Command) bool { return c.Launch == nil })
	slices.SortFunc(all, func(a, b *Command) int { return cmp.Compare(a.Launch.Number, b.Launch.Number) })
	return all
}

// Creation returns the command that made an allocation, or nil for host memory.
func (p *Program) Creation(allocation int) *Command { return p.creations[allocation] }

// A Byte is one byte of an allocation.
type Byte struct {
	Allocation int
	Offset     uint64
}

// Locate returns where a byte of one of the launch's arguments lies.
func (l *Launch) Locate(arg int, offset uint64) (Byte, bool) {
	for _, b := range l.Args {
		if b.Arg == arg && offset < b.Len() {
			return Byte{b.Allocation, b.At(offset)}, true
		}
	}
	return Byte{}, false
}

// number returns which of the region's bytes b is.
func (r *Region) number(b Byte) (uint64, bool) {
	if r == nil || r.Allocation != b.Allocation {
		return 0, false
	}
	found := r.Numbers(span.Of(b.Offset, 1))
	return found.Hull().Start, len(found) > 0
}

// A Writer is a command that may have given a byte its value.
type Writer struct {
	*Command
	Arg    int    // of a launch: the argument through which it may have written the byte
	Offset uint64 // of the byte in that argument, or else in To
	Source Byte   // of a Copy or a Write: where the byte came from

	// Unordered says that nothing makes it end before the command that was asked about starts.
	Unordered bool
}

// Writers yields the commands before another that may have written a byte, latest first. Only running a launch
// tells whether it did, and only the host knows whether it used a Map or an Unmap. Any other command ends the list.
// If that is a Create without a To, nothing else wrote the byte.
func (p *Program) Writers(b Byte, before *Command) iter.Seq[Writer] {
	return func(yield func(Writer) bool) {
		for _, c := range slices.Backward(p.Commands[:before.Index]) {
			for _, w := range c.writers(b) {
				w.Unordered = !before.Order.Follows(c.Order.Stamp)
				if !yield(w) || c.Kind != Run && c.Kind != Map && c.Kind != Unmap {
					return
				}
			}
		}
	}
}

func (c *Command) writers(b Byte) (found []Writer) {
	if c.Failed {
		return nil
	}
	if c.Launch != nil {
		for _, arg := range c.Launch.Args {
			if i, ok := arg.number(b); ok && arg.MayWrite.Overlaps(span.Span{Start: i, End: i + 1}) {
				found = append(found, Writer{Command: c, Arg: arg.Arg, Offset: i})
			}
		}
		return found
	}
	i, written := c.To.number(b)
	switch {
	case written && c.From != nil && c.Kind != Map:
		return []Writer{{Command: c, Offset: i, Source: Byte{c.From.Allocation, c.From.At(i)}}}
	case written || c.Created != nil && c.Created.ID == b.Allocation:
		return []Writer{{Command: c, Offset: i}}
	}
	return nil
}

// Describe says in a few words what a command works on, as in "bytes 0 to 255 of buffer 2, from the host".
func (p *Program) Describe(c *Command) string {
	name := func(r *Region) string {
		if made := p.Creation(r.Allocation); made != nil {
			return fmt.Sprintf("%s of %s", r.Set(), made.Created)
		}
		return "the host"
	}
	switch {
	case c.Launch != nil:
		return c.Launch.Detail
	case c.Failed:
		return "failed"
	case c.Created != nil && c.To == nil:
		return fmt.Sprintf("%s, of %d bytes, without contents", c.Created, c.Created.Size)
	case c.Created != nil:
		return fmt.Sprintf("%s, of %d bytes, from the host", c.Created, c.Created.Size)
	case c.From != nil && c.To != nil && c.Kind != Map:
		return fmt.Sprintf("from %s to %s", name(c.From), name(c.To))
	case c.From != nil || c.To != nil:
		return name(cmp.Or(c.To, c.From))
	}
	return ""
}
