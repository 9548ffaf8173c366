package capture

// A program that was linked from several parts is captured as one file that includes them all.
// Macros then reach from part to part, so that is done only if it leaves every file's tokens as they were.

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/cldbg/cldbg/clc/pp"
	"github.com/cldbg/cldbg/diag"
)

// cannotJoin keeps only the text of why, which is no fault in the user's source.
func cannotJoin(why error) error {
	return errors.New("its program was linked from parts that cannot be compiled as one: " + why.Error())
}

// linked returns the build of a program that was linked from others.
func linked(inputs []*build) *build {
	var parts []*build
	for _, b := range inputs {
		if b.parts != nil {
			parts = append(parts, b.parts...) // a library
		} else {
			parts = append(parts, b)
		}
	}
	if len(parts) == 1 {
		return parts[0]
	}
	return &build{parts: parts}
}

// includeParts gives a linked build its source.
func (b *build) includeParts() error {
	b.folder, b.workingDir, b.headers = b.parts[0].folder, b.parts[0].workingDir, map[string][]byte{}
	var text strings.Builder
	alone := map[string][][]string{} // each file's tokens in each part that has it
	for _, part := range b.parts {
		if part.source().DeviceOptions() != b.parts[0].source().DeviceOptions() {
			return errors.New("their compiler options differ")
		}
		tokens, err := part.tokensByFile()
		if err != nil {
			return err
		}
		for name, list := range tokens {
			alone[name] = append(alone[name], list)
		}
		files := maps.Clone(part.headers)
		files[part.main.Name] = []byte(part.main.Text)
		for name, data := range files {
			if other, taken := b.headers[name]; taken && !bytes.Equal(other, data) {
				return fmt.Errorf("two files are named %s", name)
			}
			b.headers[name] = data
		}
		for _, option := range part.options {
			if !slices.Contains(b.options, option) {
				b.options = append(b.options, option)
			}
		}
		fmt.Fprintf(&text, "#include \"%s\"\n", part.main.Name)
	}
	b.main = diag.NewFile(madeUpName(text.String()), []byte(text.String()))
	together, err := b.tokensByFile()
	if err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(alone)) {
		repeated := slices.Equal(together[name], slices.Concat(alone[name]...))
		guarded := !slices.ContainsFunc(alone[name], func(list []string) bool { return !slices.Equal(list, together[name]) })
		if !repeated && !guarded {
			return fmt.Errorf("one part's macros would change %s", name)
		}
	}
	return nil
}

func (b *build) tokensByFile() (map[string][]string, error) {
	out, err := pp.Run(pp.Input(b.source().Input(nil)))
	if err != nil {
		return nil, err
	}
	tokens := map[string][]string{}
	for _, t := range out.Tokens[:len(out.Tokens)-1] {
		tokens[t.Pos.File.Name] = append(tokens[t.Pos.File.Name], t.Text)
	}
	return tokens, nil
}
