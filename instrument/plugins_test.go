package instrument

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/instrument/check"
	"github.com/cldbg/cldbg/instrument/lower"
	"github.com/cldbg/cldbg/instrument/recorder"
	"github.com/cldbg/cldbg/launch"
	"github.com/cldbg/cldbg/record"
)

func TestChecksAreDocumented(t *testing.T) {
	manual := string(must(os.ReadFile("../docs/checks.md"))(t))
	for _, c := range check.All() {
		for _, kind := range c.Kinds {
			if c.Doc == "" || !strings.Contains(manual, "\n## "+string(kind)+"\n") {
				t.Errorf("%s needs a Doc, and %s a section in the manual", c.Name, kind)
			}
		}
	}
}

// Each check picks its suspects' bits itself.
func TestSuspectsDoNotClash(t *testing.T) {
	plan := Plan{Recorder: recorder.Survey{}, Detail: ^check.SuspectResult} // whose build leaves other checks out
	owners := map[string]string{}
	for _, m := range regexp.MustCompile(`#define CLDBG_SUSPECT_(\w+) (\d+)`).FindAllStringSubmatch(rewrite(t, "testdata/everything.cl", launch.Flags{}, plan).Source, -1) {
		if owners[m[2]] != "" {
			t.Errorf("%s and %s are both %s", owners[m[2]], m[1], m[2])
		}
		owners[m[2]] = m[1]
	}
	if len(owners) < 8 {
		t.Errorf("only these suspects were seen: %v", owners)
	}
}

// outsider is a recorder that the rewriter has never heard of.
type outsider struct{}

func (outsider) Goal(_ *launch.Launch, _ record.Suspects) lower.Goal {
	return lower.Goal{Reporting: lower.Describes, Surveys: true, Bulk: 64}
}

func (outsider) Attach(k *lower.Kernel) {
	k.Runtime.Include("// the outsider's probes", "uint branches;")
	k.On.Branch.Do(func(e lower.Evaluation) { k.C.Line("c->branches += !!%s;", e.Value.Code) })
	k.On.Expire.Do(func(v *ir.Var) { k.C.Line("// %s ends", v.Name) })
	k.On.Operate.Do(func(o *lower.Operation) {
		if o.Op == "<<" {
			o.Instead, o.Unset = "own_shift", "own_mask"
		}
	})
}

func TestAPluginNeedsNothingInTheCore(t *testing.T) {
	path := filepath.Join(t.TempDir(), "k.cl")
	write(t, path, "kernel void k(int n) {\n if (1 << n) {\n int m = n; } }")
	p := rewrite(t, path, launch.Flags{Global: "4", Args: []string{"n=40"}}, Plan{Recorder: outsider{}})
	for _, want := range []string{"// the outsider's probes", "uint branches;", "c->branches += ", "// m ends", "if (own_shift)", ", own_mask);"} {
		if !strings.Contains(p.Source, want) {
			t.Errorf("the source lacks %q", want)
		}
	}
	if p.Needs().Bulk != 64 {
		t.Errorf("it needs %+v", p.Needs())
	}
}
