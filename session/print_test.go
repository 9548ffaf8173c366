package session

import (
	"fmt"
	"testing"
)

func TestPrint(t *testing.T) {
	u := open(t, "testdata/walk.cl")
	u.prints("sum", "<uninitialized>")
	must(u.Opening(u.ctx))
	must(u.Focus(u.ctx, 2))
	u.prints(
		"sum", "49", "$ + 1", "50", "$$", "49", "TWICE($2)", "98",
		"c", "{count = 2, at = {0.5, 1.5}}", "v", "{0.5, <uninitialized>, 1.5, <uninitialized>}", "unset + 1", "<uninitialized>",
		"slot", "&out[2]", "&c.at", "&c.at", "&sum + 1", "&sum + 1", "(global char *)slot + 1", "(char *)&out[2] + 1", "slot - 3", "&out[-1]",
		"in[1]@3", "{10, 20, 30}", "primes", "{2, 3, 5, 7}", "$k = 3", "3", "$k * gid", "6",
	)
	equal(t, "hex", must(u.Print(u.ctx, "sum", "x")).Text, "0x31")
	equal(t, "another's element", must(u.Print(u.ctx, "out[0]", "")).Note, "initial value; other work-items may have written it")
	equal(t, "an input", must(u.Print(u.ctx, "in[0]", "")).Note, "")
	equal(t, "whatis", must(u.Whatis("v.xy * 2")), "float2")
	equal(t, "function", must(u.Whatis("bump")), "void (int *, int)")
	equal(t, "printf", must(u.Printf(u.ctx, `"%s %d %.1v2hlf\n", "sum", sum, c.at`)), "sum 49 0.5,1.5\n")
	equal(t, "x", must(u.Examine(u.ctx, "5d", "in")), []MemoryRow{{Address: "&in[0]", Cells: []string{"0", "10", "20", "30"}}, {Address: "&in[4]", Cells: []string{"40"}}})
	equal(t, "x again", must(u.Examine(u.ctx, "1x", "")), []MemoryRow{{Address: "&in[5]", Cells: []string{"0x00000032"}}})
	equal(t, "floats", len(must(u.LocalsOfType("float"))), 1)
	child := must(u.Children(u.ctx, 0, "c", 1, 5))[0]
	equal(t, "child", fmt.Sprintf("%s %s %d", child.Expr, child.Text, child.Parts), "c.at {0.5, 1.5} 2")
	page := must(u.Children(u.ctx, 0, "in[1]@3", 1, 5))
	equal(t, "a page of a buffer", []any{len(page), page[1].Expr, page[1].Text}, []any{2, "(in[1]@3)[2]", "30"})
	u.refuses("*(global int *)0", "address 0x0")
	u.refuses("gid / 0", "division by zero")

	must(u.Display(u.ctx, "*slot", ""))
	u.move(Next, Forward)
	equal(t, "display", u.View().Displays[0].Value.Text, "54")
	u.lines(Next, Backward, 3)
	for _, v := range u.View().Locals {
		equal(t, v.Name+" changed", v.Changed, v.Name == "sum")
	}
}

func TestCallsRunOnTheDevice(t *testing.T) {
	u := open(t, "testdata/calls.cl")
	must(u.Goto(u.ctx, 3, 2))
	u.prints("unused((int4)(1, 2, 3, 4), 2)", "{5, 7, 9, 11}", "total(a + 2, 2)", "15", "exp2(3.0f)", "8", "last(&s, s)", "3",
		"get(&x)", "<uninitialized>", "put(&x, 7)", "void", "x", "7")
	u.refuses("total(a, 5)", "a[4]")
}

func TestMemoryFollowsBarriers(t *testing.T) {
	u := open(t, "testdata/mirror.cl")
	must(u.Focus(u.ctx, 9))
	must(u.Advance(u.ctx, "8"))
	u.prints("tile[1]", "18", "tile[2]", "<uninitialized>")
	u.move(Next, Forward)
	u.prints("tile", "{16, 18, 20, 22, 24, 26, 28, 30}")
	c := must(u.Contents(u.ctx, "tile", 0, 100, false))
	equal(t, "accesses", c.Accesses, []Access{{Index: 6}})
	equal(t, "element", c.Text(6), "28")
	c = must(u.Contents(u.ctx, "out", 2, 1, true))
	equal(t, "final", []any{c.Text(2), c.Input(2), c.Changed(2)}, []any{"13", "0", true})
	number, known := c.Number(2, 0)
	equal(t, "number", []any{number, known}, []any{13.0, true})
	u.move(Next, Backward)
	u.prints("tile[2]", "<uninitialized>")
}

func TestImages(t *testing.T) {
	u := open(t, "testdata/picture.cl")
	must(u.Goto(u.ctx, 5, 2))
	image := u.View().Launch.Args[0].Image
	u.prints("in", "<image in, "+image.String()+">", "get_image_width(in)", fmt.Sprint(image.Width),
		"nearest", "CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST",
		"all(read_imagef(in, nearest, at) == color)", "1")
	pixel := int(u.View().Launch.Args[1].Image.Width) + 1
	equal(t, "final pixel", must(u.Contents(u.ctx, "out", pixel, 1, true)).Text(pixel), "{1, 0, 0, 1}")
	u.move(Next, Forward)
	equal(t, "pixel", must(u.Contents(u.ctx, "out", pixel, 1, false)).Text(pixel), "{1, 0, 0, 1}")
}
