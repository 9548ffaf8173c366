package dap

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-dap"
)

const kernel = "testdata/scale.cl"

func (c *client) breakAt(path string, breakpoints ...object) []dap.Breakpoint {
	c.t.Helper()
	return ask[*dap.SetBreakpointsResponse](c, "setBreakpoints", object{"source": object{"path": path}, "breakpoints": breakpoints}).Body.Breakpoints
}

func (c *client) thread(prefix string) dap.Thread {
	c.t.Helper()
	threads := ask[*dap.ThreadsResponse](c, "threads", nil).Body.Threads
	i := slices.IndexFunc(threads, func(t dap.Thread) bool { return strings.HasPrefix(t.Name, prefix) })
	if i < 0 || len(threads) > maxNeighbours+maxFailed {
		c.t.Fatalf("threads: %v", threads)
	}
	return threads[i]
}

func TestBreakpointsAndStepping(t *testing.T) {
	c := connect(t)
	c.launch(object{"program": kernel})
	set := c.breakAt(kernel, object{"line": 10, "condition": "gid % 1000 == 999"}, object{"line": 11, "condition": "nothing"})
	if !set[0].Verified || set[1].Verified {
		t.Fatalf("breakpoints: %+v", set)
	}
	contains(t, set[0].Message, "4")
	contains(t, set[1].Message, "nothing")

	at := c.move("configurationDone", nil)
	equal(t, "hit", at.HitBreakpointIds[0], set[0].Id)
	equal(t, "an absolute path", filepath.IsAbs(at.frames[0].Source.Path), true)
	for _, step := range []struct {
		command, reason string
		line            int
		expr, value     string
	}{
		{"stepIn", "step", 2, "x", "999"},
		{"stepOut", "step", 11, "sum", "1998"},
		{"next", "step", 12, "sum", "1999"},
		{"stepBack", "step", 11, "sum", "1998"},
		{"continue", "breakpoint", 10, "gid", "1999"},
		{"reverseContinue", "breakpoint", 10, "gid", "999"},
	} {
		at = c.step(step.command, at)
		equal(t, step.command+" reason", at.Reason, step.reason)
		equal(t, step.command+" line", at.frames[0].Line, step.line)
		equal(t, step.command+" "+step.expr, c.hover(at.frames[0], step.expr), step.value)
	}

	c.breakAt(kernel)
	ask[*dap.SetFunctionBreakpointsResponse](c, "setFunctionBreakpoints", object{"breakpoints": []object{{"name": "twice", "hitCondition": "3"}}})
	at = c.step("continue", at)
	equal(t, "gid in the caller", c.hover(at.frames[1], "gid"), "1001")
	ask[*dap.DisconnectResponse](c, "disconnect", nil)
}

func TestThreadsAndVariables(t *testing.T) {
	c := connect(t)
	c.launch(object{"program": kernel})
	c.breakAt(kernel, object{"line": 11})
	at := c.move("configurationDone", nil)
	other := c.stack(c.thread("work-item 5 ").Id)[0]
	equal(t, "the other's line", other.Line, 11)
	equal(t, "the other's sum", c.hover(other, "sum"), "10")

	locals := c.scope(at.frames[0], localsScope)
	pair := c.variables(object{"variablesReference": locals})["pair"]
	equal(t, "pair", pair.Type+" "+pair.Value, "float2 {0, 1}")
	equal(t, "lanes", len(c.variables(object{"variablesReference": pair.VariablesReference})), 2)

	in := c.variables(object{"variablesReference": c.scope(at.frames[0], buffersScope)})["in"]
	equal(t, "elements", in.IndexedVariables, 4096)
	elements := c.variables(object{"variablesReference": in.VariablesReference, "filter": "indexed", "start": 3000, "count": 2})
	equal(t, "a page", len(elements), 2)
	equal(t, "in[3001]", elements["[3001]"].Value, "3001")

	changed := ask[*dap.SetVariableResponse](c, "setVariable", object{"variablesReference": locals, "name": "sum", "value": "40 + 1"})
	equal(t, "sum as set", changed.Body.Value, "41")
	equal(t, "the other's sum after the change", c.hover(other, "sum"), "10")
	at = c.step("next", at)
	equal(t, "sum replayed", c.hover(at.frames[0], "sum"), "42")
}

