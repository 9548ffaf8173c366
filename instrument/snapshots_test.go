package instrument

import (
	"cmp"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/cldbg/cldbg/device"
	"github.com/cldbg/cldbg/instrument/check"
	"github.com/cldbg/cldbg/instrument/recorder"
	"github.com/cldbg/cldbg/launch"
	"github.com/cldbg/cldbg/record"
)

var update = flag.Bool("update", false, "rewrite the snapshots and the hashes")

const snapshots = "testdata/snapshots/"

// snapshotPlans names the plan that shows a check or a recorder best, where its own name is none and "fault" will not do.
var snapshotPlans = map[string]string{
	"uninitialized": "bits", "loops": "loop", "survey": "quick", "stops": "conditions",
	"overflow": "results", "conversion": "results", "shift": "results", "arguments": "results",
}

// Each check and recorder has a kernel NAME.cl. NAME.DEVICE.txt is its functions, without the probes'
// own source, for the devices that its first line lists.
func TestSnapshots(t *testing.T) {
	names := append(slices.Collect(maps.Keys(recorder.All())), "plain")
	for _, c := range check.All() {
		names = append(names, c.Name)
	}
	orphans := must(filepath.Glob(snapshots + "*"))(t)
	for _, name := range names {
		files := snapshotsOf(t, name)
		for path, got := range files {
			if *update {
				write(t, path, got)
			} else if want, _ := os.ReadFile(path); got != string(want) {
				t.Errorf("%s has changed; run go test ./instrument -short -update, and read the diff", path)
			}
		}
		orphans = slices.DeleteFunc(orphans, func(path string) bool { return files[path] != "" || path == snapshots+name+".cl" })
	}
	for _, path := range orphans {
		if !*update || filepath.Ext(path) != ".txt" || os.Remove(path) != nil {
			t.Errorf("%s belongs to no check, recorder or device", path)
		}
	}
}

func snapshotsOf(t *testing.T, name string) map[string]string {
	path, plan := snapshots+name+".cl", cmp.Or(snapshotPlans[name], "fault")
	if snapshotPlans[name] == "" && slices.Contains(planNames, name) {
		plan = name
	}
	devices := map[string][]string{}
	for _, profile := range slices.Sorted(maps.Keys(device.Profiles())) {
		s := load(path, launch.Flags{}, must(compile(must(launch.Load(path, launch.Flags{}))(t), profile == "amd"))(t))
		if s == nil {
			t.Fatalf("%s cannot be launched", path)
		}
		s.launch.Args[0].ReadOnly = name == "mode" // which only a host can ask for
		p := must(s.rewrite(plan, profile))(t)
		for _, c := range check.All() {
			if c.Name == name && !slices.ContainsFunc(p.Sites, func(s *record.Site) bool { return s.Kind == c.Kinds[0] }) {
				t.Errorf("%s has no site of kind %s on %s", path, c.Kinds[0], profile)
			}
		}
		functions := p.Source[strings.Index(p.Source, "#line "):]
		devices[functions] = append(devices[functions], profile)
	}
	files := map[string]string{}
	for functions, profiles := range devices {
		files[snapshots+name+"."+profiles[0]+".txt"] = fmt.Sprintf("// %s\n%s", strings.Join(profiles, ", "), functions)
	}
	return files
}
