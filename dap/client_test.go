package dap

import (
	"bufio"
	"context"
	"encoding/json"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/google/go-dap"

	"github.com/cldbg/cldbg/cl"
	"github.com/cldbg/cldbg/internal/devicetest"
)

func TestMain(m *testing.M) {
	cl.RunWorkerIfAsked()
	os.Exit(m.Run())
}

type object = map[string]any

// client plays the editor. It reads every message with go-dap's decoder, which checks it against the schema's types.
type client struct {
	t       testing.TB
	to      io.WriteCloser
	from    chan dap.Message
	done    chan error
	seq     int
	console strings.Builder
}

func connect(t testing.TB) *client {
	devicetest.Need(t)
	serverIn, to := io.Pipe()
	from, serverOut := io.Pipe()
	c := &client{t: t, to: to, from: make(chan dap.Message, 1000), done: make(chan error, 1)}
	go func() {
		c.done <- Serve(context.Background(), serverIn, serverOut, nil)
		close(c.done)
		_ = serverOut.Close()
	}()
	go func() {
		defer close(c.from)
		for in := bufio.NewReader(from); ; {
			message, err := dap.ReadProtocolMessage(in)
			if err != nil {
				return
			}
			c.from <- message
		}
	}()
	t.Cleanup(func() {
		_ = to.Close()
		if err := <-c.done; err != nil {
			t.Error(err)
		}
	})
	return c
}

func (c *client) send(command string, arguments any) {
	c.t.Helper()
	c.seq++
	data, err := json.Marshal(object{"seq": c.seq, "type": "request", "command": command, "arguments": arguments})
	if err == nil {
		err = dap.WriteBaseMessage(c.to, data)
	}
	if err != nil {
		c.t.Fatal(err)
	}
}

// await returns the next message of type M. An error response on the way fails the test.
func await[M dap.Message](c *client) (want M) {
	c.t.Helper()
	for message := range c.from {
		switch m := message.(type) {
		case M:
			return m
		case *dap.OutputEvent:
			c.console.WriteString(m.Body.Output)
		case *dap.ErrorResponse:
			c.t.Fatalf("%s: %s", m.Command, m.Message)
		}
	}
	c.t.Fatalf("the connection ended before a %T", want)
	return want
}

func ask[M dap.Message](c *client, command string, arguments any) M {
	c.t.Helper()
	c.send(command, arguments)
	return await[M](c)
}

// refusal returns the error that a request gets.
func (c *client) refusal(command string, arguments any) string {
	c.t.Helper()
	r := ask[dap.ResponseMessage](c, command, arguments).GetResponse()
	if r.Success {
		c.t.Fatalf("%s %v succeeded", command, arguments)
	}
	return r.Message
}

func (c *client) launch(configuration object) {
	c.t.Helper()
	ask[*dap.InitializeResponse](c, "initialize", object{"adapterID": "cldbg"})
	ask[*dap.InitializedEvent](c, "launch", configuration)
}

// halt is a stop, with the stack that an editor would ask for next.
type halt struct {
	dap.StoppedEventBody
	frames []dap.StackFrame
}

// move sends a request that ends in a stop.
func (c *client) move(command string, arguments any) halt {
	c.t.Helper()
	stopped := ask[*dap.StoppedEvent](c, command, arguments).Body
	return halt{stopped, c.stack(stopped.ThreadId)}
}

func (c *client) step(command string, from halt) halt {
	c.t.Helper()
	return c.move(command, object{"threadId": from.ThreadId})
}

func (c *client) stack(thread int) []dap.StackFrame {
	c.t.Helper()
	return ask[*dap.StackTraceResponse](c, "stackTrace", object{"threadId": thread}).Body.StackFrames
}

func (c *client) hover(f dap.StackFrame, expr string) string {
	c.t.Helper()
	return ask[*dap.EvaluateResponse](c, "evaluate", object{"expression": expr, "frameId": f.Id, "context": "hover"}).Body.Result
}

func (c *client) scope(f dap.StackFrame, name string) int {
	c.t.Helper()
	for _, scope := range ask[*dap.ScopesResponse](c, "scopes", object{"frameId": f.Id}).Body.Scopes {
		if scope.Name == name {
			return scope.VariablesReference
		}
	}
	c.t.Fatalf("no scope %s", name)
	return 0
}

func (c *client) variables(arguments object) map[string]dap.Variable {
	c.t.Helper()
	byName := map[string]dap.Variable{}
	for _, v := range ask[*dap.VariablesResponse](c, "variables", arguments).Body.Variables {
		byName[v.Name] = v
	}
	return byName
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func contains(t *testing.T, text, want string) {
	t.Helper()
	if !strings.Contains(text, want) {
		t.Errorf("no %q in:\n%s", want, text)
	}
}
