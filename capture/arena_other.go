//go:build !linux

package capture

import (
	"errors"
	"os"
)

func newArenaFile(string) (*arenaFile, error) { return nil, errors.ErrUnsupported }

func mapFile(*os.File, int64, int) ([]byte, error) { return nil, errors.ErrUnsupported }

func unmapFile([]byte) {}
