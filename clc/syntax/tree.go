package syntax

// This file holds the nodes that the parser builds without a participle rule.

// At is the index of the token at which reports about a node point.
type At int

// Token returns the index.
func (a At) Token() int { return int(a) }

// Expr is an expression.
type Expr interface{ Token() int }

// Operand is an expression with no comma operator at its top.
type Operand interface{ Expr }

// Argument is an expression or a *TypeName.
type Argument interface{ Expr }

type (
	// Declaration declares names, or with a Body defines a function.
	Declaration struct {
		At
		Specifiers *Specifiers
		Items      []Item
		Body       *Block
		End        int // the index after its last token
	}

	// Item is one name of a declaration.
	Item struct {
		Declarator *Declarator
		Init       Expr // or nil
		Renamed    bool // it has an asm label
	}

	// Block is a compound statement.
	Block struct {
		At
		Labels []string // declared by __label__, and so its own
		List   []Stmt
		End    At // the closing brace
	}

	// ExprStmt is an expression statement or, without X, an empty one.
	ExprStmt struct {
		At
		X Expr
	}

	// TypeName is a type, as in a cast.
	TypeName struct {
		At
		Specifiers *Specifiers
		Declarator *Declarator
	}

	// Ident is the use of a name.
	Ident struct {
		At
		Name string
	}

	// Literal is a number or a character.
	Literal struct{ At }

	// Strings is a run of string literals.
	Strings struct {
		At
		Count int
	}

	// Paren is (X).
	Paren struct {
		At
		X Expr
	}

	// Unary is a prefix operator. Those of sizeof, _Alignof and vec_step may have a *TypeName as X.
	Unary struct {
		At
		Op string
		X  Expr
	}

	// Postfix is X++ or X--.
	Postfix struct {
		At
		Op string
		X  Expr
	}

	// Binary is any binary operator: assignments, "," and the debugger's "@" too.
	Binary struct {
		At
		Op   string
		X, Y Expr
	}

	// Cond is Cond ? Then : Else. Then is nil in GNU's "a ?: b".
	Cond struct {
		At
		Cond, Then, Else Expr
	}

	// Call is Func(Args…). An argument may be a *TypeName, as in __builtin_offsetof.
	Call struct {
		At
		Func Expr
		Args []Expr
	}

	// Index is X[Index].
	Index struct {
		At
		X, Index Expr
	}

	// Member is X.Name or X->Name; At is the name.
	Member struct {
		At
		X     Expr
		Name  string
		Arrow bool
	}

	// Cast is (Type)X. It is also a vector literal, and with an *InitList a compound literal.
	Cast struct {
		At
		Type *TypeName
		X    Expr
	}

	// InitList is an initialiser in braces.
	InitList struct {
		At
		Items []InitItem
	}

	// InitItem is one value of an InitList.
	InitItem struct {
		Path  []Designator
		Value Expr
	}

	// Designator is .Field, [Low] or [Low ... High].
	Designator struct {
		At
		Field     string
		Low, High Expr
	}

	// StmtExpr is ({ … }).
	StmtExpr struct {
		At
		Body *Block
	}

	// Generic is a _Generic selection.
	Generic struct {
		At
		X       Expr
		Choices []Choice
	}

	// Choice is one association of a Generic; the default has no Type.
	Choice struct {
		Type *TypeName
		X    Expr
	}

	// BlockLiteral is ^{ … }, whose inside is not parsed.
	BlockLiteral struct{ At }
)
