package profile

import (
	"io"

	"github.com/cldbg/cldbg/diag"
)

type jsonPos struct {
	File   string `json:"file"`
	Line   int32  `json:"line"`
	Column int32  `json:"column,omitempty"`
}

func jsonPosOf(pos diag.Pos) jsonPos { return jsonPos{pos.File.Name, pos.Line, pos.Col} }

type jsonLine struct {
	jsonPos
	Executions uint64 `json:"executions"`
	WorkItems  uint64 `json:"work_items"`
}

type jsonBranch struct {
	jsonPos
	Construct   Construct `json:"construct"`
	Taken       uint64    `json:"taken"`
	NotTaken    uint64    `json:"not_taken"`
	Evaluations uint64    `json:"evaluations"`
	Divergent   uint64    `json:"divergent"`
}

type jsonAccess struct {
	jsonPos
	Space        string    `json:"space"`
	Access       string    `json:"access"`
	Expression   string    `json:"expression"`
	Count        uint64    `json:"count"`
	Requests     uint64    `json:"requests"`
	Transactions uint64    `json:"transactions"`
	Ideal        uint64    `json:"ideal"`
	Stride       *int64    `json:"stride_bytes,omitempty"`
	Collisions   uint64    `json:"collisions,omitempty"`
	Busiest      *jsonWord `json:"busiest,omitempty"`
}

type jsonWord struct {
	Name    string `json:"element"`
	Atomics uint64 `json:"atomics"`
}

type jsonWarning struct {
	jsonPos
	Kind    Kind   `json:"kind"`
	Message string `json:"message"`
}

type jsonKernel struct {
	Name      string       `json:"name"`
	Launches  uint64       `json:"launches"`
	WorkItems uint64       `json:"work_items"`
	Seconds   float64      `json:"seconds,omitempty"`
	Bandwidth float64      `json:"bytes_per_second,omitempty"`
	Steps     jsonSteps    `json:"steps"`
	Barriers  uint64       `json:"barriers"`
	Buffers   []jsonBuffer `json:"buffers"`
}

type jsonSteps struct {
	Min   uint64 `json:"min"`
	Max   uint64 `json:"max"`
	Total uint64 `json:"total"`
}

type jsonBuffer struct {
	Name    string `json:"name"`
	Space   string `json:"space"`
	Read    uint64 `json:"bytes_read"`
	Written uint64 `json:"bytes_written"`
}

// mapped never returns nil, which JSON would spell as null.
func mapped[From, To any](rows []From, convert func(From) To) []To {
	all := make([]To, len(rows))
	for i, row := range rows {
		all[i] = convert(row)
	}
	return all
}

// WriteJSON writes the profile for other programs.
func (p *Profile) WriteJSON(w io.Writer) error {
	return diag.Encode(w, struct {
		Warp     int           `json:"warp"`
		Warps    uint64        `json:"warps"`
		Examined uint64        `json:"warps_examined"`
		Sampled  bool          `json:"sampled"`
		Notes    []string      `json:"notes,omitempty"`
		Kernels  []jsonKernel  `json:"kernels"`
		Warnings []jsonWarning `json:"warnings"`
		Lines    []jsonLine    `json:"lines"`
		Branches []jsonBranch  `json:"branches"`
		Accesses []jsonAccess  `json:"accesses"`
	}{
		p.Warp, p.Warps, p.Examined, p.Estimated, p.Notes, mapped(p.Kernels, Kernel.json),
		mapped(p.Warnings(), func(w Warning) jsonWarning { return jsonWarning{jsonPosOf(w.Pos), w.Kind, w.Message} }),
		mapped(p.Lines, func(l Line) jsonLine {
			return jsonLine{jsonPos{File: l.Pos.File.Name, Line: l.Pos.Line}, l.Executions, l.WorkItems}
		}),
		mapped(p.Branches, func(b Branch) jsonBranch {
			return jsonBranch{jsonPosOf(b.Pos), b.Construct, b.Taken, b.NotTaken, b.Evaluations, b.Divergent}
		}),
		mapped(p.Accesses, Access.json),
	})
}

func (k Kernel) json() jsonKernel {
	j := jsonKernel{
		Name: k.Name, Launches: k.Launches, WorkItems: k.WorkItems, Bandwidth: k.bandwidth(), Steps: jsonSteps(k.Steps), Barriers: k.Barriers,
		Buffers: mapped(k.Buffers, func(b Buffer) jsonBuffer { return jsonBuffer(b) }),
	}
	if k.Timed == k.Launches {
		j.Seconds = k.Time.Seconds()
	}
	return j
}

func (a Access) json() jsonAccess {
	j := jsonAccess{
		jsonPos: jsonPosOf(a.Pos), Space: a.Space, Access: a.Access, Expression: a.Text,
		Count: a.Count, Requests: a.Requests, Transactions: a.Transactions, Ideal: a.Ideal, Collisions: a.Collisions,
	}
	if a.Stride.Regular {
		j.Stride = &a.Stride.Bytes
	}
	if a.Busiest.Atomics > 0 {
		j.Busiest = (*jsonWord)(&a.Busiest)
	}
	return j
}
