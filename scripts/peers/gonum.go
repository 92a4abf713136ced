package main

import (
	"encoding/json"
	"fmt"
	"time"

	"gonum.org/v1/gonum/optimize"
	"gonum.org/v1/gonum/optimize/functions"

	"example.com/optbench/analysis"
	"example.com/optbench/problems"
	"example.com/optbench/results"
)

// timeGonum times gonum's L-BFGS as it is usually called, or else stepped in the fastest ways we know.
func timeGonum(dim int, stepped bool) (timings, error) {
	spec := results.Spec{Kind: "rosenbrock", Params: map[string]json.RawMessage{"dim": fmt.Append(nil, dim)}}
	problem, err := problems.New[float64](spec, problems.Env{})
	if err != nil {
		return nil, err
	}
	ways := map[string]func(*optimize.Location) error{"gonum Minimize": minimize}
	if stepped {
		ways = map[string]func(*optimize.Location) error{
			"gonum stepped, bisection":    func(at *optimize.Location) error { return step(problem, &optimize.Bisection{}, at) },
			"gonum stepped, Moré–Thuente": func(at *optimize.Location) error { return step(problem, &optimize.MoreThuente{}, at) },
		}
	}
	times := timings{}
	for name, solve := range ways {
		var seconds []float64
		for began := time.Now(); len(seconds) < 3 || time.Since(began) < 100*time.Millisecond; {
			at := &optimize.Location{X: problem.Start(0), Gradient: make([]float64, dim)}
			start := time.Now()
			if err := solve(at); err != nil {
				return nil, fmt.Errorf("%s: %w", name, err)
			}
			seconds = append(seconds, time.Since(start).Seconds())
		}
		times[name] = analysis.Median(seconds)
	}
	return times, nil
}

func minimize(at *optimize.Location) error {
	rosenbrock := functions.ExtendedRosenbrock{}
	_, err := optimize.Minimize(optimize.Problem{Func: rosenbrock.Func, Grad: rosenbrock.Grad}, at.X,
		&optimize.Settings{MajorIterations: lbfgsIterations}, &optimize.LBFGS{Store: lbfgsMemory})
	return err
}

// step drives the method itself, on optbench's objective. Minimize passes every evaluation between
// goroutines, and computes the value and the gradient apart.
func step(problem problems.Problem[float64], search optimize.Linesearcher, at *optimize.Location) error {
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
