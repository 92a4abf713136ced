package suites

import (
	"encoding/json"
	"slices"

	"example.com/optbench/internal/params"
	"example.com/optbench/optimizers"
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
		values[key] = c.asInherited(key, winner[key])
	}
	return values
}

// asInherited gives a whole float its point, where it goes from a declared parameter to a program's own.
func (c *Cell) asInherited(key string, value json.RawMessage) json.RawMessage {
	from, _ := optimizers.Lookup(c.TunedFrom.Trial.Optimizer.Kind) // both were found when their tables were read
	to, _ := optimizers.Lookup(c.Trial.Optimizer.Kind)
	source, typed := from.Schema.Find(key)
	_, declared := to.Schema.Find(key)
	var x float64
	if typed && !declared && json.Unmarshal(value, &x) == nil && !source.WholeUpTo(x) {
		value, _ = float(x).MarshalJSON() // it is finite
	}
	return value
}
