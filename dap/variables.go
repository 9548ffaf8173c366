package dap

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/google/go-dap"

	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/session"
)

// maxChildren bounds one answer, for editors that do not ask for arrays in pages.
const maxChildren = 1000

// The scopes of a frame.
const (
	localsScope    = "Locals"
	argumentsScope = "Arguments"
	buffersScope   = "Buffers"
)

// container is something that holds variables: a scope, or else the value of expr.
type container struct {
	frame
	scope, expr string
}

// variableView shows and sets the variables of any frame.
type variableView struct {
	session    *session.Session
	threads    *threadList
	containers handles[container]
}

func (s *variableView) scopes(_ context.Context, args dap.ScopesArguments) (any, error) {
	f, err := s.threads.frames.get("frame", args.FrameId)
	if err != nil {
		return nil, err
	}
	reference := func(scope string) int { return s.containers.id(container{frame: f, scope: scope}) }
	return dap.ScopesResponseBody{Scopes: []dap.Scope{
		{Name: localsScope, PresentationHint: "locals", VariablesReference: reference(localsScope)},
		{Name: argumentsScope, PresentationHint: "arguments", VariablesReference: reference(argumentsScope)},
		{Name: buffersScope, Expensive: true, VariablesReference: reference(buffersScope)},
	}}, nil
}

func (s *variableView) variables(ctx context.Context, args dap.VariablesArguments) (any, error) {
	count := maxChildren
	if args.Count > 0 {
		count = min(args.Count, count)
	}
	list, f, err := s.contents(ctx, args.VariablesReference, max(args.Start, 0), count)
	if err != nil {
		return nil, err
	}
	shown := []dap.Variable{}
	for _, v := range list {
		if _, indexed := index(v.Name); args.Filter != "named" || !indexed {
			shown = append(shown, s.variable(f, v))
		}
	}
	return dap.VariablesResponseBody{Variables: shown}, nil
}

// contents returns a page of a container's variables, and the frame in which their expressions hold.
func (s *variableView) contents(ctx context.Context, reference, start, count int) ([]session.Variable, frame, error) {
	c, err := s.containers.get("variable reference", reference)
	if err == nil {
		err = s.threads.enter(ctx, c.frame)
	}
	if err != nil {
		return nil, frame{}, err
	}
	var list []session.Variable
	switch c.scope {
	case localsScope:
		_, list, err = s.session.Variables(c.level)
	case argumentsScope:
		list, _, err = s.session.Variables(c.level)
	case buffersScope:
		c.level = len(s.session.View().Frames) - 1
		list = s.buffers(c.level)
	default:
		list, err = s.session.Children(ctx, c.level, c.expr, start, count)
		return list, c.frame, err
	}
	return page(list, start, count), c.frame, err
}

// buffers returns the memory of each pointer argument as an array. It reads none of it yet.
func (s *variableView) buffers(kernelLevel int) []session.Variable {
	args := s.session.View().Frames[kernelLevel].Args
	var list []session.Variable
	for _, b := range s.session.Buffers() {
		// A pointer that the kernel has moved no longer names the start of its buffer.
		atStart := func(arg session.Variable) bool { return arg.Name == b.Name && arg.Text == "&"+b.Name+"[0]" }
		if b.Len > 0 && slices.ContainsFunc(args, atStart) {
			t := types.ArrayOf(b.Elem, b.Len)
			list = append(list, session.Variable{
				Name: b.Name, Expr: fmt.Sprintf("%s[0]@%d", b.Name, b.Len), Parts: b.Len, Value: session.Value{Type: t, Text: t.String()},
			})
		}
	}
	return list
}

// index reads the name of an array's element.
func index(name string) (int, bool) {
	n, err := strconv.Atoi(strings.Trim(name, "[]"))
	return n, err == nil
}

// member finds a container's variable by name.
func (s *variableView) member(ctx context.Context, reference int, name string) (session.Variable, frame, error) {
	start, _ := index(name)
	list, f, err := s.contents(ctx, reference, max(start, 0), maxChildren)
	if err != nil {
		return session.Variable{}, f, err
	}
	i := slices.IndexFunc(list, func(v session.Variable) bool { return v.Name == name })
	if i < 0 {
		return session.Variable{}, f, fmt.Errorf("there is no variable %q here", name)
	}
	return list[i], f, nil
}

func (s *variableView) variable(f frame, v session.Variable) dap.Variable {
	shown := dap.Variable{Name: v.Name, Value: v.Text, Type: v.Type.String(), EvaluateName: v.Expr}
	if v.Note != "" {
		shown.Value += " (" + v.Note + ")"
	}
	if v.Parts > 0 {
		shown.VariablesReference = s.containers.id(container{frame: f, expr: v.Expr})
		if v.Type.Kind == types.Array {
			shown.IndexedVariables = v.Parts
		}
	}
	return shown
}

func (s *variableView) result(f frame, v session.Variable) dap.EvaluateResponseBody {
	shown := s.variable(f, v)
	return dap.EvaluateResponseBody{
		Result: shown.Value, Type: shown.Type, VariablesReference: shown.VariablesReference, IndexedVariables: shown.IndexedVariables,
	}
}

func (s *variableView) setVariable(ctx context.Context, args dap.SetVariableArguments) (any, error) {
	v, f, err := s.member(ctx, args.VariablesReference, args.Name)
	if err != nil {
		return nil, err
	}
	return s.setExpression(ctx, dap.SetExpressionArguments{Expression: v.Expr, Value: args.Value, FrameId: s.threads.frames.id(f)})
}

func (s *variableView) setExpression(ctx context.Context, args dap.SetExpressionArguments) (any, error) {
	f, err := s.threads.enterID(ctx, args.FrameId)
	if err != nil {
		return nil, err
	}
	if err := s.session.Set(ctx, args.Expression+" = "+args.Value); err != nil {
		return nil, err
	}
	v, err := s.session.Evaluate(ctx, f.level, args.Expression, "")
	if err != nil {
		return nil, err
	}
	shown := s.variable(f, v)
	return dap.SetVariableResponseBody{
		Value: shown.Value, Type: shown.Type, VariablesReference: shown.VariablesReference, IndexedVariables: shown.IndexedVariables,
	}, nil
}
