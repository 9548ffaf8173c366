package diag

// Report is the outcome of a command, for other programs to read.
type Report struct {
	Findings []Finding
	Idle     *IdleLaunch   // or nil
	Launches *LaunchTotals // of a program, or nil

	Unreached []SourceLine // those with a statement that never ran

	// Only SARIF has these.
	Version  string            // of cldbg
	Describe func(Kind) string // in one sentence
	Subject  Pos               // what was checked: the place of a finding that has none
	Paths    map[*File]string  // where a source is on disk, if its name does not say
}

// SourceLine is a line of a file.
type SourceLine struct {
	File string `json:"file"`
	Line int32  `json:"line"`
}

// IdleLaunch says that most work-items of an assumed launch did nothing.
type IdleLaunch struct {
	WorkItems uint64 `json:"work_items"`
	Working   uint64 `json:"working"`
	Exact     bool   `json:"exact"`
	Message   string `json:"message"`
}

// LaunchTotals counts a program's launches. Those that were not selected are neither checked nor unchecked.
type LaunchTotals struct {
	Seen      uint64 `json:"seen"`
	Checked   uint64 `json:"checked"`
	Unchecked uint64 `json:"unchecked"`
}
