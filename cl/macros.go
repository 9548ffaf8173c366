package cl

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
)

// Macros returns those of names that the device's compiler defines under options, each with its
// fully expanded replacement text. A function-like macro's text is its own name.
// Answers are kept on disk, so asking again builds nothing.
func (c *Client) Macros(ctx context.Context, options string, names []string) (map[string]string, error) {
	device, err := c.Device(ctx)
	if err != nil {
		return nil, err
	}
	path := cachePath("macros", device, options)
	known := readMacros(path)
	missing := slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		_, ok := known[name]
		return ok || !askable(name)
	})
	if len(missing) > 0 {
		slices.Sort(missing)
		if err := c.askMacros(ctx, options, slices.Compact(missing), known); err != nil {
			return nil, err
		}
		known.write(path)
	}
	if last := c.lastMacrosPath(options); !maps.Equal(readMacros(last).defined(names), known.defined(names)) {
		known.write(last)
	}
	return known.defined(names), nil
}

// LastMacros returns what Macros gave in the latest run with this Config, without waiting for the
// device, which may have changed since. It is empty if there was no such run.
func (c *Client) LastMacros(options string, names []string) map[string]string {
	return readMacros(c.lastMacrosPath(options)).defined(names)
}

func (c *Client) lastMacrosPath(options string) string {
	return cachePath("macros", Device{}, fmt.Sprintf("%q %q %q", c.config.Device, c.config.Remote, options))
}

// macroTexts holds the answers for the names that were asked about; nil for one that is not defined.
type macroTexts map[string]*string

func readMacros(path string) macroTexts {
	var known macroTexts
	if data, err := os.ReadFile(path); err != nil || json.Unmarshal(data, &known) != nil || known == nil {
		return macroTexts{}
	}
	return known
}

func (known macroTexts) write(path string) {
	if data, err := json.Marshal(known); err == nil {
		writeCache(path, data)
	}
}

func (known macroTexts) defined(names []string) map[string]string {
	defined := map[string]string{}
	for _, name := range names {
		if text := known[name]; text != nil {
			defined[name] = *text
		}
	}
	return defined
}

var (
	identifier = regexp.MustCompile(`^[A-Za-z_]\w*$`)
	// operator matches the names that the preprocessor calls defined but cannot expand alone.
	operator = regexp.MustCompile(`^(__has_\w+|__is_(identifier|target_\w+)|__building_module|_Pragma)$`)
)

func askable(name string) bool {
	return identifier.MatchString(name) && name != "defined" && name != "__VA_ARGS__" && name != "__VA_OPT__"
}

// askMacros runs a kernel that copies out a line for each name: "=" and its text if it is defined.
func (c *Client) askMacros(ctx context.Context, options string, names []string, known macroTexts) error {
	var source strings.Builder
	// Parentheses protect any commas, since NVIDIA's compiler has no variadic macros in OpenCL C 2.0.
	source.WriteString("#define CLDBG_QUOTE(x) #x\n#define CLDBG_TEXT(x) CLDBG_QUOTE(x)\n" +
		"__constant char cldbg_text[] =\n")
	for _, name := range names {
		text := "CLDBG_TEXT((" + name + "))"
		if operator.MatchString(name) {
			text = `"(` + name + `)"`
		}
		fmt.Fprintf(&source, "#ifdef %s\n\"=\" %s\n#endif\n\"\\n\"\n", name, text)
	}
	source.WriteString(";\n" + macroKernel)
	out := &Memory{Size: uint64(len(names))<<10 + 64<<10}
	defer c.Release(out)
	job := Job{
		Source: fmt.Sprintf("#define CLDBG_ROOM %d\n%s", out.Size, &source), Options: options, Kernel: "cldbg_macros",
		Dims: 1, Global: [3]uint64{1}, Local: [3]uint64{1}, Args: []Arg{{Memory: out}},
		Fresh: true, // not worth keeping
	}
	if _, err := c.Run(ctx, job); err != nil {
		return err
	}
	data, err := c.Read(ctx, out, 0, out.Size)
	if err != nil {
		return err
	}
	lines := strings.Split(string(bytes.TrimRight(data, "\x00")), "\n")
	if len(lines) != len(names)+1 {
		return workerError("the device's compiler did not list its macros")
	}
	for i, name := range names {
		known[name] = nil
		if text, defined := strings.CutPrefix(lines[i], "=("); defined {
			text = strings.TrimSuffix(text, ")")
			known[name] = &text
		}
	}
	return nil
}

const macroKernel = `__kernel void cldbg_macros(__global char *cldbg_out) {
	for (unsigned cldbg_i = 0; cldbg_i < sizeof(cldbg_text) && cldbg_i < CLDBG_ROOM; cldbg_i++)
		cldbg_out[cldbg_i] = cldbg_text[cldbg_i];
}
`
