// Package runner turns a suite into records. It owns the loop, the clock and the counters, so that
// every optimizer is measured in the same way.
//
// [Run] does it all. Below it, a [Plan] says which trials there are and picks tuning's winners, and a
// [Worker] runs one trial after another.
package runner

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"example.com/optbench/problems"
	"example.com/optbench/results"
	"example.com/optbench/suites"
)

// Options say where and how a suite runs.
type Options struct {
	// Out is the results folder; see [DefaultOut]. Trials that it holds already are not run again.
	Out string
	// Jobs is the number of trials that run at once. If it is 0, tuning uses every core and reported
	// trials run one at a time, so that they do not disturb each other's clock.
	Jobs     int
	Progress Progress // may be nil
}

// Progress hears how a run goes. Note may be called from several goroutines at once.
type Progress interface {
	// Stage announces so many trials.
	Stage(name string, trials int)
	Done(record *results.Record)
	Note(text string)
}

type silence struct{}

func (silence) Stage(string, int)    {}
func (silence) Done(*results.Record) {}
func (silence) Note(string)          {}

// A session is one call of Run.
type session struct {
	Options
	plan  *Plan
	build results.Build
	cache problems.Cache
}

// Run tunes, runs and stores what the folder lacks of a suite, and returns the study with its records.
func Run(ctx context.Context, suite *suites.Suite, options Options) (study *results.Study, err error) {
	r := &session{Options: options}
	if r.Progress == nil {
		r.Progress = silence{}
	}
	if r.build, err = ThisBuild(); err != nil {
		return nil, err
	}
	if r.plan, err = NewPlan(suite); err != nil {
		return nil, err
	}
	held, err := lock(ctx, r.Out, r.Progress)
	if err != nil {
		return nil, err
	}
	defer held.Unlock() //nolint:errcheck // the lock ends with the process at the latest

	tuning := r.plan.TuningTasks()
	if err := r.recall(tuning); err != nil {
		return nil, err
	}
	study, reported := r.plan.Study()
	if err := r.recall(reported); err != nil {
		return nil, err
	}
	tuning = r.plan.Pending(tuning)
	if err := r.check(tuning, r.plan.Pending(reported)); err != nil {
		return nil, err
	}
	if len(tuning) > 0 {
		if err := r.execute(ctx, "tuning", tuning, cmp.Or(r.Jobs, max(1, runtime.GOMAXPROCS(0)/suite.Threads))); err != nil {
			return nil, err
		}
		study, reported = r.plan.Study()
		if err := r.recall(reported); err != nil {
			return nil, err
		}
	}
	return study, r.report(ctx, study, r.plan.Pending(reported))
}

// report runs the reported trials. The study is stored first, so that an interrupted run can be read.
func (r *session) report(ctx context.Context, study *results.Study, pending []Task) error {
	earlier, _ := results.ReadStudy(r.Out) // only to spare surveys, so any error just means more work
	study.Build = r.build.ID
	if len(pending) > 0 {
		if err := study.Save(r.Out); err != nil {
			return err
		}
		if err := r.execute(ctx, "trials", pending, cmp.Or(r.Jobs, 1)); err != nil {
			return err
		}
	}
	study.Attach(r.plan.Records)
	r.survey(study, earlier)
	return study.Save(r.Out)
}

// check loads each problem that will be needed, so that bad data or a target that cannot be measured
// is refused before anything runs.
func (r *session) check(tuning, reported []Task) error {
	worker := NewWorker(&r.cache, 1, 1)
	defer worker.Close()
	for _, task := range tuning {
		reported = append(reported, r.plan.task(task.Cell, task.Cell.Trial, nil, 0))
	}
	checked := map[string]bool{}
	for _, task := range append(reported, tuning...) {
		key := fmt.Sprint(task.Problem.Name, task.Folder())
		if checked[key] {
			continue
		}
		checked[key] = true
		err := worker.guard(func() error {
			in, err := worker.load(task.Trial)
			if err == nil && task.Folder() == results.TuningFolder {
				return in.canMeasure(task.Cell.Search.Metric)
			}
			return err
		})
		if err != nil {
			return task.Cell.ProblemAt.Wrap(fmt.Errorf("%s: %w", task.Problem.Name, err))
		}
	}
	return nil
}

// execute runs tasks in their order, and stores each record as its trial ends.
func (r *session) execute(ctx context.Context, stage string, tasks []Task, jobs int) error {
	r.Progress.Stage(stage, len(tasks))
	var next atomic.Int64
	var finishing sync.Mutex
	workers, ctx := errgroup.WithContext(ctx)
	for range min(jobs, len(tasks)) {
		workers.Go(func() error {
			worker := NewWorker(&r.cache, r.plan.Suite.Threads, jobs)
			defer worker.Close()
			for i := int(next.Add(1)) - 1; i < len(tasks); i = int(next.Add(1)) - 1 {
				record, err := worker.Run(ctx, tasks[i].Trial)
				if err == nil {
					err = record.Save(r.Out)
				}
				if err != nil {
					return err
				}
				finishing.Lock()
				r.plan.Records[record.ID] = record
				r.Progress.Done(record)
				finishing.Unlock()
				if ctx.Err() != nil {
					return context.Cause(ctx)
				}
			}
			return nil
		})
	}
	return workers.Wait()
}
