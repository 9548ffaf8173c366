// Bench runs cldbg beside its peers, one program at a time, and prints the
// Markdown tables that docs/performance.md quotes.
package main

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"time"

	"github.com/alecthomas/kong"

	"github.com/cldbg/cldbg/cl"
	"github.com/cldbg/cldbg/internal/shell"
)

// peers holds the host programs that the other tools need.
//
//go:embed peers
var peers embed.FS

const description = `Measure cldbg beside its peers. The rows are:

  a  check, beside Oclgrind
  b  check and the first prompt with cold caches, beside run
  c  the first prompt with warm caches, beside run
  d  kernel time of the checks, beside the user's kernel
  e  the same, beside compute-sanitizer
  f  a conditional break and across, beside gdb
  g  latency of step, print and a change of work-item
  h  check with --expect, beside check
  i  writers and why -final, beside check
  j  check and the first prompt after an edit of a large kernel, beside run
  k  the first step into a long history, beside run
  l  check -- PROGRAM with many launches, beside the program
  m  the same with ffmpeg, OpenCV, ViennaCL, PyOpenCL and clpeak
  n  the same as j, on the largest kernels of darktable and hashcat
  p  profile, beside Oclgrind's instruction counts
  q  kernel time of its counts, beside the user's kernel
  r  its transactions, beside Nsight Compute's counters
  s  its time, beside Nsight Compute's`

type config struct {
	Only     []string       `enum:"a,b,c,d,e,f,g,h,i,j,k,l,m,n,p,q,r,s" default:"a,b,c,d,e,f,g,h,i,j,k,l,m,n,p,q,r,s" placeholder:"ROWS" help:"The rows to measure; by default all."`
	Kernels  *regexp.Regexp `placeholder:"REGEXP" help:"In rows a to e, j and l to n, only the kernels or programs whose names match."`
	HeldBack bool           `help:"Also run the kernels that are held back from tuning, and report them apart."`
	Sizes    []size         `enum:"small,usual,large,huge" placeholder:"SIZES" help:"Of small, usual, large and huge. By default small for b and c, huge for d and e on a GPU, else usual."`
	Device   string         `env:"CLDBG_DEVICE" placeholder:"TEXT|INDEX" help:"The device."`
	Cldbg    string         `type:"existingfile" placeholder:"PATH" help:"The cldbg to measure; by default it is built from --root. Rows d and e use the code in this program."`
	Root     string         `type:"existingdir" default:"." help:"The repository."`
	Suites   string         `type:"existingdir" placeholder:"DIR" help:"Where internal/suites/fetch.sh put the outside suites, for row n."`
	Runs     int            `default:"5" help:"Runs to take the median of. Oclgrind and gdb run once."`
	Timeout  time.Duration  `default:"20m" help:"Limit for one program."`
}

// Validate is called by the parser.
func (c *config) Validate() error {
	if c.Runs < 1 {
		return errors.New("--runs must be at least 1")
	}
	return nil
}

// bench is one run of the benchmark.
type bench struct {
	workspace
	report
}

// row is one section of the report.
type row struct {
	name, title string
	inProcess   bool // it needs no cldbg program
	measure     func(context.Context) error
}

func (b *bench) rows() []row {
	whole := &wholeRuns{b, map[string]outcome{}}
	timer := &kernelTimer{b, map[string]kernelTimes{}}
	interactive := &interactions{b}
	profiles := &profileRuns{whole, timer}
	return []row{
		{"a", "`check` beside Oclgrind", false, whole.checkRow},
		{"b", "Cold caches", false, whole.coldRow},
		{"c", "First prompt, warm", false, whole.promptRow},
		{"d", "Kernel time", true, timer.kernelRow},
		{"e", "Beside compute-sanitizer", true, timer.sanitizerRow},
		{"f", "Conditional break and `across`", false, interactive.breakRow},
		{"g", "Latency", false, interactive.latencyRow},
		{"h", "`--expect` beside `check`", false, whole.expectRow},
		{"i", "`writers` beside `check`", false, whole.writersRow},
		{"j", "After an edit", false, whole.editRow},
		{"k", "First step into a long history", false, whole.firstStepRow},
		{"l", "Programs with many launches", false, whole.syntheticRow},
		{"m", "Real programs", false, whole.realRow},
		{"n", "Large kernels of others, cold", false, func(ctx context.Context) error { return largestRow(ctx, b) }},
		{"p", "`profile` beside Oclgrind", false, profiles.instCountsRow},
		{"q", "Kernel time of counting", true, profiles.countingRow},
		{"r", "Transactions beside Nsight Compute's", false, profiles.nsightCountersRow},
		{"s", "`profile` beside Nsight Compute", false, profiles.nsightTimeRow},
	}
}

