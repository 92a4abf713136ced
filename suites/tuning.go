package suites

import (
	"cmp"
	"maps"
	"slices"

	"example.com/optbench/internal/params"
	"example.com/optbench/problems"
	"example.com/optbench/results"
)

// Tuning is a suite's [tuning] table.
type Tuning struct {
	Trials     int     `json:"trials" default:"16" range:"[1, 1e5]" help:"settings tried per optimizer, problem and grid cell"`
	Seeds      int     `json:"seeds" default:"1" range:"[1, 1e4]" help:"tuning seeds per setting, judged by their median"`
	Validation float64 `json:"validation" default:"0.1" range:"(0, 0.5]" help:"the share of the training data that stands in for the test set"`
	By         string  `json:"by" default:"passes" choices:"passes,epochs,iterations,final" help:"the work to target that the winner has least of, or final to judge by the final value alone"`
	Metric     string  `json:"metric" choices:"test_accuracy,test_loss,loss,gap,grad_norm" help:"what is judged; by default the first target, or else test_loss on data and loss elsewhere"`
	Sequence   int     `json:"sequence" default:"0" range:"[0, 1e9]" help:"the seed of the space-filling sequence"`
}

// A Search is how one cell is tuned.
type Search struct {
	Keys, Log  []string // all tuned keys, and those on a log scale
	Candidates []params.Values
	// By is the trace column of the work to target, or empty if only the final value of Metric counts.
	By, Metric string
	// Trial is what each candidate is tried in, on each of Seeds.
	Trial results.Trial
	Seeds []int
}

// plan gives the cell its search, if the optimizer asks for one.
func (t Tuning) plan(cell *Cell, optimizer setting) error {
	ranges, err := optimizer.readRanges()
	if err != nil || ranges == nil {
		return err
	}
	search := &Search{Candidates: candidates(ranges, t.Trials, t.Sequence), Trial: cell.Trial}
	for _, r := range ranges {
		if search.Keys = append(search.Keys, r.key); r.log {
			search.Log = append(search.Log, r.key)
		}
	}
	for _, candidate := range search.Candidates {
		if err := optimizer.schema.Validate(With(optimizer.spec, candidate).Params); err != nil {
			return optimizer.get("tune").Wrap(err)
		}
	}
	for i := range t.Seeds {
		search.Seeds = append(search.Seeds, results.FirstTuningSeed+i)
	}

	trial := &search.Trial
	trial.Recording = results.Recording{Points: 2}
	if trial.Budget.Seconds = 0; trial.Budget == (results.Budget{}) {
		return optimizer.get("tune").errorf("tuning never depends on a timing, so it needs a budget in iterations, epochs or evaluations")
	}
	usual := results.Loss
	if problems.ReadsData(trial.Problem.Params) {
		trial.Validation, usual = t.Validation, results.TestLoss
	}
	goals := trial.Target.Goals()
	if goals != nil {
		usual = goals[0].Metric
	}
	search.Metric = cmp.Or(t.Metric, usual)
	trial.Target = trial.Target.Only(search.Metric)
	if trial.Target.Goals() != nil {
		search.By = map[string]string{"passes": results.Passes, "epochs": results.Epochs, "iterations": results.Iteration}[t.By]
	}
	trial.Target.Stop = trial.Target.Stop && search.By != ""
	cell.Search = search
	return nil
}

// With returns the spec with some parameters replaced.
func With(spec results.Spec, values params.Values) results.Spec {
	spec.Params = maps.Clone(spec.Params)
	maps.Copy(spec.Params, values)
	return spec
}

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
		if err := optimizer.schema.Validate(With(optimizer.spec, cell.Inherited(candidate)).Params); err != nil {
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
