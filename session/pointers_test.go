package session

import "testing"

// On some drivers the first private and local objects lie at address 0, and null has other bits.
func TestPointersOnAnyDevice(t *testing.T) {
	u := open(t, "testdata/pointers.cl")
	must(u.Opening(u.ctx))
	must(u.Break(u.ctx, "23", "", false))
	u.at(u.move(Continue, Forward), AtBreakpoint, 0, 23)
	u.prints("*rest", "5", "*row", "7", "before", "&tile[-1]", "behind", "&mine[-1]", "none", "0x0", "nothing == 0", "1",
		"copy", "{row = &tile[0], n = 3, rest = &mine[0]}", "empty", "{row = 0x0, n = 0, rest = 0x0}", "same.n", "4",
		"wild", "<unknown>", "out[1]", "26", "second(row)", "8", "out[2] == (int)(size_t)none", "1", "out[3] == sizeof(View)", "1")
	u.prints("row = 0", "0x0")
	u.move(Next, Forward)
	u.prints("out[4]", "1")
}
