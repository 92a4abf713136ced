package suites

import (
	"slices"

	"example.com/optbench/internal/params"
)

// inherit links a cell to the one on the same problem that its key tuned_from names.
func inherit(cell *Cell, optimizer setting, siblings []*Cell) error {
	n := optimizer.get("tuned_from")
	if n == nil {
		return nil
	}
	if cell.Search != nil {
		return n.errorf("a table has either tune or tuned_from, not both")
	}
	name, err := n.text()
	if err != nil {
		return err
	}
	var tuned []string
	for _, other := range siblings {
		if other.Search == nil {
			continue
		}
		tuned = append(tuned, other.Optimizer.Text)
		if other.Optimizer.Is(name) {
			if cell.TunedFrom != nil {
				return n.errorf("%q has several settings; name one, such as %q", name, other.Optimizer.Text)
			}
			cell.TunedFrom = other
		}
	}
	if cell.TunedFrom == nil {
		return n.errorf("on %s: %w", cell.Problem.Text, params.Unknown("tuned optimizer", name, tuned))
	}
	// What the ablation sets itself stays as it is.
	cell.Inherits = slices.DeleteFunc(slices.Clone(cell.TunedFrom.Search.Keys), optimizer.sets)
	for _, candidate := range cell.TunedFrom.Search.Candidates {
		if err := optimizer.schema.Validate(optimizer.spec.With(cell.Inherited(candidate)).Params); err != nil {
			return n.errorf("%s cannot take the tuned values of %s: %w", optimizer.name, name, err)
		}
	}
	return nil
}

// Inherited picks from the winner of TunedFrom the values that this cell takes.
func (c *Cell) Inherited(winner params.Values) params.Values {
	values := params.Values{}
	for _, key := range c.Inherits {
		values[key] = winner[key]
	}
	return values
}
