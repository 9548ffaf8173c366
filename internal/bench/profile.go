package main

// The rows about cldbg profile.

import (
	"context"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/cldbg/cldbg/cl"
	"github.com/cldbg/cldbg/pass"
)

// profileRuns measures profiles.
type profileRuns struct {
	*wholeRuns
	cuda *kernelTimer
}

func (b *profileRuns) instCountsRow(ctx context.Context) error {
	if err := require("oclgrind-kernel"); err != nil {
		return err
	}
	b.say("\nWhole processes with warm caches: `cldbg profile` and `oclgrind-kernel --inst-counts`. " +
		"At the large size Oclgrind is not run: its time is ten times the usual.")
	b.eachKernel(ctx, large, []string{"Oclgrind", "cldbg", "Faster by", "Buffers", "cldbg's memory"}, func(ctx context.Context, w workload) ([]any, error) {
		timeOurs, ours, err := b.warmUp(ctx, "profile", w.path)
		if err != nil {
			return nil, err
		}
		t, err := b.medians(timeOurs)
		if err != nil {
			return nil, err
		}
		simulated, factor := w, time.Duration(1)
		if w.size == large {
			factor = largeFactor
			if simulated, err = b.prepare(w.kernel, usual); err != nil {
				return nil, err
			}
		}
		theirs, err := b.execute(ctx, program{words: []string{"oclgrind-kernel", "--inst-counts", simulated.path}, dir: filepath.Dir(simulated.path)})
		if err != nil {
			return nil, err
		}
		buffers, err := w.buffers()
		return []any{factor * theirs.elapsed, t[0], times(factor*theirs.elapsed, t[0]), buffers, ours.peak}, err
	})
	return nil
}

func (b *profileRuns) countingRow(ctx context.Context) error {
	b.say("\nThe run that counts lines, branches and bytes, by the device's profiling events.")
	b.eachKernel(ctx, b.timedSize(), []string{"User's source", "Counts and coverage", "Slowdown"}, func(ctx context.Context, w workload) ([]any, error) {
		client := cl.Connect(cl.Config{Device: b.Device})
		defer func() { _ = client.Close() }() // it always returns nil
		r, err := b.open(ctx, client, w, nil)
		if err != nil {
			return nil, err
		}
		report, err := r.Survey(ctx)
		if err != nil {
			return nil, err
		}
		profiler, err := pass.NewProfiler(r, report)
		if err != nil {
			return nil, err
		}
		counting, err := profiler.TimeCounts(ctx)
		if err != nil {
			return nil, err
		}
		t, err := b.medians(func() (time.Duration, error) { return r.TimeSource(ctx) }, counting)
		if err != nil {
			return nil, err
		}
		return []any{t[0], t[1], times(t[1], t[0])}, nil
	})
	return nil
}

// cudaHosts returns what gives a kernel's timing host, built with a flag. All builds start at once, and are over when it returns.
func (b *profileRuns) cudaHosts(ctx context.Context, flag string) (func(name string) (string, error), error) {
	if !strings.Contains(b.device.Vendor, "NVIDIA") {
		return nil, fmt.Errorf("%w, since the device is not NVIDIA's", errSkipped)
	}
	if err := require("nvcc", "ncu"); err != nil {
		return nil, err
	}
	builds := map[string]func() (string, error){}
	var all sync.WaitGroup
	for _, k := range kernels() {
		build := sync.OnceValues(func() (string, error) { return b.cuda.buildCUDA(ctx, k.name, flag) })
		builds[k.name] = build
		all.Go(func() { _, _ = build() }) // its row reports the error
	}
	all.Wait()
	return func(name string) (string, error) { return builds[name]() }, nil
}

// underNsight runs a launch once in CUDA, with some options of Nsight Compute.
func (b *profileRuns) underNsight(ctx context.Context, w workload, hosts func(string) (string, error), options ...string) (outcome, error) {
	l, err := w.resolve()
	if err != nil {
		return outcome{}, err
	}
	host, err := hosts(w.name)
	if err != nil {
		return outcome{}, err
	}
	if err := b.cuda.writeArguments(l); err != nil {
		return outcome{}, err
	}
	return b.execute(ctx, program{words: slices.Concat([]string{"ncu", "--clock-control", "none"}, options, []string{host}, cudaArguments(l, 0)), dir: b.dir})
}

