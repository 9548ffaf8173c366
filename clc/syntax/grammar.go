package syntax

import "github.com/alecthomas/participle/v2/lexer"

// This file is the grammar of declarations and statements, in participle's
// tags. One token always decides the way, so nothing is parsed twice. Fields of
// interface type are filled by the parser's own functions, which know the
// typedef names in scope. The Offset of a Pos is an index into the tokens.

// Name is an identifier that is being declared.
type Name struct {
	Pos  lexer.Position
	Text string `parser:"@Ident"`
}

// Attribute is one attribute.
type Attribute struct {
	Pos    lexer.Position
	Name   string     `parser:"@(Ident | Modifier | Basic | Keyword)"`
	Args   []Argument `parser:"( '(' ( @@ ( ',' @@ )* )? ')' )?"`
	EndPos lexer.Position
}

// Attributes is one __attribute__((…)).
type Attributes struct {
	List []*Attribute `parser:"'__attribute__' '(' '(' @@? ( ',' @@? )* ')' ')'"`
}

// Modifiers are the words and attributes around a type specifier, or after a "*".
type Modifiers struct {
	Words   []string      `parser:"( @Modifier"`
	Attrs   []*Attributes `parser:"| @@"`
	Alignas []Argument    `parser:"| '_Alignas' '(' @@ ')' )*"`
}

// Specifiers is what a declaration starts with.
type Specifiers struct {
	Pos    lexer.Position
	Before Modifiers     `parser:"@@"`
	Basic  []string      `parser:"( @Basic ( @Basic | @Modifier )*"`
	Type   TypeSpecifier `parser:"| @@ )?"`
	After  Modifiers     `parser:"@@"`
	EndPos lexer.Position
}

// TypeSpecifier is a *Name, *Record, *Enum or *Typeof.
type TypeSpecifier any

// Record is a struct or union specifier.
type Record struct {
	Pos     lexer.Position
	Keyword string        `parser:"@('struct' | 'union')"`
	Attrs   []*Attributes `parser:"@@*"`
	Tag     *Name         `parser:"@@?"`
	Defined bool          `parser:"( @'{'"`
	Members []Field       `parser:"  @@* '}'"`
	Tail    []*Attributes `parser:"  @@* )?"`
}

// Field is a *Declaration or *StaticAssert inside a record.
type Field any

// Enum is an enumeration specifier.
type Enum struct {
	Pos     lexer.Position
	Attrs   []*Attributes `parser:"'enum' @@*"`
	Tag     *Name         `parser:"@@?"`
	Base    EnumBase      `parser:"@@?"`
	Members []*Enumerator `parser:"( '{' @@ ( ',' @@? )* '}'"`
	Tail    []*Attributes `parser:"  @@* )?"`
}

// EnumBase is the *Specifiers of the type that holds an enumeration.
type EnumBase any

// Enumerator is a member of an enumeration.
type Enumerator struct {
	Name  Name          `parser:"@@"`
	Attrs []*Attributes `parser:"@@*"`
	Value Operand       `parser:"( '=' @@ )?"`
}

// Typeof is typeof(X) or _Atomic(X).
type Typeof struct {
	Pos     lexer.Position
	Keyword string   `parser:"@('typeof' | '_Atomic')"`
	X       Argument `parser:"'(' @@ ')'"`
}

// Declarator derives a type from the specifiers' and may name it.
type Declarator struct {
	Pos      lexer.Position
	Leading  []*Attributes `parser:"@@*"`
	Pointers []*Pointer    `parser:"@@*"`
	Name     *Name         `parser:"( @@"`
	Inner    Nested        `parser:"| @@ )?"`
	Suffixes []*Suffix     `parser:"@@*"`
	Attrs    []*Attributes `parser:"@@*"`
}

// Nested is a *Declarator in parentheses.
type Nested any

// Identifier returns the name that d declares, or nil.
func (d *Declarator) Identifier() *Name { return d.innermost().Name }

func (d *Declarator) innermost() *Declarator {
	for d.Inner != nil {
		d = d.Inner.(*Declarator)
	}
	return d
}

// Function returns the parameter list if d declares a function, and otherwise nil.
func (d *Declarator) Function() *Suffix {
	var nearest *Suffix
	for ; d != nil; d, _ = d.Inner.(*Declarator) {
		if len(d.Suffixes) > 0 {
			nearest = d.Suffixes[0]
		} else if len(d.Pointers) > 0 {
			nearest = nil
		}
	}
	if nearest == nil || nearest.Array {
		return nil
	}
	return nearest
}

// Pointer is a "*", or a block's "^", with its qualifiers.
type Pointer struct {
	Pos       lexer.Position
	Block     bool      `parser:"( '*' | @'^' )"`
	Modifiers Modifiers `parser:"@@"`
}

