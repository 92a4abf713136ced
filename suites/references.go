package suites

import (
	"cmp"
	"encoding/json"

	"example.com/optbench/optimizers"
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

// readReferences reads the parts of a suite that point at its cells: the baseline, the claims and the figures.
func (s *Suite) readReferences(root *node) error {
	problems, optimizers := s.Names()
	if err := cmp.Or(checkReferences("baseline", root.get("baseline"), optimizers), s.checkClaimReferences(optimizers)); err != nil {
		return err
	}
	err := s.readFigures(root)
	for _, table := range root.get("figure").list() {
		err = cmp.Or(err, checkReferences("problem", table.get("problems"), problems), checkReferences("optimizer", table.get("optimizers"), optimizers))
	}
	return err
}

func (s *Suite) readFigures(root *node) error {
	for _, table := range root.get("figure").list() {
		figure, err := decode[results.Figure](table)
		if err != nil {
			return err
		}
		s.Figures, s.FiguresAt = append(s.Figures, figure), append(s.FiguresAt, table.Place)
	}
	return nil
}

// Sketches returns what the suite alone tells of each cell.
func (s *Suite) Sketches() []results.Sketch {
	sketches := make([]results.Sketch, len(s.Cells))
	for i, cell := range s.Cells {
		sketch := results.Sketch{Problem: cell.Problem, Optimizer: cell.Optimizer, Trial: cell.Trial}
		if cell.Search != nil {
			sketch.Tuned = cell.Search.Candidates[0]
		}
		for key, value := range cell.Optimizer.Grid {
			if json.Unmarshal(value, new(optimizers.Rate)) == nil || json.Unmarshal(value, new(optimizers.Momentum)) == nil {
				sketch.Rules = append(sketch.Rules, key)
			}
		}
		sketches[i] = sketch
	}
	return sketches
}
