package session

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestAssignmentsReplay(t *testing.T) {
	u := open(t, "testdata/walk.cl")
	must(u.Opening(u.ctx))
	u.prints("sum = 100", "100", "v.y = 2", "2", "v.xy", "{0.5, 2}")
	u.move(Next, Forward)
	u.prints("out[0]", "102")
	equal(t, "origin", must(u.Why(u.ctx, "sum"))[0].Note, "set in the debugger")
	changes := must(u.History(u.ctx, "sum")).List
	own, edit := changes[len(changes)-2], changes[len(changes)-1]
	equal(t, "history", []any{own.Value.Text, edit.Value.Text, edit.By, edit.Pos.Line}, []any{"5", "100", "the debugger", int32(29)})
	u.lines(Next, Backward, 2)
	u.prints("sum", "5")
	must(u.Run(u.ctx))
	u.prints("sum", "5")
	u.refuses("slot = (global int *)64", "cannot assign")
	u.prints("slot", "&out[0]")

	u.at(must(u.SetArg(u.ctx, "in[8]=1000")), Stepped, 0, 29)
	u.prints("sum", "1005")
}

func TestReloadAndSave(t *testing.T) {
	text := string(must(os.ReadFile("testdata/walk.cl")))
	path := filepath.Join(t.TempDir(), "k.cl")
	check(os.WriteFile(path, []byte(text), 0o600))
	u := open(t, path)
	check(u.Enable(false, 1))
	must(u.Break(u.ctx, "21", "", false))
	must(u.Focus(u.ctx, 3))
	must(u.Move(u.ctx, Continue, Forward, 2))
	must(u.Display(u.ctx, "sum", ""))
	equal(t, "stale", u.Stale(), false)

	check(os.WriteFile(path, []byte(text+"oops"), 0o600))
	equal(t, "stale", u.Stale(), true)
	_, err := u.Reload(u.ctx)
	fails(t, err, "k.cl")
	u.prints("sum", "9")

	check(os.WriteFile(path, []byte("\n\n"+strings.Replace(text, "x * x;", "x * x;\n    y++;", 1)), 0o600))
	u.at(must(u.Reload(u.ctx)), Stepped, 3, 24)
	saved := filepath.Join(t.TempDir(), "k.cldbg")
	check(u.Save(saved))
	again := open(t, saved)
	again.at(must(again.Opening(u.ctx)), Stepped, 3, 24)
	for _, view := range []*View{u.View(), again.View()} {
		b := view.Breakpoints
		equal(t, "kept", []any{len(b), b[0].Enabled, b[0].Pos.Line, b[1].Pos.Line, view.Displays[0].Value.Text}, []any{2, false, int32(32), int32(24), "10"})
	}
}

func TestAPointerCanBeAssigned(t *testing.T) {
	u := open(t, "testdata/again.cl")
	must(u.Focus(u.ctx, 6))
	must(u.Advance(u.ctx, "11"))
	u.prints("p = in + 3", "&in[3]")
	u.move(Next, Forward)
	u.prints("out[6]", "31")
}
