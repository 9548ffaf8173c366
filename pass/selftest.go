package pass

import (
	"context"
	"encoding/binary"
	"errors"
	"slices"
	"strconv"
	"time"

	"github.com/cldbg/cldbg/cl"
	"github.com/cldbg/cldbg/device"
)

// testedQuirks returns the faults that a driver has even in a safe build. It is tested once for each version.
func testedQuirks(ctx context.Context, client *cl.Client, progress func(string)) (device.Quirks, error) {
	kept, err := client.Remember(ctx, device.SelfTestSource, func() (string, error) {
		progress("testing the driver")
		quirks, err := device.SelfTest(func(kernel string) (bool, error) { return passes(ctx, client, kernel) })
		return strconv.Itoa(int(quirks)), err
	})
	if err != nil {
		return 0, err
	}
	number, err := strconv.Atoi(kept)
	return device.Quirks(number), err
}

// passes runs one kernel of the self-test. A driver that crashes or hangs on it fails.
func passes(ctx context.Context, client *cl.Client, kernel string) (bool, error) {
	const items, limit = 16, 10 * time.Second
	out := &cl.Memory{Size: 2 * 4 * items}
	defer client.Release(out)
	_, err := runWithin(ctx, client, limit, cl.Job{
		Source: device.SelfTestSource, Options: cl.SafeBuild, Kernel: kernel, Dims: 1, Global: [3]uint64{items}, Local: [3]uint64{items / 2},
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
