package launch

import (
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/cldbg/cldbg/internal/shell"
)

// standardOption matches the build options of the OpenCL specification, other than -D and -I.
var standardOption = pattern(`^-(w|Werror|g|cl-(std=CL\d\.\d|single-precision-constant|denorms-are-zero|` +
	`fp32-correctly-rounded-divide-sqrt|opt-disable|strict-aliasing|uniform-work-group-size|no-subgroup-ifp|mad-enable|` +
	`no-signed-zeros|unsafe-math-optimizations|finite-math-only|fast-relaxed-math|kernel-arg-info))$`)

func isPreprocessorOption(option string) bool {
	return strings.HasPrefix(option, "-D") || strings.HasPrefix(option, "-I") || strings.HasPrefix(option, "-U")
}

// isPortable reports whether an option may come from a file. Others can make a compiler load or write files.
func isPortable(option string) bool {
	return isPreprocessorOption(option) && len(option) > 2 || standardOption().MatchString(option)
}

func checkPortable(options []string) error {
	for _, option := range options {
		if !isPortable(option) {
			return fmt.Errorf("build option %q is not in the OpenCL specification, so it is only taken from the command line", option)
		}
	}
	return nil
}

// SplitOptions splits OpenCL build options into one word each, so "-D N=4" becomes "-DN=4".
func SplitOptions(text string) ([]string, error) {
	words, err := shell.Split(text)
	var options []string
	for i := 0; i < len(words); i++ {
		option := words[i]
		if len(option) == 2 && isPreprocessorOption(option) {
			i++
			if i == len(words) {
				return nil, fmt.Errorf("%s needs a value", option)
			}
			option += words[i]
		}
		options = append(options, option)
	}
	return options, err
}

// DeviceOptions returns the options for the device's compiler. It gets
// preprocessed source, so macros and paths never reach its command line.
// It is only ever given equal groups, and not every driver knows the option that promises them.
func (s Source) DeviceOptions() string {
	isOurs := func(option string) bool { return isPreprocessorOption(option) || option == uniformGroups }
	return strings.Join(slices.DeleteFunc(slices.Clone(s.Options), isOurs), " ")
}

// buildOptions returns all that f says about building. Relative include folders start at dir.
func (f Flags) buildOptions(dir string) ([]string, error) {
	options, err := SplitOptions(strings.Join(f.Options, " "))
	if err != nil {
		return nil, fmt.Errorf("--options: %w", err)
	}
	if slices.Contains(f.Defines, "") || slices.Contains(f.Includes, "") {
		return nil, errors.New("-D and -I need a value")
	}
	for _, define := range f.Defines {
		options = append(options, "-D"+define)
	}
	for _, include := range f.Includes {
		options = append(options, "-I"+include)
	}
	for i, option := range options {
		if include, ok := strings.CutPrefix(option, "-I"); ok && !filepath.IsAbs(include) {
			options[i] = "-I" + filepath.Join(dir, include)
		}
	}
	return options, nil
}

// override returns both lists of options as one, in which the stronger wins.
func override(weaker, stronger []string) []string {
	var includes, others []string
	set := map[string]bool{}
	for _, option := range stronger {
		set[optionName(option)] = true
		if strings.HasPrefix(option, "-I") {
			includes = append(includes, option) // the first folder that has a header wins
		} else {
			others = append(others, option)
		}
	}
	kept := slices.DeleteFunc(slices.Clone(weaker), func(option string) bool { return set[optionName(option)] })
	return slices.Concat(includes, kept, others)
}

func optionName(option string) string {
	if end := strings.IndexAny(option, "=("); end >= 0 && !strings.HasPrefix(option, "-I") {
		return option[:end]
	}
	return option
}

// pattern compiles a regular expression on first use, since the device's worker is this program too and needs none.
func pattern(text string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(text) })
}
