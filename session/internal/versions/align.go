package versions

// align pairs items of two lists in order, for the highest total score. A pair that scores 0 is never made.
// It halves the problem as Hirschberg does, so memory grows only with the lists.
func align(a, b []*statement, score func(x, y *statement) int, pair func(x, y *statement)) {
	if len(a) == 0 || len(b) == 0 {
		return
	}
	if len(a) == 1 {
		best := b[0]
		for _, y := range b[1:] {
			if score(a[0], y) > score(a[0], best) {
				best = y
			}
		}
		if score(a[0], best) > 0 {
			pair(a[0], best)
		}
		return
	}
	half := len(a) / 2
	before := bestScores(half, len(b), func(i, j int) int { return score(a[i], b[j]) })
	after := bestScores(len(a)-half, len(b), func(i, j int) int { return score(a[len(a)-1-i], b[len(b)-1-j]) })
	cut := 0
	for j := range before {
		if before[j]+after[len(b)-j] > before[cut]+after[len(b)-cut] {
			cut = j
		}
	}
	align(a[:half], b[:cut], score, pair)
	align(a[half:], b[cut:], score, pair)
}

// bestScores returns, for each j, the highest total of pairing all the rows with the first j columns.
func bestScores(rows, columns int, score func(row, column int) int) []int {
	totals := make([]int, columns+1)
	for i := range rows {
		diagonal := 0
		for j := range columns {
			paired := diagonal + score(i, j)
			diagonal = totals[j+1]
			totals[j+1] = max(totals[j+1], totals[j], paired)
		}
	}
	return totals
}
