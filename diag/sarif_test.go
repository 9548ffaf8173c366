package diag_test

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/cldbg/cldbg/diag"
)

type sarifMessage struct{ Text string }

type sarifLocation struct {
	ID               int
	PhysicalLocation struct {
		ArtifactLocation struct{ URI, URIBaseID string }
		Region           struct{ StartLine, StartColumn, EndLine, EndColumn int }
	}
}

type sarifRun struct {
	Tool struct {
		Driver struct {
			Rules []struct{ ShortDescription, FullDescription, Help sarifMessage }
		}
	}
	Artifacts []struct{ Contents sarifMessage }
	Results   []struct {
		RuleID, Level               string
		Message                     sarifMessage
		Locations, RelatedLocations []sarifLocation
	}
}

func toSARIF(t *testing.T, report diag.Report) sarifRun {
	t.Helper()
	report.Describe = func(diag.Kind) string { return "It is wrong." }
	var out strings.Builder
	var log struct{ Runs []sarifRun }
	if err := report.WriteSARIF(&out); err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal([]byte(out.String()), &log); err != nil {
		t.Fatal(err)
	}
	return log.Runs[0]
}

func TestSARIFMessages(t *testing.T) {
	f := failedAssert()
	f.Message, f.Related = "(int[]){0}[0](1)", []diag.Note{{Message: "nowhere"}, {Pos: f.Pos, Message: `a[{1}] \`}}
	run := toSARIF(t, diag.Report{Findings: []diag.Finding{f}})
	result, rule := run.Results[0], run.Tool.Driver.Rules[0]
	want := "(int[]){{0}}[0] (1) (in 1 work-item, first 60)\nnowhere\n" + `[a\[{{1}}\] \\](1)`
	if result.Message.Text != want || result.RuleID != "assert" || result.Level != "error" {
		t.Errorf("got %+v", result)
	}
	if len(result.RelatedLocations) != 1 || result.RelatedLocations[0].ID != 1 {
		t.Errorf("related: %+v", result.RelatedLocations)
	}
	if rule.ShortDescription.Text == "" || rule.FullDescription.Text == "" || rule.Help.Text == "" {
		t.Errorf("the rule is %+v", rule)
	}
}

func TestSARIFLocations(t *testing.T) {
	t.Chdir(t.TempDir())
	const text = "/*😀*/ out[i]"
	if err := os.WriteFile("on disk#1.cl", []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	at := func(name string) diag.Pos { return diag.Pos{File: diag.TextFile(name, text), Line: 1, Col: 7} }
	moved := at("short.cl")
	run := toSARIF(t, diag.Report{
		Findings: []diag.Finding{{Pos: at("./on disk#1.cl")}, {Pos: moved}, {Pos: at("program-1.cl")}, {}, {Pos: at("../up.cl")}},
		Subject:  at("host"), Paths: map[*diag.File]string{moved.File: "on disk#1.cl"},
	})
	for i, want := range []string{"on%20disk%231.cl", "on%20disk%231.cl", "program-1.cl", "host"} {
		got := run.Results[i].Locations[0].PhysicalLocation
		if r := got.Region; got.ArtifactLocation.URI != want || r.StartLine != 1 || r.EndLine != 1 || r.StartColumn != 7 || r.EndColumn != 10 {
			t.Errorf("got %+v, want %s", got, want)
		}
	}
	if up := run.Results[4].Locations[0].PhysicalLocation.ArtifactLocation; !strings.HasPrefix(up.URI, "file:///") || strings.Contains(up.URI, "..") || up.URIBaseID != "" {
		t.Errorf("outside the working directory: %+v", up)
	}
	if a := run.Artifacts; len(a) != 4 || a[0].Contents.Text != "" || a[1].Contents.Text != text {
		t.Errorf("the artifacts are %+v", a)
	}
}
