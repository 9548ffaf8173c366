package pass

import (
	"context"
	"maps"
	"slices"

	"github.com/cldbg/cldbg/cl"
	"github.com/cldbg/cldbg/device"
	"github.com/cldbg/cldbg/instrument/recorder"
	"github.com/cldbg/cldbg/launch"
)

// resources are the device and the launch's memory on it, which runners with edits share.
type resources struct {
	client *cl.Client
	turn   chan struct{} // holds a token while someone uses what follows

	memories map[*launch.Memory]*cl.Memory
	inputs   *inputs    // that other launches may have left on the device, or nil
	window   *cl.Memory // where traces are recorded
	latest   *run

	references references
}

func (res *resources) take(ctx context.Context) error {
	select {
	case res.turn <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (res *resources) release() { <-res.turn }

func (res *resources) profile(ctx context.Context) (device.Profile, error) {
	d, err := res.client.Device(ctx)
	if err != nil {
		return device.Profile{}, err
	}
	return profileOf(d)
}

func (res *resources) argument(arg launch.Arg, written bool) cl.Arg {
	switch arg.Kind {
	case launch.Value:
		return cl.Arg{Value: arg.Value}
	case launch.Local:
		return cl.Arg{Local: arg.Size}
	case launch.Sampler:
		s := arg.Sampler
		return cl.Arg{Sampler: &cl.Sampler{Normalized: s.Normalized, Addressing: cl.Addressing(s.Mode()), Linear: s.Linear()}}
	case launch.Null:
		return cl.Arg{}
	}
	part := cl.Arg{Memory: res.memory(arg), Unchanged: !written}
	if written && res.inputs != nil {
		res.inputs.written[part.Memory] = true
	}
	if arg.Size != arg.Memory.Size {
		part.Offset, part.Size = arg.Offset, arg.Size
	}
	return part
}

// memory returns the device's copy of an argument's allocation. The probes enforce its access mode, so the device need not.
func (res *resources) memory(arg launch.Arg) *cl.Memory {
	if res.memories[arg.Memory] == nil {
		m := &cl.Memory{Size: arg.Memory.Size, Data: arg.Memory.Data, Fill: arg.Memory.Fill}
		if arg.Memory.Computed() {
			m.Source = arg.Memory
		}
		if image := arg.Image; arg.Kind == launch.Image {
			m.Image = &cl.ImageDesc{
				Type: cl.ImageType(image.Shape), Width: image.Width, Height: image.Height, Depth: image.Depth, ArraySize: image.Layers,
				ChannelOrder: uint32(image.Order), ChannelType: uint32(image.Type),
			}
		}
		if shared := res.inputs.share(m); !slices.Contains(slices.Collect(maps.Values(res.memories)), shared) {
			m = shared
		}
		res.memories[arg.Memory] = m
	}
	return res.memories[arg.Memory]
}

// The places of some of the probes' arguments.
const (
	paramsProbe = 0
	outProbe    = 1
	bulkProbe   = 3
)

// probeArguments returns the arguments that a probed kernel takes after the user's.
func (res *resources) probeArguments(job *run) []cl.Arg {
	zeros := func(size uint64) cl.Arg {
		if size == 0 {
			return cl.Arg{}
		}
		return cl.Arg{Memory: &cl.Memory{Size: size}}
	}
	needs, params := job.program.Needs(), job.program.Params(job.settings)
	bulk, area := zeros(needs.Bulk), zeros(needs.Area)
	if bulk.Memory != nil {
		bulk.Memory.Data = job.program.InitialBulk(job.launch)
	}
	if recorder.OverwritesBulk(job.plan.Recorder) {
		if res.window == nil {
			res.window = &cl.Memory{Size: recorder.TraceBytes, Scratch: true}
		}
		bulk.Memory = res.window
	}
	if needs.AreaIsLocal {
		area = cl.Arg{Local: max(needs.Area, 8)}
	} else if area.Memory != nil {
		area.Memory.Scratch = true // each group clears its own
	}
	return []cl.Arg{{Memory: &cl.Memory{Size: uint64(len(params)), Data: params}}, zeros(needs.Out), zeros(needs.Items), bulk, area}
}

func (res *resources) releaseProbes(probes []cl.Arg) {
	for _, arg := range probes {
		if arg.Memory != nil && arg.Memory != res.window {
			res.client.Release(arg.Memory)
		}
	}
}

// restart leaves behind whatever a kernel without guards may have overwritten.
func (res *resources) restart(ctx context.Context) {
	if res.take(ctx) == nil {
		defer res.release()
		res.latest = nil
		res.client.Restart()
	}
}
