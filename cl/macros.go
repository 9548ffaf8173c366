package cl

import (
	"bytes"
	"context"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// Dialect is what a device's compiler decides about the language, under some options.
type Dialect struct {
	// Macros holds the fully expanded text of each. That of a function-like macro is its own name.
	Macros   map[string]string
	Pointers Pointers
}

// Equal reports whether a program means the same in both dialects.
func (d Dialect) Equal(other Dialect) bool {
	return d.Pointers == other.Pointers && maps.Equal(d.Macros, other.Macros)
}

// Dialect returns the device's pointers, and those of names that its compiler defines under options.
// Answers are kept on disk, so asking again builds nothing.
func (c *Client) Dialect(ctx context.Context, options string, names []string) (Dialect, error) {
	device, err := c.Device(ctx)
	if err != nil {
		return Dialect{}, err
	}
	path := cachePath("dialects", device, options)
	known := readAnswers(path)
	missing := slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		_, ok := known.Macros[name]
		return ok || !askable(name)
	})
	if len(missing) > 0 || !known.Pointers.valid() {
		slices.Sort(missing)
		if err := c.askCompiler(ctx, options, slices.Compact(missing), &known); err != nil {
			return Dialect{}, err
		}
		known.write(path)
	}
	if last := c.lastDialectPath(options); !readAnswers(last).dialect(names).Equal(known.dialect(names)) {
		known.write(last)
	}
	return known.dialect(names), nil
}

// LastDialect returns what Dialect gave in the latest run with this Config, without waiting for the
// device, which may have changed since. It has no macros if there was no such run.
func (c *Client) LastDialect(options string, names []string) Dialect {
	return readAnswers(c.lastDialectPath(options)).dialect(names)
}

func (c *Client) lastDialectPath(options string) string {
	return cachePath("dialects", Device{}, fmt.Sprintf("%q %q %q", c.config.Device, c.config.Remote, options))
}

// answers holds all that a compiler has been asked.
type answers struct {
	Macros   map[string]*string // nil for a name that is not defined
	Pointers Pointers
}

func readAnswers(path string) answers {
	var known answers
	if data, ok := readCache(path); !ok || json.Unmarshal(data, &known) != nil || known.Macros == nil || !known.Pointers.valid() {
		return answers{Macros: map[string]*string{}}
	}
	return known
}

func (known answers) write(path string) {
	if data, err := json.Marshal(known); err == nil {
		writeCache(path, data)
	}
}

func (known answers) dialect(names []string) Dialect {
	defined := map[string]string{}
	for _, name := range names {
		if text := known.Macros[name]; text != nil {
			defined[name] = *text
		}
	}
	return Dialect{Macros: defined, Pointers: known.Pointers}
}

var (
	identifier = regexp.MustCompile(`^[A-Za-z_]\w*$`)
	// operator matches the names that the preprocessor calls defined but cannot expand alone.
	operator = regexp.MustCompile(`^(__has_\w+|__is_(identifier|target_\w+)|__building_module|_Pragma)$`)
)

func askable(name string) bool {
	return identifier.MatchString(name) && name != "defined" && name != "__VA_ARGS__" && name != "__VA_OPT__"
}

// askCompiler runs a kernel that describes its pointers, and then copies out a line for each name: "=" and its text if it is defined.
func (c *Client) askCompiler(ctx context.Context, options string, names []string, known *answers) error {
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
	source.WriteString("\"\";\n" + pointerProbe + macroKernel)
	room := len(names)<<10 + 64<<10
	out := &Memory{Size: uint64(binary.Size(known.Pointers) + room)}
	defer c.Release(out)
	job := Job{
		Source: fmt.Sprintf("#define CLDBG_ROOM %d\n%s", room, &source), Options: options, Kernel: "cldbg_macros",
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
	textAt, err := binary.Decode(data, binary.LittleEndian, &known.Pointers)
	if err != nil || !known.Pointers.valid() {
		return workerError("the device is not little-endian with pointers of 4 or 8 bytes, which cldbg needs")
	}
	lines := strings.Split(string(bytes.TrimRight(data[textAt:], "\x00")), "\n")
	if len(lines) != len(names)+1 {
		return workerError("the device's compiler did not list its macros")
	}
	for i, name := range names {
		known.Macros[name] = nil
		if text, defined := strings.CutPrefix(lines[i], "=("); defined {
			text = strings.TrimSuffix(text, ")")
			known.Macros[name] = &text
		}
	}
	return nil
}

const macroKernel = `__kernel void cldbg_macros(__global ulong *cldbg_words) {
	CLDBG_DESCRIBE_POINTERS
	__global char *cldbg_out = (__global char *)cldbg_words;
	for (unsigned cldbg_i = 0; cldbg_i < sizeof(cldbg_text) && cldbg_i < CLDBG_ROOM; cldbg_i++)
		cldbg_out[cldbg_i] = cldbg_text[cldbg_i];
}
`
