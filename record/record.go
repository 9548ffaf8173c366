// Package record is what the host and the probes agree on, and decodes what a run leaves behind.
//
// A [Table] numbers the steps and objects of a kernel, alike for every pass. A [Legend] adds what one rewriting
// numbered: the sites at which a check can fail, and the layouts of a trace's events. With it, a run's buffers
// become a [Summary] of all work-items, or a [Window] of one work-item's events.
//
// A probed kernel takes five more arguments than the user's: its parameters, a small output, a word or a bit for
// each work-item, bulk memory, and the group's area. [Needs] gives their sizes.
package record

import (
	"encoding/binary"
	"errors"

	"github.com/cldbg/cldbg/clc/ir"
)

// The first slots of the output, which are 32-bit words. After them come those that checks reserve,
// then a tally for each site, and then the log of failures.
const (
	outDry = iota
	outSuspects
	outLogUsed
	outLogEnd
	outLength
	outMuted
	outHash
	outSharedUsed
	outSharedEnd
	outSharedLost
	outDryBarriers
	outLimits
	HeadWords // how many there are
)

// Sizes, in 32-bit words.
const (
	WindowWords = 1 << 23 // the most that one run records of a work-item's history
	SharedWords = 1 << 24 // and of its group's stores
	firstItems  = 10
	tallyWords  = 2 + firstItems // a count, the last work-item and the first ones
	logWords    = 1 << 18
)

// FirstGroupOffset is the byte of the parameters at which three words give the ids of the first group that is launched.
const FirstGroupOffset = 0

// Silent is the ID of a site that is guarded but not reported.
const Silent = 1<<31 - 1

const (
	hashPrime = 16777619
	faultBit  = 1 << 31 // in an event's first word: the rest is a site, not a layout

	// Flags in a work-item's whereabouts. The rest is a step's ID plus one.
	wherePresent = 1 << 31
	whereKnown   = 1 << 30
)

// Why a work-item stopped recording.
const (
	mutedDry    = 1 + iota // its budget ran out
	mutedBlamed            // and the loop that spent it is known
	mutedQuit
	mutedFull
)

// Suspects is a set of things that a survey saw, and a more detailed one must look into. Checks declare more of them.
type Suspects uint32

// The suspects that belong to no check.
const (
	SuspectFault   Suspects = 1 << 0 // some check failed
	SuspectAltered Suspects = 1 << 8 // a value was replaced or a work-item stopped, so the outputs are not the kernel's own
)

// Constants returns the numbers above, by the names that the probes know them by after CLDBG_.
func Constants() map[string]any {
	return map[string]any{
		"O_DRY": outDry, "O_SUSPECTS": outSuspects, "O_LOG_USED": outLogUsed, "O_LOG_END": outLogEnd, "O_LENGTH": outLength,
		"O_MUTED": outMuted, "O_HASH": outHash, "O_SHARED_USED": outSharedUsed, "O_SHARED_END": outSharedEnd,
		"O_SHARED_LOST": outSharedLost, "O_DRY_BARRIERS": outDryBarriers, "O_LIMITS": outLimits,
		"FIRST_ITEMS": firstItems, "SITE_WORDS": tallyWords, "LOG_WORDS": logWords, "SHARED_WORDS": SharedWords,
		"HASH_PRIME": hashPrime, "FAULT_BIT": "0x80000000u", "SILENT": Silent, "PRESENT": "0x80000000u", "KNOWN": whereKnown,
		"DRY": mutedDry, "BLAMED": mutedBlamed, "QUIT": mutedQuit, "FULL": mutedFull,
		"SUSPECT_FAULT": SuspectFault, "SUSPECT_ALTERED": SuspectAltered,
	}
}

// Settings is what can change between runs of one program without a rebuild.
type Settings struct {
	Budget int64 // loop iterations for each work-item
	GiveUp bool  // once one budget has run out, skip the work-items that have not begun

	Explain  *Summary // a survey answers its Inquiry
	Only     bool     // a detailed survey reports the faults of Item alone
	OneGroup bool     // only the group of Item runs,

	// and as many more after it in each dimension as this says, if all groups have one size.
	MoreGroups [3]uint64

	Item  uint64 // a trace's focus
	From  Position
	Reach Reach

	Steps  []*Point // the stops that have no condition
	Place  Place    // where work-items are looked at, or a Skip opens its window,
	Visits uint64   // which a goto has led to this often before
}

// Needs is the memory behind a probed kernel's own arguments, in bytes. All must start as zeros but a trace's Bulk.
type Needs struct {
	Out, Items, Bulk, Area uint64
	AreaIsLocal            bool
}

// Stop is a step with an expression that was checked in its scope, or nil.
type Stop struct {
	Point *Point
	Cond  ir.Expr
	Entry bool // a condition counts only the first time that a call gets there, as at the start of a function that begins with a loop
}

// KnownAnywhere is the whereabouts of a work-item whose value is known, and belongs to no step.
const KnownAnywhere = wherePresent | whereKnown

// Whereabouts decodes where a work-item was at a place: the step at the place or else the first after it,
// nil if there is none; whether it is the place; and whether the value is known.
func (t *Table) Whereabouts(word uint32) (step *Point, present, known bool) {
	if id := int(word&(whereKnown-1)) - 1; id >= 0 && id < len(t.Points) {
		step = t.Points[id]
	}
	return step, word&wherePresent != 0, word&whereKnown != 0
}

// ErrRecords means that the device's output is not what the probes write.
var ErrRecords = errors.New("the device returned damaged records")

// Reader returns part of a buffer as a run left it.
type Reader func(offset, size uint64) ([]byte, error)

// Words reads a number of 32-bit words.
func (read Reader) Words(from, count int) (Words, error) {
	if count == 0 {
		return nil, nil
	}
	return read(4*uint64(from), 4*uint64(count))
}

// Words is part of a device's buffer of 32-bit words.
type Words []byte

func (w Words) len() int { return len(w) / 4 }

// At returns a word.
func (w Words) At(i int) uint32 { return binary.LittleEndian.Uint32(w[4*i:]) }

// Pair returns two words as one.
func (w Words) Pair(i int) uint64 { return binary.LittleEndian.Uint64(w[4*i:]) }
