package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cldbg/cldbg/cl"
	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/internal/devicetest"
)

func TestMain(m *testing.M) {
	cl.RunWorkerIfAsked()
	m.Run()
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func needOclgrind(t *testing.T) {
	devicetest.Need(t)
	if _, err := exec.LookPath("oclgrind-kernel"); err != nil {
		t.Skip("needs Oclgrind")
	}
}

func TestMutations(t *testing.T) {
	const barrier = "barrier(CLK_LOCAL_MEM_FENCE);"
	examples := map[string][2]string{
		"drop-barrier":        {"a(); " + barrier, "a(); ;"},
		"move-barrier":        {barrier + "\nx = t[0];", "x = t[0];\n" + barrier},
		"barrier-flags":       {barrier, "barrier(0);"},
		"conditional-barrier": {barrier, "if (get_local_id(0) < 3) " + barrier},
		"shift-index":         {"a[b[i] % 4]", "a[(b[i] % 4) - 1]"},
		"scale-index":         {"a[i + 1]", "a[(i + 1) / 2]"},
		"swap-id":             {"get_global_id(1)", "get_local_id(1)"},
		"comparison":          {"i < n", "i <= n"},
		"bound":               {"i < n;", "i < (n + 1);"},
		"drop-guard":          {"if (f(i) < n) g(i);", "if (1) g(i);"},
		"drop-initialiser":    {"float x = min(a, b), y = 1;", "float x, y = 1;"},
		"drop-store":          {"if (c) t[i] = 0;", "if (c) ;"},
		"plain-for-atomic":    {"atomic_add(&a[i], 2);", "*(&a[i]) += 2;"},
		"store-stride":        {"wide + lid * 4u", "wide + lid * (4u - 1u)"},
		"harmless":            {"if (c) x++;", "if (!!(c)) x++;"},
	}
	for _, m := range mutations() {
		source, want := examples[m.name][0], examples[m.name][1]
		var got []string
		for _, e := range m.edits(source) {
			got = append(got, e.apply(source))
		}
		if !slices.Contains(got, want) {
			t.Errorf("%s makes %q of %q, but not %q", m.name, got, source, want)
		}
	}
}

func TestOutcomes(t *testing.T) {
	type kinds = []diag.Kind
	const bounds, race, unset = diag.OutOfBounds, diag.DataRace, diag.Uninitialized
	for name, c := range map[string]struct {
		oclgrind reference
		cldbg    kinds
		want     outcome
	}{
		"both clean":               {reference{}, nil, bothClean},
		"a false finding":          {reference{}, kinds{race}, disagreement},
		"a false NaN":              {reference{}, kinds{diag.NaN}, disagreement},
		"a miss":                   {reference{Kinds: kinds{race}}, nil, disagreement},
		"the root alone":           {reference{Kinds: kinds{bounds, unset}}, kinds{bounds}, sameRoot},
		"the consequence alone":    {reference{Kinds: kinds{bounds, unset}}, kinds{unset}, disagreement},
		"a race reported late":     {reference{Kinds: kinds{bounds, race}, RacingRead: true}, kinds{race}, sameRoot},
		"racing stores cause none": {reference{Kinds: kinds{bounds, race}}, kinds{race}, disagreement},
		"unset because of a race":  {reference{Kinds: kinds{unset, race}, RacingRead: true}, kinds{unset}, disagreement},
		"a race with a copy":       {reference{Kinds: kinds{race}, RacingCopy: true}, kinds{diag.AsyncCopy}, sameRoot},
		"a race with no copy":      {reference{Kinds: kinds{race}}, kinds{diag.AsyncCopy}, disagreement},
		"a miscompile":             {reference{}, kinds{diag.Miscompile}, miscompiled},
		"a miscompile and a miss":  {reference{Kinds: kinds{race}}, kinds{diag.Miscompile}, disagreement},
		"unchecked is not clean":   {reference{}, kinds{diag.Unchecked}, unchecked},
	} {
		if got := (result{mutant: mutant{Oclgrind: c.oclgrind}, Kinds: c.cldbg}).outcome(); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
	if got := newResult(mutant{}, nil, errors.New("crashed")).outcome(); got != disagreement {
		t.Errorf("a failed run is %s", got)
	}
}

func TestOclgrindsVerdicts(t *testing.T) {
	needOclgrind(t)
	for body, want := range map[string]struct {
		root diag.Kind
		err  error
	}{
		"o[i] = i;":                          {},
		"o[i + 1] = i;":                      {root: diag.OutOfBounds},
		"o[0] = i;":                          {root: diag.DataRace},
		"float x; o[i] = x;":                 {root: diag.Uninitialized},
		"if (i) barrier(0);":                 {root: diag.BarrierDivergence},
		"o[i] = 1 / i;":                      {root: diag.DivisionByZero},
		"o[i] = sqrt(i - 1.0f);":             {root: diag.NaN},
		"local int n; atomic_inc(&n);":       {},
		"o[i] = ;":                           {err: notCompiled},
		"for (uint k = 0; k >= 0; k++) i++;": {err: hangs},
	} {
		source := "kernel void k(global float *o) { int i = get_global_id(0); " + body + " }"
		got, err := askOclgrind(t.Context(), program{source, "\nk 4 1 1 4 1 1 <size=16 fill=0 dump>\n"})
		var roots []diag.Kind
		if want.root != "" {
			roots = append(roots, want.root)
		}
		if !errors.Is(err, want.err) || !slices.Equal(got.roots(), roots) {
			t.Errorf("%s: got %v and %v, want %v", body, got, err, want)
		}
	}
}

func TestCompareShowsWhereDriversDiffer(t *testing.T) {
	const lines = `{"name":"0000","driver":"A","oclgrind":{"kinds":["data-race"]},"kinds":["data-race"]}
{"name":"0000","driver":"B","oclgrind":{"kinds":["data-race"]}}
{"name":"0001","driver":"B","error":"replaced by the next"}
{"name":"0001","driver":"B"}
`
	path := filepath.Join(t.TempDir(), "results")
	must(t, os.WriteFile(path, []byte(lines), 0o644))
	var out strings.Builder
	if err := (&compareCommand{Results: []string{path}}).Run(&out); err == nil {
		t.Error("a miss is no error")
	}
	for _, want := range []string{"A: faulty: 0000.cl", "B: DISAGREE: 0000.cl", "On 1, drivers differ", "| B | 2 | 1 | 0 |"} {
		if !strings.Contains(out.String(), want) {
			t.Errorf("no %q in:\n%s", want, &out)
		}
	}
}

func TestSampleGetsTheRightVerdicts(t *testing.T) {
	needOclgrind(t)
	const count = 8
	var out strings.Builder
	makeCorpus := func(jobs int) (string, []mutant) {
		dir := t.TempDir()
		must(t, (&makeCommand{Dir: dir, Count: count, Seed: 1, Testdata: "../../testdata", Jobs: jobs}).Run(t.Context(), &out))
		mutants, err := readLines[mutant](filepath.Join(dir, indexName))
		must(t, err)
		return dir, mutants
	}
	dir, mutants := makeCorpus(1)
	if _, again := makeCorpus(3); !reflect.DeepEqual(mutants, again) {
		t.Errorf("one seed gives two corpora:\n%v\n%v", mutants, again)
	}

	judge := judgeCommand{Dir: dir, Results: filepath.Join(dir, "results"), Jobs: 2, Device: os.Getenv("CLDBG_DEVICE"), Timeout: time.Hour}
	for _, judge.Count = range []int{count / 2, count} { // the second run goes on from the first
		if err := judge.Run(t.Context(), &out); err != nil {
			t.Fatalf("%v\n%s", err, &out)
		}
	}
	results, err := readLines[result](judge.Results)
	must(t, err)
	seen := map[outcome]int{}
	for _, r := range results {
		seen[r.outcome()]++
	}
	if len(results) != count || seen[bothClean] == 0 || seen[sameRoot] == 0 || seen[unchecked] > 0 {
		t.Errorf("want %d results, both clean and faulty:\n%s", count, &out)
	}
}
