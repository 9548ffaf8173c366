package tui

import (
	"testing"

	tea "charm.land/bubbletea/v2"
)

func TestProfile(t *testing.T) {
	t.Parallel()
	d := drive(t, 120, 40, "strided.cl")
	dimmed := func(n int) bool { return d.source.code(n, 100)[0][1].style == d.theme.border }
	d.types("%", "5 64! float sum", "│ ! 8× traffic", "7 96 sum += k;", "9 0 sum = 0;", "Work-items · steps taken", "◆ 0: 7", "│ ! line 5 8× traffic")
	if !dimmed(9) || dimmed(8) {
		t.Errorf("line 9 never runs and is dim: %v; line 8 runs and is dim: %v", dimmed(9), dimmed(8))
	}
	d.types("\r", "No warp is known to divide")
	d.types("j\r", "▶ 5", "32 sectors where 4 would do", "in[0] in[32] in[64]", "in[992]")
	d.types("lll\r", "work-item 3 ", "▶ 5", "lane 3 · work-item 3 · in[96] · byte 384 · sector 12")
	d.send(tea.KeyPressMsg{Code: tea.KeyBackspace})
	d.types("\r", "work-item 0 ", "32 sectors")
	// The loop divides, though too little for a warning.
	d.types("\x1bj\r", "▶ 6", "active lanes take the branch", "not taken")
	d.types("\x1b\t\t>", "work-item 3 ", "3: 16")
	d.types(":set arg n=-1\r", "9 64 sum = 0;")
	d.types("%", "9 sum = 0;", "!steps taken", "├ Findings")
}
