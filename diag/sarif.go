package diag

import (
	"fmt"
	"io"
	"slices"
	"strings"
)

type object = map[string]any

// WriteSARIF writes the report as a SARIF 2.1.0 log, with all that GitHub's code scanning requires.
func (r Report) WriteSARIF(w io.Writer) error {
	var kinds []Kind
	rules, results := []object{}, []object{}
	files := &artifacts{paths: r.Paths, list: []object{}, indexes: map[string]int{}}
	for _, f := range r.Findings {
		if !slices.Contains(kinds, f.Kind) {
			kinds, rules = append(kinds, f.Kind), append(rules, sarifRule(f.Kind, r.Describe(f.Kind)))
		}
		if !f.Pos.IsValid() {
			f.Pos = r.Subject
		}
		results = append(results, f.toSARIF(slices.Index(kinds, f.Kind), files))
	}
	run := object{
		"tool":               object{"driver": object{"name": "cldbg", "version": r.Version, "rules": rules}},
		"columnKind":         "unicodeCodePoints",
		"newlineSequences":   []string{"\r\n", "\n", "\r"},
		"originalUriBaseIds": object{sourceRoot: workingDirectory()},
		"artifacts":          files.list,
		"results":            results,
	}
	if r.Launches != nil {
		run["properties"] = object{"launches": r.Launches}
	}
	if r.Idle != nil {
		notice := object{"level": SeverityWarning, "message": object{"text": sarifText(r.Idle.Message)}, "properties": r.Idle}
		run["invocations"] = []object{{"executionSuccessful": true, "toolExecutionNotifications": []object{notice}}}
	}
	return Encode(w, object{"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": []object{run}})
}

func sarifRule(kind Kind, description string) object {
	return object{
		"id":               kind,
		"shortDescription": object{"text": sarifText(description)},
		"fullDescription":  object{"text": sarifText(description)},
		"help":             object{"text": sarifText(fmt.Sprintf("%s To accept one finding, put \"// cldbg: allow %s\" on its line.", description, kind))},
	}
}

func (f Finding) toSARIF(rule int, files *artifacts) object {
	text := sarifText(f.Message)
	properties := object{"kernel": f.Kernel}
	if f.Launch != 0 {
		properties["launch"] = f.Launch
	}
	if len(f.Occurrences) > 0 {
		first := f.Occurrences[0].Item.Global
		text += fmt.Sprintf(" (in %s, first %s)", Count(f.WorkItems, "work-item"), FormatID(first, 1))
		properties["workItems"], properties["first"], properties["last"] = f.WorkItems, first, f.Last.Global
	}
	related := []object{}
	for _, note := range f.Related {
		if !note.Pos.IsValid() {
			text += "\n" + sarifText(note.Message)
			continue
		}
		id := len(related) + 1
		related = append(related, object{"id": id, "physicalLocation": files.locate(note.Pos), "message": object{"text": sarifText(note.Message)}})
		text += "\n" + sarifLink(note.Message, id) // GitHub shows only the related locations that the message links to
	}
	return object{
		"ruleId": f.Kind, "ruleIndex": rule, "level": f.Severity, "message": object{"text": text},
		"locations": []object{{"physicalLocation": files.locate(f.Pos)}}, "relatedLocations": related, "properties": properties,
	}
}

// sarifText keeps text from being read as a placeholder, {0}, or as a link, [text](1).
func sarifText(text string) string {
	return strings.NewReplacer("{", "{{", "}", "}}", "](", "] (").Replace(Clean(text))
}

func sarifLink(text string, id int) string {
	return fmt.Sprintf("[%s](%d)", strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`).Replace(sarifText(text)), id)
}
