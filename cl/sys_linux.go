package cl

import (
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
)

const libraryName = "libOpenCL.so.1"

// widen lets a pipe move buffers with fewer context switches.
func widen(pipe *os.File) {
	if raw, err := pipe.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { _, _ = unix.FcntlInt(fd, unix.F_SETPIPE_SZ, 1<<20) })
	}
}

// adviseHugePages asks for memory of at least one huge page to be faulted in by huge pages.
func adviseHugePages(memory []byte) {
	skip := -uintptr(unsafe.Pointer(&memory[0])) % hugePage
	_ = unix.Madvise(memory[skip:], unix.MADV_HUGEPAGE)
}
