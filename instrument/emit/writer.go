// Package emit writes OpenCL C. It knows how to spell types, constants and calls for a device,
// and keeps the temporaries and the #line of each statement. It knows nothing of probes.
package emit

import (
	"fmt"
	"strings"

	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/diag"
)

// Writer collects a program, function by function. A function's variables and temporaries
// are all declared at its top, so that no jump can pass a declaration.
type Writer struct {
	Names
	Globals []string // program-scope definitions, in order

	Func   *ir.Func // the one being written
	Pos    diag.Pos // of the user's statement that new lines come from
	Static bool     // a constant initialiser is being written, which can hold no statements
	// Enabled, if it is not empty, is the condition under which a work-item runs this function's statements.
	Enabled string

	emulatesHalf bool
	finished     []*function
	function
	piece    *piece // the one being written, or nil
	serial   int
	guarded  bool   // inside "if (Enabled) {"
	guardEnd string // the label at its end, once a jump needs it
}

// NewWriter returns a writer for a device that has cl_khr_fp16, or lacks it.
func NewWriter(emulatesHalf bool) *Writer {
	return &Writer{emulatesHalf: emulatesHalf, Names: Names{
		records: map[*types.Record]string{}, tags: map[string]bool{}, defined: map[*types.Record]bool{}, aligned: map[string]string{},
	}}
}

// Begin starts a function.
func (w *Writer) Begin(fn *ir.Func) {
	*w = Writer{Names: w.Names, Globals: w.Globals, finished: w.finished, emulatesHalf: w.emulatesHalf, Func: fn, Pos: fn.Pos}
}

// Finish adds the function to the program. copies is how often the compiler is expected to compile it, as it inlines it.
func (w *Writer) Finish(signature string, pragmas []string, copies float64) {
	w.CloseGuard()
	f := w.function
	f.signature, f.pragmas, f.pos, f.copies = signature, pragmas, w.Func.Pos, copies
	w.finished = append(w.finished, &f)
}

// Program returns all the functions, once the last is finished.
func (w *Writer) Program() (code []Line) {
	routines := shareRoutines(w.finished)
	for _, f := range w.finished {
		code = append(append(code, routines[f]...), f.lines()...)
	}
	return code
}

// Verbatim adds text between two functions.
func (w *Writer) Verbatim(text string, pos diag.Pos) {
	w.finished = append(w.finished, &function{body: []Line{{text: text, pos: pos}}})
}

// Global adds a definition before all functions.
func (w *Writer) Global(format string, args ...any) {
	w.Globals = append(w.Globals, fmt.Sprintf(format, args...))
}

// Define adds a variable to the top of the function.
func (w *Writer) Define(v Variable) { w.variables = append(w.variables, v) }

// Parameter makes one of the function's parameters known.
func (w *Writer) Parameter(v Variable) {
	v.isParameter = true
	w.Define(v)
}

// Local adds a declaration to the top of the function. Unless it is the entry point, the name must come last, as in "uint n = 0;".
func (w *Writer) Local(format string, args ...any) {
	text := strings.TrimSuffix(fmt.Sprintf(format, args...), ";")
	declaration, _, _ := strings.Cut(text, " = ")
	name := declaration[strings.LastIndex(declaration, " ")+1:]
	w.Define(Variable{Name: name, Declaration: declaration, Initializer: text[len(declaration):], Storage: InMemory})
}

// Line writes a statement that only an enabled work-item runs.
func (w *Writer) Line(format string, args ...any) {
	w.openGuard()
	w.Raw(format, args...)
}

// Everyone writes a statement that the others run too.
func (w *Writer) Everyone(format string, args ...any) {
	if w.piece != nil {
		w.piece.stays = true
	}
	w.CloseGuard()
	w.Raw(format, args...)
}

// Raw writes a line for whoever runs the one before, such as a closing brace.
func (w *Writer) Raw(format string, args ...any) {
	w.body = append(w.body, Line{fmt.Sprintf(format, args...), w.Pos, w.piece})
}

func (w *Writer) openGuard() {
	if w.Enabled != "" && !w.guarded {
		w.guarded = true
		w.Raw("if (%s) {", w.Enabled)
	}
}

// CloseGuard ends a run of statements that only enabled work-items run.
func (w *Writer) CloseGuard() {
	if w.guardEnd != "" {
		w.Raw("%s: ;", w.guardEnd)
	}
	if w.guarded {
		w.Raw("}")
	}
	w.guarded, w.guardEnd = false, ""
}

