package main

import (
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/cldbg/cldbg/command"
	"github.com/cldbg/cldbg/internal/devicetest"
	"github.com/cldbg/cldbg/launch"
	"github.com/cldbg/cldbg/pass"
	"github.com/cldbg/cldbg/session"
)

// Each kernel has one logic bug, which a few commands must reach from a reference.
// In a command, #NAME stands for the number of the first link of that name in the latest output.
func TestFromReferenceToBug(t *testing.T) {
	for name, script := range map[string][]string{
		"attention": {"why"},
		"tracer":    {"why"},
		"lattice":   {"why", "unfold #index_of()"},
		"edges":     {"why", "goto #smooth[9]", "why column"},
		"radix":     {"why", "info locals", "why passes"}, // a pass that is never made leaves no link
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			ctx, client := t.Context(), devicetest.Connect(t)
			path, reference := filepath.Join(root, "testdata", "wrong", name+".cl"), filepath.Join(t.TempDir(), "want.bin")
			fixed := must(pass.Open(ctx, client, must(launch.Load(path, launch.Flags{Defines: []string{"FIXED"}}))(t), pass.Options{}))(t)
			must(fixed.Plain(ctx))(t)
			out := slices.IndexFunc(fixed.Launch().Args, func(a launch.Arg) bool { return a.Param.Name == "out" })
			if err := os.WriteFile(reference, must(fixed.Output(ctx, out))(t), 0o644); err != nil {
				t.Fatal(err)
			}
			request := must(launch.Load(path, launch.Flags{Expect: []string{"out=@" + reference}}))(t)
			in := command.New(must(session.Open(ctx, client, request, pass.Options{}))(t))
			if err := in.Open(ctx, io.Discard); err != nil {
				t.Fatal(err)
			}
			var output strings.Builder
			for _, line := range script {
				if verb, link, ok := strings.Cut(line, "#"); ok {
					number := regexp.MustCompile(`(#\d+) +` + regexp.QuoteMeta(link) + " = ").FindStringSubmatch(output.String())
					if number == nil {
						t.Fatalf("no link %s in:\n%s", link, &output)
					}
					line = verb + number[1]
				}
				output.Reset()
				if err := in.Execute(ctx, line, &output); err != nil {
					t.Fatalf("%s: %v", line, err)
				}
			}
			if !strings.Contains(output.String(), "// the bug") {
				t.Errorf("%q does not show the bug's line:\n%s", script, &output)
			}
		})
	}
}
