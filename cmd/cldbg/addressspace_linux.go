package main

import (
	"math"
	"os"
	"syscall"
)

// init starts the program again if it runs under "ulimit -v". The C library reserves 64 MiB for each
// thread, which soon leaves no room for another, and only the environment at start-up tells it not to.
func init() {
	const arenas = "MALLOC_ARENA_MAX"
	var limit syscall.Rlimit
	if os.Getenv(arenas) != "" || syscall.Getrlimit(syscall.RLIMIT_AS, &limit) != nil || limit.Cur == math.MaxUint64 {
		return
	}
	if self, err := os.Executable(); err == nil && os.Setenv(arenas, "1") == nil {
		_ = syscall.Exec(self, os.Args, os.Environ()) // if it fails, this process is no worse off
	}
}