// GuardEnd returns a label at the end of the current run of such statements.
func (w *Writer) GuardEnd() string {
	w.openGuard()
	if w.guardEnd == "" {
		w.guardEnd = w.Fresh("g")
	}
	return w.guardEnd
}

// Nest writes body in braces after a head such as "while (x)".
func (w *Writer) Nest(head string, body func()) {
	w.Line("%s {", head)
	body()
	w.Raw("}")
}

// If writes body under a condition.
func (w *Writer) If(cond string, body func()) { w.Nest("if ("+cond+")", body) }

// Aside returns the lines that body writes, which Paste can add later.
func (w *Writer) Aside(body func()) (lines []Line) {
	w.openGuard()
	lines, w.body = w.body, nil
	stretches := w.stretches
	body()
	w.stretches = stretches // those of body would not lie where they say
	lines, w.body = w.body, lines
	return lines
}

// Paste adds lines that were set aside.
func (w *Writer) Paste(lines []Line) { w.body = append(w.body, lines...) }

// Fresh returns a name that is new in this function.
func (w *Writer) Fresh(prefix string) string {
	w.serial++
	return fmt.Sprintf("_%s%d", prefix, w.serial)
}

// Temp declares a temporary of one of the program's types.
func (w *Writer) Temp(t *types.Type) string {
	name := w.Fresh("t")
	w.declareTemp(name, w.Declare(t.Unqualified(), name), w.Zeroed(t))
	return name
}

// Scratch declares a temporary of a type that is given by its name.
func (w *Writer) Scratch(typeName string) string {
	name := w.Fresh("t")
	zero := " = 0" // a vector refuses a short list
	if strings.HasPrefix(typeName, "cldbg_") {
		zero = " = {0}"
	}
	w.declareTemp(name, typeName+" "+name, zero)
	return name
}

func (w *Writer) declareTemp(name, declaration, zero string) {
	v := Variable{Name: name, Declaration: declaration, Storage: temporary, maker: w.piece}
	// A disabled work-item passes its temporaries to calls, and the compiler may assume that arguments are defined.
	if w.Enabled != "" {
		v.Initializer = zero
	}
	w.Define(v)
}

// Set declares a scratch variable and assigns code to it.
func (w *Writer) Set(typeName, code string) string {
	name := w.Scratch(typeName)
	w.Line("%s = %s;", name, code)
	return name
}

// Keep is Set, unless code is empty or as cheap to repeat.
func (w *Writer) Keep(typeName, code string) string {
	if isSimple(code) {
		return code
	}
	return w.Set(typeName, code)
}

// Hold is Keep for one of the program's types.
func (w *Writer) Hold(t *types.Type, code string) string {
	if isSimple(code) {
		return code
	}
	name := w.Temp(t)
	w.Line("%s = %s;", name, code)
	return name
}

// isSimple reports whether code is a name or a number.
func isSimple(code string) bool { return !strings.ContainsAny(code, " ([*&+-~!") }

// IsData reports whether values of t can be copied, zeroed and recorded.
func (n *Names) IsData(t *types.Type) bool {
	for t.Kind == types.Array {
		t = t.Elem
	}
	return t.Kind < types.Image || types.IsEvent(t) && n.OwnEvents
}

// Zeroed returns an initialiser of zeros, if t can have one.
func (n *Names) Zeroed(t *types.Type) string {
	switch {
	case !n.IsData(t) || t.Contains(func(t *types.Type) bool { return t.Atomic }):
		return ""
	case t.IsAggregate():
		return " = {}"
	}
	return " = 0"
}

// Zero returns the zero of a type.
func (n *Names) Zero(t *types.Type) string {
	if t.IsAggregate() {
		return "(" + n.Spell(t) + "){}"
	}
	return "(" + n.Spell(t) + ")(0)"
}

// Cast returns code in a cast.
func (n *Names) Cast(code string, t *types.Type) string {
	return fmt.Sprintf("((%s)%s)", n.Spell(t), code)
}

// Reinterpret returns the bits of code as another type.
func (n *Names) Reinterpret(code string, t *types.Type) string {
	return fmt.Sprintf("__builtin_astype(%s, %s)", code, n.Spell(t))
}

// Call returns the code of a call.
func Call(name string, args ...string) string { return name + "(" + strings.Join(args, ", ") + ")" }
