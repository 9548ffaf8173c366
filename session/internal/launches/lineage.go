package launches

// What the history alone tells of where some bytes of a launch's input came from.

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cldbg/cldbg/history"
)

// A lineage is the commands that may have brought a byte to a launch, latest first, with copies followed to their source.
// It ends with one that surely made the byte, with a launch that cannot be asked, or with the history.
type lineage []history.Writer

func lineageOf(p *history.Program, b history.Byte, before *history.Command) (found lineage) {
	for copied := true; copied; {
		copied = false
		for w := range p.Writers(b, before) {
			found = append(found, w)
			if w.Kind == history.Run && w.Launch.File == "" {
				return found
			}
			if w.Kind == history.Copy {
				b, before, copied = w.Source, w.Command, true
			}
		}
	}
	return found
}

// continues reports whether next is the lineage of the byte that lies at a distance after this one's, all the way.
func (l lineage) continues(next lineage, distance uint64) bool {
	return slices.EqualFunc(l, next, func(a, b history.Writer) bool {
		return a.Command == b.Command && a.Arg == b.Arg && (a.Kind != history.Run || a.Offset+distance == b.Offset)
	})
}

// A piece is some bytes in a row of one value, which came the same way.
type piece struct {
	start, size int
	lineage     lineage
}

// piecesOf divides some bytes of a launch's argument by their lineage. It returns nil if the history does not know the argument.
func piecesOf(p *history.Program, c *history.Command, arg int, offset uint64, size int) (pieces []piece) {
	for i := range size {
		b, ok := c.Launch.Locate(arg, offset+uint64(i))
		if !ok {
			return nil
		}
		l := lineageOf(p, b, c)
		if last := len(pieces) - 1; last >= 0 && pieces[last].lineage.continues(l, uint64(pieces[last].size)) {
			pieces[last].size++
		} else {
			pieces = append(pieces, piece{i, 1, l})
		}
	}
	return pieces
}

// A route is what a value has been found to pass through, on the way back from a launch.
type route struct {
	caveat  string // of the value as its reader saw it
	copies  []string
	mapping *history.Command // the latest through which the host may have written it
	exposed bool             // it lay in memory that the host can write with no command
	races   *history.Command // a writer that is not ordered before its reader
}

func (r *route) pass(p *history.Program, w history.Writer) {
	allocation := 0
	switch {
	case w.Launch != nil:
		b, _ := w.Launch.Locate(w.Arg, w.Offset)
		allocation = b.Allocation
	case w.Created != nil:
		allocation = w.Created.ID
	case w.To != nil:
		allocation = w.To.Allocation
	}
	if made := p.Creation(allocation); made != nil && made.Created.Exposed {
		r.exposed = true
	}
	switch {
	case w.Kind == history.Copy:
		r.copies = append(r.copies, hostCall(w.Command))
	case w.Kind == history.Unmap && r.mapping == nil && w.Ends < w.Index && w.Ends >= 0:
		r.mapping = p.Commands[w.Ends]
	case w.Kind == history.Map && r.mapping == nil:
		r.mapping = w.Command
	}
	if w.Unordered && w.Kind != history.Run && w.Kind != history.Create && r.races == nil {
		r.races = w.Command
	}
}

// byHand says how the host can have written the value without a transfer, or returns "".
func (r *route) byHand() string {
	switch {
	case r.mapping != nil:
		return "through the mapping of " + hostCall(r.mapping)
	case r.exposed:
		return "directly, in memory that it shares with the device"
	}
	return ""
}

// maxCopiesNamed bounds the copies that one note names.
const maxCopiesNamed = 4

// describe says where the value came from, which may be "", and how it came.
func (r *route) describe(origin string) string {
	parts := []string{origin}
	if named := r.copies[:min(len(r.copies), maxCopiesNamed)]; len(named) > 0 {
		named = slices.Clone(named)
		slices.Reverse(named)
		earlier := ""
		if len(named) < len(r.copies) {
			earlier = fmt.Sprintf("%d earlier commands, then ", len(r.copies)-len(named))
		}
		parts = append(parts, "copied by "+earlier+strings.Join(named, ", then "))
	}
	if r.races != nil {
		parts = append(parts, "nothing makes "+r.races.Title()+" end before it is read")
	}
	return strings.Join(slices.DeleteFunc(append(parts, r.caveat), func(part string) bool { return part == "" }), "; ")
}

// hostOrigin words a write, a fill or a creation.
func (r *route) hostOrigin(c *history.Command) string {
	unwritten := c.Kind == history.Create && c.To == nil
	switch {
	case unwritten && r.byHand() != "":
		return "written by the host, if at all, " + r.byHand()
	case unwritten:
		return fmt.Sprintf("never written since %s made %s", hostCall(c), c.Created)
	case r.byHand() != "":
		return fmt.Sprintf("written by the host: %s, or else by %s", r.byHand(), hostCall(c))
	}
	return "written by the host: " + hostCall(c)
}

func hostCall(c *history.Command) string {
	if len(c.Site) == 0 {
		return c.Call
	}
	return c.Call + " in " + c.Site.Brief()
}
