package instrument

import (
	"fmt"
	"strings"

	"github.com/cldbg/cldbg/clc/types"
	values "github.com/cldbg/cldbg/clc/value"
)

// The numbers that the host and the probes agree on. A probed kernel takes five
// more arguments: its parameters, a small output, a word or bit for each
// work-item, bulk memory, and the group's area.

// Slots of the parameters, which are 64-bit words.
const (
	paramBudget = iota
	paramGiveUp
	paramLaneBits
	paramRacerBits
	paramAreaWords
	paramItem
	paramGroup
	paramFrom
	paramRoom
	paramBarriers
	paramAlone
	paramOnly
	paramVisits
	paramOrderAt
	paramOrderEntries
	paramList
	paramListLength
	paramFirstGroup
	paramGroups  = paramFirstGroup + 3
	paramOffset  = paramGroups + 3
	paramLocal   = paramOffset + 3
	paramObjects = paramLocal + 3 // a size and a shadow for each shared object
)

// Slots of the output, which are 32-bit words.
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
	outOrderFull
	outReleased
	outPartners = 16
	outExtents  = outPartners + 2*maxExplained
	outSites    = outExtents + maxGrown // the sites' tallies, and then the log
)

const (
	maxExplained = 64  // races whose other access one run can find
	maxGrown     = 256 // arguments that can ask for more room
	firstItems   = 10
	siteWords    = 2 + firstItems // a count, the last work-item and the first ones
	logWords     = 1 << 18
	sharedWords  = 1 << 24
	hashPrime    = 16777619
	faultBit     = 1 << 31 // in an event's first word: the rest is a site, not a record
	silentSite   = 1<<31 - 1
)

