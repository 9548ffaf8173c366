package symbolic

// Effort is counted in steps of about a nanosecond. A larger launch is worth more of it.
const (
	leastEffort   = 1 << 21
	mostEffort    = 1 << 24
	effortPerItem = 64

	nodeEffort = 128
	termEffort = 16
)

// effort is how much may still be done.
type effort struct{ left int64 }

func effortFor(items float64) *effort {
	return &effort{int64(min(max(items*effortPerItem, leastEffort), mostEffort))}
}

func (e *effort) spend(steps int) { e.left -= int64(steps) }
func (e *effort) giveUp()         { e.left = -1 }
func (e *effort) isSpent() bool   { return e.left < 0 }
