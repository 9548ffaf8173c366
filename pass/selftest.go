package pass

import (
	"context"
	_ "embed"
	"encoding/binary"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/cldbg/cldbg/cl"
	"github.com/cldbg/cldbg/instrument"
)

//go:embed selftest.cl
var selfTestSource string

// selfTests names the kernel that shows each quirk.
var selfTests = []struct {
	kernel string
	quirk  instrument.Quirks
}{
	{"shared_counters", instrument.SharedCounters},
	{"skipped_barriers", instrument.SkippedBarriers},
	{"escaped_variables", instrument.EscapedVariables},
}

// quirksOf returns the faults that a driver has even in a safe build. It is tested once for each version.
func quirksOf(ctx context.Context, client *cl.Client, device cl.Device, progress func(string)) (instrument.Quirks, error) {
	kept, err := client.Remember(ctx, selfTestSource, func() (string, error) {
		progress("testing the driver")
		quirks, err := selfTest(ctx, client)
		return strconv.Itoa(int(quirks)), err
	})
	if err != nil {
		return 0, err
	}
	number, err := strconv.Atoi(kept)
	quirks := instrument.Quirks(number)
	// No small kernel is known to show this one.
	if device.Type == "cpu" && strings.HasPrefix(device.Platform, "Intel") {
		quirks |= instrument.OptimizedLockstep
	}
	return quirks, err
}

func selfTest(ctx context.Context, client *cl.Client) (quirks instrument.Quirks, err error) {
	for _, test := range selfTests {
		passed, err := passes(ctx, client, test.kernel)
		if err != nil {
			return 0, err
		}
		if !passed {
			quirks |= test.quirk
		}
	}
	return quirks, nil
}

// passes runs one kernel of the self-test. A driver that crashes or hangs on it fails.
func passes(ctx context.Context, client *cl.Client, kernel string) (bool, error) {
	const items, limit = 16, 10 * time.Second
	out := &cl.Memory{Size: 2 * 4 * items}
	defer client.Release(out)
	_, err := runWithin(ctx, client, limit, cl.Job{
		Source: selfTestSource, Options: cl.SafeBuild, Kernel: kernel, Dims: 1, Global: [3]uint64{items}, Local: [3]uint64{items / 2},
		Args: []cl.Arg{{Memory: out}, {Value: binary.LittleEndian.AppendUint32(nil, 5)}},
	})
	if breaksDown(err) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	data, err := client.Read(ctx, out, 0, 4*items)
	if errors.Is(err, cl.ErrLost) { // another call has restarted the worker
		return passes(ctx, client, kernel)
	}
	return !slices.ContainsFunc(asWords(data), func(word uint32) bool { return word != 1 }), err
}