func TestDataBreakpoint(t *testing.T) {
	c := connect(t)
	c.launch(object{"program": kernel})
	c.breakAt(kernel, object{"line": 11})
	at := c.move("configurationDone", nil)
	info := ask[*dap.DataBreakpointInfoResponse](c, "dataBreakpointInfo", object{"variablesReference": c.scope(at.frames[0], localsScope), "name": "sum"})
	ask[*dap.SetDataBreakpointsResponse](c, "setDataBreakpoints", object{"breakpoints": []object{{"dataId": info.Body.DataId}}})
	equal(t, "stop", c.step("continue", at).Description, "sum changed from 0 to 1")
}

func TestFindingsAreExceptions(t *testing.T) {
	c := connect(t)
	c.launch(object{"program": kernel, "args": []string{"--arg", "n=4090"}})
	at := c.move("configurationDone", nil)
	equal(t, "reason", at.Reason, "exception")
	equal(t, "line", at.frames[0].Line, 12)
	equal(t, "thread", c.thread("work-item 4090 · group 63 · assert").Id, at.ThreadId)
	info := ask[*dap.ExceptionInfoResponse](c, "exceptionInfo", object{"threadId": at.ThreadId}).Body
	equal(t, "kind", info.ExceptionId, "assert")
	contains(t, info.Description, "gid < n")
	contains(t, c.console.String(), "6 work-items")
	c.step("next", at)
	equal(t, "by the console", c.move("evaluate", object{"expression": "finding 1", "context": "repl"}).Reason, "exception")
}

func TestConsole(t *testing.T) {
	c := connect(t)
	c.launch(object{"program": kernel})
	c.breakAt(kernel, object{"line": 12})
	c.move("configurationDone", nil)
	typed := func(line string) object { return object{"expression": line, "context": "repl"} }
	for _, line := range [][2]string{{"n", "4096"}, {"across sum", "8191"}, {"n = 7", "7"}, {"p/x n", "0x7"}} {
		contains(t, ask[*dap.EvaluateResponse](c, "evaluate", typed(line[0])).Body.Result, line[1])
	}
	at := c.move("evaluate", typed("wi 3000"))
	equal(t, "thread", c.thread("work-item 3000 ").Id, at.ThreadId)
	contains(t, c.refusal("evaluate", typed("nothing + 1")), "nothing")
	c.refusal("evaluate", object{"expression": "sum = 1", "context": "hover"})
	targets := ask[*dap.CompletionsResponse](c, "completions", object{"text": "1 + pai", "column": 8}).Body.Targets
	equal(t, "completion", len(targets) == 1 && targets[0].Label == "pair", true)
}

