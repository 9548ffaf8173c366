// Command screenshot runs a program on a pseudo-terminal, types at it, and
// writes its screen to standard output as SVG. docs/tui.sh uses it for the README's picture.
package main

import (
	"fmt"
	"image/color"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"time"

	"github.com/alecthomas/kong"

	"github.com/cldbg/cldbg/tui/internal/terminal"
)

// stillness is how long the screen must stay the same before it is taken.
const stillness = 500 * time.Millisecond

type options struct {
	Width   int      `default:"120"`
	Height  int      `default:"36"`
	Light   bool     `help:"Use a light background."`
	Step    []string `sep:"none" placeholder:"TEXT=>KEYS" help:"Wait for TEXT on the screen, then type KEYS, in which Go's escapes stand for keys."`
	Program []string `arg:"" help:"The program and its arguments."`
}

func main() {
	var o options
	kong.Parse(&o).FatalIfErrorf(o.run())
}

func (o options) run() error {
	colours := palette{ink: color.RGBA{0xd5, 0xda, 0xe3, 0xff}, paper: color.RGBA{0x15, 0x19, 0x22, 0xff}}
	if o.Light {
		colours = palette{ink: color.RGBA{0x1f, 0x23, 0x28, 0xff}, paper: color.White}
	}
	term, err := terminal.Start(exec.Command(o.Program[0], o.Program[1:]...), o.Width, o.Height, colours.paper)
	if err != nil {
		return err
	}
	defer term.Close()
	for _, step := range o.Step {
		if err := perform(term, step); err != nil {
			return fmt.Errorf("step %s: %w", step, err)
		}
	}
	last, since := "", time.Now()
	err = term.Await(func(screen string) bool {
		if screen != last {
			last, since = screen, time.Now()
		}
		return time.Since(since) > stillness
	})
	if err != nil {
		return err
	}
	_, err = os.Stdout.WriteString(colours.svg(term.Cells()))
	return err
}

func perform(term *terminal.Terminal, step string) error {
	text, quoted, _ := strings.Cut(step, "=>")
	keys, err := strconv.Unquote(`"` + quoted + `"`)
	if err != nil {
		return err
	}
	if err := term.Await(func(screen string) bool { return strings.Contains(screen, text) }); err != nil {
		return err
	}
	return term.Type(keys)
}
