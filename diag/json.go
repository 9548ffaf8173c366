package diag

import (
	"encoding/json"
	"io"
)

type jsonFinding struct {
	Kind      Kind              `json:"kind"`
	Severity  Severity          `json:"severity"`
	Kernel    string            `json:"kernel"`
	Launch    uint64            `json:"launch,omitempty"`
	Function  string            `json:"function,omitempty"`
	File      string            `json:"file"`
	Line      int32             `json:"line"`
	Column    int32             `json:"column"`
	Message   string            `json:"message"`
	WorkItems uint64            `json:"work_items"`
	First     *[3]uint64        `json:"first,omitempty"`
	Last      *[3]uint64        `json:"last,omitempty"`
	Operands  map[string]string `json:"operands,omitempty"`
	Related   []jsonNote        `json:"related"`
}

type jsonNote struct {
	File    string `json:"file"`
	Line    int32  `json:"line"`
	Message string `json:"message"`
}

// WriteJSON writes the report as one object, {"findings": [...]}.
func (r Report) WriteJSON(w io.Writer) error {
	list := make([]jsonFinding, len(r.Findings))
	for i, f := range r.Findings {
		list[i] = f.toJSON()
	}
	report := object{"findings": list}
	if r.Idle != nil {
		report["idle_launch"] = r.Idle
	}
	if r.Unreached != nil {
		report["never_ran"] = r.Unreached
	}
	if r.Launches != nil {
		report["launches"] = r.Launches
	}
	return Encode(w, report)
}

// Encode writes v as indented JSON, in the style of all of cldbg's JSON output.
func Encode(w io.Writer, v any) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(v)
}

func (f Finding) toJSON() jsonFinding {
	out := jsonFinding{
		Kind: f.Kind, Severity: f.Severity, Kernel: f.Kernel, Launch: f.Launch, Function: f.Function,
		File: f.Pos.fileName(), Line: f.Pos.Line, Column: f.Pos.Col,
		Message: Clean(f.Message), WorkItems: f.WorkItems, Related: []jsonNote{},
	}
	if len(f.Occurrences) > 0 {
		first := f.Occurrences[0]
		out.First, out.Last = &first.Item.Global, &f.Last.Global
		out.Operands = make(map[string]string, len(first.Operands))
		for _, operand := range first.Operands {
			out.Operands[operand.Text] = operand.Value
		}
	}
	for _, note := range f.Related {
		out.Related = append(out.Related, jsonNote{note.Pos.fileName(), note.Pos.Line, Clean(note.Message)})
	}
	return out
}

func (p Pos) fileName() string {
	if !p.IsValid() {
		return ""
	}
	return p.File.Name
}
