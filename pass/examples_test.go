package pass

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/internal/devicetest"
	"github.com/cldbg/cldbg/launch"
)

// An example in the manual is a kernel, maybe a .sim file, and the first line of its finding.
var (
	example = regexp.MustCompile("(?s)```c\n(.*?)```\n(?:```sim\n(.*?)```\n)?```\n(.*?)\n```")
	racer   = regexp.MustCompile(`work-item \d`) // which comes first depends on the device
)

func TestTheManualHasAnExampleOfEachCheck(t *testing.T) {
	t.Parallel()
	manual, client := string(must(os.ReadFile("../docs/checks.md"))(t)), devicetest.Connect(t)
	for _, kind := range diag.CheckKinds() {
		if kind == diag.API || kind == diag.HostRace {
			continue // only a program can have these; docs/hosts.md describes them
		}
		t.Run(string(kind), func(t *testing.T) {
			_, section, _ := strings.Cut(manual, "\n## "+string(kind)+"\n")
			parts := example.FindStringSubmatch(section)
			if parts == nil || !strings.HasSuffix(parts[3], "["+string(kind)+"]") {
				t.Fatal("there is no example")
			}
			if device := must(client.Device(t.Context()))(t); kind == diag.Miscompile && !strings.HasPrefix(device.DriverVersion, "3.1") {
				t.Skip("the example is a bug of PoCL 3.1")
			}
			dir, path := t.TempDir(), ""
			for i, name := range []string{"k.cl", "k.sim"} {
				if parts[1+i] != "" {
					path = filepath.Join(dir, name)
					must(path, os.WriteFile(path, []byte(parts[1+i]), 0o644))(t)
				}
			}
			var got string
			for _, f := range must(open(t, client, path, launch.Flags{}).Survey(t.Context()))(t).Findings {
				got += strings.ReplaceAll(diag.Printer{}.Finding(f, ""), dir+string(filepath.Separator), "")
			}
			if !strings.Contains(racer.ReplaceAllString(got, ""), racer.ReplaceAllString(parts[3], "")+"\n") {
				t.Errorf("the manual says\n%s\nbut the report is\n%s", parts[3], got)
			}
		})
	}
}
