package launch

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/launch/npy"
	"github.com/cldbg/cldbg/launch/pixel"
)

// Tolerance is the flags that say how far floats may differ. Those that were not given are nil.
type Tolerance struct {
	Rtol *float64 `placeholder:"R" help:"Let floats differ by this share of the expected value (default 1e-5; for diff, 0)."`
	Atol *float64 `placeholder:"A" help:"Let floats differ by this much more (default 1e-8; for diff, 0)."`
	ULPs *uint64  `name:"ulps" placeholder:"N" help:"Let floats differ by this many units in the last place; the other two then default to 0."`
}

// Validate is called by kong.
func (t Tolerance) Validate() error {
	for _, bound := range []*float64{t.Rtol, t.Atol} {
		if bound != nil && (*bound < 0 || math.IsNaN(*bound) || math.IsInf(*bound, 0)) {
			return fmt.Errorf("--rtol and --atol take a finite number that is not negative, not %g", *bound)
		}
	}
	return nil
}

// Expectation is what one --expect says a buffer or image holds after the launch.
type Expectation struct {
	Arg       int
	Want      Arg // the argument with those contents
	Tolerance Tolerance
}

// Expectations reads the references of a launch, in the order of its arguments.
func Expectations(l *Launch) (all []Expectation, err error) {
	_, layers, err := l.request.chooseKernel(l.program.Unit)
	if err != nil {
		return nil, err
	}
	var tolerance Tolerance
	for _, layer := range layers {
		tolerance = Tolerance{cmp.Or(layer.Rtol, tolerance.Rtol), cmp.Or(layer.Atol, tolerance.Atol), cmp.Or(layer.ULPs, tolerance.ULPs)}
	}
	reader := referenceReader{l.binder()}
	specs, err := reader.parseAll(layers)
	if err != nil {
		return nil, err
	}
	for i, s := range specs {
		if s == nil {
			continue
		}
		e := Expectation{Arg: i, Tolerance: tolerance}
		if e.Want, err = reader.read(i, *s); err != nil {
			return nil, reader.named(i, *s, err)
		}
		all = append(all, e)
	}
	return all, nil
}

// PixelType returns the vector that a kernel reads from an image, or writes to it.
func (a Arg) PixelType() *types.Type { return types.VectorOf(readKind(a.Image.Type), 4) }

// referenceReader turns the specs of --expect into arguments like those of the launch.
type referenceReader struct{ binder binder }

// parseAll returns, for each parameter, the --expect that wins or nil.
func (r referenceReader) parseAll(layers []layer) ([]*spec, error) {
	kernel := r.binder.launch.Kernel
	specs := make([]*spec, len(kernel.Params))
	for _, l := range layers {
		for _, text := range l.Expect {
			if s, ok := parseSpec(text); !ok || s.value == "" || s.isNull() {
				return nil, &diag.Error{
					Pos: l.pos, Message: fmt.Sprintf("--expect %.80q: expected NAME=VALUE", text),
					Hint: "as in --expect out=@want.npy or --expect 'out=2*i'",
				}
			}
			index, s, err := r.binder.parse(text, l.pos)
			if err != nil {
				return nil, aboutExpect(err)
			}
			if kind := kindOf(kernel.Params[index]); kind != Buffer && kind != Image {
				return nil, r.named(index, s, fmt.Errorf("it is %s, and only buffers and images outlast a launch", kind))
			}
			specs[index] = &s
		}
	}
	return specs, nil
}

// named says which --expect an error is about.
func (r referenceReader) named(index int, s spec, err error) error {
	return aboutExpect(argError(r.binder.launch.Kernel.Params[index], s.pos, err))
}

func aboutExpect(err error) error {
	if placed, ok := errors.AsType[*diag.Error](err); ok {
		placed.Message = "--expect for " + placed.Message
	}
	return err
}

// sizeOutputs gives each output that nothing else describes the size of its reference.
func (r referenceReader) sizeOutputs(layers []layer, given []*spec) error {
	specs, err := r.parseAll(layers)
	if err != nil {
		return err
	}
	l := r.binder.launch
	for i, s := range specs {
		param := l.Kernel.Params[i]
		if s == nil || given[i] != nil || l.Args[i].Param != nil || s.lacksSize(param) || l.usage.Of(param).Read {
			continue
		}
		want, err := r.contents(*s, Arg{Param: param, Kind: kindOf(param)})
		if err != nil {
			return r.named(i, *s, err)
		}
		if want.Kind == Image {
			given[i] = &spec{name: s.name, sizes: joinSizes(want.Image.Axes()), format: want.Image.Format.String()}
		} else {
			given[i] = &spec{name: s.name, sizes: fmt.Sprint(want.Memory.Size / uint64(want.Elem().Size()))}
		}
	}
	return nil
}

