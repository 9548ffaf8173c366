package main

import (
	"os"
	"strconv"
	"strings"
	"time"
)

// watchMemory follows a process and its children through Linux's /proc. The function that it returns
// stops that, and gives the sum of their resident peaks. The system's own accounting gives only the largest.
func watchMemory(root int, every time.Duration) (stop func() megabytes) {
	done, result := make(chan struct{}), make(chan megabytes)
	go func() {
		peaks, strangers := map[int]int{}, map[int]bool{}
		for {
			entries, _ := os.ReadDir("/proc") // without it, the peak is unknown
			for _, entry := range entries {
				pid, err := strconv.Atoi(entry.Name())
				if err != nil || strangers[pid] {
					continue
				}
				status, _ := os.ReadFile("/proc/" + entry.Name() + "/status") // it may have just ended
				if pid != root && statusField(status, "PPid") != root {
					strangers[pid] = true
				} else if peak := statusField(status, "VmHWM"); peak > 0 {
					peaks[pid] = peak // not the maximum: until it execs, a child shows its parent's
				}
			}
			select {
			case <-time.After(every):
			case <-done:
				var total megabytes
				for _, kibibytes := range peaks {
					total += megabytes(kibibytes) * 1024 / 1e6
				}
				result <- total
				return
			}
		}
	}()
	return func() megabytes {
		close(done)
		return <-result
	}
}

// statusField returns a number in /proc/PID/status, or 0.
func statusField(status []byte, name string) int {
	_, rest, _ := strings.Cut(string(status), "\n"+name+":")
	value, _, _ := strings.Cut(rest, "\n")
	n, _ := strconv.Atoi(strings.TrimSpace(strings.TrimSuffix(value, "kB")))
	return n
}
