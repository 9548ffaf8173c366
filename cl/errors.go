package cl

import (
	"errors"
	"fmt"
	"strings"
)

// ErrNoDriver means that the worker's machine has no OpenCL device.
var ErrNoDriver = errors.New("no OpenCL driver found; install your GPU's, or PoCL to run on the CPU " +
	"(Debian, Ubuntu: sudo apt install pocl-opencl-icd)")

// ErrLost means that [Client.Read] was asked for memory that no job has left on the present worker.
var ErrLost = errors.New("the results of the last run are no longer on the device; run it again")

// ErrClosed is returned by every call after [Client.Close].
var ErrClosed = errors.New("the connection to the device is closed")

// A BuildError means that the device's compiler rejected a program.
type BuildError struct {
	Log string
}

func (e *BuildError) Error() string {
	return "the device's compiler rejected the kernel:\n" + strings.TrimSpace(e.Log)
}

// An Error is a failed OpenCL call. [errors.Is] matches it with its [Code].
type Error struct {
	Op      string // what was being done
	Code    Code
	Running bool // the kernel had started
}

func (e *Error) Error() string { return e.Op + ": " + e.Code.Error() }

// Unwrap returns the error's code.
func (e *Error) Unwrap() error { return e.Code }

// A CrashError means that the worker died. The next call starts another.
type CrashError struct {
	Signal   string // such as "segmentation fault"; empty if the worker exited by itself
	ExitCode int
	Stderr   string // the end of what the driver and the remote command wrote there
	Building bool   // the compiler was at work, rather than the kernel
	Remote   string // the command that the worker ran through, if any
}

func (e *CrashError) how() string {
	if e.Signal == "" {
		return fmt.Sprintf("exit status %d", e.ExitCode)
	}
	return e.Signal
}

// InDriver reports whether the worker may have died of a fault of its own, rather than by another's hand.
func (e *CrashError) InDriver() bool { return e.Signal != "killed" && e.Signal != "terminated" }

func (e *CrashError) Error() string {
	what := "the OpenCL driver crashed while running the kernel"
	switch {
	case e.Remote != "":
		what = fmt.Sprintf("lost the connection through %q, or the driver there crashed", e.Remote)
	case !e.InDriver():
		what = "the device's worker process was stopped from outside, perhaps for lack of memory"
	case e.Building:
		what = "the OpenCL driver crashed while compiling the kernel"
	}
	return withDetail(what+" ("+e.how()+")", e.Stderr)
}

// A ConnectError means that no worker could be started or understood.
type ConnectError struct {
	Command string
	Reason  string
	Stderr  string
}

func (e *ConnectError) Error() string {
	return withDetail(fmt.Sprintf("cannot reach the device through %q: %s", e.Command, e.Reason), e.Stderr)
}

func withDetail(message, detail string) string {
	detail = strings.TrimSpace(strings.ReplaceAll(detail, "\r\n", "\n"))
	if detail == "" {
		return message
	}
	return message + "\n  " + strings.ReplaceAll(detail, "\n", "\n  ")
}

// IsDeviceError reports whether err comes from the device, its driver or the way to them.
func IsDeviceError(err error) bool {
	return errors.Is(err, ErrNoDriver) || errors.Is(err, ErrLost) || errors.Is(err, ErrClosed) ||
		is[*BuildError](err) || is[*Error](err) || is[*CrashError](err) ||
		is[*ConnectError](err) || is[*SelectionError](err) || is[workerError](err)
}

func is[E error](err error) bool {
	_, ok := errors.AsType[E](err)
	return ok
}