// read returns the reference for an argument.
func (r referenceReader) read(index int, s spec) (want Arg, err error) {
	arg := r.binder.launch.Args[index]
	if arg.Memory == nil {
		return want, errors.New("the launch passes null for it")
	}
	if s.lacksSize(arg.Param) || arg.Kind == Image && s.sizes == "" && !s.describesItself() {
		s.sizes, _ = r.binder.sizeFor(arg.Param, arg)
	}
	if want, err = r.contents(s, arg); err != nil {
		return want, err
	}
	want.Size = want.Memory.Size
	if arg.Kind == Image {
		if want.Image != arg.Image {
			err = fmt.Errorf("the reference is %s, but the image is %s", want.Image, arg.Image)
		}
		return want, err
	}
	size := uint64(arg.Elem().Size())
	have, need := want.Size/size, arg.Size/size
	// An assumed size is no statement of the user's, so the reference may cover only the start.
	if have == need || have < need && arg.Assumed&GuessedSize != 0 {
		return want, nil
	}
	return want, fmt.Errorf("the reference has %s of %s, but %s has %d", diag.Count(have, "element"), arg.Elem(), s.name, need)
}

// describesItself reports whether s names a file that says what shape it has.
func (s spec) describesItself() bool { return s.hasExtension(".npy") || s.hasExtension(".png") }

func (s spec) hasExtension(extension string) bool {
	return s.isFile() && strings.EqualFold(filepath.Ext(s.value), extension)
}

// contents returns what s gives, as an argument like the model.
func (r referenceReader) contents(s spec, model Arg) (want Arg, err error) {
	if model.Memory != nil && model.Kind == Image && s.format == "" {
		s.format = model.Image.Format.String()
	}
	want = Arg{Param: model.Param, Kind: model.Kind, spec: s}
	switch {
	case model.Kind == Buffer && s.format != "":
		return want, errors.New("only an image has a format")
	case model.Kind == Buffer && (!s.hasExtension(".npy") || r.binder.pointsToVoid(s.name)):
		err = r.binder.bindBuffer(&want)
		return want, err
	case model.Kind == Image && (!s.hasExtension(".npy") || model.Memory == nil):
		err = r.binder.bindImage(&want)
		return want, err
	}
	file, err := r.binder.readDataFile(s)
	if err != nil {
		return want, err
	}
	var data []byte
	if model.Kind == Image {
		want.Image = model.Image
		data, err = referencePixels(file.array, model.Image)
	} else {
		data, err = referenceElements(file.array, want.Elem())
		want.Shape = file.shape(uint64(len(data) / want.Elem().Size()))
	}
	if err == nil && model.Kind == Buffer && s.sizes != "" {
		err = r.checkCount(s, want.Elem(), len(data))
	}
	if err != nil {
		return want, fmt.Errorf("%s has shape (%s): %w", s.value[1:], joinSizes(file.array.Shape), err)
	}
	want.Memory = dataMemory(data)
	return want, nil
}

func (r referenceReader) checkCount(s spec, elem *types.Type, size int) error {
	count, err := r.binder.count(s, elem)
	if held := uint64(size / elem.Size()); err == nil && held != count {
		return fmt.Errorf("that is %d elements, not %d", held, count)
	}
	return err
}

// referenceElements returns an array as elements of a type.
func referenceElements(array *npy.Array, elem *types.Type) ([]byte, error) {
	if last := len(array.Shape) - 1; last > 0 && elem.Kind == types.Vector && array.Kind() != types.Void {
		lanes := array.Shape[last]
		if padded := elem.Len == 3 && lanes == 4; !padded && lanes%uint64(elem.Len) != 0 {
			return nil, fmt.Errorf("its last axis must hold the %d lanes of %s", elem.Len, elem)
		}
	}
	array, err := array.Converted(elem)
	if err != nil {
		return nil, err
	}
	return array.As(elem)
}

// referencePixels returns an array as an image's memory. Floats are colours, and integers are channels as they are stored.
func referencePixels(array *npy.Array, image pixel.Layout) (data []byte, err error) {
	colors := array.Kind().IsFloat() && !image.Type.Integer()
	file := image
	if colors {
		file.Type = pixel.Float
	}
	if colors && image.Type.Packed() {
		file.Order = pixel.RGBA
	}
	if array, err = array.Converted(types.Scalar(channelKind(file.Type))); err != nil {
		return nil, err
	}
	if data, err = arrayPixels(&file, array, types.Void); err != nil {
		return nil, err
	}
	if !slices.Equal(file.Axes(), image.Axes()) || uint64(len(data)) != file.Size() {
		need := image.Axes()
		slices.Reverse(need)
		return nil, fmt.Errorf("an image of %s needs (%s,%d), with rows before columns", image, joinSizes(need), file.Channels())
	}
	if file.Format == image.Format {
		return data, nil
	}
	pixels := make([]byte, image.Size())
	for i := range int(image.Pixels()) {
		image.Encode(pixels[i*image.PixelSize():], file.Decode(data[i*file.PixelSize():]))
	}
	return pixels, nil
}
