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

// resolver fills in a new launch from its file and its flags.
type resolver struct{ *Launch }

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
	l := resolver{&Launch{
		Source: r.Source, Kernel: kernel, Args: make([]Arg, len(kernel.Params)),
		program: program, request: &chosen, limits: limits, usage: usage.Analyze(kernel),
	}}
	given, err := l.binder().parseAll(layers)
	if err != nil {
		return nil, err
	}
	if err := l.takeFileArgs(given); err != nil {
		return nil, err
	}
	if err := (referenceReader{l.binder()}).sizeOutputs(layers, given); err != nil {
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
	if l.AssumedGlobal && cmp.Or(l.guess().sizeFromArgs(0), l.guess().sizeFromArgs(1), l.guess().sizeFromArgs(2)) == 0 {
		resized = func(global [3]uint64) (*Launch, error) { return resolver{l.withGlobal(global)}.completed(given) }
	}
	return improve(first, resized), nil
}

// completed returns the launch, whose ranges are decided, with the arguments that waited for them.
func (res resolver) completed(waiting []*spec) (*Launch, error) {
	res.Launch = res.clone()
	if err := res.bindGiven(slices.Clone(waiting)); err != nil {
		return nil, err
	}
	if err := res.guess().assumeArgs(); err != nil {
		return nil, err
	}
	if err := res.checkArgs(); err != nil {
		return nil, err
	}
	return res.Launch, nil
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
func (res resolver) bindGiven(given []*spec) error {
	b := res.binder()
	for i, s := range given {
		if s == nil || res.Dims == 0 && res.Args[i].Size == 0 && s.lacksSize(res.Kernel.Params[i]) {
			continue
		}
		arg, err := b.bind(i, *s, res.Args[i])
		if err != nil {
			return err
		}
		res.Args[i], given[i] = arg, nil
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
