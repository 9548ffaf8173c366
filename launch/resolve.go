package launch

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/cldbg/cldbg/clc"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/launch/usage"
)

// AmbiguousError is Resolve's error when the program has several kernels and none was chosen.
type AmbiguousError struct {
	File    string
	Kernels []*ir.Func
}

func (e *AmbiguousError) Error() string {
	return fmt.Sprintf("%s has %d kernels; choose one with --kernel: %s", e.File, len(e.Kernels), kernelNames(e.Kernels))
}

// Unwrap makes it an error in the input like any other.
func (e *AmbiguousError) Unwrap() error { return &diag.Error{Message: e.Error()} }

func kernelNames(kernels []*ir.Func) string {
	names := make([]string, len(kernels))
	for i, k := range kernels {
		names[i] = k.Name
	}
	return strings.Join(names, ", ")
}

// Resolve decides the launch, given r's compiled Source. What the file and the
// flags give comes first, since ranges are assumed from given arguments, and
// the other arguments from the ranges. Errors are *diag.Error or *AmbiguousError.
func (r *Request) Resolve(program *clc.Program, limits Limits) (*Launch, error) {
	kernel, layers, err := r.chooseKernel(program.Unit)
	if err != nil {
		return nil, err
	}
	chosen := *r
	chosen.flags.Kernel = kernel.Name
	l := &Launch{
		Source: r.Source, Kernel: kernel, Args: make([]Arg, len(kernel.Params)),
		program: program, request: &chosen, limits: limits, usage: usage.Analyze(kernel),
	}
	given, err := l.binder().parseAll(layers)
	if err != nil {
		return nil, err
	}
	if err := l.takeFileArgs(given); err != nil {
		return nil, err
	}
	if err := l.bindGiven(given); err != nil {
		return nil, err
	}
	if err := l.decideRanges(layers); err != nil {
		return nil, err
	}
	first, err := l.completed(given)
	if err != nil || r.recording != nil {
		return first, err
	}
	var resized func(global [3]uint64) (*Launch, error)
	if l.AssumedGlobal && cmp.Or(l.sizeFromArgs(0), l.sizeFromArgs(1), l.sizeFromArgs(2)) == 0 {
		resized = func(global [3]uint64) (*Launch, error) { return l.withGlobal(global).completed(given) }
	}
	return improve(first, resized), nil
}

// completed returns l, whose ranges are decided, with the arguments that waited for them.
func (l *Launch) completed(waiting []*spec) (*Launch, error) {
	l = l.clone()
	if err := l.bindGiven(slices.Clone(waiting)); err != nil {
		return nil, err
	}
	if err := l.assumeArgs(); err != nil {
		return nil, err
	}
	if err := l.checkArgs(); err != nil {
		return nil, err
	}
	return l, nil
}

// PastLimit returns the limit that r exceeds even on a device that has everything, or nil.
// It lets a caller whose device has failed still refuse such an input for what it is.
func (r *Request) PastLimit() error {
	program, err := clc.Compile(r.Input(nil))
	if err == nil {
		_, err = r.Resolve(program, Limits{})
	}
	if fault, ok := errors.AsType[*diag.Error](err); ok && fault.Limit {
		return fault
	}
	return nil
}

// chooseKernel returns the kernel, and the flags that apply to it.
func (r *Request) chooseKernel(unit *ir.Unit) (*ir.Func, []layer, error) {
	kernels := unit.Kernels()
	if len(kernels) == 0 {
		return nil, nil, diag.Errorf(diag.Pos{}, "%s has no kernel", r.Main.Name)
	}
	name, pos := r.kernelName(), diag.Pos{}
	var comments map[string][]layer
	if own := r.fileKernel(); own == "" {
		var err error
		if comments, err = commentLayers(unit); err != nil {
			return nil, nil, err
		}
	} else if name != own {
		return nil, nil, diag.Errorf(pos, "--kernel %s: %s is a launch of %s", name, r.Path, own)
	} else if r.sim != nil {
		pos = r.sim.KernelPos
	}
	if name == "" {
		name, pos = namedInComments(comments)
	}
	index := slices.IndexFunc(kernels, func(k *ir.Func) bool { return name == "" || k.Name == name })
	switch {
	case name == "" && len(kernels) > 1:
		return nil, nil, &AmbiguousError{r.Main.Name, kernels}
	case index < 0:
		return nil, nil, diag.Errorf(pos, "%s has no kernel %q; it has %s", r.Main.Name, name, kernelNames(kernels))
	}
	return kernels[index], append(comments[kernels[index].Name], layer{Flags: r.flags}), nil
}

// namedInComments returns the kernel that comments choose with --kernel, unless they disagree.
func namedInComments(comments map[string][]layer) (name string, pos diag.Pos) {
	for _, layers := range comments {
		for _, l := range layers {
			if l.Kernel == "" || l.Kernel == name {
				continue
			}
			if name != "" {
				return "", diag.Pos{}
			}
			name, pos = l.Kernel, l.pos
		}
	}
	return name, pos
}

// bindGiven binds and removes the given arguments, leaving those whose size waits for the ranges.
func (l *Launch) bindGiven(given []*spec) error {
	b := l.binder()
	for i, s := range given {
		if s == nil || l.Dims == 0 && l.Args[i].Size == 0 && s.lacksSize(l.Kernel.Params[i]) {
			continue
		}
		arg, err := b.bind(i, *s, l.Args[i])
		if err != nil {
			return err
		}
		l.Args[i], given[i] = arg, nil
	}
	return nil
}

// checkArgs holds the arguments against the device's limits.
func (l *Launch) checkArgs() error {
	local := l.usage.LocalMemory
	for _, a := range l.Args {
		if limit := allow(MaxBuffer, l.limits.MaxAlloc); a.Memory != nil && a.Memory.Size > limit {
			return argError(a.Param, a.spec.pos, fmt.Errorf("%s is more than the largest buffer, %s", byteCount(a.Memory.Size), byteCount(limit)))
		}
		if a.Kind != Local {
			continue
		}
		local += min(a.Size, MaxBuffer)
		if local > allow(MaxComputed, l.limits.LocalMemory) {
			return argError(a.Param, a.spec.pos, fmt.Errorf("with it the kernel needs %s of local memory, and the device has %s",
				byteCount(local), byteCount(allow(MaxComputed, l.limits.LocalMemory))))
		}
	}
	return nil
}

// argError names the argument that err is about.
func argError(param *ir.Var, pos diag.Pos, err error) error {
	named := diag.Errorf(pos, "argument %s (%s): %v", param.Name, param.Type.Unqualified(), err)
	inner, _ := errors.AsType[*diag.Error](err)
	named.Limit = inner != nil && inner.Limit || errors.Is(err, errTooMuchData) || errors.Is(err, errTooLarge)
	return named
}
