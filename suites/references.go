package suites

import (
	"maps"
	"slices"

	"example.com/optbench/internal/params"
	"example.com/optbench/plots"
	"example.com/optbench/results"
)

// names holds every way to refer to a problem, or to an optimizer: each label, and each table's name.
type names map[string]bool

func (n names) add(label results.Label) { n[label.Name], n[label.Text] = true, true }

// check refuses a reference, or any in a list of them, that is not among the names.
func (n names) check(what string, references *node) error {
	for _, reference := range references.list() {
		name, err := reference.text()
		if err != nil {
			return err
		}
		if !n[name] {
			return reference.Wrap(params.Unknown(what, name, slices.Sorted(maps.Keys(n))))
		}
	}
	return nil
}

// readReferences reads the parts of a suite that point at its cells: the baseline and the figures.
func (s *Suite) readReferences(root *node) error {
	problems, optimizers := names{}, names{}
	for _, cell := range s.Cells {
		problems.add(cell.Problem)
		optimizers.add(cell.Optimizer)
	}
	if err := optimizers.check("baseline", root.get("baseline")); err != nil {
		return err
	}
	for _, table := range root.get("figure").list() {
		figure, err := decode[results.Figure](table)
		if err == nil {
			err = table.Wrap(plots.Check(figure))
		}
		if err == nil {
			err = problems.check("problem", table.get("problems"))
		}
		if err == nil {
			err = optimizers.check("optimizer", table.get("optimizers"))
		}
		if err != nil {
			return err
		}
		s.Figures = append(s.Figures, figure)
	}
	return nil
}
