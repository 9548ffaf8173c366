package ir

import "github.com/cldbg/cldbg/diag"

// Stmt is a statement.
type Stmt interface{ Info() *StmtInfo }

// StmtInfo is what every statement has.
type StmtInfo struct {
	Pos     diag.Pos // of its first token
	Scope   *Scope   // the names visible just before it
	Markers []Marker // marker comments that stop here
}

// Info returns s.
func (s *StmtInfo) Info() *StmtInfo { return s }

// Marker is a comment that acts as a breakpoint.
type Marker struct {
	Pos  diag.Pos
	Name string
}

type (
	// Block is a compound statement. An empty statement is a Block with no List.
	Block struct {
		StmtInfo
		List []Stmt
		End  StmtInfo // the closing brace, with the markers that no statement follows
	}

	// Decl declares variables; each is initialised from its Init, in order.
	// Declarations of types and functions leave no statement.
	Decl struct {
		StmtInfo
		Vars []*Var
	}

	// ExprStmt evaluates X and drops its value.
	ExprStmt struct {
		StmtInfo
		X Expr
	}

	// If is a branch. Like every condition, Cond is a scalar or a pointer, unconverted.
	If struct {
		StmtInfo
		Cond       Expr
		Then, Else Stmt // Else may be nil
	}

	// Loop is a for, while or do loop.
	Loop struct {
		StmtInfo
		Init      Stmt // a Decl, an ExprStmt or nil
		Cond      Expr // or nil
		Post      Expr // or nil
		Body      Stmt
		TestsLast bool   // a do loop
		Inner     *Scope // the names that Cond and Post see
		Unroll    string // the user's hint as a pragma: "unroll", "unroll 4", "nounroll" or ""
	}

	// Switch jumps to one of Cases, which stand in Body at any depth.
	Switch struct {
		StmtInfo
		Tag   Expr // promoted
		Body  Stmt
		Cases []*Case
	}

	// Case is a case or default label, and the statement after it.
	Case struct {
		StmtInfo
		Default   bool
		Low, High int64 // equal except in a range
		Body      Stmt
	}

	// Label is a goto's target, and the statement after it.
	Label struct {
		StmtInfo
		Name string
		Body Stmt
	}

	// Jump is a break, a continue or a goto.
	Jump struct {
		StmtInfo
		Target   Stmt // a *Loop, *Switch or *Label
		Continue bool
	}

	// Return leaves the function.
	Return struct {
		StmtInfo
		X Expr // converted to the result's type, or nil
	}

	// Asm is inline assembly.
	Asm struct {
		StmtInfo
		Volatile        bool
		Template        string // as string literals, quotes included
		Outputs, Inputs []AsmOperand
		Clobbers        []string // as string literals
	}

	// Pragma is an "OPENCL …" or "STDC …" pragma inside a function.
	Pragma struct {
		StmtInfo
		Text string // without "#pragma"
	}
)

// AsmOperand binds an expression, for an output an lvalue, to a constraint.
type AsmOperand struct {
	Constraint string // as written, with any [name] and the quotes
	X          Expr
}
