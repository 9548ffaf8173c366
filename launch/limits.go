package launch

import (
	"fmt"
	"math"

	"github.com/cldbg/cldbg/clc/pp"
)

// The limits of input. Past them it is refused before it is read or made.
const (
	MaxItems    = math.MaxUint32  // work-items in a launch
	MaxSource   = pp.MaxFileBytes // bytes in a source file
	MaxSim      = 256 << 20       // bytes in a .sim file
	MaxBuffer   = 1 << 40         // bytes in a buffer or image
	MaxComputed = 1 << 30         // bytes made from one expression, list, range or picture
	MaxDataFile = 4 << 30         // bytes in an @ file
	MaxArchive  = 8 << 30         // bytes in a .cldbg file, unpacked
	MaxAssumed  = 256 << 20       // bytes that an assumed buffer grows to
)

var (
	errTooMuchData = fmt.Errorf("it would take more than %s to make its contents; put them in a file", byteCount(MaxComputed))
	errTooLarge    = fmt.Errorf("it is larger than the limit of %s", byteCount(MaxBuffer))
)

// allow returns the tighter of a limit of ours and the device's, where 0 is none.
func allow(ours, devices uint64) uint64 {
	if devices == 0 {
		return ours
	}
	return min(ours, devices)
}

func byteCount(n uint64) string {
	for i, unit := range []string{"TiB", "GiB", "MiB", "KiB"} {
		if shift := 40 - 10*i; n >= 1<<shift && n%(1<<shift) == 0 {
			return fmt.Sprintf("%d %s", n>>shift, unit)
		}
	}
	return fmt.Sprintf("%d bytes", n)
}
