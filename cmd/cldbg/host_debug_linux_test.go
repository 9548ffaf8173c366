package main

import (
	"bufio"
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-dap"

	"github.com/cldbg/cldbg/internal/devicetest"
)

const stagesDir = "testdata/stages"

// debugStages runs commands in batch on a target, and returns all that is printed.
func debugStages(t *testing.T, target []string, commands ...string) string {
	t.Helper()
	words := []string{"--batch"}
	for _, command := range commands {
		words = append(words, "-ex", command)
	}
	cmd := exec.CommandContext(t.Context(), "cldbg", append(words, target...)...)
	cmd.Dir = stagesDir
	output, err := cmd.CombinedOutput()
	must(exitCode(err))(t)
	return string(output)
}

// wantLines checks that lines of text match the patterns, in their order.
func wantLines(t *testing.T, text string, patterns ...string) {
	t.Helper()
	lines := strings.Split(text, "\n")
	for _, pattern := range patterns {
		i := slices.IndexFunc(lines, regexp.MustCompile(pattern).MatchString)
		if i < 0 {
			t.Fatalf("no %q, after the lines matched so far, in:\n%s", pattern, text)
		}
		lines = lines[i+1:]
	}
}

// TestProgramDebugger's parts run in turn, so that they share their builds.
func TestProgramDebugger(t *testing.T) {
	devicetest.Need(t)
	t.Parallel()
	host, recording := compileHost(t, "cc", "../../cmd/cldbg/testdata/stages/stages.c", "-g"), t.TempDir()
	live := func(words ...string) []string { return append([]string{"--", host}, words...) }
	record := exec.CommandContext(t.Context(), "cldbg", "record", "-o", recording, "--", host, "infinity")
	record.Dir = stagesDir
	must(record.Output())(t)

	t.Run("why crosses launches", func(t *testing.T) {
		for _, target := range [][]string{live("infinity"), {recording}, append([]string{"--launch", "7"}, live("infinity")...)} {
			text := debugStages(t, target, "launch 7", "why a[37]")
			wantLines(t, text, `^#0 +a\[37\] = inf +<- launch 6, work-item 37, stages.cl:7`, `launch 5, `, `launch 4, `,
				`= inf +<- launch 3, work-item 37, stages.cl:17: out\[i\] = 1 / a\[i\];`, `a\[37\] = 0 +<- launch 2, `,
				`a\[37\] = 37 +<- written by the host: clCreateBuffer in buffer \(stages.c:16\)`)
			link := regexp.MustCompile(`(#\d+) .*= inf +<- launch 3`).FindStringSubmatch(text)[1]
			text = debugStages(t, target, "launch 7", "why a[37]", "goto "+link, "print a[i]", "goto #0")
			wantLines(t, text, `Switching to launch 3 \(invert\)`, `work-item 37 `, `^17\t`, `^\$1 = 0$`, `Switching to launch 6 `)
		}
	})
	t.Run("why skips the middle of a long way", func(t *testing.T) {
		text := debugStages(t, live("infinity", "30"), "launch 33", "why a[37]")
		wantLines(t, text, `launch 32, `, `passed on by 22 launches, from 7 to 28$`, `launch 6, `, `launch 3, .* 1 / a\[i\]`)
	})
	t.Run("unfold goes on where why gave up", func(t *testing.T) {
		text := debugStages(t, live("infinity", "30"), "launch 33", "why a[1]", "unfold 24")
		wantLines(t, text, `launch 25, `, `^#24 .*launch 24 \(raise\) may have stored it, and unfolding`, `^#25 .*<- launch 24, work-item 1, `, `launch 17, `)
	})
	t.Run("why does not look past what was changed", func(t *testing.T) {
		wantLines(t, debugStages(t, []string{recording}, "launch 2", "set arg a[64]=5", "why a[1]", "launch 1", "launch 2", "why a[1]"),
			`a\[1\] = 5 +<- input of the launch$`, `changes to launch 2 are forgotten`, `a\[1\] = 2 +<- launch 1, `)
		wantLines(t, debugStages(t, []string{recording, "--launch", "2", "--arg", "a[64]=5"}, "why a[1]"), `a\[1\] = 5 +<- input of the launch$`)
	})
	t.Run("why claims no store that it has not seen", func(t *testing.T) {
		wantLines(t, debugStages(t, []string{recording, "--launch", "1", "--arg", "a[64]=5"}, "launch 2", "why a[1]"),
			`a\[1\] = 2 +<- launch 1 \(raise\) stores there, but leaves another value`, `out\[1\] = 6 `)
		partial := t.TempDir()
		record := exec.CommandContext(t.Context(), "cldbg", "record", "-o", partial, "--launch", "4", "--", host, "infinity")
		record.Dir = stagesDir
		must(record.Output())(t)
		wantLines(t, debugStages(t, []string{partial}, "why a[37]", "launch 3"), `launch 3 \(invert\) may have stored it, but was not saved`, `--launch 3`)
	})
	t.Run("why crosses transfers", func(t *testing.T) {
		wantLines(t, debugStages(t, live("routes"), "launch 3", "why a[1]", "why a[2]", "why a[3]", "why a[5]", "why a[6]", "why a[8]", "why a[10]"),
			`a\[1\] = 7 +<- written by the host: clEnqueueFillBuffer in routes \(.*stages.c:43\)`, // launch 2 could have, but did not
			`a\[2\] = -1 +<- launch 2, work-item 2, `,
			`a\[3\] = 9 +<- written by the host: clEnqueueWriteBuffer .*stages.c:47`,
			`a\[5\] = 19 +<- launch 1, work-item 18, .*copied by clEnqueueCopyBufferRect .*stages.c:46`,
			`a\[6\] = 11 +<- written by the host, through the mapping of clEnqueueMapBuffer .*stages.c:49`,
			`a\[8\] = -1 +<- launch 2, work-item 8, `, // mapped, and left as it was
			`set in parts`, `bytes 0 to 1 .*<- launch 2, work-item 10, `, `bytes 2 to 3 .*clEnqueueWriteBuffer .*stages.c:48`)
	})
	t.Run("why crosses images", func(t *testing.T) {
		wantLines(t, debugStages(t, live("images"), "launch 2", "why a[9]", "why a[2]", "launch 3", "why -final out[8]"),
			`a\[9\] = 105 +<- launch 1, work-item 35, .*copied by clEnqueueCopyImage .*, then clEnqueueCopyImageToBuffer `,
			`a\[2\] = 2 +<- written by the host: clCreateBuffer .*copied by clEnqueueCopyBufferToImage `,
			`out\[8\] = 102 `, `<- launch 1, work-item 34, .*write_imagef`)
	})
	t.Run("breakpoints", func(t *testing.T) {
		wantLines(t, debugStages(t, []string{recording}, "break 17 if a[i] == 0", "break raised if x == 37 && get_global_id(0) != 36",
			"run", "continue", "continue", "continue", "reverse-continue", "condition 1 i == 9", "disable 2", "continue", "info breakpoints", "delete 1", "break 12 if none"),
			`Switching to launch 1 \(raise\)`, `^Breakpoint 1 at invert: file stages.cl, line 17`,
			`work-item 37 `, `^Breakpoint 2, raised`, `Switching to launch 2 \(lower\)`, `work-item 0 `, `^Breakpoint 2, raised`, `work-item 1 `,
			`Switching to launch 3 \(invert\)`, `work-item 9 `, `^Breakpoint 1, invert`, `^1 +breakpoint +keep y`, `^2 +breakpoint +keep n`, `none`)
		wantLines(t, debugStages(t, []string{recording}, "break 7 if i == 5", "run", "continue", "continue 3", "continue", "print a[i]", "reverse-continue 5", "launch"),
			`^Breakpoint 1, raise`, `Switching to launch 4 `, `Switching to launch 7 `, `no later work-item or launch stops`, `^\$1 = 2\.96875$`, `Current is launch 1 `)
	})
	t.Run("findings", func(t *testing.T) {
		wantLines(t, debugStages(t, live("faults"), "info findings", "info launches", "continue", "finding 2", "finding 1", "launch 9"),
			`Switching to launch 2 \(overrun\)`, `work-item 63 `, `^Finding 1, overrun`,
			`^1 +2 +out-of-bounds +error +stages.cl:28 `, `^2 +4 +api +error +\S*stages.c:74 `,
			`clCreateBuffer +buffer \(.*stages.c:16\)`, `^ +1 +raise +launch \(stages.c:24\), from faults \(stages.c:71\) +- `, `^\* +2 +overrun .* 1 +global 64`, `clEnqueueWriteBuffer .* 1 +failed`,
			`Switching to launch 3 `, `^Finding 1, overrun`, `\[api\]`, `Switching to launch 4 `, `Switching to launch 2 `, `There is no launch 9`)
		wantLines(t, debugStages(t, append([]string{"--kernel", "raise"}, live("faults")...), "run", "launch"), `no later work-item or launch stops`)
	})
	t.Run("a launch that cannot be read", func(t *testing.T) {
		damaged := t.TempDir()
		if err := os.CopyFS(damaged, os.DirFS(recording)); err != nil {
			t.Fatal(err)
		}
		if err := os.Truncate(filepath.Join(damaged, "0004-raise.cldbg"), 10); err != nil {
			t.Fatal(err)
		}
		wantLines(t, debugStages(t, []string{damaged}, "break 7 if i == 0", "run", "continue", "why a[37]"),
			`launch 4, of raise, was not checked`, `passed over`, `Switching to launch 5 `, `launch 4 \(raise\) may have stored it, but cannot be replayed`)
	})
	t.Run("terminal", func(t *testing.T) {
		kernel := must(os.ReadFile(filepath.Join(root, "examples", "hosts", "smooth.cl")))(t)
		term := startTerminal(t, string(kernel), nil, "--", compileHost(t, "cc", "host.c"))
		term.expect(`right += 60`) // at the finding in launch 2
		term.send(":launch 1\r")
		term.expect(`gain += 2`)
		term.end(term.terminate, exitTerminated)
	})
	t.Run("editor", func(t *testing.T) {
		testEditor(t, map[string]any{"command": []string{host, "infinity"}, "cwd": stagesDir})
		testEditor(t, map[string]any{"program": recording, "cwd": stagesDir})
	})
}

