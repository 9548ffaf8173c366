package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/google/go-dap"
)

type object = map[string]any

// editor drives cldbg dap.
type editor struct {
	*conversation
	in      *bufio.Reader
	seq     int
	thread  int // that stopped
	frame   int
	threads []int // the others
}

// ask sends a request and waits for a message of type M.
func ask[M dap.Message](e *editor, command string, arguments object) (want M, err error) {
	e.seq++
	data, err := json.Marshal(object{"seq": e.seq, "type": "request", "command": command, "arguments": arguments})
	if err != nil {
		return want, err
	}
	if err := dap.WriteBaseMessage(e.to, data); err != nil {
		return want, err
	}
	for {
		message, err := dap.ReadProtocolMessage(e.in)
		if err != nil {
			return want, err
		}
		switch m := message.(type) {
		case M:
			return m, nil
		case *dap.ErrorResponse:
			return want, fmt.Errorf("%s: %s", m.Command, m.Message)
		}
	}
}

func (b *workspace) stopInEditor(ctx context.Context, launch []string, depth int, use func(debugger) error) error {
	return b.converse(ctx, b.cldbg(b.warmCache(), "dap"), func(c *conversation) error {
		e := &editor{conversation: c, in: bufio.NewReader(c.from)}
		if err := e.open(launch, depth); err != nil {
			return err
		}
		return use(e)
	})
}

func (e *editor) open(launch []string, depth int) error {
	if _, err := ask[*dap.InitializeResponse](e, "initialize", object{"adapterID": "cldbg", "linesStartAt1": true}); err != nil {
		return err
	}
	if _, err := ask[*dap.InitializedEvent](e, "launch", object{"program": launch[0], "args": launch[1:]}); err != nil {
		return err
	}
	if err := e.setBreakpoints(launch[0], object{"line": loopLine, "condition": fmt.Sprintf("steps == %d", depth)}); err != nil {
		return err
	}
	if err := e.move("configurationDone"); err != nil {
		return err
	}
	if steps, err := e.evaluate("steps"); err != nil {
		return err
	} else if steps != fmt.Sprint(depth) {
		return fmt.Errorf("it stopped at iteration %s", steps)
	}
	listed, err := ask[*dap.ThreadsResponse](e, "threads", object{})
	if err != nil {
		return err
	}
	for _, thread := range listed.Body.Threads {
		if thread.Id != e.thread {
			e.threads = append(e.threads, thread.Id)
		}
	}
	if len(e.threads) == 0 {
		return errors.New("it lists no other thread")
	}
	return e.setBreakpoints(launch[0])
}

func (e *editor) setBreakpoints(path string, breakpoints ...object) error {
	_, err := ask[*dap.SetBreakpointsResponse](e, "setBreakpoints", object{"source": object{"path": path}, "breakpoints": breakpoints})
	return err
}

// move sends a request that ends in a stop, and then asks for the stack as an editor would.
func (e *editor) move(command string) error {
	stopped, err := ask[*dap.StoppedEvent](e, command, object{"threadId": e.thread})
	if err != nil {
		return err
	}
	e.thread = stopped.Body.ThreadId
	return e.enter(e.thread)
}

func (e *editor) enter(thread int) error {
	stack, err := ask[*dap.StackTraceResponse](e, "stackTrace", object{"threadId": thread})
	if err != nil {
		return err
	}
	if len(stack.Body.StackFrames) == 0 {
		return errors.New("the stack is empty")
	}
	e.frame = stack.Body.StackFrames[0].Id
	return nil
}

func (e *editor) evaluate(expression string) (string, error) {
	answer, err := ask[*dap.EvaluateResponse](e, "evaluate", object{"expression": expression, "frameId": e.frame, "context": "hover"})
	if err != nil {
		return "", err
	}
	return answer.Body.Result, nil
}

func (e *editor) step() error       { return e.move("stepIn") }
func (e *editor) focus(n int) error { return e.enter(e.threads[n]) }
func (e *editor) others() int       { return len(e.threads) }

func (e *editor) print() error {
	_, err := e.evaluate("z")
	return err
}
