package main

import (
	"encoding/json"
	"fmt"
	"time"

	"gonum.org/v1/gonum/optimize"

	"example.com/optbench/internal/analysis"
	"example.com/optbench/problems"
	"example.com/optbench/results"
)

// timeGonum times gonum's L-BFGS with each of its line searches, on optbench's own objective.
func timeGonum(dim int) (timings, error) {
	spec := results.Spec{Kind: "rosenbrock", Params: map[string]json.RawMessage{"dim": fmt.Append(nil, dim)}}
	problem, err := problems.New[float64](spec, problems.Env{})
	if err != nil {
		return nil, err
	}
	times := timings{}
	for name, search := range map[string]optimize.Linesearcher{
		"gonum, bisection":    &optimize.Bisection{},
		"gonum, Moré–Thuente": &optimize.MoreThuente{},
	} {
		var seconds []float64
		for began := time.Now(); len(seconds) < 3 || time.Since(began) < 100*time.Millisecond; {
			at := &optimize.Location{X: problem.Start(0), Gradient: make([]float64, dim)}
			start := time.Now()
			if err := minimize(problem, search, at); err != nil {
				return nil, fmt.Errorf("%s: %w", name, err)
			}
			seconds = append(seconds, time.Since(start).Seconds())
		}
		times[name] = analysis.Median(seconds)
	}
	return times, nil
}

// minimize drives the method itself. optimize.Minimize would pass every evaluation between
// goroutines, and compute the value and the gradient apart.
func minimize(problem problems.Problem[float64], search optimize.Linesearcher, at *optimize.Location) error {
	method := optimize.LinesearchMethod{NextDirectioner: &optimize.LBFGS{Store: lbfgsMemory}, Linesearcher: search}
	at.F = problem.Gradient(at.X, at.Gradient)
	next, err := method.Init(at)
	for iterations := 0; err == nil; next, err = method.Iterate(at) {
		if next&optimize.FuncEvaluation != 0 { // a gradient alone is only wanted where the value was just found
			at.F = problem.Gradient(at.X, at.Gradient)
		}
		if next == optimize.MajorIteration {
			if iterations++; iterations == lbfgsIterations {
				break
			}
		}
	}
	return err
}
