package pp

import "github.com/cldbg/cldbg/diag"

// The limits. The largest production programs use about half of the tokens, and a quarter or less of the rest.
const (
	MaxFileBytes    = 16 << 20   // in one file
	MaxSourceBytes  = 64 << 20   // in all files, each time they are included
	MaxIncludeDepth = 200        // files open at once
	MaxIncludes     = 50_000     // #include directives and __has_include tests
	MaxNesting      = 500        // macro calls in arguments, conditionals, and operators in an #if
	MaxTokens       = 2_000_000  // in the result
	MaxHeld         = 1_000_000  // tokens in macro definitions and unfinished expansions
	MaxWork         = 16_000_000 // tokens read and copied; a long one counts for several
)

// slowSteps is the cost of what is not a mere copy: a directive, a pragma or a built-in macro.
const slowSteps = 32

// budget meters one run, so that a program that explodes is refused quickly.
type budget struct{ work, held int }

// spend accounts for handling one token's text.
func (b *budget) spend(pos diag.Pos, text string) {
	b.spendSteps(pos, 1+len(text)/8)
}

func (b *budget) spendSteps(pos diag.Pos, steps int) {
	b.work += steps
	if b.work > MaxWork {
		exceedf(pos, "preprocessing takes more than %d steps, the limit", MaxWork)
	}
}

// hold accounts for keeping count more tokens in memory.
func (b *budget) hold(pos diag.Pos, count int) {
	b.held += count
	if b.held > MaxHeld {
		exceedf(pos, "macros hold more than %d tokens at once, the limit", MaxHeld)
	}
}

func failf(pos diag.Pos, format string, args ...any) { diag.Fail(diag.Errorf(pos, format, args...)) }

func exceedf(pos diag.Pos, format string, args ...any) {
	diag.Fail(diag.PastLimit(pos, format, args...))
}
