package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/cpu"

	"example.com/optbench/analysis"
	"example.com/optbench/results"
	"example.com/optbench/vec"
)

// timings holds median seconds by contender.
type timings map[string]float64

func (t timings) String() string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(t)) {
		parts = append(parts, name+" "+milliseconds(t[name]))
	}
	return strings.Join(parts, "; ")
}

func milliseconds(seconds float64) string {
	if seconds >= 0.1 {
		return fmt.Sprintf("%.0f ms", 1e3*seconds)
	}
	return fmt.Sprintf("%.3g ms", 1e3*seconds)
}

// A turn is what one side measured: each contender's median seconds, and its median final loss if it has one.
type turn struct {
	Seconds timings            `json:"seconds"`
	Losses  map[string]float64 `json:"losses"`
}

// A bench runs both sides as child processes on the same cores.
type bench struct {
	optbench, python string
	folder           string // for suites and records
	cpus             []string
	runs             int
}

// peersOnAVX2 holds each library to AVX2 by its own settings. XLA's products through YNNPACK ignore them, so
// those are turned off; its others are as fast as YNNPACK's are with AVX2.
var peersOnAVX2 = []string{
	"XLA_FLAGS=--xla_cpu_max_isa=AVX2 --xla_cpu_experimental_ynn_fusion_type=", "ONEDNN_MAX_CPU_ISA=AVX2",
	"ATEN_CPU_CAPABILITY=avx2", "MKL_ENABLE_INSTRUCTIONS=AVX2", "NPY_DISABLE_CPU_FEATURES=X86_V4 AVX512_ICL AVX512_SPR",
}

// output runs a program on the row's cores, and returns what it prints.
func (b bench) output(r row, command ...string) ([]byte, error) {
	var log bytes.Buffer
	cmd := exec.Command("taskset", append([]string{"-c", strings.Join(b.cpus[:r.threads], ",")}, command...)...)
	if cmd.Stderr = &log; vec.Level() == "avx2" && cpu.X86.HasAVX512F {
		cmd.Env = append(os.Environ(), peersOnAVX2...)
	}
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%s: %w\n%s", cmd, err, &log)
	}
	return out, nil
}

// study runs the row's suite with optbench, under some further keys.
func (b bench) study(r row, keys string) (*results.Study, error) {
	out, err := os.MkdirTemp(b.folder, r.name)
	if err != nil {
		return nil, err
	}
	suite := fmt.Appendf(nil, "name = %q\nthreads = %d\n%s\n%s\n", r.name, r.threads, keys, r.suite)
	if err := os.WriteFile(out+".toml", suite, 0o644); err != nil {
		return nil, err
	}
	if _, err := b.output(r, b.optbench, "run", out+".toml", "--out", out); err != nil {
		return nil, err
	}
	study, err := results.Load(out)
	if err != nil {
		return nil, err
	}
	for _, cell := range study.Cells {
		for _, record := range cell.Records {
			if record.Status != finish(record) {
				return nil, fmt.Errorf("%s ended as %s, without doing the work. %s", cell.Optimizer.Text, record.Status, record.Reason)
			}
		}
	}
	return study, nil
}

// ours takes one seed for each run, and reads the records' clocks.
func (b bench) ours(r row) (turn, error) {
	if r.steps > 0 {
		return b.ourStep(r)
	}
	study, err := b.study(r, fmt.Sprintf("seeds = %d\nrecord.points = 2", b.runs))
	if err != nil {
		return turn{}, err
	}
	measured := turn{timings{}, map[string]float64{}}
	for _, cell := range study.Cells {
		var seconds, losses []float64
		for _, record := range cell.Records {
			seconds, losses = append(seconds, record.Timing.Seconds), append(losses, record.Trace[results.Loss].Last())
		}
		measured.Seconds[cell.Optimizer.Text], measured.Losses[cell.Optimizer.Text] = analysis.Median(seconds), analysis.Median(losses)
	}
	return measured, nil
}

// finish is the status of a trial that did all its work.
func finish(record *results.Record) results.Status {
	if len(record.Target.Goals()) > 0 {
		return results.OnTarget
	}
	return results.OutOfBudget
}

// theirs times every peer of the row.
func (b bench) theirs(r row) (turn, error) {
	var commands [][]string
	if r.python != nil {
		commands = append(commands, append([]string{b.python, filepath.Join("scripts", cmp.Or(r.script, "peers.py")), "--runs", fmt.Sprint(b.runs)}, r.python...))
	}
	if r.gonum != nil {
		self, err := os.Executable()
		if err != nil {
			return turn{}, err
		}
		commands = append(commands, append([]string{self}, r.gonum...))
	}
	var all turn
	for _, command := range commands {
		out, err := b.output(r, command...)
		if err == nil {
			err = json.Unmarshal(out, &all) // adds to the maps
		}
		if err != nil {
			return turn{}, err
		}
	}
	return all, nil
}

// samples holds each contender's figure from every round.
type samples map[string][]float64

func (s samples) add(values map[string]float64) {
	for name, value := range values {
		s[name] = append(s[name], value)
	}
}

// A side holds the turns of optbench, or those of its peers.
type side struct{ seconds, losses samples }

func (s side) add(t turn) {
	s.seconds.add(t.Seconds)
	s.losses.add(t.Losses)
}

// A contender is an optimizer or a peer, with the medians of its turns. A loss of 0 is none.
type contender struct {
	name          string
	seconds, loss float64
}

func (c contender) String() string { return c.name + ": " + milliseconds(c.seconds) }

func (s side) fastest() (best contender) {
	for name, seconds := range s.seconds {
		if median := analysis.Median(seconds); best.name == "" || median < best.seconds {
			best = contender{name: name, seconds: median}
		}
	}
	if losses, ok := s.losses[best.name]; ok {
		best.loss = analysis.Median(losses)
	}
	return best
}

// compare lets the two sides take turns, so that the machine's drift favours neither. It returns the fastest of each.
func (b bench) compare(r row, rounds int) (our, their contender, err error) {
	ours, theirs := side{samples{}, samples{}}, side{samples{}, samples{}}
	for range rounds {
		first, err := b.ours(r)
		if err != nil {
			return our, their, err
		}
		second, err := b.theirs(r)
		if err != nil {
			return our, their, err
		}
		fmt.Fprintf(os.Stderr, "%s: optbench %s; %s\n", r.name, first.Seconds, second.Seconds)
		ours.add(first)
		theirs.add(second)
	}
	return ours.fastest(), theirs.fastest(), nil
}
