//go:build unix

package cl

import (
	"os"
	"syscall"

	"github.com/ebitengine/purego"
	"golang.org/x/sys/unix"
)

func openLibrary() (uintptr, error) { return purego.Dlopen(libraryName, purego.RTLD_NOW) }

func lookup(library uintptr, name string) (uintptr, error) { return purego.Dlsym(library, name) }

// detached gives the worker a session of its own, so that neither Ctrl-C nor the terminal reaches it.
func detached() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }

// kill ends the worker and whatever it started, such as PoCL's linker.
func kill(p *os.Process) { _ = unix.Kill(-p.Pid, unix.SIGKILL) }

// terminate asks a remote command to end, which lets srun give its allocation back.
func terminate(p *os.Process) { _ = p.Signal(unix.SIGTERM) }

// isolateDriver prepares the process for a driver: C code's standard output goes to driverOut, and
// the real one is returned for the protocol, with a function that flushes C's buffers.
func isolateDriver(driverOut *os.File) (protocol *os.File, flush func(), err error) {
	fd, err := unix.FcntlInt(uintptr(unix.Stdout), unix.F_DUPFD_CLOEXEC, 3)
	if err != nil {
		return nil, nil, err
	}
	if err := unix.Dup2(int(driverOut.Fd()), unix.Stdout); err != nil {
		return nil, nil, err
	}
	// Go's handlers would turn a fault in the driver into a goroutine dump with exit status 2, and
	// they cannot share the signals with PoCL and LLVM, which install their own and chain to the old.
	var signal func(number int32, handler uintptr) uintptr
	purego.RegisterLibFunc(&signal, purego.RTLD_DEFAULT, "signal")
	const defaultAction = 0
	for _, s := range []unix.Signal{unix.SIGSEGV, unix.SIGBUS, unix.SIGFPE, unix.SIGILL, unix.SIGABRT, unix.SIGTRAP} {
		signal(int32(s), defaultAction)
	}
	// A crash is routine here, and a core file would be as large as the launch.
	if err := unix.Setrlimit(unix.RLIMIT_CORE, &unix.Rlimit{}); err != nil {
		return nil, nil, err
	}
	var fflush func(stream uintptr) int32
	purego.RegisterLibFunc(&fflush, purego.RTLD_DEFAULT, "fflush")
	return os.NewFile(uintptr(fd), "protocol"), func() { fflush(0) }, nil
}

// isPrivateFolder reports whether path is a folder of this user's, and no link, that nobody else can enter.
func isPrivateFolder(path string) bool {
	var file unix.Stat_t
	return unix.Lstat(path, &file) == nil && int(file.Uid) == os.Getuid() && file.Mode&unix.S_IFMT == unix.S_IFDIR && file.Mode&0o077 == 0
}