// Suffix is an array's length or a function's parameters.
type Suffix struct {
	Pos      lexer.Position
	Array    bool        `parser:"  @'['"`
	Words    []string    `parser:"  @Modifier*"`
	Length   Operand     `parser:"  ( ']' | @@ ']' )"`
	Params   []Parameter `parser:"| '(' ( ')' | @@ ( ',' ("`
	Variadic bool        `parser:"  @'...' |"`
	More     []Parameter `parser:"  @@ ) )* ')' )"`
}

// Parameters returns a function's parameters.
func (s *Suffix) Parameters() []*TypeName {
	all := make([]*TypeName, 0, len(s.Params)+len(s.More))
	for _, list := range [][]Parameter{s.Params, s.More} {
		for _, param := range list {
			all = append(all, param.(*TypeName))
		}
	}
	return all
}

// Parameter is a *TypeName whose declarator may have a name.
type Parameter any

// Stmt is a statement or a declaration: one of the types below, *Block, *Declaration or *ExprStmt.
type Stmt any

// Body is a Stmt that another statement governs.
type Body any

// Labelled is the Stmt after a label.
type Labelled any

// If is a branch.
type If struct {
	Pos  lexer.Position
	Cond Expr `parser:"'if' '(' @@ ')'"`
	Then Body `parser:"@@"`
	Else Body `parser:"( 'else' @@ )?"`
}

// While is a loop that tests first.
type While struct {
	Pos  lexer.Position
	Cond Expr `parser:"'while' '(' @@ ')'"`
	Body Body `parser:"@@"`
}

// Do is a loop that tests last.
type Do struct {
	Pos  lexer.Position
	Body Body `parser:"'do' @@"`
	Cond Expr `parser:"'while' '(' @@ ')' ';'"`
}

// For is a for loop.
type For struct {
	Pos  lexer.Position
	Init Stmt `parser:"'for' '(' @@"`
	Cond Expr `parser:"( ';' | @@ ';' )"`
	Post Expr `parser:"( ')' | @@ ')' )"`
	Body Body `parser:"@@"`
}

// Switch is a switch statement.
type Switch struct {
	Pos  lexer.Position
	Tag  Expr `parser:"'switch' '(' @@ ')'"`
	Body Body `parser:"@@"`
}

// Case is a case label or, without Low, a default label.
type Case struct {
	Pos  lexer.Position
	Low  Operand  `parser:"( 'default' | 'case' @@"`
	High Operand  `parser:"  ( '...' @@ )? ) ':'"`
	Body Labelled `parser:"@@"`
}

// Label is a goto's target.
type Label struct {
	Name Name     `parser:"@@ ':'"`
	Body Labelled `parser:"@@"`
}

// Jump is a break, a continue or a goto.
type Jump struct {
	Pos     lexer.Position
	Keyword string `parser:"( @('break' | 'continue')"`
	Label   *Name  `parser:"| 'goto' @@ ) ';'"`
}

// Return leaves a function.
type Return struct {
	Pos lexer.Position
	X   Expr `parser:"'return' ( ';' | @@ ';' )"`
}

// Asm is inline assembly.
type Asm struct {
	Pos      lexer.Position
	Words    []string      `parser:"'asm' @Modifier*"`
	Template []string      `parser:"'(' @String @String*"`
	Outputs  []*AsmOperand `parser:"( ':' ( @@ ( ',' @@ )* )?"`
	Inputs   []*AsmOperand `parser:"( ':' ( @@ ( ',' @@ )* )?"`
	Clobbers []string      `parser:"( ':' ( @String ( ',' @String )* )? )? )? )? ')' ';'"`
}

// AsmOperand binds an expression to a constraint.
type AsmOperand struct {
	Constraint []string `parser:"@( ( '[' Ident ']' String | String ) String* )"`
	X          Expr     `parser:"'(' @@ ')'"`
}

// StaticAssert is a _Static_assert.
type StaticAssert struct {
	Pos     lexer.Position
	Cond    Operand  `parser:"'_Static_assert' '(' @@"`
	Message []string `parser:"( ',' @String @String* )? ')' ';'"`
}

// productions lists the rules at which the parser enters the grammar. It is never parsed itself.
type productions struct {
	Specifiers   *Specifiers   `parser:"@@"`
	Declarator   *Declarator   `parser:"@@"`
	Record       *Record       `parser:"@@"`
	Enum         *Enum         `parser:"@@"`
	Typeof       *Typeof       `parser:"@@"`
	If           *If           `parser:"@@"`
	While        *While        `parser:"@@"`
	Do           *Do           `parser:"@@"`
	For          *For          `parser:"@@"`
	Switch       *Switch       `parser:"@@"`
	Case         *Case         `parser:"@@"`
	Label        *Label        `parser:"@@"`
	Jump         *Jump         `parser:"@@"`
	Return       *Return       `parser:"@@"`
	Asm          *Asm          `parser:"@@"`
	StaticAssert *StaticAssert `parser:"@@"`
}
