package cl

import (
	"os"
	"syscall"

	"golang.org/x/sys/windows"
)

func openLibrary() (uintptr, error) {
	library, err := windows.LoadLibraryEx("OpenCL.dll", 0, windows.LOAD_LIBRARY_SEARCH_SYSTEM32)
	return uintptr(library), err
}

func lookup(library uintptr, name string) (uintptr, error) {
	return windows.GetProcAddress(windows.Handle(library), name)
}

// detached keeps the console's Ctrl-C from the worker.
func detached() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: windows.CREATE_NEW_PROCESS_GROUP}
}

func kill(p *os.Process) { _ = p.Kill() }

func terminate(p *os.Process) { kill(p) }

// isolateDriver sends the standard output of C libraries loaded from now on to driverOut, and
// returns the real one for the protocol, with a function that flushes C's buffers.
func isolateDriver(driverOut *os.File) (protocol *os.File, flush func(), err error) {
	if err := windows.SetStdHandle(windows.STD_OUTPUT_HANDLE, windows.Handle(driverOut.Fd())); err != nil {
		return nil, nil, err
	}
	fflush := windows.NewLazySystemDLL("ucrtbase.dll").NewProc("fflush")
	return os.Stdout, func() { _, _, _ = fflush.Call(0) }, nil
}

func widen(*os.File) {}

func adviseHugePages([]byte) {}

func enlargeStacks() {}

// isPrivateFolder trusts the temporary folder, which on Windows is the user's own.
func isPrivateFolder(string) bool { return true }
