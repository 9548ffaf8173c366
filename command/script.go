package command

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/cldbg/cldbg/diag"
)

const (
	maxScriptDepth = 32 // stops a script that sources itself
	maxScriptSize  = 16 << 20
)

// ReadScript returns the commands in a file, without blank lines and comments.
func ReadScript(path string) ([]string, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read commands: %w", err)
	}
	data, err := io.ReadAll(io.LimitReader(file, maxScriptSize+1))
	if err := errors.Join(err, file.Close()); err != nil {
		return nil, fmt.Errorf("cannot read commands: %w", err)
	}
	if len(data) > maxScriptSize {
		return nil, fmt.Errorf("cannot read commands: %s is larger than %d MiB", path, maxScriptSize>>20)
	}
	var lines []string
	for _, line := range diag.NewFile(path, data).Lines() {
		line = strings.TrimSpace(line)
		if line != "" && line[0] != '#' {
			lines = append(lines, line)
		}
	}
	return lines, nil
}

func sourceScript(c *call) error {
	if c.scripts >= maxScriptDepth {
		return refuse("Scripts are nested more than %d deep.", maxScriptDepth)
	}
	lines, err := ReadScript(unquote(c.args))
	if err != nil {
		return err
	}
	c.scripts++
	defer func() { c.scripts, c.again = c.scripts-1, "" }()
	for _, line := range lines {
		if err := c.ctx.Err(); err != nil {
			return err
		}
		if err := c.Execute(c.ctx, line, c.out); err != nil {
			return err
		}
	}
	return nil
}

func echo(c *call) error {
	c.write(diag.Clean(strings.NewReplacer(`\n`, "\n", `\t`, "\t", `\\`, `\`, `\"`, `"`, `\ `, " ", `"`, "").Replace(c.args)))
	return nil
}

func quit(c *call) error {
	if c.args == "" {
		return ErrQuit
	}
	code, err := number(c.args, 0)
	if err != nil {
		return err
	}
	return ExitCode(code)
}
