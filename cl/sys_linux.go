package cl

import (
	"os"
	"runtime"
	"unsafe"

	"github.com/ebitengine/purego"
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

// enlargeStacks gives the driver's threads more room. On a CPU they hold the private memory of a whole
// group, which probes multiply. Pages that are never touched cost nothing, unless address space is limited.
func enlargeStacks() {
	const size = 256 << 20
	var space unix.Rlimit
	if unix.Getrlimit(unix.RLIMIT_AS, &space) != nil || space.Cur != unix.RLIM_INFINITY {
		return
	}
	call := func(name string, args ...uintptr) {
		if function, err := lookup(purego.RTLD_DEFAULT, name); err == nil {
			purego.SyscallN(function, args...)
		}
	}
	attributes := new([16]uint64) // a pthread_attr_t, with room to spare
	var pinner runtime.Pinner
	defer pinner.Unpin()
	pinner.Pin(attributes)
	address := uintptr(unsafe.Pointer(attributes))
	call("pthread_attr_init", address)
	call("pthread_attr_setstacksize", address, size)
	call("pthread_setattr_default_np", address)
}
