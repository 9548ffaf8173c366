// Suites runs cldbg on test suites that others wrote, and prints the table that
// docs/suites.md quotes. fetch.sh downloads them.
package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/signal"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"time"

	"github.com/alecthomas/kong"

	"github.com/cldbg/cldbg/cl"
)

type config struct {
	Dir      string         `arg:"" type:"existingdir" help:"The folder that fetch.sh filled."`
	Suite    []string       `enum:"piglit,darktable,hashcat,gdb,oclgrind" default:"piglit,darktable,hashcat,gdb,oclgrind" help:"The suites to run."`
	Match    *regexp.Regexp `placeholder:"REGEXP" help:"Run only the tests whose names match."`
	Sample   int            `placeholder:"N" help:"Run N random tests of each suite. By default all run, but of hashcat 100."`
	Seed     uint64         `default:"1" help:"Decides the sample."`
	Jobs     int            `short:"j" default:"${cores}" help:"Tests to run at once."`
	Device   string         `env:"CLDBG_DEVICE" placeholder:"TEXT|INDEX" help:"The device."`
	Timeout  time.Duration  `default:"10m" help:"Limit for one test."`
	Stop     time.Duration  `name:"stop-after" placeholder:"DURATION" help:"Stop after this long, and report on the tests that finished."`
	FrontEnd bool           `help:"Only preprocess, parse and type-check, with no device."`
	Verbose  bool           `short:"v" help:"List passes and skips too."`
}

// suite is one outside collection of tests.
type suite struct {
	list   func(dir string) ([]test, error)
	sample int // how many run by default, or 0 for all
}

func suites() map[string]suite {
	return map[string]suite{
		"piglit":    {list: piglitTests},
		"darktable": {list: darktableTests},
		"hashcat":   {list: hashcatTests, sample: 100},
		"gdb":       {list: gdbTests},
		"oclgrind":  {list: oclgrindTests},
	}
}

func main() {
	cl.RunWorkerIfAsked()
	var c config
	parser := kong.Parse(&c, kong.Name("suites"), kong.Vars{"cores": fmt.Sprint(runtime.NumCPU())})
	parser.FatalIfErrorf(c.run())
}

func (c *config) run() error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	if c.Stop > 0 {
		defer time.AfterFunc(c.Stop, stop).Stop()
	}
	var tests []test
	for _, name := range c.Suite {
		chosen, err := c.choose(name)
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		tests = append(tests, chosen...)
	}
	where, err := c.describeDevice(ctx)
	if err != nil {
		return err
	}
	start, scores, finished := time.Now(), scoreboard{}, 0
	for results := range c.runAll(ctx, tests) {
		finished++
		for i, r := range results {
			scores.add(r)
			repeated := i > 0 && r.name == results[i-1].name && r.err != nil && errors.Is(r.err, results[i-1].err)
			if (r.failed() || c.Verbose) && !repeated {
				fmt.Fprintln(os.Stderr, r)
			}
		}
	}
	_, err = fmt.Printf("%s\n%d of %d tests ran %s in %s, with seed %d.\n",
		scores, finished, len(tests), where, time.Since(start).Round(time.Second), c.Seed)
	return err
}

// choose lists a suite's tests in random order, so that a run cut short is still a fair sample.
func (c *config) choose(name string) ([]test, error) {
	s := suites()[name]
	dir, err := filepath.Abs(filepath.Join(c.Dir, name))
	if err != nil {
		return nil, err
	}
	tests, err := s.list(dir)
	if err != nil {
		return nil, err
	}
	if len(tests) == 0 {
		return nil, fmt.Errorf("no tests in %s; run fetch.sh first", dir)
	}
	for i := range tests {
		tests[i].suite = name
	}
	if c.Match != nil {
		tests = slices.DeleteFunc(tests, func(t test) bool { return !c.Match.MatchString(t.name) })
	}
	rand.New(rand.NewPCG(c.Seed, 0)).Shuffle(len(tests), func(i, j int) { tests[i], tests[j] = tests[j], tests[i] })
	if c.Sample > 0 {
		s.sample = c.Sample
	}
	if s.sample > 0 {
		tests = tests[:min(s.sample, len(tests))]
	}
	return tests, nil
}

func (c *config) describeDevice(ctx context.Context) (string, error) {
	if c.FrontEnd {
		return "with no device", nil
	}
	client := cl.Connect(cl.Config{Device: c.Device})
	defer func() { _ = client.Close() }()
	device, err := client.Device(ctx)
	return fmt.Sprintf("on %s (%s)", device.Name, device.DriverVersion), err
}
