package diag

import (
	"fmt"
	"io"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
)

type object = map[string]any

// WriteSARIF writes findings as a SARIF 2.1.0 log, made by the given version of cldbg.
func WriteSARIF(w io.Writer, findings []Finding, version string) error {
	var kinds []Kind
	rules, results := []object{}, []object{}
	for _, f := range findings {
		if !slices.Contains(kinds, f.Kind) {
			kinds = append(kinds, f.Kind)
			rules = append(rules, object{"id": f.Kind})
		}
		results = append(results, f.toSARIF(slices.Index(kinds, f.Kind)))
	}
	return Encode(w, object{
		"$schema": "https://json.schemastore.org/sarif-2.1.0.json",
		"version": "2.1.0",
		"runs": []object{{
			"tool":       object{"driver": object{"name": "cldbg", "version": version, "rules": rules}},
			"columnKind": "unicodeCodePoints",
			"results":    results,
		}},
	})
}

func (f Finding) toSARIF(rule int) object {
	text := f.Message
	properties := object{"kernel": f.Kernel}
	if len(f.Occurrences) > 0 {
		first := f.Occurrences[0].Item.Global
		text += fmt.Sprintf(" (in %s, first %s)", Count(f.WorkItems, "work-item"), FormatID(first, 1))
		properties["workItems"], properties["first"], properties["last"] = f.WorkItems, first, f.Last.Global
	}
	related := []object{}
	for i, note := range f.Related {
		location := note.Pos.toSARIF()
		location["id"], location["message"] = i, sarifMessage(note.Message)
		related = append(related, location)
	}
	return object{
		"ruleId": f.Kind, "ruleIndex": rule, "level": f.Severity, "message": sarifMessage(text),
		"locations": []object{f.Pos.toSARIF()}, "relatedLocations": related, "properties": properties,
	}
}

func sarifMessage(text string) object { return object{"text": Clean(text)} }

func (p Pos) toSARIF() object {
	if !p.IsValid() {
		return object{}
	}
	uri := url.URL{Path: filepath.ToSlash(p.File.Name)}
	if filepath.IsAbs(p.File.Name) {
		uri.Scheme, uri.Path = "file", "/"+strings.TrimPrefix(uri.Path, "/")
	}
	return object{"physicalLocation": object{
		"artifactLocation": object{"uri": uri.String()},
		"region":           object{"startLine": max(p.Line, 1), "startColumn": max(p.Col, 1)},
	}}
}
