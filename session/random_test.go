package session

import (
	"math/rand/v2"
	"strconv"
	"testing"
)

// Whatever is asked, in whatever order, either works or leaves the session as it was.
func TestRandomCommands(t *testing.T) {
	for _, path := range []string{"testdata/walk.cl", "testdata/mirror.cl"} {
		u, random := open(t, path), rand.New(rand.NewPCG(1, 2))
		ctx, n := u.ctx, random.IntN
		expr := func() string {
			names := append(u.Names(), "tile", "c.at.yx", "v.hi", "$", "")
			name := names[n(len(names))]
			return []string{name, name, name + "[3]", name + "[-1]", "*" + name, "&" + name, name + " + 1"}[n(7)]
		}
		item := func() uint64 { return uint64(n(17)) }
		commands := []func() error{
			func() error { return second(u.Move(ctx, Motion(n(6)), Direction(1-2*n(2)), n(4))) },
			func() error { return second(u.Move(ctx, Step, Forward, n(9))) },
			func() error { return second(u.Focus(ctx, item())) },
			func() error { return second(u.Goto(ctx, item(), uint64(n(40)))) },
			func() error { return second(u.GotoFindingIn(ctx, n(3), item())) },
			func() error { return second(u.Run(ctx)) },
			func() error { return second(u.Advance(ctx, strconv.Itoa(n(33)))) },
			func() error { return second(u.Break(ctx, strconv.Itoa(n(33)), "", n(2) == 0)) },
			func() error { return second(u.Watch(ctx, expr())) },
			func() error { return u.Delete() },
			func() error { return second(u.SelectFrame(n(3))) },
			func() error { return second(u.Print(ctx, expr(), "")) },
			func() error { return second(u.Examine(ctx, []string{"", "3x", "-2f", "s", "9gd", "a"}[n(6)], expr())) },
			func() error { return second(u.Children(ctx, n(2), expr(), n(2), 3)) },
			func() error { return second(u.Why(ctx, expr())) },
			func() error { return second(u.History(ctx, expr())) },
			func() error { return second(u.Compare(ctx, item())) },
			func() error { return second(u.Table(ctx, []string{expr()}, []uint64{item()})) },
			func() error { return second(u.Contents(ctx, expr(), n(20), n(20), n(2) == 0)) },
		}
		for i := range 1000 {
			before := describeVariables(u.View())
			err := commands[n(len(commands))]()
			if check(u.update(func() error { return nil })); isDeviceFailure(err) || err != nil && describeVariables(u.View()) != before {
				t.Fatalf("%s: command %d failed with %v, and left\n%s\nin place of\n%s", path, i, err, describeVariables(u.View()), before)
			}
		}
	}
}

func second[T any](_ T, err error) error { return err }
