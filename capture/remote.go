package capture

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"net"
	"os"
	"unsafe"
)

// A word is a handle, number or address in the program.
type word = uint64

const (
	wordSize     = 8
	scratchWords = 32
	maxArgs      = 14
	stackDepth   = 11
)

// bytesOf returns the memory of one of the layer's structs, which are made of words.
func bytesOf[T any](values ...T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), uintptr(len(values))*unsafe.Sizeof(values[0]))
}

// A frame is the layer's struct frame. Its scratch is copied both ways at each call,
// so that small arguments and results need no message of their own.
type frame struct {
	op, target word
	args       [maxArgs]word
	scratch    [scratchWords]word
}

const (
	opCall = iota
	opPeek
	opPoke
	opReturn
)

// A thread is whichever of a process's threads has asked, and waits in the layer for orders.
// Once the process has gone, err is set and every order gives zeros.
type thread struct {
	conn net.Conn
	in   *bufio.Reader
	err  error
	facts

	borrowed []word // from malloc
}

// facts are what the layer says first. All but pid are addresses.
type facts struct {
	pid, scratch               word
	malloc, free, attach, hash word
	table                      [slots]word
}

func meet(conn net.Conn) *thread {
	t := &thread{conn: conn, in: bufio.NewReaderSize(conn, 1<<16)}
	t.facts = receive[facts](t)
	return t
}

// workingDir returns the process's, or else "", which stands for cldbg's own.
func (f facts) workingDir() string {
	dir, _ := os.Readlink(fmt.Sprintf("/proc/%d/cwd", f.pid))
	return dir
}

func receive[T any](t *thread) T {
	value := make([]T, 1)
	t.read(bytesOf(value...))
	return value[0]
}

func (t *thread) read(data []byte) {
	if t.err == nil {
		_, t.err = io.ReadFull(t.in, data)
	}
	if t.err != nil {
		clear(data)
	}
}

func (t *thread) write(data []byte) {
	if t.err == nil {
		_, t.err = t.conn.Write(data)
	}
}

func (t *thread) send(f frame, data []byte) { t.write(append(bytesOf(f), data...)) }

// invoke calls the function at an address with scratch in the frame, and returns the frame as it is afterwards.
func (t *thread) invoke(function word, scratch []word, args ...word) (result word, after [scratchWords]word) {
	f := frame{op: opCall, target: function}
	copy(f.args[:], args)
	copy(f.scratch[:], scratch)
	t.send(f, nil)
	f = receive[frame](t)
	return f.target, f.scratch
}

// at returns the address of a word of the scratch.
func (t *thread) at(index word) word { return t.scratch + index*wordSize }

// call calls an OpenCL function below the layer.
func (t *thread) call(function slot, args ...word) word {
	result, _ := t.invoke(t.table[function], nil, args...)
	return result
}

func (t *thread) peek(address, size word) []byte {
	data := make([]byte, size)
	t.send(frame{op: opPeek, target: address, args: [maxArgs]word{size}}, nil)
	t.read(data)
	return data
}

// peekWords reads an array; a null one reads as zeros.
func (t *thread) peekWords(address, n word) []word {
	if address == 0 {
		return make([]word, n)
	}
	return wordsOf(t.peek(address, n*wordSize))
}

func wordsOf(data []byte) []word {
	words := make([]word, len(data)/wordSize)
	copy(bytesOf(words...), data)
	return words
}

// peekText reads a C string, never past the page that it ends in.
func (t *thread) peekText(address word) string {
	const page = 4096
	var text []byte
	for ended := address == 0; !ended; address += page - address%page {
		var part []byte
		part, _, ended = bytes.Cut(t.peek(address, page-address%page), []byte{0})
		text = append(text, part...)
	}
	return string(text)
}

// lend copies data into the program until the thread is let go.
func (t *thread) lend(data []byte) word {
	address := t.give(data)
	t.borrowed = append(t.borrowed, address)
	return address
}

// give copies data into memory from the program's malloc.
func (t *thread) give(data []byte) word {
	address, _ := t.invoke(t.malloc, nil, word(len(data)))
	t.send(frame{op: opPoke, target: address, args: [maxArgs]word{word(len(data))}}, data)
	return address
}

// An answer lets a thread go.
type answer struct {
	args       [maxArgs]word // for its call
	copies     []copyOrder   // around its launch
	watching   bool          // see watchBefore
	quietUntil uint64        // the launch before which that kernel need not ask again, or 0
	grant      terms
}

func (t *thread) leave(a answer) {
	for _, address := range t.borrowed {
		t.invoke(t.free, nil, address)
	}
	t.borrowed = nil
	f := frame{op: opReturn, target: word(len(a.copies)), args: a.args, scratch: [scratchWords]word{1: a.quietUntil, a.grant.uses, a.grant.place, a.grant.mask}}
	if a.watching {
		f.scratch[0] = 1
	}
	t.send(f, bytesOf(a.copies...))
}

// info returns a property of up to one word, or 0 if the object has none such.
func (t *thread) info(function slot, object, name word) word {
	_, after := t.invoke(t.table[function], nil, object, name, wordSize, t.at(0), 0)
	return after[0]
}

func (t *thread) infoSize(function slot, object, name word) word {
	_, after := t.invoke(t.table[function], nil, object, name, 0, 0, t.at(0))
	return after[0]
}

// infoBytes returns a property of any size.
func (t *thread) infoBytes(function slot, object, name word) []byte {
	size := t.infoSize(function, object, name)
	if size == 0 {
		return nil
	}
	if size <= scratchWords*wordSize { // which saves four exchanges
		_, after := t.invoke(t.table[function], nil, object, name, size, t.at(0), 0)
		return bytesOf(after[:]...)[:size]
	}
	address := t.lend(make([]byte, size))
	t.call(function, object, name, size, address, 0)
	return t.peek(address, size)
}

func (t *thread) infoText(function slot, object, name word) string {
	return string(bytes.TrimRight(t.infoBytes(function, object, name), "\x00"))
}
