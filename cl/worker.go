package cl

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"sync"

	"github.com/ebitengine/purego"
	"github.com/zeebo/xxh3"

	"github.com/cldbg/cldbg/device"
)

// workerArgument is the command line of a worker, here and on a remote machine.
const workerArgument = "worker"

// RunWorkerIfAsked turns the process into a worker, never to return, if a [Client] started it
// as one. Call it first in main, and in the TestMain of tests that use a device.
func RunWorkerIfAsked() {
	if len(os.Args) != 2 || os.Args[1] != workerArgument {
		return
	}
	if err := Serve(); err != nil {
		fmt.Fprintln(os.Stderr, "cldbg worker:", err)
		os.Exit(1)
	}
	os.Exit(0)
}

// Serve takes over the process's standard input and output and answers a [Client] on them.
// It returns when the input closes, even while a kernel runs; the process should then exit.
func Serve() error {
	printed, driverOut, err := os.Pipe()
	if err != nil {
		return err
	}
	out, flush, err := isolateDriver(driverOut)
	if err != nil {
		return err
	}
	enlargeStacks()
	if _, err := fmt.Fprintln(out, greeting+protocolVersion); err != nil {
		return err
	}
	w := &worker{
		replies:  newSender(out),
		output:   newOutput(printed, driverOut, flush),
		programs: map[uint64]built{},
		memory:   map[uint64]*allocation{},
	}
	w.onStart = purego.NewCallback(func(_, _, id uintptr) uintptr {
		w.send(reply{ID: uint64(id), Started: true}, nil)
		return 0
	})
	defer runtime.KeepAlive(Ballast())
	return w.serve(bufio.NewReader(os.Stdin))
}

// Ballast returns memory that is never touched. While it is kept, a small heap is not collected after every few jobs.
func Ballast() []byte { return make([]byte, 16<<20) }

// A worker holds the device's objects under the names that the client gave them. It keeps no
// policy: what to cache, restore and retry is the client's to decide.
type worker struct {
	replies *sender
	output  *output
	onStart uintptr // an event callback whose user data is the request's ID
	driver  *driver // set by opOpen, which the client awaits before it uses the device

	environment environment

	programsMu sync.Mutex
	programs   map[uint64]built

	memoryMu sync.Mutex
	memory   map[uint64]*allocation
}

// built is a program with the options that it was built with.
type built struct {
	handle
	options string
}

func (w *worker) serve(in *bufio.Reader) error {
	decoder := gob.NewDecoder(in)
	for {
		var req request
		if err := decoder.Decode(&req); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return fmt.Errorf("unreadable request: %w", err)
		}
		if req.Op == opStore {
			// The payload goes from the pipe straight into the device's memory.
			data := io.LimitReader(in, int64(req.Payload))
			failed := w.store(req, data)
			if _, err := io.Copy(io.Discard, data); err != nil {
				return err
			}
			w.send(reply{ID: req.ID, Failure: newFailure(failed)}, nil)
		} else {
			go w.answer(req)
		}
		if err := endMessage(in); err != nil {
			return err
		}
	}
}

func (w *worker) send(r reply, data []byte) {
	r.Payload = uint64(len(data))
	_ = w.replies.send(r, bytes.NewReader(data)) // if the client is gone, the closed input ends the worker
}

func (w *worker) answer(req request) {
	r := reply{ID: req.ID}
	var answer []byte
	var err error
	switch req.Op {
	case opDevices, opOpen:
		r.Devices, err = w.devices(req)
	case opBuild:
		err = w.build(req)
	case opBinary:
		answer, err = w.binary(w.program(req.Program), req.Launch)
	case opForget:
		w.forget(req.Program)
	case opRelease:
		w.release(req.Memory)
	case opRun:
		err = w.run(req, &r)
	case opDigest:
		err = w.read(req, func(data []byte) { answer = []byte(Checksum(data)) })
	case opRead:
		if err = w.read(req, func(data []byte) { w.send(r, data) }); err == nil {
			return
		}
	default:
		err = fmt.Errorf("unknown operation %d", req.Op)
	}
	r.Failure = newFailure(err)
	w.send(r, answer)
}

// Checksum is what [Client.Digest] gives for some bytes.
func Checksum(data []byte) string {
	sum := xxh3.Hash128(data).Bytes()
	return string(sum[:])
}

func (w *worker) binary(p built, l launch) ([]byte, error) {
	var settings map[string]string
	if l.Dims != 0 {
		settings = device.LaunchSettings(l.Global, l.Local, l.Offset)
	}
	defer w.environment.enter(w.driver.facts, p.options, settings)()
	return w.driver.binary(p.handle)
}

// devices lists all the devices, or for opOpen the one it opens.
func (w *worker) devices(req request) ([]Device, error) {
	noCache := provideDriverCache()
	a, err := loadAPI()
	if err != nil {
		return nil, err
	}
	found := a.findDevices()
	if len(found) == 0 {
		return nil, cmp.Or(noCache, ErrNoDriver)
	}
	devices := make([]Device, len(found))
	for i, f := range found {
		devices[i] = f.facts
	}
	if req.Op == opDevices {
		return devices, nil
	}
	i, err := choose(devices, req.Device)
	if err != nil {
		return nil, err
	}
	w.driver, err = a.open(found[i])
	return devices[i : i+1], err
}

func (w *worker) build(req request) error {
	program, err := w.driver.build(req.Source, req.Binary, req.Options)
	if err != nil {
		return err
	}
	w.programsMu.Lock()
	defer w.programsMu.Unlock()
	w.programs[req.Program] = built{program, req.Options}
	return nil
}

func (w *worker) program(name uint64) built {
	w.programsMu.Lock()
	defer w.programsMu.Unlock()
	return w.programs[name]
}

func (w *worker) forget(name uint64) {
	w.driver.ReleaseProgram(w.program(name).handle)
	w.programsMu.Lock()
	defer w.programsMu.Unlock()
	delete(w.programs, name)
}

func (w *worker) store(req request, data io.Reader) error {
	w.memoryMu.Lock()
	defer w.memoryMu.Unlock()
	a := w.memory[req.Memory]
	if a == nil {
		var err error
		if a, err = w.driver.allocate(req.Layout); err != nil {
			return err
		}
		w.memory[req.Memory] = a
	}
	return a.store(data, req.Payload, req.Layout.Backup)
}

func (w *worker) release(name uint64) {
	w.memoryMu.Lock()
	defer w.memoryMu.Unlock()
	if a := w.memory[name]; a != nil {
		a.release()
		delete(w.memory, name)
	}
}

func (w *worker) read(req request, use func([]byte)) error {
	w.memoryMu.Lock()
	defer w.memoryMu.Unlock()
	return w.memory[req.Memory].read(req.Offset, req.Size, use)
}
