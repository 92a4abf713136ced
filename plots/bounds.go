package plots

import (
	"errors"
	"fmt"
	"image/color"
	"slices"
	"strings"
	"unicode/utf8"

	"example.com/optbench/analysis/theory"
	"example.com/optbench/internal/order"
	"example.com/optbench/plots/chart"
	"example.com/optbench/results"
)

func init() {
	register(kind{
		name:     "bounds",
		help:     "each run under its claims, and under the theorems that the suite expects of it, or else of all that apply",
		defaults: always,
		build:    bounds,
		needs:    func(view) error { return nil }, // only the runs tell which theorems apply
		fixed:    bothAxes,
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

// Reuse takes the theorems' verdicts from a report, so that the drawer need not check them again.
func (d *Drawer) Reuse(report theory.Report) { d.verdicts = report.ByCell() }

// boundRows returns the bounds that a cell's figure shows.
func (d *Drawer) boundRows(cell *results.Cell, checker theory.Checker) []theory.Row {
	rows, known := d.verdicts[cell]
	if !known {
		rows = checker.Check(cell)
	}
	return slices.DeleteFunc(slices.Clone(rows), func(row theory.Row) bool {
		wanted := row.Expected || row.Verdict == theory.Violated || len(cell.Expect) == 0 || row.Theorem.Claim != nil
		return !wanted || !hasCurve(row)
	})
}

// hasCurve is false for a bound on the decrease of each step.
func hasCurve(row theory.Row) bool {
	return len(row.Curve.Iteration) > 1 && (!row.Curve.Stepwise || row.Rate.Kind != "")
}

const boundsNote = "Thick lines are the runs, and thin ones their bounds."

func panelOf(row theory.Row) boundPanel {
	logLog := row.Rate.Kind == theory.Power || row.Rate.Kind == ""
	return boundPanel{row.Cell, row.Curve.Quantity, logLog, row.Curve.Seed, row.Curve.Mean}
}

func bounds(v view) (chart.Figure, error) {
	const mostPanels = 12
	var panels [][]theory.Row
	omitted, checker := "", theory.NewChecker(v.study)
	for _, cell := range v.cells {
		if panels = append(panels, order.GroupBy(v.boundRows(cell, checker), panelOf)...); len(panels) > mostPanels {
			panels, omitted = panels[:mostPanels], fmt.Sprintf("Only the first %d panels are drawn.", mostPanels)
			break
		}
	}
	if len(panels) == 0 {
		return chart.Figure{}, errors.New("no theorem bounds a curve of these runs; optbench check says why")
	}
	f, floor := chart.Figure{RowLegends: true}, ""
	for _, rows := range panels {
		f.Panels = append(f.Panels, v.boundPanel(panelOf(rows[0]), rows, slices.Concat(panels...)...))
		if rows[0].Curve.Floored {
			floor = "Points at the rounding floor are left out."
		}
	}
	f.Note = sentences(omitted, boundsNote, floor, "Δ = C(w₀) − C* and R = ‖w₀ − w*‖.")
	return f, nil
}

// seedsDiffer reports whether it matters which seed of a cell is drawn.
func seedsDiffer(cell *results.Cell) bool {
	return slices.ContainsFunc(cell.Records, func(r *results.Record) bool { return r.Digest != cell.Records[0].Digest })
}

// boundPanel styles its bounds to differ from the others in the figure.
func (v view) boundPanel(key boundPanel, rows []theory.Row, others ...theory.Row) chart.Panel {
	styles := boundStyles(slices.Concat(others, rows))
	p := chart.Panel{Title: v.name(key.cell.Optimizer), X: workAxis(results.Iteration), Y: chart.Axis{Label: key.quantity, Log: true}}
	p.X.Log = key.logLog
	for _, row := range rows {
		if bound := row.Curve.Bound; row.Theorem.Claim != nil && (slices.Min(bound) < 0 || slices.Max(bound) == 0) {
			p.Y.Log = false
		}
	}
	if key.mean {
		p.Y.Label += fmt.Sprintf(", mean of %d seeds", len(key.cell.Records))
	} else if seedsDiffer(key.cell) {
		p.Y.Label += fmt.Sprintf(", seed %d", key.seed)
	}
	// A claim may speak of only some iterations.
	observed := rows[0].Curve
	for _, row := range rows {
		if (rows[0].Theorem.Claim != nil || row.Theorem.Claim != nil) && len(row.Curve.Iteration) > len(observed.Iteration) {
			observed = row.Curve
		}
	}
	p.Series = []chart.Series{{Label: p.Title, Unlisted: true, Style: v.style(key.cell), X: observed.Iteration, Y: observed.Observed}}
	for _, row := range rows {
		p.Series = append(p.Series, chart.Series{Label: boundName(row), Style: styles[row.Theorem.Name], X: row.Curve.Iteration, Y: row.Curve.Bound})
	}
	return p
}

var superscripts = strings.NewReplacer("^k ", "ᵏ", "^2k ", "²ᵏ", "^m ", "ᵐ")

func boundName(row theory.Row) string {
	const longest = 70 // characters that a legend has room for
	name := row.Theorem.Title + ": " + superscripts.Replace(row.Theorem.Form)
	if row.Theorem.Claim != nil {
		if name = row.Theorem.Title + ": " + row.Theorem.Form; utf8.RuneCountInString(name) > longest {
			name = row.Theorem.Title
		}
	}
	if row.Verdict == theory.Violated {
		name += " (violated)"
	}
	return name
}

// boundStyles gives a theorem the same style in every figure, unless another in this figure has its
// marker. No two share a style, nor a marker while one is free. A user's claims are black.
func boundStyles(rows []theory.Row) map[string]chart.Style {
	styles, taken := map[string]chart.Style{}, map[int]bool{}
	var uses [paletteSize]int
	for _, row := range rows {
		if _, done := styles[row.Theorem.Name]; done {
			continue
		}
		i := max(0, slices.Index(theory.Names(), row.Theorem.Name))
		for taken[i] || uses[i%paletteSize] > slices.Min(uses[:]) {
			i++
		}
		taken[i] = true
		uses[i%paletteSize]++
		style := chart.Style{Color: chart.Grey, Dash: chart.Dash(i % (paletteSize - 1)), Marker: chart.Nth(i % paletteSize).Marker, Thin: true}
		if row.Theorem.Claim != nil {
			style.Color = color.NRGBA{}
		}
		styles[row.Theorem.Name] = style
	}
	return styles
}
