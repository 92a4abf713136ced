package suites

import (
	"slices"

	"example.com/optbench/internal/params"
	"example.com/optbench/internal/theory"
	"example.com/optbench/results"
)

// rules are the tables that a suite, a problem and an optimizer may each give. Nil means not given.
type rules struct {
	budget, target, record *node
	expect                 []string

	results.Budget
	results.Target
	results.Recording
}

func readRules(n *node) (r rules, err error) {
	r.budget, r.target, r.record = n.get("budget"), n.get("target"), n.get("record")
	if r.Budget, err = decode[results.Budget](r.budget); err != nil {
		return r, err
	}
	if r.Target, err = decode[results.Target](r.target); err != nil {
		return r, err
	}
	if r.Stop && r.Goals() == nil {
		return r, r.target.errorf("stop = true needs a target to stop at; a problem's target replaces the suite's whole")
	}
	if r.Recording, err = decode[results.Recording](r.record); err != nil {
		return r, err
	}
	if r.record != nil && r.record.get("points") != nil && r.Every > 0 {
		return r, r.record.errorf("record has both points and every; keep one")
	}
	for _, item := range n.get("expect").list() {
		name, err := item.as(params.Word("theorem", theory.Names()))
		if err != nil {
			return r, err
		}
		r.expect = append(r.expect, params.Show(name))
	}
	return r, nil
}

// under returns the rules with each table that the inner ones give replaced whole. Expectations add up.
func (r rules) under(inner rules) rules {
	if inner.budget != nil {
		r.budget, r.Budget = inner.budget, inner.Budget
	}
	if inner.target != nil {
		r.target, r.Target = inner.target, inner.Target
	}
	if inner.record != nil {
		r.record, r.Recording = inner.record, inner.Recording
	}
	r.expect = slices.Clip(r.expect)
	for _, name := range inner.expect {
		if !slices.Contains(r.expect, name) {
			r.expect = append(r.expect, name)
		}
	}
	return r
}