// Flags in a Query's word for a work-item. The rest is a step's ID plus one.
const (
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

// Suspects is what a survey saw that a more detailed one must look into.
type Suspects uint32

// The suspects.
const (
	SuspectFault   Suspects = 1 << iota // some check failed
	SuspectUnset                        // local memory may hold uninitialised values
	SuspectNaN                          // a NaN was stored
	SuspectSmall                        // a guessed buffer was too small
	SuspectLoop                         // a loop may never end
	SuspectBits                         // an unset value was used, whose unset bits may have been masked away
	SuspectOrder                        // a race may be ordered by a lock or flag
	SuspectEpochs                       // a race came after more barriers than its word can count
	SuspectAltered                      // a value was replaced or a work-item stopped, so the outputs are not the kernel's own
)

// What has replaced a work-item's values.
const (
	spoiledMemory = 1 << iota
	spoiledUnset
	spoiledQuotient
	spoilerReported // and one of those faults is a finding
	spoiledAny      = spoiledMemory | spoiledUnset | spoiledQuotient
)

// An object's traits. The low four bits are the logarithm of its grain for races.
const (
	traitMarkShift   = 4
	traitRaces       = 1 << 8
	traitMarked      = 1 << 9
	traitReadOnly    = 1 << 10
	traitWriteOnly   = 1 << 11
	traitSpaceShift  = 12
	traitGuessed     = 1 << 15
	traitOriginShift = 16

	// What orders the accesses to it.
	traitByLocalFence  = 1 << 24
	traitByGlobalFence = 1 << 25
	traitByImageFence  = 1 << 26
	traitByWait        = 1 << 27
)

// The kinds of access that races tell apart.
const (
	accessRead = 1 << iota
	accessWrite
	accessAtomic
	accessPeek // a read that may meet atomics

	accessGroupScope  // a flag: it is atomic only within its group
	accessCopy        // a flag: an asynchronous copy makes it
	accessUnspoilable // a flag: no earlier fault can have changed where or whether it happens
	accessUnproven    // a flag of a race: only its other access can prove it
)

type define struct {
	name  string
	value any
}

func writeDefines(b *strings.Builder, defines []define) {
	for _, d := range defines {
		switch d.value {
		case true:
			d.value = 1
		case false:
			d.value = 0
		}
		fmt.Fprintf(b, "#define CLDBG_%s %v\n", d.name, d.value)
	}
}

func protocolDefines() []define {
	return []define{
		{"P_BUDGET", paramBudget}, {"P_GIVE_UP", paramGiveUp}, {"P_LANE_BITS", paramLaneBits},
		{"P_RACER_BITS", paramRacerBits}, {"P_AREA_WORDS", paramAreaWords}, {"P_ITEM", paramItem},
		{"P_GROUP", paramGroup}, {"P_FROM", paramFrom}, {"P_ROOM", paramRoom}, {"P_BARRIERS", paramBarriers},
		{"P_ALONE", paramAlone}, {"P_ONLY", paramOnly}, {"P_VISITS", paramVisits},
		{"P_LIST", paramList}, {"P_LIST_LENGTH", paramListLength},
		{"P_ORDER_AT", paramOrderAt}, {"P_ORDER_ENTRIES", paramOrderEntries},
		{"P_FIRST_GROUP", paramFirstGroup}, {"P_GROUPS", paramGroups}, {"P_OFFSET", paramOffset}, {"P_LOCAL", paramLocal},
		{"O_DRY", outDry}, {"O_SUSPECTS", outSuspects}, {"O_LOG_USED", outLogUsed}, {"O_LOG_END", outLogEnd},
		{"O_LENGTH", outLength}, {"O_MUTED", outMuted}, {"O_HASH", outHash}, {"O_SHARED_USED", outSharedUsed},
		{"O_SHARED_END", outSharedEnd}, {"O_SHARED_LOST", outSharedLost}, {"O_DRY_BARRIERS", outDryBarriers},
		{"O_PARTNERS", outPartners}, {"O_EXTENTS", outExtents}, {"O_SITES", outSites},
		{"FIRST_ITEMS", firstItems}, {"SITE_WORDS", siteWords}, {"LOG_WORDS", logWords}, {"SHARED_WORDS", sharedWords},
		{"HASH_PRIME", hashPrime}, {"FAULT_BIT", "0x80000000u"}, {"SILENT", silentSite}, {"OFFSET_BITS", values.OffsetBits},
		{"PRESENT", "0x80000000u"}, {"KNOWN", whereKnown},
		{"DRY", mutedDry}, {"BLAMED", mutedBlamed}, {"QUIT", mutedQuit}, {"FULL", mutedFull},
		{"SUSPECT_FAULT", SuspectFault}, {"SUSPECT_UNSET", SuspectUnset}, {"SUSPECT_NAN", SuspectNaN},
		{"SUSPECT_ALTERED", SuspectAltered}, {"SUSPECT_SMALL", SuspectSmall}, {"SUSPECT_LOOP", SuspectLoop}, {"SUSPECT_BITS", SuspectBits},
		{"SPOILED_MEMORY", spoiledMemory}, {"SPOILED_UNSET", spoiledUnset},
		{"MARK_SHIFT", traitMarkShift}, {"RACES", traitRaces}, {"MARKED", traitMarked}, {"READ_ONLY", traitReadOnly},
		{"WRITE_ONLY", traitWriteOnly}, {"SPACE_SHIFT", traitSpaceShift}, {"GUESSED", traitGuessed},
		{"ORIGIN_SHIFT", traitOriginShift}, {"LOCAL", int(types.Local)}, {"GLOBAL", int(types.Global)},
		{"READ", accessRead}, {"WRITE", accessWrite}, {"ATOMIC", accessAtomic}, {"PEEK", accessPeek},
		{"GROUP_SCOPE", accessGroupScope}, {"COPY", accessCopy}, {"UNSPOILABLE", accessUnspoilable}, {"UNPROVEN", accessUnproven},
		{"BY_LOCAL_FENCE", traitByLocalFence}, {"BY_GLOBAL_FENCE", traitByGlobalFence},
		{"BY_IMAGE_FENCE", traitByImageFence}, {"BY_WAIT", traitByWait},
		{"SUSPECT_EPOCHS", SuspectEpochs}, {"SPOILER_REPORTED", spoilerReported}, {"NO_RESULT", noResult},
		{"O_LIMITS", outLimits}, {"O_ORDER_FULL", outOrderFull}, {"O_RELEASED", outReleased}, {"MAX_STRAYS", maxStrays},
		{"LIMIT_STRAYS", limitStrays}, {"LIMIT_EVENTS", limitEvents}, {"LIMIT_ORDER", limitOrder},
		{"LIMIT_CONTENTION", limitContention}, {"LIMIT_HUSHED", limitHushed}, {"LIMIT_DIVERGENCE", limitDivergence},
	}
}
