// Package suppress reads and writes files that accept findings, for source that cannot be edited.
//
// Each line is a kind, or *, and then any of kernel=NAME, function=NAME and file=PATH, all of which must match.
// In these, * stands for any characters. A path may leave out its first folders. # starts a comment.
package suppress

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/internal/shell"
)

// A List accepts the findings that any of its rules does. The zero List accepts none.
type List []rule

type rule []condition

type condition struct {
	field   func(diag.Finding) string
	pattern *regexp.Regexp
}

var fields = map[string]func(diag.Finding) string{
	"kind":     func(f diag.Finding) string { return string(f.Kind) },
	"kernel":   func(f diag.Finding) string { return f.Kernel },
	"function": func(f diag.Finding) string { return f.Function },
	"file": func(f diag.Finding) string {
		if !f.Pos.IsValid() {
			return ""
		}
		return filepath.ToSlash(f.Pos.File.Name)
	},
}

// Accepts reports whether some rule matches a finding.
func (l List) Accepts(f diag.Finding) bool {
	fails := func(c condition) bool { return !c.pattern.MatchString(c.field(f)) }
	return slices.ContainsFunc(l, func(r rule) bool { return !slices.ContainsFunc(r, fails) })
}

// Read reads a file of rules. Its errors are *diag.Error.
func Read(path string) (list List, err error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, diag.Errorf(diag.Pos{}, "--suppress: %v", err)
	}
	file := diag.NewFile(path, data)
	for i, line := range file.Lines() {
		r, err := parse(line)
		if err != nil {
			return nil, &diag.Error{
				Pos: diag.Pos{File: file, Line: int32(i + 1)}, Message: err.Error(),
				Hint: "write a kind or *, and then any of kernel=NAME, function=NAME and file=PATH",
			}
		}
		if r != nil {
			list = append(list, r)
		}
	}
	return list, nil
}

var comment = regexp.MustCompile(`(^|\s)#.*`)

func parse(line string) (r rule, err error) {
	words, err := shell.Split(comment.ReplaceAllString(line, ""))
	for _, word := range words {
		name, value := "kind", word
		if i := strings.IndexAny(word, "=:"); i >= 0 {
			name, value = word[:i], word[i+1:]
		}
		start := "^"
		if name == "file" {
			start = "(^|/)"
		}
		pattern, unreadable := regexp.Compile(start + strings.ReplaceAll(regexp.QuoteMeta(value), `\*`, ".*") + "$")
		switch {
		case fields[name] == nil || value == "" || unreadable != nil:
			return nil, fmt.Errorf("%q is no condition", word)
		case name == "kind" && !slices.ContainsFunc(diag.CheckKinds(), func(k diag.Kind) bool { return pattern.MatchString(string(k)) }):
			return nil, fmt.Errorf("%q is no kind of finding", value)
		}
		r = append(r, condition{fields[name], pattern})
	}
	return r, err
}

// Write writes the rules that accept some findings, and as few others as survive an edit that moves their lines.
func Write(w io.Writer, findings []diag.Finding) error {
	var text bytes.Buffer
	text.WriteString("# Findings that \"cldbg check --suppress\" accepts: KIND [kernel=NAME] [function=NAME] [file=PATH]\n")
	written := map[string]bool{}
	for _, f := range findings {
		words := []string{string(f.Kind)}
		if f.Kernel != "" {
			words = append(words, "kernel="+f.Kernel)
		}
		if f.Function != "" && f.Function != f.Kernel {
			words = append(words, "function="+f.Function)
		}
		if len(words) == 1 && f.Pos.IsValid() {
			words = append(words, "file="+filepath.Base(f.Pos.File.Name))
		}
		if line := shell.Join(words); !written[line] {
			written[line] = true
			message, _, _ := strings.Cut(f.Message, "\n")
			fmt.Fprintf(&text, "\n# %s\n%s\n", diag.CleanLine(message), line)
		}
	}
	_, err := text.WriteTo(w)
	return err
}
