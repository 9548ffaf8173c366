package session

import (
	"encoding/binary"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cldbg/cldbg/launch/npy"
)

func TestHelpersSeeTheirCallers(t *testing.T) {
	t.Parallel()
	u := open(t, "testdata/callers.cl")
	// The kernel has two variables named i, and one call where it has none.
	must(u.Break(u.ctx, "twice", "kernel::i == 14 && in[sums::gid] == 60", false))
	u.at(must(u.Run(u.ctx)), AtBreakpoint, 6, 9)
	equal(t, "argument", must(u.Print(u.ctx, "x", "")).Text, "14")
	equal(t, "variable count", must(u.Print(u.ctx, "in[1]@kernel::n", "")).Text, "{10, 20, 30}")
	_, err := u.Print(u.ctx, "in[0]@-x", "")
	fails(t, err, "cannot be -14")
	_, err = u.Print(u.ctx, "gid", "")
	fails(t, err, "gid")

	seen := must(u.Across(u.ctx, "kernel::seen"))
	equal(t, "array", []string{seen.Text(4), seen.Text(7)}, []string{"<absent>", "{{7, 1}, {2, -7}}"})
	path := filepath.Join(t.TempDir(), "seen.npy")
	must(seen.Save(path))
	data := must(npy.Decode(must(os.ReadFile(path)))).Data
	number := func(i int) float64 { return math.Float64frombits(binary.LittleEndian.Uint64(data[8*i:])) }
	equal(t, "file", []any{math.IsNaN(number(4 * 4)), number(7*4 + 3)}, []any{true, -7.0})
	equal(t, "struct", must(u.Across(u.ctx, "kernel::p")).Text(5), "{5, 1, 2, 3}")
}

func TestExpressionShowsEachTerm(t *testing.T) {
	t.Parallel()
	u := open(t, "testdata/terms.cl")
	terms := func() (text string) {
		for _, term := range must(u.Expression(u.ctx)).Terms {
			text += "\n" + strings.TrimRight(fmt.Sprintf("%*s%s: %s %s %s", term.Depth, "", term.Text, term.Value.Type, term.Value.Text, term.Note), " ")
		}
		u.move(Next, Forward)
		return text
	}
	equal(t, "an integer division", terms(), `
aspect = width / height: float 1
 (float)(width / height): float 1
  width / height: int 1 host
   width: int 96
   height: int 64`)
	equal(t, "effects in order", terms(), `
i = 0: int 0
j = i++ ? out[9] : i: int 1
 i++ ? out[9] : i: int 1
  i++: int 0
   i: int 0
  out[9]: int  not evaluated
  i: int 1`)
	equal(t, "a compound assignment", terms(), `
out[j] += 2: int 9
 out[j]: int 7
  j: int 1`)
}