func TestRestartReadsTheSourceAgain(t *testing.T) {
	path := writeKernel(t, "kernel void k() {\n int a = 1;\n a++;\n}\n")
	c := connect(t)
	c.launch(object{"program": path})
	c.breakAt(path, object{"line": 3})
	equal(t, "before", c.hover(c.move("configurationDone", nil).frames[0], "a"), "1")
	edit := func(source string) {
		if err := os.WriteFile(path, []byte(source), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	edit("kernel void k() {\n int a = ;\n}\n")
	contains(t, c.refusal("restart", nil), "kernel.cl:2:")
	equal(t, "after a failure", c.hover(dap.StackFrame{}, "a"), "1")

	edit("kernel void k() {\n int a = 1;\n a = A;\n a++;\n}\n")
	ask[*dap.InitializedEvent](c, "restart", object{"arguments": object{"program": path, "args": []string{"-D", "A=2"}}})
	c.breakAt(path, object{"line": 4})
	equal(t, "after", c.hover(c.move("configurationDone", nil).frames[0], "a"), "2")
}

func TestRunWithoutDebuggingChecks(t *testing.T) {
	c := connect(t)
	c.launch(object{"program": kernel, "args": []string{"--arg", "n=4090"}, "noDebug": true})
	ask[*dap.TerminatedEvent](c, "configurationDone", nil)
	contains(t, c.console.String(), "6 work-items")
}

func TestBadRequestsGetErrors(t *testing.T) {
	c := connect(t)
	contains(t, c.refusal("next", object{"threadId": 1}), "no kernel has been launched")
	contains(t, c.refusal("attach", nil), "not supported")
	contains(t, c.refusal("launch", object{}), `"program"`)
	contains(t, c.refusal("launch", object{"program": "missing.cl"}), "missing.cl")
	contains(t, c.refusal("launch", object{"program": kernel, "args": []string{"--wrong"}}), "--wrong")
	contains(t, c.refusal("launch", object{"program": kernel, "args": "--global 4"}), "bad arguments")
	c.launch(object{"program": kernel, "stopOnEntry": true})
	entry := c.move("configurationDone", nil)
	equal(t, "reason", entry.Reason, "entry")
	equal(t, "entry", entry.frames[0].Line, 8)
	contains(t, c.refusal("stackTrace", object{"threadId": 99}), "no thread 99")
	contains(t, c.refusal("variables", object{"variablesReference": -1}), "no variable reference")
	contains(t, c.breakAt("server.go", object{"line": 1})[0].Message, "not part of the program")
}

func TestMalformedInputEndsTheServer(t *testing.T) {
	for _, input := range []string{"hello\r\n\r\n", "Content-Length: 3\r\n\r\n{{{", "Content-Length: 99999999999\r\n\r\n"} {
		if err := Serve(t.Context(), strings.NewReader(input), io.Discard, nil); err == nil {
			t.Errorf("%q was accepted", input)
		}
	}
}

func writeKernel(t *testing.T, source string) string {
	path := filepath.Join(t.TempDir(), "my kernel.cl")
	if err := os.WriteFile(path, []byte(source), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestPauseCancelsAPass(t *testing.T) {
	c := connect(t)
	c.launch(object{"program": writeKernel(t, "kernel void k(global volatile int *flag) {\n int a = 1;\n while (*flag == 0) a++;\n}\n"),
		"args": []string{"--global", "1", "--arg", "flag[1]", "--timeout", "1h"}})
	ask[*dap.ConfigurationDoneResponse](c, "configurationDone", nil)
	at := c.move("pause", object{"threadId": c.thread("work-item 0 ").Id})
	equal(t, "reason", at.Reason, "pause")
	equal(t, "a", c.hover(c.step("next", at).frames[0], "a"), "1")
}

func TestThreadsThatWentElsewhere(t *testing.T) {
	path := writeKernel(t, "kernel void k() {\n int a = get_global_id(0);\n if (a != 1)\n  a += 10;\n a++;\n}\n")
	c := connect(t)
	c.launch(object{"program": path, "args": []string{"--global", "4"}})
	c.breakAt(path, object{"line": 4})
	at := c.move("configurationDone", nil)
	equal(t, "the line where 1 parted", c.stack(c.thread("work-item 1 ").Id)[0].Line, 3)
	equal(t, "the line of 2", c.stack(c.thread("work-item 2 ").Id)[0].Line, 4)

	c.breakAt(path)
	at = c.step("continue", at)
	contains(t, at.Description, "no later stop")
	equal(t, "a at the end of 3", c.hover(c.stack(c.thread("work-item 3 ").Id)[0], "a"), "14")
	equal(t, "a at the end of 0", c.hover(at.frames[0], "a"), "11")
}

func TestSavedLaunchServesItsOwnSource(t *testing.T) {
	saved := filepath.Join(t.TempDir(), "saved.cldbg")
	c := connect(t)
	c.launch(object{"program": kernel})
	c.move("configurationDone", nil)
	ask[*dap.EvaluateResponse](c, "evaluate", object{"expression": "save " + saved, "context": "repl"})

	c = connect(t)
	c.launch(object{"program": saved})
	source := c.move("configurationDone", nil).frames[0].Source
	contains(t, ask[*dap.SourceResponse](c, "source", object{"sourceReference": source.SourceReference}).Body.Content, "float twice")
}

// BenchmarkStep measures a step with all that an editor asks after it: the stack, the scopes, the locals and a hover.
func BenchmarkStep(b *testing.B) {
	c := connect(b)
	c.launch(object{"program": kernel})
	c.breakAt(kernel, object{"line": 11})
	at := c.move("configurationDone", nil)
	var all []time.Duration
	for b.Loop() {
		start := time.Now()
		at = c.step([]string{"next", "stepBack"}[len(all)%2], at)
		c.variables(object{"variablesReference": c.scope(at.frames[0], localsScope)})
		c.hover(at.frames[0], "sum * 2")
		all = append(all, time.Since(start))
	}
	slices.Sort(all)
	b.ReportMetric(all[len(all)*99/100].Seconds()*1000, "p99-ms")
}
