package capture

import (
	"fmt"
	"os"

	"golang.org/x/sys/unix"
)

// newArenaFile makes a file in memory, which the program opens by a link at path.
func newArenaFile(path string) (*arenaFile, error) {
	fd, err := unix.MemfdCreate("cldbg", unix.MFD_CLOEXEC)
	if err != nil {
		return nil, err
	}
	return &arenaFile{file: os.NewFile(uintptr(fd), path)}, os.Symlink(fmt.Sprintf("/proc/%d/fd/%d", os.Getpid(), fd), path)
}

func mapFile(file *os.File, offset int64, size int) ([]byte, error) {
	return unix.Mmap(int(file.Fd()), offset, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
}

func unmapFile(data []byte) { _ = unix.Munmap(data) } // it was mapped
