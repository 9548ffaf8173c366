// Package history is a program's OpenCL commands in the order in which it gave them: launches, transfers, fills,
// maps and creations, with the memory that each touches, what it is ordered after, and where the host gave it.
//
// Package capture makes a history. It is saved in a folder beside a .cldbg file for each launch (folder.go).
package history

import (
	"fmt"

	"github.com/cldbg/cldbg/launch/pixel"
	"github.com/cldbg/cldbg/launch/span"
)

// Kind says what a command does.
type Kind string

// The kinds of command.
const (
	Create Kind = "create" // makes Created; To is all of it if the host gave its contents
	Write  Kind = "write"  // From host memory
	Read   Kind = "read"   // To host memory
	Copy   Kind = "copy"
	Fill   Kind = "fill"
	Map    Kind = "map"    // From is what the host may read, and To what it may write
	Unmap  Kind = "unmap"  // To is what the host may have written
	Run    Kind = "launch" // of a kernel
	Other  Kind = "other"  // a call that is here only for its Faults
)

// A Command is one call of the program's.
type Command struct {
	Index int    `json:"index"` // in the history, from 0
	Kind  Kind   `json:"kind"`
	Call  string `json:"call"` // such as clEnqueueWriteBuffer
	Site  Site   `json:"site,omitempty"`
	Queue int    `json:"queue,omitempty"` // from 1; 0 if it has none
	Order Order  `json:"order,omitzero"`

	From    *Region     `json:"from,omitempty"`
	To      *Region     `json:"to,omitempty"`
	Created *Allocation `json:"created,omitempty"`
	Launch  *Launch     `json:"launch,omitempty"`
	Ends    int         `json:"ends,omitempty"` // of an Unmap: the Index of its Map

	Failed bool    `json:"failed,omitempty"` // the driver refused it, so it touched nothing
	Faults []Fault `json:"faults,omitempty"`
}

// An Allocation is a buffer, an image with its pixels packed tightly, or shared virtual memory.
// A sub-buffer, or an image over a buffer, is a Region of that buffer.
type Allocation struct {
	ID    int          `json:"id"` // from 1
	Size  uint64       `json:"size"`
	Image pixel.Layout `json:"image,omitzero"`
	SVM   bool         `json:"svm,omitempty"`

	// Exposed says that the host or another API can write it with no command, so that it always counts as written.
	Exposed bool `json:"exposed,omitempty"`
}

func (a *Allocation) String() string {
	switch {
	case a.SVM:
		return fmt.Sprintf("SVM allocation %d", a.ID)
	case a.Image != pixel.Layout{}:
		return fmt.Sprintf("image %d", a.ID)
	}
	return fmt.Sprintf("buffer %d", a.ID)
}

// A Region is some bytes of an allocation.
type Region struct {
	// Allocation is an ID. A negative one stands for the host memory of one process, where offsets are addresses.
	Allocation int `json:"allocation"`
	span.Box
}

// InHost reports whether r is the host's own memory.
func (r Region) InHost() bool { return r.Allocation < 0 }

// A Launch is a command that runs a kernel.
type Launch struct {
	Number uint64    `json:"number"` // among all the program's launches, from 1
	Kernel string    `json:"kernel"`
	Detail string    `json:"detail,omitempty"` // its ranges and numbers, as in "global 64, local 16, n=60"
	Args   []Binding `json:"args,omitempty"`   // those that are memory

	// Reinterprets says that the kernel takes some bits as another type on purpose.
	Reinterprets bool    `json:"reinterprets,omitempty"`
	Pattern      Pattern `json:"-"`

	Selected bool   `json:"selected,omitempty"`
	File     string `json:"file,omitempty"`    // the name of its .cldbg file, if it was saved
	Missing  string `json:"missing,omitempty"` // why it could not be captured
}

// A Pattern is the same for launches that are sure to write the same bytes of each argument. The zero Pattern says nothing.
type Pattern struct {
	Kernel any // stands for one kernel of one build
	Shape  string

	// Oblivious says that they also read the same bytes, and end, whatever their memory holds.
	Oblivious bool
}

// A Binding is the memory that one argument of a launch is given. Byte i of the argument is byte i of the region.
type Binding struct {
	Arg  int    `json:"arg"`
	Name string `json:"name,omitempty"` // of the parameter, if the source is known
	Region

	// The bytes of the argument that the kernel may touch, as far as its source tells.
	MayRead  span.Span `json:"may_read,omitzero"`
	MayWrite span.Span `json:"may_write,omitzero"`

	// Unwritten says where the memory comes from, if the kernel may read bytes of it that nobody wrote.
	Unwritten []Note `json:"unwritten,omitempty"`
}

// Title names a command in a sentence.
func (c *Command) Title() string {
	if c.Launch != nil {
		return fmt.Sprintf("launch %d (%s)", c.Launch.Number, c.Launch.Kernel)
	}
	return c.Call
}
