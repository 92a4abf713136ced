package problems

import (
	"example.com/optbench/results"
	"example.com/optbench/vec"
)

// FactsOf returns what a problem states of itself, which may be nothing.
func FactsOf[T vec.Float](problem Problem[T]) results.Facts {
	if known, ok := problem.(Known); ok {
		return known.Facts()
	}
	return results.Facts{}
}

// ConstraintsOf returns a problem's constraints, if it has any.
func ConstraintsOf[T vec.Float](problem Problem[T]) []Constraint {
	if constrained, ok := problem.(Constrained); ok {
		return constrained.Constraints()
	}
	return nil
}

// SamplesOf is 1 for a problem that is not a finite sum.
func SamplesOf[T vec.Float](problem Problem[T]) int {
	if sum, ok := problem.(FiniteSum[T]); ok {
		return sum.Samples()
	}
	return 1
}
