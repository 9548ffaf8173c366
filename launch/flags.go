package launch

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/alecthomas/kong"

	"github.com/cldbg/cldbg/internal/shell"
)

// DefaultTimeout is the limit for one pass when no flag gives one.
const DefaultTimeout = 30 * time.Second

// Flags are the launch flags, as kong fills them from the command line or a comment.
type Flags struct {
	Kernel   string `placeholder:"NAME" help:"The kernel to launch."`
	Global   string `placeholder:"X[,Y[,Z]]" help:"Work-items in each dimension."`
	Local    string `placeholder:"X[,Y[,Z]]" help:"Work-items in one group."`
	Offset   string `placeholder:"X[,Y[,Z]]" help:"Global id of the first work-item."`
	Args     Words  `name:"arg" placeholder:"NAME=VALUE" help:"An argument: n=60, 'out[1024]', 'a[1024]=i*0.5f', 'a={3,1,2}', a=@in.npy."`
	Defines  Words  `name:"define" short:"D" placeholder:"NAME[=VALUE]" help:"Define a macro."`
	Includes Words  `name:"include" short:"I" placeholder:"DIR" help:"Look for headers in a folder."`
	Options  Words  `placeholder:"TEXT" help:"OpenCL build options, such as '-cl-std=CL2.0'."`

	Expect    Words `placeholder:"NAME=VALUE" help:"What a buffer or image should hold afterwards, in any form of --arg: out=@want.npy, 'out=2*i'."`
	Tolerance `embed:""`

	Device  string        `env:"CLDBG_DEVICE" placeholder:"TEXT|INDEX" help:"The device; by default the first GPU, else the first device."`
	Remote  string        `placeholder:"COMMAND" help:"Run the device side through a command, such as 'ssh gpubox'."`
	Timeout time.Duration `placeholder:"30s" help:"Limit for one pass on the device."`
}

// ChoosesDevice reports whether the flags say where to run.
func (f Flags) ChoosesDevice() bool { return f.Device != "" || f.Remote != "" }

// ExpectFlags returns --expect and the tolerances, as words of a command line.
func (f Flags) ExpectFlags() (words []string) {
	for _, text := range f.Expect {
		words = append(words, "--expect", text)
	}
	if f.Rtol != nil {
		words = append(words, "--rtol", fmt.Sprint(*f.Rtol))
	}
	if f.Atol != nil {
		words = append(words, "--atol", fmt.Sprint(*f.Atol))
	}
	if f.ULPs != nil {
		words = append(words, "--ulps", fmt.Sprint(*f.ULPs))
	}
	return words
}

// Words collects a repeated flag's values whole: commas and a leading dash mean nothing.
type Words []string

// Decode implements kong.MapperValue.
func (w *Words) Decode(ctx *kong.DecodeContext) error {
	word := ctx.Scan.Pop()
	if word.IsEOL() {
		return errors.New("expected a value")
	}
	*w = append(*w, fmt.Sprint(word.Value))
	return nil
}

// flagReader reads flags that stand in a file, where those that start a program are refused.
type flagReader struct {
	parser *kong.Kong // made on first use, as that takes longer than many readings
	flags  Flags
}

func (r *flagReader) read(text string) (Flags, error) {
	words, err := shell.Split(text)
	if err == nil && r.parser == nil {
		r.parser, err = kong.New(&r.flags, kong.NoDefaultHelp(), kong.Writers(io.Discard, io.Discard))
	}
	if err != nil {
		return Flags{}, err
	}
	parsed, err := r.parser.Parse(words)
	if err != nil {
		return Flags{}, err
	}
	flags := r.flags
	for _, step := range parsed.Path {
		if f := step.Flag; f != nil && (f.Name == "device" || f.Name == "remote") {
			return flags, fmt.Errorf("--%s is only taken from the command line", f.Name)
		}
	}
	flags.Device = "" // kong took it from the environment
	return flags, nil
}

// Flags returns the flags that, with the same file, give this launch again.
func (l *Launch) Flags() string {
	words := []string{"--kernel", l.Kernel.Name}
	for _, option := range l.request.commandOptions {
		if isPreprocessorOption(option) {
			words = append(words, option[:2], option[2:])
		} else {
			words = append(words, "--options", option)
		}
	}
	words = append(words, "--global", l.sizesText(l.Global), "--local", l.sizesText(l.Local))
	if l.Offset != [3]uint64{} {
		words = append(words, "--offset", l.sizesText(l.Offset))
	}
	for _, a := range l.Args {
		if a.spec.name != "" {
			words = append(words, "--arg", a.spec.String())
		}
	}
	return shell.Join(words)
}

// AssumedFlags returns those of Flags that were assumed.
func (l *Launch) AssumedFlags() string {
	var words []string
	if l.AssumedGlobal {
		words = append(words, "--global", l.sizesText(l.Global))
	}
	if l.AssumedLocal {
		words = append(words, "--local", l.sizesText(l.Local))
	}
	for _, a := range l.Args {
		if a.Assumed != 0 && a.spec.name != "" {
			words = append(words, "--arg", a.spec.String())
		}
	}
	return shell.Join(words)
}

func (l *Launch) sizesText(sizes [3]uint64) string { return joinSizes(sizes[:l.Dims]) }

func joinSizes(sizes []uint64) string {
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(sizes), "[]"), " ", ",")
}