// An editorClient speaks to "cldbg dap".
type editorClient struct {
	t    *testing.T
	to   io.Writer
	from *bufio.Reader
}

// request sends one, and returns the next message of type M.
func request[M dap.Message](c editorClient, command string, arguments map[string]any) M {
	c.t.Helper()
	data := must(json.Marshal(map[string]any{"seq": 1, "type": "request", "command": command, "arguments": arguments}))(c.t)
	if err := dap.WriteBaseMessage(c.to, data); err != nil {
		c.t.Fatal(err)
	}
	for {
		switch m := must(dap.ReadProtocolMessage(c.from))(c.t).(type) {
		case M:
			return m
		case *dap.ErrorResponse:
			c.t.Fatalf("%s: %s", m.Command, m.Message)
		}
	}
}

func testEditor(t *testing.T, configuration map[string]any) {
	cmd := exec.CommandContext(t.Context(), "cldbg", "dap")
	to := must(cmd.StdinPipe())(t)
	c := editorClient{t, to, bufio.NewReader(must(cmd.StdoutPipe())(t))}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	type object = map[string]any
	source := must(filepath.Abs(filepath.Join(stagesDir, "stages.cl")))(t)
	request[*dap.InitializedEvent](c, "launch", configuration)
	set := request[*dap.SetBreakpointsResponse](c, "setBreakpoints", object{
		"source": object{"path": source}, "breakpoints": []object{{"line": 17, "condition": "a[i] == 0"}, {"line": 7, "condition": "isinf(a[i])"}},
	}).Body.Breakpoints
	if !set[0].Verified || !set[1].Verified {
		t.Fatalf("breakpoints: %+v", set)
	}
	var stopped dap.StoppedEventBody
	move := func(command string, arguments object, line int, launch string) {
		t.Helper()
		stopped = request[*dap.StoppedEvent](c, command, arguments).Body
		top := request[*dap.StackTraceResponse](c, "stackTrace", object{"threadId": stopped.ThreadId}).Body.StackFrames[0]
		threads := request[*dap.ThreadsResponse](c, "threads", nil).Body.Threads
		name := threads[slices.IndexFunc(threads, func(thread dap.Thread) bool { return thread.Id == stopped.ThreadId })].Name
		if top.Line != line || top.Source.Path != source || !strings.HasSuffix(name, launch) {
			t.Fatalf("%s: at line %d of %+v in %q, want line %d in %s", command, top.Line, top.Source, name, line, launch)
		}
	}
	move("configurationDone", nil, 17, "launch 3")
	move("continue", object{"threadId": stopped.ThreadId}, 7, "launch 4")
	move("reverseContinue", object{"threadId": stopped.ThreadId}, 17, "launch 3")
	move("evaluate", object{"expression": "launch 1", "context": "repl"}, 6, "launch 1")
	move("evaluate", object{"expression": "launch 4", "context": "repl"}, 6, "launch 4")
	request[*dap.EvaluateResponse](c, "evaluate", object{"expression": "out[0] = 5", "context": "repl"})
	move("next", object{"threadId": stopped.ThreadId}, 7, "launch 4")
	wantText(t, stopped.Description, "altered run")
	request[*dap.DisconnectResponse](c, "disconnect", nil)
	if err := cmd.Wait(); err != nil {
		t.Error(err)
	}
}

// TestPipelineTranscript keeps the manual's example true.
func TestPipelineTranscript(t *testing.T) {
	devicetest.Need(t)
	t.Parallel()
	dir, path := t.TempDir(), filepath.Join(root, "docs", "programs.md")
	if err := os.CopyFS(dir, os.DirFS(filepath.Join(root, "examples", "pipeline"))); err != nil {
		t.Fatal(err)
	}
	must(replay("$ cc -g pipeline.c -o pipeline -lOpenCL\n", dir, os.Environ()))(t)
	want := string(must(os.ReadFile(path))(t))
	got := strings.ReplaceAll(must(replay(want, dir, os.Environ()))(t), dir+"/", "")
	if *update {
		if err := os.WriteFile(path, []byte(got), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if got != want {
		t.Errorf("docs/programs.md is out of date; run with -update:\n%s", got)
	}
	readme := must(os.ReadFile(filepath.Join(root, "README.md")))(t)
	excerpt := regexp.MustCompile(`\(cldbg\) why -final out\[37\]\n(#.*\n)+`).Find(readme)
	if excerpt == nil || !strings.Contains(got, string(excerpt)) {
		t.Errorf("the README does not show why as docs/programs.md does")
	}
}
