package capture

// A driver says only which error a call had. These functions look for the reason.

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cldbg/cldbg/cl"
	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/history"
)

const (
	copyOverlap       cl.Code = -8
	invalidMemory     cl.Code = -38
	invalidKernelArgs cl.Code = -52
	invalidDimensions cl.Code = -53
	invalidGroupSize  cl.Code = -54
	invalidItemSize   cl.Code = -55
	invalidWaitList   cl.Code = -57
)

// refusal returns the fault of a call that failed. what names the call with its arguments.
func refusal(r *report, what, reason string) history.Fault {
	if i := r.index("L"); reason == "" && r.code() == invalidWaitList && i > 0 {
		reason = fmt.Sprintf("its list of %s holds something else, or does not go with that number", diag.Count(r.args[i-1], "event"))
	}
	message := fmt.Sprintf("%s failed with %v", what, r.code())
	if reason != "" {
		message += ": " + reason
	}
	return history.Fault{Kind: diag.API, Severity: diag.SeverityError, Subject: r.code().Error(), Message: message}
}

func (s side) String() string {
	switch {
	case s.object == nil:
		return ""
	case s.object.isImage():
		return fmt.Sprintf("%s pixels at %s of %s", diag.FormatID(s.extent, 3), diag.FormatID(s.origin, 3), &s.Allocation)
	}
	return fmt.Sprintf("%d bytes at offset %d of %s", s.box.Len(), s.box.Offset, &s.Allocation)
}

// flaw says what is wrong with one side of a transfer, or returns "". The host is forbidden what has these flags.
func (s side) flaw(forbidding word) string {
	o := s.object
	switch {
	case s.region == nil:
	case s.region.Len() == 0:
		return "it covers no bytes"
	case o == nil && s.region.InHost() && s.region.Offset == 0:
		return "the host's pointer is null"
	case o == nil:
	case o.flags&forbidding != 0:
		return fmt.Sprintf("the CL_MEM_HOST flag of %s forbids it", &s.Allocation)
	case o.isImage():
		for d, size := range o.extent() {
			if s.origin[d] > size || s.extent[d] > size-s.origin[d] {
				return fmt.Sprintf("the image is %s", o.image)
			}
		}
	case s.box.Offset > o.box.Len() || s.box.Hull().End > o.box.Len():
		return fmt.Sprintf("the buffer has only %d bytes", o.box.Len())
	}
	return ""
}

func transferRefusal(r *report, t transfer) history.Fault {
	var forbidsReading, forbidsWriting word
	if t.kind == history.Read || t.kind == history.Write || t.kind == history.Map {
		forbidsReading, forbidsWriting = hostWriteOnly|hostNoAccess, hostReadOnly|hostNoAccess
	}
	reason := t.from.flaw(forbidsReading)
	if reason == "" {
		reason = t.to.flaw(forbidsWriting)
	}
	switch {
	case r.code() == copyOverlap:
		reason = "its source and its target overlap"
	case r.code() == invalidMemory:
		reason = "it was not given a memory object of the right kind"
	case reason != "":
	case t.kind == history.Unmap:
		reason = "the pointer may not be one that mapping this object gave"
	case r.slot == fillBuffer && r.args[3] != 0 && (r.args[4]%r.args[3] != 0 || r.args[5]%r.args[3] != 0):
		reason = fmt.Sprintf("the offset and the size must be multiples of the pattern's %d bytes", r.args[3])
	}
	what := r.name
	if sides := slices.Compact(slices.DeleteFunc([]string{t.from.String(), t.to.String()}, func(s string) bool { return s == "" })); len(sides) > 0 {
		what += " of " + strings.Join(sides, " to ")
	}
	return refusal(r, what, reason)
}

func launchRefusal(r *report, q *queue, k *kernel, params []string) history.Fault {
	const groupLimit, requiredSize = 0x11B0, 0x11B1
	dims, global, local := int(min(r.args[launchDims], 3)), r.triple(launchGlobal), r.triple(launchLocal)
	ask := func(name word) (sizes [3]word) {
		_, after := r.thread.invoke(r.thread.table[getKernelGroupInfo], nil, r.args[launchKernel], q.deviceID, name, 3*wordSize, r.thread.at(0), 0)
		copy(sizes[:], after[:])
		return sizes
	}
	what := fmt.Sprintf("launch %d, of %s with %s,", r.number, k.name, rangesText(global, local, dims))
	var reason string
	switch r.code() {
	case invalidDimensions:
		reason = fmt.Sprintf("it has %d dimensions", r.args[launchDims])
	case invalidKernelArgs:
		if i := slices.IndexFunc(k.args, func(a argument) bool { return a.kind == argUnset }); i >= 0 {
			reason = argumentName(i, params) + " is not set"
		}
	case invalidGroupSize, invalidItemSize:
		reason = groupFlaw(global[:dims], local[:dims], ask(groupLimit)[0], ask(requiredSize))
	}
	fault := refusal(r, what, reason)
	fault.Kernel = k.name
	return fault
}

func groupFlaw(global, local []word, limit word, required [3]word) string {
	size := word(1)
	for d := range global {
		size *= local[d]
		if local[d] != 0 && global[d]%local[d] != 0 {
			return fmt.Sprintf("the local size %d does not divide the global size %d", local[d], global[d])
		}
	}
	switch {
	case required[0] != 0 && !slices.Equal(local, required[:len(local)]):
		return "the kernel requires the local size " + diag.FormatID(required, 3)
	case size > limit:
		return fmt.Sprintf("a group of %d work-items is more than the %d that the device takes for this kernel", size, limit)
	}
	return ""
}

func rangesText(global, local [3]word, dims int) string {
	text := "global " + diag.FormatID(global, dims)
	if local[0] != 0 {
		text += ", local " + diag.FormatID(local, dims)
	}
	return text
}

func argumentName(i int, params []string) string {
	if i < len(params) {
		return fmt.Sprintf("argument %d (%s)", i, params[i])
	}
	return fmt.Sprintf("argument %d", i)
}
