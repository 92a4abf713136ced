package history

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/samber/lo"

	"example.com/optbench/analysis"
	"example.com/optbench/analysis/compare"
	"example.com/optbench/internal/order"
	"example.com/optbench/results"
)

// A Build is one run of a suite, reduced to what a history needs.
type Build struct {
	results.Build
	Dir     string
	Started time.Time
	Faults  []string
	// These count the trials that have no record, those that another build made, and those whose times were disturbed.
	Missing, Foreign, Disturbed int

	seals        [sha256.Size]byte // tells a copy of a run from another run
	measurements []measurement
}

// A measurement is a point, with all that decides on its series.
type measurement struct {
	Point
	problem, optimizer string
	task               string // differs if the problem's size or data do; empty if it failed to load
	scale
}

// A scale is shared by numbers that may be compared.
type scale struct{ quantity, machine string }

// Load reads results folders, or folders of them such as out/SUITE. It holds one in memory at a time.
func Load(dirs ...string) ([]*Build, error) {
	var builds []*Build
	for _, dir := range dirs {
		folders := results.Below(dir, "*")
		if _, err := os.Stat(filepath.Join(dir, results.StudyFile)); err == nil || len(folders) == 0 {
			folders = []string{dir}
		}
		for _, folder := range folders {
			study, err := results.Load(folder)
			if err != nil {
				return nil, err
			}
			builds = append(builds, NewBuild(folder, study))
		}
	}
	return builds, nil
}

// NewBuild keeps the records of the build that ran last. Those that it took over from another were not
// measured again.
func NewBuild(dir string, study *results.Study) *Build {
	b, records := &Build{Dir: dir, Faults: study.Faults, Missing: study.Missing()}, study.Records()
	if len(records) > 0 {
		last := slices.MaxFunc(records, func(a, b *results.Record) int { return a.Timing.Started.Compare(b.Timing.Started) })
		b.Build, b.Started = last.Build, last.Timing.Started
	}
	seals := sha256.New()
	for _, cell := range study.Cells {
		own := lo.Filter(cell.Records, func(r *results.Record, _ int) bool { return r.Build.ID == b.ID })
		b.Foreign += len(cell.Records) - len(own)
		for _, r := range own {
			fmt.Fprintln(seals, r.Seal, r.Build.ID, r.Timing.Started, r.Timing.Seconds)
		}
		own = slices.DeleteFunc(own, func(r *results.Record) bool { return r.Status == results.Skipped })
		if len(own) > 0 {
			b.measureTime(cell, own)
			b.measureWork(cell, own)
		}
	}
	seals.Sum(b.seals[:0])
	return b
}

func (b *Build) measureTime(cell *results.Cell, records []*results.Record) {
	ran := lo.Filter(records, func(r *results.Record, _ int) bool {
		return r.HasVerdict() && compare.Passes(r) > 0 && r.Timing.Seconds > 0
	})
	calm := lo.Reject(ran, func(r *results.Record, _ int) bool { return r.Timing.Disturbed() })
	b.Disturbed += len(ran) - len(calm)
	for _, alike := range order.GroupBy(calm, machineOf) {
		p := Point{Estimate: summarize(alike, compare.TimePerPass)}
		if !alike[0].EndsByClock() {
			p.passes = summarize(alike, compare.Passes).Median
		}
		b.add(cell, alike[0], scale{TimePerPass, machineOf(alike[0])}, p)
	}
}

func (b *Build) measureWork(cell *results.Cell, records []*results.Record) {
	// A trial that failed may know nothing of its problem.
	first := records[max(0, slices.IndexFunc(records, (*results.Record).HasVerdict))]
	for _, goal := range first.Target.Goals() {
		work := func(r *results.Record) float64 { return r.ToTarget(goal, results.Passes) }
		p := Point{Estimate: summarize(records, work), bySeed: map[int]float64{}, repeatable: lo.EveryBy(records, compare.Repeatable)}
		for _, r := range records {
			p.bySeed[r.Seed] = work(r)
			p.censored = p.censored || math.IsInf(work(r), 1) && compare.OutOfTime(r)
		}
		s := scale{quantity: "passes to " + analysis.GoalName(goal)}
		if first.Format == 1 {
			s.quantity += " (format 1)" // which found it by other rules
		}
		if !first.Traits.Portable {
			s.machine = machineOf(first)
		}
		b.add(cell, first, s, p)
	}
}

func (b *Build) add(cell *results.Cell, r *results.Record, s scale, p Point) {
	trial := r.Trial
	trial.Seed = 0
	p.setting, p.Relative = trial.Hash(), math.NaN()
	task := lo.Ternary(r.Facts.Dim == 0, "", fmt.Sprint(r.Problem.Kind, r.Facts.Dim, r.Facts.Samples, r.Data))
	b.measurements = append(b.measurements, measurement{p, cell.Problem.Text, cell.Optimizer.Text, task, s})
}

func summarize(records []*results.Record, value func(*results.Record) float64) analysis.Estimate {
	return analysis.Summarize(lo.Map(records, func(r *results.Record, _ int) float64 { return value(r) }))
}

func machineOf(r *results.Record) string {
	return fmt.Sprintf("%s, %s/%s", analysis.ClockOf(r), r.Machine.OS, r.Machine.Arch)
}

// when is the time of its commit or, failing that, of its run.
func (b *Build) when() time.Time {
	if b.Committed == 0 {
		return b.Started
	}
	return time.Unix(b.Committed, 0).UTC()
}

// compareBuilds also orders the commits of one rebase, which share a second.
func compareBuilds(a, b *Build) int {
	return cmp.Or(a.when().Compare(b.when()), a.Depth-b.Depth, lo.Ternary(a.Dirty, 1, 0)-lo.Ternary(b.Dirty, 1, 0),
		a.Started.Compare(b.Started), slices.Compare(a.seals[:], b.seals[:]), cmp.Compare(a.Dir, b.Dir))
}

// Name is the build's commit, with a plus sign if the tree had changes, or else its folder.
func (b *Build) Name() string {
	if b.Commit == "" {
		return b.Dir
	}
	return fmt.Sprintf("%.12s%s", b.Commit, lo.Ternary(b.Dirty, "+", ""))
}