func (b *profileRuns) nsightTimeRow(ctx context.Context) error {
	hosts, err := b.cudaHosts(ctx, "-lineinfo")
	if err != nil {
		return err
	}
	b.say("\nWhole processes with warm caches: `cldbg profile`, and one launch in CUDA under `ncu --section SourceCounters`.")
	b.eachKernel(ctx, large, []string{"Nsight Compute", "cldbg", "Faster by"}, func(ctx context.Context, w workload) ([]any, error) {
		ours := b.timer(ctx, b.cldbg(b.warmCache(), "profile", w.path))
		if _, err := ours(); err != nil {
			return nil, err
		}
		t, err := b.medians(ours, func() (time.Duration, error) {
			o, err := b.underNsight(ctx, w, hosts, "--section", "SourceCounters")
			return o.elapsed, err
		})
		if err != nil {
			return nil, err
		}
		return []any{t[1], t[0], times(t[1], t[0])}, nil
	})
	return nil
}

// A hardwareCounter is what Nsight Compute calls the transactions of one sort of access.
type hardwareCounter struct {
	space, access string
	metrics       []string
}

func hardwareCounters() []hardwareCounter {
	const sectors, passes = "l1tex__t_sectors_pipe_lsu_mem_global_op_", "l1tex__data_pipe_lsu_wavefronts_mem_shared_op_"
	return []hardwareCounter{
		{"global", "read", []string{sectors + "ld.sum"}},
		{"global", "write", []string{sectors + "st.sum"}},
		{"global", "atomic", []string{sectors + "atom.sum", sectors + "red.sum"}},
		{"local", "read", []string{passes + "ld.sum"}},
		{"local", "write", []string{passes + "st.sum"}},
		{"local", "atomic", []string{passes + "atom.sum"}},
	}
}

func (b *profileRuns) nsightCountersRow(ctx context.Context) error {
	hosts, err := b.cudaHosts(ctx, "-G")
	if err != nil {
		return err
	}
	b.say("\nThe profile's transactions, and how far they are from the hardware's counters for the kernel in CUDA, built with `-G` so that no accesses are merged.")
	var header, metrics []string
	for _, c := range hardwareCounters() {
		header, metrics = append(header, c.space+" "+c.access), append(metrics, c.metrics...)
	}
	b.eachKernel(ctx, usual, header, func(ctx context.Context, w workload) (cells []any, err error) {
		ours, err := b.transactions(ctx, w)
		if err != nil {
			return nil, err
		}
		o, err := b.underNsight(ctx, w, hosts, "--csv", "--print-units", "base", "--metrics", strings.Join(metrics, ","))
		if err != nil {
			return nil, err
		}
		for _, c := range hardwareCounters() {
			theirs, err := sumOfMetrics(o.output, c.metrics)
			if err != nil {
				return nil, err
			}
			cells = append(cells, beside(ours[[2]string{c.space, c.access}], theirs))
		}
		return cells, nil
	})
	return nil
}

func beside(ours, theirs float64) string {
	switch {
	case ours == 0 && theirs == 0:
		return ""
	case ours == theirs:
		return fmt.Sprintf("%.0f, equal", ours)
	}
	return fmt.Sprintf("%.0f, %+.1f%% from %.0f", ours, 100*(ours/theirs-1), theirs)
}

// transactions returns a profile's, by space and access.
func (b *profileRuns) transactions(ctx context.Context, w workload) (map[[2]string]float64, error) {
	o, err := b.execute(ctx, b.cldbg(b.warmCache(), "profile", "--json", w.path))
	if err != nil {
		return nil, err
	}
	var report struct {
		Accesses []struct {
			Space, Access string
			Transactions  float64
		}
	}
	if err := json.Unmarshal([]byte(o.output), &report); err != nil {
		return nil, fmt.Errorf("%w in %s", err, excerpt(o.output))
	}
	sums := map[[2]string]float64{}
	for _, a := range report.Accesses {
		sums[[2]string{a.Space, a.Access}] += a.Transactions
	}
	return sums, nil
}

// sumOfMetrics reads ncu's CSV, in which a metric's name is followed by its unit and its value.
func sumOfMetrics(output string, metrics []string) (sum float64, err error) {
	found := 0
	for line := range strings.Lines(output) {
		fields, _ := csv.NewReader(strings.NewReader(line)).Read() // its other lines are no CSV
		if i := slices.IndexFunc(fields, func(f string) bool { return slices.Contains(metrics, f) }); i >= 0 && i+2 < len(fields) {
			value, err := strconv.ParseFloat(strings.ReplaceAll(fields[i+2], ",", ""), 64)
			if err != nil {
				return 0, err
			}
			sum, found = sum+value, found+1
		}
	}
	if found != len(metrics) {
		return 0, fmt.Errorf("ncu did not report %s: %s", metrics[0], excerpt(output))
	}
	return sum, nil
}
