package launch

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
	"time"

	"github.com/alecthomas/kong"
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

	Device  string        `env:"CLDBG_DEVICE" placeholder:"TEXT|INDEX" help:"The device; by default the first GPU, else the first device."`
	Remote  string        `placeholder:"COMMAND" help:"Run the device side through a command, such as 'ssh gpubox'."`
	Timeout time.Duration `placeholder:"30s" help:"Limit for one pass on the device."`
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

// parseFlags reads flags that stand in a file, where those that start a program are refused.
func parseFlags(text string) (Flags, error) {
	var flags Flags
	words, err := SplitWords(text)
	if err != nil {
		return flags, err
	}
	parser, err := kong.New(&flags, kong.NoDefaultHelp(), kong.Writers(io.Discard, io.Discard))
	if err != nil {
		return flags, err
	}
	parsed, err := parser.Parse(words)
	if err != nil {
		return flags, err
	}
	for _, step := range parsed.Path {
		if f := step.Flag; f != nil && (f.Name == "device" || f.Name == "remote") {
			return flags, fmt.Errorf("--%s is only taken from the command line", f.Name)
		}
	}
	flags.Device = "" // kong took it from the environment
	return flags, nil
}

// SplitWords splits text as a POSIX shell does, but expands nothing.
func SplitWords(text string) ([]string, error) {
	var words []string
	var word []byte
	var quote byte
	inWord := false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case quote != 0 && c == quote:
			quote = 0
		case c == '\\' && i+1 < len(text) && (quote == 0 || quote == '"' && strings.IndexByte(`"\`, text[i+1]) >= 0):
			i++
			word, inWord = append(word, text[i]), true
		case quote == 0 && (c == '\'' || c == '"'):
			quote, inWord = c, true
		case quote != 0 || strings.IndexByte(" \t\r\n", c) < 0:
			word, inWord = append(word, c), true
		case inWord:
			words, word, inWord = append(words, string(word)), word[:0], false
		}
	}
	if quote != 0 {
		return nil, fmt.Errorf("a %c quote is never closed", quote)
	}
	if inWord {
		words = append(words, string(word))
	}
	return words, nil
}

var plainWord = regexp.MustCompile(`^[\w@%+=:,./-]+$`)

// JoinWords is the inverse of SplitWords; its result is safe to paste into a shell.
func JoinWords(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		if quoted[i] = word; !plainWord.MatchString(word) {
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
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
	return JoinWords(words)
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
	return JoinWords(words)
}

func (l *Launch) sizesText(sizes [3]uint64) string { return joinSizes(sizes[:l.Dims]) }

func joinSizes(sizes []uint64) string {
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(sizes), "[]"), " ", ",")
}
