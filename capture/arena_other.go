//go:build !linux

package capture

import (
	"errors"
	"time"
)

func newSegment(int) (id int, data []byte, err error) { return 0, nil, errors.ErrUnsupported }

func detach([]byte) {}

func pause(d time.Duration) { time.Sleep(d) }
