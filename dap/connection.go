package dap

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"sync"

	"github.com/google/go-dap"
)

// request is any request, with its arguments still encoded.
type request struct {
	dap.Request
	Arguments json.RawMessage `json:"arguments"`
}

// readRequest skips messages of other types, since the server asks the editor nothing.
func readRequest(in *bufio.Reader) (request, error) {
	for {
		data, err := dap.ReadBaseMessage(in)
		if err != nil {
			return request{}, err
		}
		var r request
		if err := json.Unmarshal(data, &r); err != nil {
			return request{}, fmt.Errorf("malformed message: %w", err)
		}
		if r.Type == "request" {
			return r, nil
		}
	}
}

// sender numbers and writes messages, from any goroutine. It keeps its first error.
type sender struct {
	mu  sync.Mutex
	out io.Writer
	seq int
	err error
}

func (s *sender) send(kind string, build func(dap.ProtocolMessage) dap.Message) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.seq++
	if s.err == nil {
		s.err = dap.WriteProtocolMessage(s.out, build(dap.ProtocolMessage{Seq: s.seq, Type: kind}))
	}
}

func (s *sender) failure() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.err
}

func (s *sender) event(name string, body any) {
	s.send("event", func(header dap.ProtocolMessage) dap.Message {
		return &struct {
			dap.Event
			Body any `json:"body,omitempty"`
		}{dap.Event{ProtocolMessage: header, Event: name}, body}
	})
}

// respond answers r: with body if problem is empty, and else with that error.
func (s *sender) respond(r request, body any, problem string) {
	if problem != "" {
		// The text goes in a variable, as braces in the format would be taken for one.
		body = dap.ErrorResponseBody{Error: &dap.ErrorMessage{
			Id: 1, Format: "{text}", Variables: map[string]string{"text": problem}, ShowUser: r.Command == "launch",
		}}
	}
	s.send("response", func(header dap.ProtocolMessage) dap.Message {
		return &struct {
			dap.Response
			Body any `json:"body,omitempty"`
		}{dap.Response{ProtocolMessage: header, RequestSeq: r.Seq, Command: r.Command, Success: problem == "", Message: problem}, body}
	})
}
