package cl

import (
	"context"
	"time"
)

// lull is how long the device must have been idle for a person to be taken as the one who is thinking.
const lull = 250 * time.Millisecond

// warmSource never links, so no cache spares the compiler its work.
const warmSource = "void cldbg_missing(void); __kernel void cldbg_warm(void) { cldbg_missing(); }"

// warmWhenIdle has PoCL load its library of built-ins, which takes twice as long as a build, in the
// first lull. After a start from cached binaries, the first new condition would have to wait for that.
func (l *link) warmWhenIdle() {
	tick := time.NewTicker(lull)
	defer tick.Stop()
	for seen := uint64(0); !l.compiled.Load(); {
		select {
		case <-l.dead:
			return
		case <-tick.C:
		}
		calls, idle := l.activity()
		if idle && calls == seen {
			_, _ = l.call(context.Background(), request{Op: opBuild, Source: warmSource}, nil, nil)
			return
		}
		seen = calls
	}
}
