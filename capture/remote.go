package capture

import (
	"bytes"
	"encoding/binary"
	"io"
	"net"
)

// A word is a handle, number or address in the program.
type word = uint64

const (
	wordSize     = 8
	scratchWords = 32
)

// A slot is a function's place in OpenCL's dispatch table.
type slot = word

const (
	getPlatformInfo   slot = 1
	getDeviceIDs      slot = 2
	getDeviceInfo     slot = 3
	retainQueue       slot = 10
	releaseQueue      slot = 11
	getQueueInfo      slot = 12
	createBuffer      slot = 14
	releaseMemory     slot = 18
	getMemoryInfo     slot = 20
	getImageInfo      slot = 21
	getSamplerInfo    slot = 25
	buildProgram      slot = 30
	getProgramInfo    slot = 32
	getKernelInfo     slot = 39
	waitForEvents     slot = 41
	getEventInfo      slot = 42
	releaseEvent      slot = 44
	flush             slot = 46
	copyBuffer        slot = 50
	copyImageToBuffer slot = 54
	mapBuffer         slot = 56
	unmapMemory       slot = 58
	enqueueKernel     slot = 59
	createUserEvent   slot = 84
	setUserEvent      slot = 85
	compileProgram    slot = 98
	linkProgram       slot = 99
	slots             slot = 256
	resumed                = slots
)

// A frame is the layer's struct frame. Its Scratch is copied both ways at each call,
// so that small arguments and results need no message of their own.
type frame struct {
	Op, Target word
	Args       [10]word
	Scratch    [scratchWords]word
}

const (
	opCall = iota
	opPeek
	opPoke
	opReturn
)

// A thread of the program, which waits in the layer for orders. Once the program has gone,
// err is set and every order gives zeros.
type thread struct {
	conn net.Conn
	err  error

	slot   slot     // of the call that the program made
	args   [10]word // of that call
	number uint64   // of the launch

	scratch                         word // the address of the frame's Scratch
	table                           [slots]word
	malloc, free, spawn, findKernel word
	pid                             word
	openEvents                      bool // the program may yet have to complete an event that the launch waits for

	borrowed []word // from malloc
}

func meet(conn net.Conn) *thread {
	t := &thread{conn: conn}
	var hello frame
	t.err = binary.Read(conn, binary.NativeEndian, &hello)
	facts := hello.Scratch
	t.slot, t.number, t.args = hello.Op, hello.Target, hello.Args
	t.scratch, t.malloc, t.free, t.spawn, t.findKernel = facts[0], facts[2], facts[3], facts[4], facts[5]
	t.pid, t.openEvents = facts[6], facts[7] != 0
	copy(t.table[:], t.peekWords(facts[1], slots))
	return t
}

func (t *thread) send(f frame) {
	if t.err == nil {
		t.err = binary.Write(t.conn, binary.NativeEndian, &f)
	}
}

// invoke calls the function at an address with scratch in the frame, and returns the frame as it is afterwards.
func (t *thread) invoke(function word, scratch []word, args ...word) (result word, after [scratchWords]word) {
	f := frame{Op: opCall, Target: function}
	copy(f.Args[:], args)
	copy(f.Scratch[:], scratch)
	t.send(f)
	if t.err == nil {
		t.err = binary.Read(t.conn, binary.NativeEndian, &f)
	}
	if t.err != nil {
		return 0, [scratchWords]word{}
	}
	return f.Target, f.Scratch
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
	t.send(frame{Op: opPeek, Target: address, Args: [10]word{size}})
	if t.err == nil {
		_, t.err = io.ReadFull(t.conn, data)
	}
	return data
}

// peekWords reads an array; a null one reads as zeros.
func (t *thread) peekWords(address, n word) []word {
	words := make([]word, n)
	if address != 0 {
		_, _ = binary.Decode(t.peek(address, n*wordSize), binary.NativeEndian, words) // the sizes agree
	}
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

// lend copies data, of a fixed-size type, into the program until the thread is let go.
func (t *thread) lend(data any) word {
	size := word(binary.Size(data))
	if size == 0 {
		return 0
	}
	address, _ := t.invoke(t.malloc, nil, size)
	t.borrowed = append(t.borrowed, address)
	t.send(frame{Op: opPoke, Target: address, Args: [10]word{size}})
	if t.err == nil {
		t.err = binary.Write(t.conn, binary.NativeEndian, data)
	}
	return address
}

// proceed makes the program's own call, with args as they now are.
func (t *thread) proceed() word { return t.call(t.slot, t.args[:]...) }

// leave lets the thread go, with the result of its call.
func (t *thread) leave(result word) {
	for _, address := range t.borrowed {
		t.invoke(t.free, nil, address)
	}
	t.send(frame{Op: opReturn, Target: result})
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

func (t *thread) infoText(function slot, object, name word) string {
	size := t.infoSize(function, object, name)
	if size == 0 {
		return ""
	}
	if size <= scratchWords*wordSize { // which saves four exchanges
		_, after := t.invoke(t.table[function], nil, object, name, size, t.at(0), 0)
		text, _ := binary.Append(nil, binary.NativeEndian, after[:]) // words have a fixed size
		return string(bytes.TrimRight(text, "\x00"))
	}
	address := t.lend(make([]byte, size))
	t.call(function, object, name, size, address, 0)
	return string(bytes.TrimRight(t.peek(address, size), "\x00"))
}
