package cl

import (
	"bufio"
	"encoding/gob"
	"errors"
	"io"
	"sync"
)

// The worker first writes one line, greeting and then protocolVersion. After that both directions
// carry gob values, each followed by as many raw bytes as its Payload says, and by a line end, for
// which srun holds output back. Requests are answered in any order, matched by ID.
const (
	greeting = "cldbg worker protocol "
	// protocolVersion changes with the meaning of any type in this file or in job.go.
	protocolVersion = "6"
)

type operation uint8

const (
	opDevices operation = iota
	opOpen              // Device
	opBuild             // Program, Source or Binary, Options
	opBinary            // Program; the reply's payload is its binary
	opForget            // Program
	opStore             // Memory, Layout; the payload is its Data
	opRelease           // Memory
	opRun               // Program, Kernel, Launch; or Batch
	opRead              // Memory, Offset, Size
	opDigest            // the same; the reply's payload is a checksum
)

type request struct {
	ID      uint64
	Op      operation
	Payload uint64

	Device                  string
	Program, Memory         uint64 // names chosen by the client
	Source, Options, Kernel string
	Binary                  []byte
	Layout                  layout
	Launch                  launch
	Batch                   *batch
	Offset, Size            uint64
}

// A layout is a Memory without its Data.
type layout struct {
	Size    uint64
	Fill    []byte
	Image   *ImageDesc
	Scratch bool
	Access  Access
	Backup  bool // keep a copy of Data to restore from
}

type launch struct {
	Dims                  int
	Global, Local, Offset [3]uint64
	Args                  []wireArg
	Split                 *Split
	Repeats               bool      // the kernel has run with these ranges, so nothing is compiled and its start is not announced
	Free                  []uint64  // small memory to release first,
	Store                 []inlined // to make or fill,
	Restore               []uint64  // and to make pristine
}

// A batch is launches that follow each other with no wait.
type batch struct {
	Steps []step
	Logs  []uint64 // the memory to return at the end
}

type step struct {
	Program uint64
	Kernel  string
	Launch  launch
	Sums    []uint64 // the memory to sum up after it
}

// inlined is an opStore that travels with its job.
type inlined struct {
	Memory uint64
	Layout layout
	Data   []byte
}

type wireArg struct {
	Value                []byte
	Local                uint64
	Memory, Offset, Size uint64
	Writes               bool
	IsSampler            bool
	Sampler              Sampler
}

type reply struct {
	ID      uint64
	Payload uint64
	Started bool // not the answer yet: the kernel has been compiled and begins
	Broken  bool // the device's context cannot be trusted any more
	Failure *failure

	Devices []Device
	Result  Result
	Left    map[uint64][]byte // by name: the small memories that a job may have written, as it left them
	Sums    []string          // those of a batch's steps, in order

	data []byte // the payload, once received
}

// A failure carries an error across the pipe with its type.
type failure struct {
	Text      string
	NoDriver  bool
	Build     *BuildError
	Call      *Error
	Selection *SelectionError
}

func newFailure(err error) *failure {
	if err == nil {
		return nil
	}
	f := &failure{NoDriver: errors.Is(err, ErrNoDriver)}
	if !errors.As(err, &f.Build) && !errors.As(err, &f.Call) && !errors.As(err, &f.Selection) {
		f.Text = err.Error()
	}
	return f
}

func (f *failure) err() error {
	switch {
	case f == nil:
		return nil
	case f.NoDriver:
		return ErrNoDriver
	case f.Call != nil:
		return f.Call
	case f.Selection != nil:
		return f.Selection
	case f.Build != nil:
		return f.Build
	}
	return workerError(f.Text)
}

// A workerError is a failure in the worker that has no type of its own.
type workerError string

func (e workerError) Error() string { return string(e) }

// A payload is the raw bytes that follow a message.
type payload interface {
	io.Reader
	Size() int64
}

// A sender writes whole messages from any goroutine.
type sender struct {
	mu      sync.Mutex
	out     *bufio.Writer
	encoder *gob.Encoder
}

func newSender(w io.Writer) *sender {
	const piece = 256 << 10
	out := bufio.NewWriterSize(struct{ io.Writer }{w}, piece) // a file's ReadFrom would copy in smaller ones
	return &sender{out: out, encoder: gob.NewEncoder(out)}
}

func (s *sender) send(message any, raw payload) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.encoder.Encode(message); err != nil {
		return err
	}
	if raw != nil {
		// Behind the message, no piece would be whole elements, which a Source makes fastest.
		if raw.Size() > int64(s.out.Available()) {
			if err := s.out.Flush(); err != nil {
				return err
			}
		}
		if _, err := io.Copy(s.out, raw); err != nil {
			return err
		}
	}
	if err := s.out.WriteByte('\n'); err != nil {
		return err
	}
	return s.out.Flush()
}

// endMessage reads what follows a payload.
func endMessage(in *bufio.Reader) error {
	_, err := in.Discard(1)
	return err
}
