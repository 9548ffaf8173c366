// Package guards finds the work-items of a launch that a kernel's opening guards turn away: those that
// return early, or skip a body wrapped in an if. It follows each one on the host, only until it begins to
// work, so it needs no device.
package guards

import (
	"io"
	"math"

	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/diag"
)

// Launch is what a work-item can see of its launch.
type Launch struct {
	Dims                  int
	Global, Local, Offset [3]uint64
	WorkItem              func(linear uint64) diag.WorkItem
	Args                  []Arg
}

// Arg is the argument of one parameter.
type Arg struct {
	Contents io.ReaderAt // of a value or a buffer; else nil
	Null     bool
	Axes     []uint64 // of an image
}

// Census says what became of some work-items.
type Census struct {
	Followed  uint64
	Idle      uint64 // certainly turned away
	Undecided uint64 // the host cannot tell
	Strayed   uint64 // those of Undecided whose guards read outside a buffer
	Rounded   bool   // some idle one used a function that the device may round otherwise
	Blind     bool   // some idle one read what the host does not know, such as a pixel

	Tests uint64    // the conditions that the idle ones evaluated, which measures how far they came
	Steps uint64    // the expressions evaluated in all, which measures the cost
	Reach [3]uint64 // the smallest range that holds all but the idle ones
	Guard diag.Pos  // the condition that turned most away

	// What the idle ones looked at, in order.
	Reads []Read
	Code  []ir.Node
}

// Read is an access to part of an argument.
type Read struct {
	Arg          int
	Offset, Size int
}

// maxReads bounds Census.Reads.
const maxReads = 256

// Kernel follows the work-items of one kernel. It is not safe for concurrent use.
type Kernel struct {
	fn      *ir.Func
	effects effects
}

// Of returns the follower of a kernel, or nil if it has no work that a guard could keep a work-item from.
func Of(kernel *ir.Func) *Kernel {
	if kernel.Body == nil || !hasWork(kernel, map[*ir.Func]bool{}) {
		return nil
	}
	return &Kernel{kernel, effects{}}
}

// Count follows all the work-items of a launch, or if there are more than most, the same sample each time.
func (k *Kernel) Count(l Launch, most uint64) Census {
	items := l.Global[0] * l.Global[1] * l.Global[2]
	c := Census{Followed: min(items, most)}
	w := &workItem{memory: newMemory(k.fn, l), kernel: k}
	seen, turnedAway := map[any]bool{}, map[diag.Pos]int{}
	for n := range c.Followed {
		id := l.WorkItem(sample(n, c.Followed, items))
		fate := w.follow(id)
		c.Steps += uint64(len(w.code))
		for d, reach := range c.Reach {
			if fate != idle {
				c.Reach[d] = max(reach, id.Global[d]-l.Offset[d]+1)
			}
		}
		switch fate {
		case idle:
			c.addIdle(w, seen)
			turnedAway[w.lastTest]++
			if turnedAway[w.lastTest] > turnedAway[c.Guard] {
				c.Guard = w.lastTest
			}
		case undecided:
			c.Undecided++
		case lost:
			c.Undecided++
			c.Strayed++
		}
	}
	return c
}

// sample returns one of the n-th of count equal parts of the items. Its place in the part moves on
// by the golden ratio, since even spacing would line up with rows and groups.
func sample(n, count, items uint64) uint64 {
	_, place := math.Modf(float64(n) * math.Phi)
	return n*items/count + uint64(place*float64(items/count))
}

func (c *Census) addIdle(w *workItem, seen map[any]bool) {
	c.Idle++
	c.Tests += w.tests
	c.Rounded, c.Blind = c.Rounded || w.rounded, c.Blind || w.unknown
	for _, read := range w.reads {
		if !seen[read] && len(c.Reads) < maxReads {
			seen[read], c.Reads = true, append(c.Reads, read)
		}
	}
	for _, node := range w.code {
		if !seen[node] {
			seen[node], c.Code = true, append(c.Code, node)
		}
	}
}
