package capture

import (
	"time"

	"golang.org/x/sys/unix"
)

// newSegment makes shared memory that lasts while some process has it attached. Until then, Linux lets others attach it by its id.
func newSegment(size int) (id int, data []byte, err error) {
	id, err = unix.SysvShmGet(unix.IPC_PRIVATE, size, unix.IPC_CREAT|0o600)
	if err != nil {
		return 0, nil, err
	}
	data, err = unix.SysvShmAttach(id, 0, 0)
	_, _ = unix.SysvShmCtl(id, unix.IPC_RMID, nil) // its owner may always remove it
	return id, data, err
}

func detach(data []byte) { _ = unix.SysvShmDetach(data) } // it was attached

// pause is time.Sleep for a short time, which that rounds up to a millisecond or more.
func pause(d time.Duration) {
	span := unix.NsecToTimespec(d.Nanoseconds())
	_ = unix.Nanosleep(&span, nil) // a signal only makes it shorter
}
