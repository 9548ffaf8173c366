package launches

// Package explain follows a value within one launch, as far as its inputs. Here each input is looked up in the history,
// and the chain of the launch that stored it is hung under it. A NaN or an infinity is followed first, and to its end.

import (
	"bytes"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/clc/value"
	"github.com/cldbg/cldbg/history"
	"github.com/cldbg/cldbg/session/internal/explain"
	"github.com/cldbg/cldbg/session/internal/inspect"
)

const (
	maxCrossings = 8   // how many other values are followed into earlier launches
	maxFollowed  = 256 // the bytes of the largest value that is followed

	// Of the launches that only pass a NaN or an infinity on, this many are shown at each end.
	shownAtEnd = 4
)

// A node is a link with its causes.
type node struct {
	link   explain.Link
	causes []*node
}

// An input is a node whose value was in a launch's memory before it began.
type input struct {
	*node
	launch uint64
	arg    int
	offset int64
	value  value.Value
}

type inputKey struct {
	launch uint64
	arg    int
	offset int64
	size   int
}

type pursuit struct {
	*Set
	ctx       context.Context
	followed  map[inputKey]bool
	crossings int // how many more may be made
}

// Follow goes on with a chain of a launch where it ends at that launch's inputs, and gives each link its launch.
// run is the launch as the chain saw it, which the user may have changed, or nil.
func (s *Set) Follow(ctx context.Context, number uint64, run *inspect.Run, chain []explain.Link) ([]explain.Link, error) {
	opened, err := s.Open(ctx, number)
	if err != nil {
		return nil, err
	}
	roots, queue := s.treeOf(opened, chain)
	if run != nil {
		queue = slices.DeleteFunc(queue, func(in input) bool {
			where, ok := locate(run, in.arg, in.offset, in.value.Type)
			return !ok || !bytes.Equal(run.Layout.Input(where.Extents()[0]).Data, in.value.Bytes)
		})
	}
	p := &pursuit{Set: s, ctx: ctx, followed: map[inputKey]bool{}, crossings: math.MaxInt}
	if queue, err = p.followBad(queue); err != nil {
		return nil, err
	}
	for p.crossings = maxCrossings; len(queue) > 0; queue = queue[1:] {
		more, err := p.follow(queue[0])
		if err != nil {
			return nil, err
		}
		queue = append(queue, more...)
	}
	var links []explain.Link
	for _, root := range roots {
		links = root.flatten(links, root.link.Depth)
	}
	return links, nil
}

func (n *node) flatten(links []explain.Link, depth int) []explain.Link {
	n.link.Depth = depth
	links = append(links, n.link)
	for _, cause := range n.causes {
		links = cause.flatten(links, depth+1)
	}
	return links
}

// treeOf returns the shallowest links of a launch's chain with their causes, and the inputs that the program gave it.
func (s *Set) treeOf(opened Opened, chain []explain.Link) (roots []*node, inputs []input) {
	var path []*node
	for _, link := range chain {
		link.Moment.Launch = opened.Number
		n := &node{link: link}
		path = slices.DeleteFunc(path, func(above *node) bool { return above.link.Depth >= link.Depth })
		if len(path) == 0 {
			roots = append(roots, n)
		} else {
			parent := path[len(path)-1]
			parent.causes = append(parent.causes, n)
		}
		path = append(path, n)
		where := link.Input
		if where == nil || where.Type.Size() > maxFollowed || s.overrides(opened, where.Object.Arg) {
			continue
		}
		if link.Fold != explain.NotFolded {
			n.link.More = true
		} else if held, ok := locate(opened.Run, where.Object.Arg, where.Offset, where.Type); ok {
			data := opened.Run.Layout.Input(held.Extents()[0]).Data
			inputs = append(inputs, input{n, opened.Number, where.Object.Arg, where.Offset, value.New(where.Type, data)})
		}
	}
	return roots, inputs
}

// overrides reports whether --arg has replaced what the program gave an argument.
func (s *Set) overrides(opened Opened, arg int) bool {
	return slices.ContainsFunc(s.flagsOf(opened.Number).Args, func(flag string) bool {
		end := strings.IndexAny(flag+"=", "[=")
		return strings.TrimSpace(flag[:end]) == opened.Run.Launch.Args[arg].Param.Name
	})
}

// locate finds some bytes of an argument, unless the kernel does not use it.
func locate(run *inspect.Run, arg int, offset int64, t *types.Type) (inspect.Location, bool) {
	if arg < 0 || arg >= len(run.Launch.Args) {
		return inspect.Location{}, false
	}
	where := inspect.Location{Object: run.Runner.Table.Buffer(run.Launch.Args[arg].Param), Offset: offset, Type: t}
	return where, where.Object != nil && run.Layout.Inside(where.Extents()[0])
}

func (in input) isBad() bool {
	return inspect.AnyScalar(in.value, func(v value.Value) bool {
		return v.Type.Kind.IsFloat() && (math.IsNaN(v.Float()) || math.IsInf(v.Float(), 0))
	})
}

