package audit

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/bits"
	"strconv"

	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/clc/value"
	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/history"
	"github.com/cldbg/cldbg/launch"
)

// lookalikes warns of arguments whose bits are unlikely for their own type, and likely for another. OpenCL checks only sizes.
func (a *Auditor) lookalikes(c *history.Command, r *launch.Recording) (faults []history.Fault) {
	for i, arg := range r.Args {
		if arg.Param == nil || !c.Launch.Selected || c.Launch.Reinterprets {
			continue
		}
		var message string
		if arg.Kind == launch.Value && arg.Param.Type.IsNumeric() && arg.Param.Type.Lanes() == 1 {
			message = scalarLookalike(arg)
		} else if arg.Kind == launch.Buffer && a.holdsHostInput(c, i) {
			message = bufferLookalike(arg)
		}
		if message != "" {
			message = fmt.Sprintf("in %s, %s", c.Title(), message)
			faults = append(faults, history.Fault{Kind: diag.API, Severity: diag.SeverityWarning, Subject: arg.Param.Name, Message: message})
		}
	}
	return faults
}

// holdsHostInput reports whether a launch may read an argument, all of which the host has given.
func (a *Auditor) holdsHostInput(c *history.Command, arg int) bool {
	for _, b := range c.Launch.Args {
		if m := a.memory(b.Allocation); b.Arg == arg {
			return b.MayRead.Len() > 0 && !m.byKernel && len(m.unwritten) == 0
		}
	}
	return false
}

// smallInteger returns the integer that a float's bits are, if they are a denormal or one of a few NaNs.
func smallInteger(data []byte) (n int64, isSmall bool) {
	const limit = 1 << 23
	if len(data) == 4 {
		n = int64(int32(binary.LittleEndian.Uint32(data)))
		return n, -limit < n && n < limit
	}
	n = int64(binary.LittleEndian.Uint64(data))
	return n, math.MinInt32 <= n && n <= math.MaxInt32
}

// roundFloat returns the float that an integer's bits are, if a person might have written it.
func roundFloat(data []byte) (f float64, isRound bool) {
	const digits = 4
	if len(data) == 4 {
		f = float64(math.Float32frombits(binary.LittleEndian.Uint32(data)))
	} else {
		f = math.Float64frombits(binary.LittleEndian.Uint64(data))
	}
	ones, size := 0, 8*len(data)
	for _, b := range data {
		ones += bits.OnesCount8(b)
	}
	short, _ := strconv.ParseFloat(strconv.FormatFloat(f, 'g', digits, size), size) // it is a number
	isWhole := f == math.Trunc(f)
	return short, (short == f || isWhole && math.Abs(f) <= 1<<16) && 1e-4 <= math.Abs(f) && math.Abs(f) <= 1<<24 && ones > 1 // a power of two is a likely integer too
}

func scalarLookalike(arg launch.Arg) string {
	t := arg.Param.Type.Unqualified()
	if t.Size() != 4 && t.Size() != 8 || len(arg.Value) != t.Size() {
		return ""
	}
	shown := fmt.Sprintf("the %s %s is %s", t, arg.Param.Name, value.New(t, arg.Value))
	if n, isSmall := smallInteger(arg.Value); t.Kind.IsFloat() && isSmall && n != 0 {
		return fmt.Sprintf("%s, whose bits look like the integer %d: the host may have passed an integer", shown, n)
	}
	if f, isRound := roundFloat(arg.Value); t.Kind.IsInteger() && isRound {
		return fmt.Sprintf("%s, whose bits look like the float %g: the host may have passed a float", shown, f)
	}
	return ""
}

func bufferLookalike(arg launch.Arg) string {
	const sample = 4096
	lane := arg.Elem().Lane()
	if lane.Kind != types.Float && lane.Kind != types.Double {
		return ""
	}
	data, size := arg.Bytes(), lane.Size()
	first, positive := -1, 0
	for i := 0; i < sample && (i+1)*size <= len(data); i++ {
		n, isSmall := smallInteger(data[i*size:][:size])
		if !isSmall {
			return ""
		}
		if n > 0 && first < 0 {
			first = i
		}
		if n > 0 {
			positive++
		}
	}
	if positive < 2 {
		return ""
	}
	example := data[first*size:][:size]
	n, _ := smallInteger(example)
	return fmt.Sprintf("the %ss of %s look like integers, such as %s with the bits of %d: the host may have given an array of integers",
		lane, arg.Param.Name, value.New(lane, example), n)
}
