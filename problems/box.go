package problems

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"example.com/optbench/internal/params"
	"example.com/optbench/results"
	"example.com/optbench/vec"
)

// BoxParams are the keys that [Register] adds to a kind, unless it has one of those names itself.
type BoxParams struct {
	Lower Bound `json:"lower" neutral:"true" help:"the least value of every coordinate, or of each, where -inf is none; only proximal methods can run"`
	Upper Bound `json:"upper" neutral:"true" help:"the greatest value, likewise"`
}

// A Bound is one side of a box: a number for all coordinates, or one for each. JSON has its infinities
// as the texts "inf" and "-inf".
type Bound []float64

// Describe names the type in messages and in the reference.
func (Bound) Describe() string { return Point{}.Describe() }

// UnmarshalJSON implements [json.Unmarshaler].
func (b *Bound) UnmarshalJSON(text []byte) error {
	if *b = nil; string(text) == "null" {
		return nil
	}
	var items []json.RawMessage
	if err := json.Unmarshal(params.AsList(text), &items); err != nil {
		return err
	}
	if len(items) == 0 {
		return errors.New("the list is empty")
	}
	for _, item := range items {
		x, err := strconv.ParseFloat(params.Show(item), 64)
		if err != nil || math.IsNaN(x) {
			return errors.New("it must be " + b.Describe())
		}
		*b = append(*b, x)
	}
	return nil
}

// MarshalJSON implements [json.Marshaler].
func (b Bound) MarshalJSON() ([]byte, error) {
	var items []json.RawMessage
	for _, x := range b {
		item, _ := json.Marshal(x) // only the infinities fail
		if math.IsInf(x, 0) {
			item = params.Text(map[bool]string{true: "inf", false: "-inf"}[x > 0])
		}
		items = append(items, item)
	}
	if len(items) == 1 {
		return items[0], nil
	}
	return json.Marshal(items)
}

// ProxOf returns the nonsmooth term of a problem of so many variables: its own, within the box that the
// parameters lower and upper give.
func ProxOf[T vec.Float](problem Problem[T], spec results.Spec, dim int) (Prox[T], error) {
	var own Prox[float64]
	if proximal, ok := problem.(Proximal); ok {
		own = proximal.Prox()
	}
	if !(own.L1 >= 0 && vec.Finite(own.L1)) {
		return Prox[T]{}, fmt.Errorf("l1 = %g must be finite, and at least 0", own.L1)
	}
	given, err := boxOf(spec)
	if err != nil || len(own.Lower)+len(own.Upper)+len(given.Lower)+len(given.Upper) == 0 {
		return Prox[T]{L1: own.L1}, err
	}
	lower, err := tightest("lower", math.Inf(-1), math.Max, dim, own.Lower, given.Lower)
	if err != nil {
		return Prox[T]{}, err
	}
	upper, err := tightest("upper", math.Inf(1), math.Min, dim, own.Upper, given.Upper)
	if err != nil {
		return Prox[T]{}, err
	}
	for j := range lower {
		if !(lower[j] <= upper[j]) || math.IsInf(lower[j], 1) || math.IsInf(upper[j], -1) {
			return Prox[T]{}, fmt.Errorf("the box is empty: coordinate %d has lower = %g and upper = %g", j+1, lower[j], upper[j])
		}
	}
	if !slices.ContainsFunc(lower, vec.Finite) && !slices.ContainsFunc(upper, vec.Finite) {
		return Prox[T]{L1: own.L1}, nil
	}
	return Prox[T]{own.L1, vec.Convert[T](lower), vec.Convert[T](upper)}, nil
}

func boxOf(spec results.Spec) (BoxParams, error) {
	if spec.Params["lower"] != nil || spec.Params["upper"] != nil {
		if kind, err := Lookup(spec.Kind); err == nil && kind.boxed {
			return params.Decode[BoxParams](spec.Params)
		}
	}
	return BoxParams{}, nil
}

// tightest joins several bounds on one side of a box.
func tightest(key string, open float64, tighter func(a, b float64) float64, dim int, bounds ...Bound) ([]float64, error) {
	side := slices.Repeat([]float64{open}, dim)
	for _, bound := range bounds {
		if len(bound) > 1 && len(bound) != dim {
			return nil, fmt.Errorf("%s has %d numbers, and the problem %d variables; give one number, or one for each (an intercept is the last)", key, len(bound), dim)
		}
		for j := 0; j < dim && len(bound) > 0; j++ {
			side[j] = tighter(side[j], bound[j%len(bound)])
		}
	}
	return side, nil
}

// ConstraintsWithin is [ConstraintsOf] for a problem in a box. If it has constraints, the bounds join them.
func ConstraintsWithin[T vec.Float](problem Problem[T], box Prox[T]) []Constraint {
	constraints := slices.Clip(ConstraintsOf(problem))
	if len(constraints) == 0 {
		return nil
	}
	return append(constraints, box.constraints()...)
}

func (p Prox[T]) constraints() (all []Constraint) {
	add := func(j int, relation string, sign, bound float64) {
		if vec.Finite(bound) {
			all = append(all, Constraint{Name: fmt.Sprintf("w%d %s %g", j+1, relation, bound), Gradient: func(w, g []float64) float64 {
				clear(g)
				g[j] = sign
				return sign * (w[j] - bound)
			}})
		}
	}
	for j := range p.Lower {
		lower, upper := p.Interval(j)
		add(j, "≥", -1, lower)
		add(j, "≤", 1, upper)
	}
	return all
}
