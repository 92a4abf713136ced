package problems

import (
	"encoding/json"
	"errors"
	"fmt"

	"example.com/optbench/internal/params"
	"example.com/optbench/results"
	"example.com/optbench/vec"
)

type startParam struct {
	Start Point `json:"start" help:"the first iterate: one number for every coordinate, or a list, repeated to fill the dimension"`
}

// Start returns the first iterate of a trial: the parameter start if it is given, or the problem's own.
// One outside the box moves to the nearest point within.
func Start[T vec.Float](problem Problem[T], spec results.Spec, seed int) ([]T, error) {
	given, err := params.Decode[startParam](spec.Params)
	if err != nil {
		return nil, err
	}
	start := problem.Start(seed)
	w := vec.New[T](len(start))
	if n := len(given.Start); n > 0 {
		if len(w)%n != 0 {
			return nil, fmt.Errorf("start has %d numbers, which do not fill the %d dimensions evenly", n, len(w))
		}
		start = given.Start
	}
	for i := range w {
		w[i] = T(start[i%len(start)])
	}
	prox, err := ProxOf(problem, spec, len(w))
	prox.Project(w)
	return w, err
}

// A Point is a list of numbers that may be written as a single one.
type Point []float64

// Describe names the type in messages and in the reference.
func (Point) Describe() string { return "a number or a list of numbers" }

// UnmarshalJSON implements [json.Unmarshaler].
func (p *Point) UnmarshalJSON(text []byte) error {
	if err := json.Unmarshal(params.AsList(text), (*[]float64)(p)); err != nil {
		return err
	}
	if *p != nil && len(*p) == 0 {
		return errors.New("the list is empty")
	}
	return nil
}
