package results

import (
	"maps"
	"slices"

	"example.com/optbench/internal/params"
)

// Names holds every way to refer to some problems or optimizers: each label, and each table's name.
type Names map[string]bool

// Add admits the references to a label.
func (n Names) Add(label Label) { n[label.Name], n[label.Text] = true, true }

// Check refuses the first reference that is not among the names, and suggests the nearest.
func (n Names) Check(what string, references ...string) error {
	for _, reference := range references {
		if !n[reference] {
			return params.Unknown(what, reference, slices.Sorted(maps.Keys(n)))
		}
	}
	return nil
}

// Or returns the names that either holds.
func (n Names) Or(other Names) Names {
	both := maps.Clone(n)
	maps.Copy(both, other)
	return both
}

// Names returns the names of the study's problems and of its optimizers.
func (s *Study) Names() (problems, optimizers Names) {
	problems, optimizers = Names{}, Names{}
	for _, cell := range s.Cells {
		problems.Add(cell.Problem)
		optimizers.Add(cell.Optimizer)
	}
	return problems, optimizers
}