// errSkipped means that a peer cannot run here.
var errSkipped = errors.New("skipped")

func main() {
	cl.RunWorkerIfAsked()
	b := &bench{report: report{out: os.Stdout}}
	parser := kong.Parse(&b.config, kong.Name("bench"), kong.Description(description))
	parser.FatalIfErrorf(b.run())
}

func (b *bench) run() (err error) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	if b.dir, err = os.MkdirTemp("", "cldbg-bench"); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(b.dir)) }()
	if err := os.CopyFS(b.dir, peers); err != nil {
		return err
	}
	if err := b.introduce(ctx); err != nil {
		return err
	}
	for _, r := range b.rows() {
		if !slices.Contains(b.Only, r.name) {
			continue
		}
		if b.Cldbg == "" && !r.inProcess {
			b.Cldbg = filepath.Join(b.dir, "cldbg")
			build := program{dir: b.Root, words: []string{"go", "build", "-o", b.Cldbg, "./cmd/cldbg"}, env: []string{"CGO_ENABLED=0"}}
			if _, err := b.execute(ctx, build); err != nil {
				return err
			}
		}
		b.say("\n## %s. %s", r.name, r.title)
		if err := r.measure(ctx); err != nil {
			b.fail(r.name, err)
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
	}
	return errors.Join(b.failures...)
}

// introduce finds the device, and says what the figures were measured on.
func (b *bench) introduce(ctx context.Context) (err error) {
	client := cl.Connect(cl.Config{Device: b.Device})
	defer func() { _ = client.Close() }() // it always returns nil
	if b.device, err = client.Device(ctx); err != nil {
		return err
	}
	b.say("`%s`\n", shell.Join(append([]string{"bench"}, os.Args[1:]...)))
	b.say("%s (%s, driver %s), on a %s/%s host with %d cores. Times are medians of %d.",
		b.device.Name, b.device.Platform, b.device.DriverVersion, runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), b.Runs)
	return nil
}

// sizes returns the sizes that were asked for, or else a row's own.
func (b *bench) sizes(otherwise size) []size {
	if len(b.Sizes) == 0 {
		return []size{otherwise}
	}
	return b.Sizes
}

// eachKernel prints a table for each size, and apart from it one of the held-back kernels.
func (b *bench) eachKernel(ctx context.Context, otherwise size, header []string, measure func(context.Context, workload) ([]any, error)) {
	for _, s := range b.sizes(otherwise) {
		for _, heldBack := range []bool{false, true} {
			chosen := slices.DeleteFunc(kernels(), func(k kernel) bool {
				return k.heldBack != heldBack || heldBack && !b.HeldBack || b.Kernels != nil && !b.Kernels.MatchString(k.name)
			})
			if len(chosen) == 0 || ctx.Err() != nil {
				continue
			}
			title := fmt.Sprintf("Kernel, %s size", s)
			if heldBack {
				title = fmt.Sprintf("Held back, %s size", s)
			}
			t := b.newTable(append([]string{title}, header...)...)
			for _, k := range chosen {
				t.measure(k.name, func() ([]any, error) {
					w, err := b.prepare(k, s)
					if err != nil {
						return nil, err
					}
					return measure(ctx, w)
				})
			}
			t.summarize()
			t.close()
		}
	}
}
