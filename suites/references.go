package suites

import (
	"cmp"

	"example.com/optbench/plots"
	"example.com/optbench/results"
)

// Names returns the names of the suite's problems and of its optimizers.
func (s *Suite) Names() (problems, optimizers results.Names) {
	problems, optimizers = results.Names{}, results.Names{}
	for _, cell := range s.Cells {
		problems.Add(cell.Problem)
		optimizers.Add(cell.Optimizer)
	}
	return problems, optimizers
}

// checkReferences refuses a reference, or any in a list of them, that is not among the names.
func checkReferences(what string, references *node, known results.Names) error {
	for _, reference := range references.list() {
		name, err := reference.text()
		if err = cmp.Or(err, reference.Wrap(known.Check(what, name))); err != nil {
			return err
		}
	}
	return nil
}

// readReferences reads the parts of a suite that point at its cells: the baseline and the figures.
func (s *Suite) readReferences(root *node) error {
	problems, optimizers := s.Names()
	if err := checkReferences("baseline", root.get("baseline"), optimizers); err != nil {
		return err
	}
	for _, table := range root.get("figure").list() {
		figure, err := decode[results.Figure](table)
		if err == nil {
			err = table.Wrap(plots.Check(figure))
		}
		if err == nil {
			err = checkReferences("problem", table.get("problems"), problems)
		}
		if err == nil {
			err = checkReferences("optimizer", table.get("optimizers"), optimizers)
		}
		if err != nil {
			return err
		}
		s.Figures = append(s.Figures, figure)
	}
	return nil
}
