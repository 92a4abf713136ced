package trial_test

import (
	"fmt"
	"testing"
	"time"

	"example.com/optbench/analysis"
	"example.com/optbench/results"
	"example.com/optbench/runner/trial"
)

func secondsOf(b *testing.B, worker *trial.Worker, trial results.Trial) float64 {
	record, err := worker.Run(b.Context(), trial)
	if err != nil || record.Status == results.Failed {
		b.Fatal(err, record)
	}
	return record.Timing.Seconds
}

// BenchmarkClockIgnoresRecording reports a network trial's seconds with 200 points over those with 20.
func BenchmarkClockIgnoresRecording(b *testing.B) {
	worker := workerFor(b)
	with := func(points int) results.Trial {
		return trialOf(b, fmt.Sprint("budget.epochs = 2\nrecord.points = ", points), `kind = "mlp", data = "mnist", hidden = [128]`, `kind = "adam"`)
	}
	var ratios []float64
	for b.Loop() {
		ratios = append(ratios, secondsOf(b, worker, with(200))/secondsOf(b, worker, with(20)))
	}
	b.ReportMetric(analysis.Median(ratios), "ratio")
}

// BenchmarkClockAgreesWithTesting reports a record's seconds over testing.B's time for the same trial.
func BenchmarkClockAgreesWithTesting(b *testing.B) {
	for _, c := range []struct{ name, problem, optimizer string }{
		{"quadratic-gd", `kind = "quadratic"`, `kind = "gd"`},
		{"rosenbrock100-lbfgs", `kind = "rosenbrock", dim = 100`, `kind = "lbfgs"`},
		{"rosenbrock2-adam", `kind = "rosenbrock"`, `kind = "adam"`},
	} {
		b.Run(c.name, func(b *testing.B) {
			worker, trial := workerFor(b), trialOf(b, "budget.iterations = 500\nrecord.every = 1", c.problem, c.optimizer)
			record, err := worker.Run(b.Context(), trial)
			if err != nil {
				b.Fatal(err)
			}
			repeat, err := worker.Repetition(record)
			for err == nil && b.Loop() {
				err = repeat()
			}
			if err != nil {
				b.Fatal(err)
			}
			seconds := []float64{record.Timing.Seconds}
			for range 8 {
				seconds = append(seconds, secondsOf(b, worker, trial))
			}
			b.ReportMetric(analysis.Median(seconds)/(b.Elapsed().Seconds()/float64(b.N)), "ratio")
		})
	}
}

// BenchmarkClockOfSlowSteps reports the seconds of a trial that is not repeated over those of a repetition.
func BenchmarkClockOfSlowSteps(b *testing.B) {
	worker := workerFor(b)
	trial := trialOf(b, "budget.iterations = 10", `kind = "mlp", data = "mnist", hidden = [32]`, `kind = "lbfgs"`)
	var ratios []float64
	for b.Loop() {
		record, err := worker.Run(b.Context(), trial)
		must(b, err)
		repeat, err := worker.Repetition(record)
		must(b, err)
		worker.Confine(1)
		start := time.Now()
		must(b, repeat())
		ratios = append(ratios, record.Timing.Seconds/time.Since(start).Seconds())
		worker.Release()
	}
	b.ReportMetric(analysis.Median(ratios), "ratio")
}

// BenchmarkOffClock reports the share of a deep network's trial that is off the clock, at default settings.
func BenchmarkOffClock(b *testing.B) {
	for _, c := range []struct{ name, header, problem, optimizer string }{
		{"cnn", "budget.epochs = 3\ntarget.test_accuracy = 0.87", `kind = "cnn", data = "fashion-mnist", channels = [8, 16]`, `kind = "adamw"`},
		{"autoencoder", "budget.epochs = 3\ntarget.squared_error = 14", `kind = "autoencoder", data = "mnist", hidden = [256, 30]`, `kind = "adamw"`},
		{"transformer", "budget.epochs = 3\ntarget.bits_per_byte = 3.2", `kind = "transformer", layers = 2, width = 32`, `kind = "adamw", batch = 12, lr = 0.003`},
	} {
		b.Run(c.name, func(b *testing.B) {
			worker, trial, onClock := workerFor(b), trialOf(b, c.header, c.problem, c.optimizer), 0.0
			if err := worker.Check(trial); err != nil {
				b.Fatal(err)
			}
			for b.Loop() {
				record, err := worker.Rerun(b.Context(), &results.Record{Trial: trial})
				if err != nil || record.Status == results.Failed {
					b.Fatal(err, record)
				}
				onClock += record.Timing.Seconds
				goal := trial.Target.Goals()[0]
				b.ReportMetric(record.ToTarget(goal, results.Iteration), "iterations-to-target")
			}
			b.ReportMetric(1-onClock/b.Elapsed().Seconds(), "off-clock")
		})
	}
}