// followBad follows the first input that is a NaN or an infinity through however many launches, and returns the other inputs.
func (p *pursuit) followBad(inputs []input) (others []input, err error) {
	type hop struct {
		input
		others []input // of the launch that stored it
	}
	var hops []hop
	var skipped []uint64
	i := slices.IndexFunc(inputs, input.isBad)
	others = without(inputs, i)
	for i >= 0 {
		next := inputs[i]
		if inputs, err = p.follow(next); err != nil {
			return nil, err
		}
		i = slices.IndexFunc(inputs, input.isBad)
		hops = append(hops, hop{next, without(inputs, i)})
		if len(hops) > 2*shownAtEnd+1 {
			// The link that leads into the middle stands for all of it.
			gap, dropped := &hops[shownAtEnd], hops[shownAtEnd+1]
			skipped = append(skipped, dropped.launch)
			hops = slices.Delete(hops, shownAtEnd+1, shownAtEnd+2)
			gap.causes, gap.others = []*node{hops[shownAtEnd+1].node}, nil
			gap.link.Moment, gap.link.More = inspect.Moment{Launch: gap.launch}, false
			gap.link.Note = fmt.Sprintf("passed on by %d launches, from %d to %d", len(skipped)+1, hops[shownAtEnd+1].launch, skipped[0])
		}
	}
	// What the launch that made the value computed it from matters most.
	var deeper []input
	for _, h := range slices.Backward(hops) {
		deeper = append(deeper, h.others...)
	}
	return append(deeper, others...), nil
}

func without(inputs []input, i int) []input {
	if i < 0 {
		return inputs
	}
	return slices.Concat(inputs[:i], inputs[i+1:])
}

// follow explains an input, and returns the inputs that it came from in turn.
func (p *pursuit) follow(in input) ([]input, error) {
	key := inputKey{in.launch, in.arg, in.offset, len(in.value.Bytes)}
	if p.followed[key] {
		in.link.Note = "input of the launch, which another link explains"
		return nil, nil
	}
	p.followed[key] = true
	pieces := piecesOf(p.History, p.History.Launch(in.launch), in.arg, uint64(in.offset), len(in.value.Bytes))
	switch len(pieces) {
	case 0:
		return nil, nil
	case 1:
		return p.along(in, pieces[0].lineage)
	}
	in.link.Note = "input of the launch, set in parts"
	var parts []input
	for _, piece := range pieces {
		part := in.part(piece)
		in.causes, parts = append(in.causes, part.node), append(parts, part)
	}
	return parts, nil
}

// part returns a piece of an input: lanes or elements of it if the piece has whole ones, and else bytes.
func (in input) part(of piece) input {
	t := in.value.Type.Elem
	if t == nil || of.start%t.Size() != 0 || of.size%t.Size() != 0 {
		t = types.Scalar(types.UChar)
	}
	if count := of.size / t.Size(); count > 1 {
		t = types.ArrayOf(t, count)
	}
	held := value.New(t, in.value.Bytes[of.start:][:of.size])
	link := explain.Link{
		Name: fmt.Sprintf("bytes %d to %d", of.start, of.start+of.size-1), Value: inspect.Value{Text: held.String()},
		Moment: inspect.Moment{Launch: in.launch}, Input: &inspect.Location{Object: in.link.Input.Object, Offset: in.offset + int64(of.start), Type: t},
	}
	return input{&node{link: link}, in.launch, in.arg, link.Input.Offset, held}
}

// along goes through an input's lineage until it meets what made the value.
func (p *pursuit) along(in input, l lineage) ([]input, error) {
	r := route{caveat: in.link.Value.Note}
	for _, w := range l {
		r.pass(p.History, w)
		switch w.Kind {
		case history.Copy, history.Map, history.Unmap:
		case history.Run:
			if inputs, ended, err := p.cross(in, w, &r); ended || err != nil {
				return inputs, err
			}
		default:
			in.link.Note = r.describe(r.hostOrigin(w.Command))
			return nil, nil
		}
	}
	in.link.Note = r.describe("input of the launch")
	return nil, nil
}

// cross asks a launch whether it stored an input of a later one. ended says that the input's link is complete.
func (p *pursuit) cross(in input, w history.Writer, r *route) (inputs []input, ended bool, err error) {
	giveUp := func(reason string) ([]input, bool, error) {
		in.link.Note = r.describe(fmt.Sprintf("input of the launch; %s may have stored it, %s", w.Title(), reason))
		return nil, true, nil
	}
	switch {
	case w.Launch.File == "":
		return giveUp("but was not saved")
	case p.crossings == 0:
		in.link.More = true
		return giveUp("and unfolding this link finds out")
	}
	opened, err := p.Surveyed(p.ctx, w.Launch.Number)
	if err != nil && p.ctx.Err() == nil {
		return giveUp("but cannot be replayed: " + err.Error())
	} else if err != nil {
		return nil, false, err
	}
	where, used := locate(opened.Run, w.Arg, int64(w.Offset), in.value.Type)
	if !used {
		return nil, false, nil
	}
	chain, err := explain.WhyFinalAt(p.ctx, opened.Run, where)
	if err != nil || chain[0].Input != nil {
		return nil, false, err
	}
	left, err := opened.Run.Final(p.ctx, where.Extents()[0])
	if err != nil {
		return nil, false, err
	}
	same := value.New(where.Type, left.Data).Same(in.value)
	if !same && r.byHand() != "" {
		in.link.Note = r.describe("written by the host, " + r.byHand())
		return nil, true, nil
	}
	p.crossings--
	if w.Unordered {
		r.races = w.Command
	}
	// An earlier launch's indexes would bury the flow of data, and its links' names show them.
	roots, inputs := p.treeOf(opened, slices.DeleteFunc(chain, func(l explain.Link) bool {
		return l.Input == nil && (l.Fold == explain.FoldedAddress || l.Fold == explain.FoldedCounter)
	}))
	stored := roots[0]
	if !same {
		in.link.Note = r.describe(w.Title() + " stores there, but leaves another value when it is replayed")
		in.causes = roots
		return inputs, true, nil
	}
	// The value keeps the name that it has where it is read.
	stored.link.Name, stored.link.Value, stored.link.Note = in.link.Name, in.link.Value, r.describe(stored.link.Note)
	stored.link.Depth = in.link.Depth
	in.link, in.causes = stored.link, stored.causes
	return inputs, true, nil
}
