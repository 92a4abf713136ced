package plots

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"example.com/optbench/internal/theory"
	"example.com/optbench/plots/chart"
	"example.com/optbench/results"
)

func init() {
	register(kind{
		name:     "bounds",
		help:     "each run under the bounds of the theorems that the suite expects of it, or else of all that apply",
		defaults: always,
		build:    bounds,
	})
}

// A boundPanel holds the bounds that can share a pair of axes.
type boundPanel struct {
	cell     *results.Cell
	quantity string
	logLog   bool
	seed     int
	mean     bool
}

func bounds(v view) (chart.Figure, error) {
	const mostPanels = 12
	var keys []boundPanel
	rows := map[boundPanel][]theory.Row{}
	for _, row := range theory.Check(&results.Study{Cells: v.cells}).Rows {
		wanted := row.Expected || row.Verdict == theory.Violated || len(row.Cell.Expect) == 0
		// A promised decrease is no curve to stay under.
		if !wanted || len(row.Curve.Iteration) < 2 || row.Curve.Stepwise && row.Rate.Kind == "" {
			continue
		}
		logLog := row.Rate.Kind == theory.Power || row.Rate.Kind == ""
		key := boundPanel{row.Cell, row.Curve.Quantity, logLog, row.Curve.Seed, row.Curve.Mean}
		if rows[key] = append(rows[key], row); len(rows[key]) == 1 {
			keys = append(keys, key)
		}
	}
	if len(keys) == 0 {
		return chart.Figure{}, errors.New("no theorem bounds a curve of these runs; optbench check says why")
	}
	f, floor := chart.Figure{RowLegends: true}, ""
	for _, key := range keys[:min(len(keys), mostPanels)] {
		f.Panels = append(f.Panels, v.boundPanel(key, rows[key]))
		if rows[key][0].Curve.Floored {
			floor = "Points at the rounding floor are left out."
		}
	}
	f.Note = sentences(firstOf(mostPanels, len(keys), "panel"), "Thick lines are the runs, and thin grey ones their bounds.", floor,
		"Δ = C(w₀) − C* and R = ‖w₀ − w*‖.")
	return f, nil
}

// seedsDiffer reports whether it matters which seed of a cell is drawn.
func seedsDiffer(cell *results.Cell) bool {
	return slices.ContainsFunc(cell.Records, func(r *results.Record) bool { return r.Digest != cell.Records[0].Digest })
}

func (v view) boundPanel(key boundPanel, rows []theory.Row) chart.Panel {
	p := chart.Panel{Title: v.name(key.cell.Optimizer), X: workAxis(results.Iteration), Y: chart.Axis{Label: key.quantity, Log: true}}
	p.X.Log = key.logLog
	if key.mean {
		p.Y.Label += fmt.Sprintf(", mean of %d seeds", len(key.cell.Records))
	} else if seedsDiffer(key.cell) {
		p.Y.Label += fmt.Sprintf(", seed %d", key.seed)
	}
	observed := rows[0].Curve
	p.Series = []chart.Series{{Label: p.Title, Unlisted: true, Style: v.style(key.cell), X: observed.Iteration, Y: observed.Observed}}
	for _, row := range rows {
		p.Series = append(p.Series, chart.Series{Label: boundName(row), Style: boundStyle(row), X: row.Curve.Iteration, Y: row.Curve.Bound})
	}
	return p
}

var superscripts = strings.NewReplacer("^k ", "ᵏ", "^2k ", "²ᵏ", "^m ", "ᵐ")

func boundName(row theory.Row) string {
	name := row.Theorem.Name + ": " + superscripts.Replace(row.Theorem.Form)
	if row.Curve.Lower {
		name = "lower bound " + name
	}
	if row.Verdict == theory.Violated {
		name += " (violated)"
	}
	return name
}

// boundStyle gives each theorem the same look in every figure, and no two the same.
func boundStyle(row theory.Row) chart.Style {
	i := slices.Index(theory.Names(), row.Theorem.Name)
	return chart.Style{Color: chart.Grey, Dash: chart.Dash(i % (looks - 1)), Marker: chart.Nth(i % looks).Marker, Thin: true}
}
