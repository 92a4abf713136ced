package report

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"example.com/optbench/analysis"
	"example.com/optbench/internal/order"
	"example.com/optbench/internal/plural"
	"example.com/optbench/internal/table"
	"example.com/optbench/results"
	"example.com/optbench/vec"
)

func tuned(cell *results.Cell) bool { return cell.Tuning != nil && len(cell.Tuning.Candidates) > 0 }

// tuningTable shows the values that tuning chose, and how.
func tuningTable(cells []*results.Cell) table.Table {
	cells = slices.DeleteFunc(slices.Clone(cells), func(c *results.Cell) bool { return !tuned(c) })
	t := byOptimizer("tuned values", cells)
	addColumn(&t, table.Column{Header: "values"}, func(i int) table.Cell {
		return table.Cell{Text: settings(cells[i].Tuning.Chosen().Values)}
	})
	addColumn(&t, table.Column{Header: "chosen"}, func(i int) table.Cell { return table.Cell{Text: criterion(cells[i].Tuning)} })
	return t
}

func settings(values map[string]json.RawMessage) string {
	var pairs []string
	for _, key := range slices.Sorted(maps.Keys(values)) {
		pairs = append(pairs, fmt.Sprintf("%s = %s", key, values[key]))
	}
	return strings.Join(pairs, ", ")
}

// hopeless reports whether no trial of a tuning came to a finite end.
func hopeless(tuning *results.Tuning) bool {
	return !slices.ContainsFunc(tuning.Candidates, func(c results.Candidate) bool {
		return slices.ContainsFunc(slices.Concat(c.Final, c.Work), vec.Finite)
	})
}

func criterion(tuning *results.Tuning) string {
	if tuning.From != "" {
		return "inherited from " + tuning.From
	}
	if hopeless(tuning) {
		return "arbitrarily: all " + strconv.Itoa(len(tuning.Candidates)) + " diverged or failed"
	}
	by := "final " + analysis.OnValidation(analysis.MetricName(tuning.Metric))
	if tuning.DecidedByWork() {
		by = axisName(tuning.By) + " to target"
	}
	return "of " + strconv.Itoa(len(tuning.Candidates)) + ", by " + by + ", on " + plural.Count(len(tuning.Chosen().Final), "seed")
}

// edgeWarnings names the winners that a wider search might have beaten.
func edgeWarnings(cells []*results.Cell) []string {
	var warnings []string
	atEdge := slices.DeleteFunc(slices.Clone(cells), func(c *results.Cell) bool {
		return !tuned(c) || len(c.Tuning.AtEdge) == 0
	})
	keys := func(c *results.Cell) string { return strings.Join(c.Tuning.AtEdge, ", ") }
	for _, group := range order.GroupBy(atEdge, keys) {
		warning := "The tuned %s of %s lies at the edge of its range, so a wider range may do better."
		if len(group[0].Tuning.AtEdge) > 1 {
			warning = "The tuned %s of %s lie at the edges of their ranges, so wider ones may do better."
		}
		warnings = append(warnings, fmt.Sprintf(warning, keys(group[0]), names(group)))
	}
	return warnings
}
