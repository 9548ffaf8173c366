package sema

import (
	"fmt"
	"strings"

	"github.com/cldbg/cldbg/clc/builtin"
	"github.com/cldbg/cldbg/clc/token"
	"github.com/cldbg/cldbg/diag"
)

// undeclared reports a name that means nothing here, unless a driver may know it.
func (c *checker) undeclared(sort, name string, pos diag.Pos) {
	if why := c.skipped[name].why; why != nil {
		unsupported(pos, "%s, which '%s' needs", why.Message, name)
	}
	err := diag.Errorf(pos, "use of undeclared %s '%s'", sort, name)
	if c.debugging() {
		err = diag.Errorf(pos, "No symbol %q in current context.", name)
	} else if mayBeBuiltIn(name) {
		failValid(unknownBuiltIn(name, pos))
	} else {
		err.Hint = token.MacroHint(name)
	}
	if near := c.nearest(name); near != "" {
		err.Hint = fmt.Sprintf("did you mean '%s'?", near)
	}
	fail(err)
}

func unknownBuiltIn(name string, pos diag.Pos) *diag.Error {
	return diag.Errorf(pos, "cldbg does not know the built-in '%s'", name)
}

// mayBeBuiltIn reports whether name belongs to a vendor, or to the pipes and blocks of OpenCL C 2.0.
func mayBeBuiltIn(name string) bool {
	return isVendors(name) || hasPrefix(name, "CLK_ enqueue_kernel get_kernel_ get_pipe_") ||
		strings.HasSuffix(name, "read_pipe") || strings.HasSuffix(name, "write_pipe")
}

func isVendors(name string) bool {
	return hasPrefix(name, "__ amd_ arm_ img_ intel_ qcom_ sub_group_ work_group_ async_work_group_ clock_read_")
}

func hasPrefix(name, prefixes string) bool {
	for prefix := range strings.FieldsSeq(prefixes) {
		if strings.HasPrefix(name, prefix) {
			return true
		}
	}
	return false
}

// nearest returns a known name that is one slip of the fingers from name, or "".
func (c *checker) nearest(name string) string {
	const shortest = 3 // below it, everything is one slip from everything
	if len(name) < shortest {
		return ""
	}
	for entry := range c.visible {
		if oneSlipApart(entry.Name, name) {
			return entry.Name
		}
	}
	for _, known := range builtin.Names() {
		if oneSlipApart(known, name) {
			return known
		}
	}
	return ""
}

// oneSlipApart reports whether a and b differ by one letter, or by two that changed places.
func oneSlipApart(a, b string) bool {
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for a != "" && b != "" && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	return max(len(a), len(b)) == 1 || len(a) == 2 && len(b) == 2 && a[0] == b[1] && a[1] == b[0]
}
