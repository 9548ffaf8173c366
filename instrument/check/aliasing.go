package check

import (
	"fmt"
	"slices"

	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/findings"
	"github.com/cldbg/cldbg/instrument/lower"
	"github.com/cldbg/cldbg/record"
)

var aliasing = Check{
	Name: "aliasing", Kinds: []diag.Kind{diag.Aliasing},
	Doc:    "Bytes that are changed, and reached through a restrict pointer and another; or an image that is read through one argument and written through another.",
	Attach: attachAliasing,
}

// aliasCheck keeps the latest run of bytes that a work-item has read, and written, through each parameter that may have an alias.
type aliasCheck struct {
	*lower.Kernel
	params []*ir.Var
	rivals map[*ir.Var][]*ir.Var
}

func attachAliasing(k *lower.Kernel) {
	if !k.Selects(diag.Aliasing) || k.Reporting == lower.Ignores {
		return
	}
	c := &aliasCheck{Kernel: k, rivals: map[*ir.Var][]*ir.Var{}}
	for _, fn := range k.Facts.Funcs {
		for _, p := range fn.Params {
			for _, q := range fn.Params {
				if p != q && fn.Body != nil && c.excludes(p, q) && c.mayOverlap(p, q) {
					c.rivals[p] = append(c.rivals[p], q)
				}
			}
			if c.rivals[p] != nil {
				c.params = append(c.params, p)
				k.Runtime.Field("ulong2 %s, %s;", c.run(p, record.Reads), c.run(p, record.Writes))
			}
		}
	}
	if c.params == nil {
		return
	}
	k.Runtime.Include(source("aliasing"), "")
	k.On.Enter.Do(c.enter)
	k.On.Load.Do(c.access)
	k.On.Store.Do(c.access)
	k.On.AtomicDone.Do(func(a lower.Atomic) { c.access(a.Access) })
	k.On.PixelGuard.Do(func(p *lower.Pixel) { c.note(p.Access, "0", 1) })
}

// excludes reports whether two parameters of a function must not share what either changes.
func (c *aliasCheck) excludes(p, q *ir.Var) bool {
	if p.Type.Kind == types.Image && q.Type.Kind == types.Image {
		return p.Func == c.Table.Kernel
	}
	return types.IsPointer(p.Type) && types.IsPointer(q.Type) && (p.Type.Restrict || q.Type.Restrict) && p.Type.Elem.Space == q.Type.Elem.Space
}

func (c *aliasCheck) mayOverlap(p, q *ir.Var) bool {
	return slices.ContainsFunc(c.Table.ObjectsIn(c.Facts.Held(p)), func(a *record.Object) bool {
		return slices.ContainsFunc(c.Table.ObjectsIn(c.Facts.Held(q)), func(b *record.Object) bool {
			return (a == b || c.shareMemory(a, b)) && (c.Facts.Has(c.Facts.Written(), a.Target) || c.Facts.Has(c.Facts.Written(), b.Target))
		})
	})
}

func (c *aliasCheck) shareMemory(a, b *record.Object) bool {
	if a.Arg < 0 || b.Arg < 0 {
		return false
	}
	x, y := c.Launch.Args[a.Arg], c.Launch.Args[b.Arg]
	return x.Memory != nil && x.Memory == y.Memory && x.Offset < y.Offset+y.Size && y.Offset < x.Offset+x.Size
}

// run names the field that holds the first address of a run, and the one after its last.
func (c *aliasCheck) run(p *ir.Var, access record.Access) string {
	if access&record.Writes != 0 {
		return c.Objects.Name(p) + "_written"
	}
	return c.Objects.Name(p) + "_read"
}

// enter forgets earlier calls, since restrict holds for one.
func (c *aliasCheck) enter(fn *ir.Func) {
	for _, p := range fn.Params {
		if c.rivals[p] != nil {
			c.C.Line("c->%s = c->%s = 0;", c.run(p, record.Reads), c.run(p, record.Writes))
		}
	}
}

func (c *aliasCheck) access(a lower.Access) {
	if a.Pointer != "" {
		c.note(a, fmt.Sprintf("%s.base + %s", a.Object, a.Where()), a.Size())
	}
}

func (c *aliasCheck) note(a lower.Access, address string, size int) {
	for _, p := range c.params {
		body := func() { c.compare(a, p, fmt.Sprintf("(ulong2)(%[1]s, %[1]s + %d)", address, size)) }
		if p.Func != c.Table.Kernel {
			if p.Func == c.C.Func && a.Pointer != "" && c.Ranges.BaseOf(a.Expr) == p {
				body()
			}
		} else if o := c.Table.Buffer(p); c.Facts.Has(a.Targets, o.Target) && !a.Targets.Loose() {
			c.C.If(fmt.Sprintf("%s.id == %d", a.Object, o.ID), body)
		}
	}
}

// compare looks for some bytes that are reached through p among those of its rivals, and then remembers them.
func (c *aliasCheck) compare(a lower.Access, p *ir.Var, bytes string) {
	bytes = c.C.Set("ulong2", bytes)
	for _, q := range c.rivals[p] {
		for _, earlier := range []record.Access{record.Writes, record.Reads} {
			writes := a.Kind&record.Writes != 0
			if !writes && earlier == record.Reads || writes && earlier == record.Writes && p.Type.Kind == types.Image {
				continue
			}
			s := c.Faults.Site([...]any{p, q, a.Kind, earlier}, record.Site{
				Kind: diag.Aliasing, Node: a.Node, Depends: []ir.Expr{a.Expr},
				Describe: func(record.Failure) record.Description { return describeAlias(a.Kind, p, earlier, q) },
			})
			c.C.Line("if (cldbg_overlaps(%s, c->%s)) %s", bytes, c.run(q, earlier), c.Faults.Report(s, 0, "0", "0"))
		}
	}
	c.C.Line("c->%[1]s = cldbg_extend(c->%[1]s, %s);", c.run(p, a.Kind), bytes)
}

func describeAlias(access record.Access, p *ir.Var, earlier record.Access, q *ir.Var) record.Description {
	verb := func(access record.Access) string {
		if access&record.Writes != 0 {
			return "written"
		}
		return "read"
	}
	first, second := p, q
	if slices.Index(p.Func.Params, q) < slices.Index(p.Func.Params, p) {
		first, second = q, p
	}
	restricted := p
	if !p.Type.Restrict {
		restricted = q
	}
	message := fmt.Sprintf("what was %s through %s is %s through %s, but %s is restrict", verb(earlier), q.Name, verb(access), p.Name, restricted.Name)
	if p.Type.Kind == types.Image {
		message = fmt.Sprintf("one image is %s as %s and %s as %s", verb(earlier), q.Name, verb(access), p.Name)
	}
	return record.Description{Message: message, Related: findings.Declared(restricted.Name, restricted.Pos), Cause: [...]*ir.Var{first, second}}
}
