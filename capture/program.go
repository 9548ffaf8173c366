package capture

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"time"
)

// command returns the program, set to load the layer.
func (c Config) command(ctx context.Context, folder, layer string) (*exec.Cmd, error) {
	loader, err := preferLayers(systemLibraries(ctx), folder)
	if err != nil {
		return nil, err
	}
	if others := os.Getenv("OPENCL_LAYERS"); others != "" {
		layer += string(filepath.ListSeparator) + others
	}
	cmd := exec.CommandContext(ctx, c.Command[0], c.Command[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = c.Stdin, c.Stdout, c.Stderr
	cmd.Env = append(os.Environ(), "OPENCL_LAYERS="+layer, "CLDBG_CAPTURE="+folder)
	cmd.Env = slices.Concat(cmd.Env, cacheSettings(), loader)
	cmd.Cancel = func() error {
		terminateFamily(cmd.Process.Pid, children())
		return nil
	}
	cmd.WaitDelay = 2 * time.Second
	return cmd, nil
}

// terminateFamily ends a process and its descendants, since a wrapper script passes no signal on.
// They have no process group of their own, which could not read the terminal.
func terminateFamily(pid int, children map[int][]int) {
	if process, err := os.FindProcess(pid); err == nil {
		_ = process.Signal(syscall.SIGTERM) // it may have ended already
		_ = process.Release()
	}
	for _, child := range children[pid] {
		terminateFamily(child, children)
	}
}

// children returns the children of every process.
func children() map[int][]int {
	all := map[int][]int{}
	paths, _ := filepath.Glob("/proc/[0-9]*/stat") // the pattern is valid
	for _, path := range paths {
		stat, err := os.ReadFile(path) // "PID (NAME) STATE PARENT …"
		if err != nil {
			continue
		}
		var pid, parent int
		var state string
		withoutName := filepath.Base(filepath.Dir(path)) + string(stat[bytes.LastIndexByte(stat, ')')+1:])
		if _, err := fmt.Sscan(withoutName, &pid, &state, &parent); err == nil {
			all[parent] = append(all[parent], pid)
		}
	}
	return all
}
