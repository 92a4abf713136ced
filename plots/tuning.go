package plots

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"example.com/optbench/analysis"
	"example.com/optbench/internal/params"
	"example.com/optbench/plots/chart"
	"example.com/optbench/results"
)

func init() {
	register(kind{
		name:     "tuning",
		help:     "the work to target, or final value (y = \"final\"), of every setting that tuning tried",
		defaults: tuningDefaults,
		build:    sensitivity,
		fixed:    []string{"x"},
	})
}

const finalScore = "final"

// tuningDefaults adds the final values where they did not decide, since they rank the misses too. After
// a race they say little, as most trials were ended early.
func tuningDefaults(v view) []results.Figure {
	if slices.ContainsFunc(v.cells, func(c *results.Cell) bool { return searched(c) && c.Tuning.DecidedByWork() && !raced(c) }) {
		return []results.Figure{{}, {File: "tuning-final", Y: results.Words{finalScore}}}
	}
	return always(v)
}

func searched(cell *results.Cell) bool {
	t := cell.Tuning
	return t != nil && t.From == "" && t.Winner >= 0 && t.Winner < len(t.Candidates)
}

func raced(cell *results.Cell) bool {
	return searched(cell) && slices.ContainsFunc(cell.Tuning.Candidates, func(c results.Candidate) bool { return c.Stopped })
}

func sensitivity(v view) (chart.Figure, error) {
	var f chart.Figure
	if len(v.table.Y) > 0 && !slices.Equal(v.table.Y, results.Words{finalScore}) {
		return f, fmt.Errorf("y must be %q or left out", finalScore)
	}
	projected := ""
	for _, cell := range v.cells {
		if !searched(cell) {
			continue
		}
		keys := slices.Sorted(maps.Keys(cell.Tuning.Candidates[0].Values))
		if len(keys) > 1 {
			projected = "Where several parameters were tuned, each panel shows the same settings."
		}
		for _, key := range keys {
			f.Panels = append(f.Panels, v.tuningPanel(cell, key, len(keys) == 1))
		}
	}
	if len(f.Panels) == 0 {
		return f, errors.New("no optimizer was tuned")
	}
	const most = 27
	omitted := firstOf(most, len(f.Panels), "panel")
	f.Panels = f.Panels[:min(len(f.Panels), most)]
	scaleScores(f.Panels)
	byWork := slices.ContainsFunc(v.cells, func(c *results.Cell) bool { return searched(c) && v.scoresWork(c.Tuning) })
	f.Note = sentences(omitted, v.tuningTargetNote(byWork), "Markers: one setting each, the median over the tuning seeds that it ran.", projected, arrowheadNote(f))
	return f, nil
}

// scaleScores suits each shared axis of scores to all of its panels, so that none is flattened.
func scaleScores(panels []chart.Panel) {
	scores := map[string][]float64{}
	for i, p := range panels {
		axis, coordinate := valueAxis(&panels[i])
		scores[axis.Share] = append(scores[axis.Share], gather(p.Series, coordinate)...)
	}
	for i := range panels {
		if axis, _ := valueAxis(&panels[i]); axis.NearOne { // so far that only marks an accuracy
			axis.NearOne, axis.Reach = crowdsNearOne(scores[axis.Share]), accuracyReach(scores[axis.Share])
		} else {
			axis.Log = wideScores(scores[axis.Share])
		}
	}
}

func (v view) scoresWork(t *results.Tuning) bool { return len(v.table.Y) == 0 && t.DecidedByWork() }

// tuningGoal names the goal that a cell's tuning raced to, if it has one.
func tuningGoal(cell *results.Cell) string {
	goal, err := firstGoal([]*results.Cell{cell}, cell.Tuning.Metric)
	if err != nil {
		return ""
	}
	return analysis.OnValidation(goalName(goal))
}

func (v view) tuningTargetNote(byWork bool) string {
	if goal := tuningGoal(v.cells[slices.IndexFunc(v.cells, searched)]); byWork && goal != "" {
		return "Target: " + goal + "."
	}
	return ""
}

// scoreAxis is the axis of a tuning's work to its goal, or else of its final value.
func (v view) scoreAxis(cell *results.Cell, byWork bool) chart.Axis {
	t := cell.Tuning
	axis := chart.Axis{Label: "final " + analysis.OnValidation(label(t.Metric)), NearOne: isAccuracy(t.Metric) && v.freeY()}
	if byWork {
		axis = v.toTargetAxis(t.By, tuningGoal(cell))
	}
	axis.Share = axis.Label
	return axis
}

func (v view) tuningPanel(cell *results.Cell, key string, alone bool) chart.Panel {
	t := cell.Tuning
	scoreAxis := v.scoreAxis(cell, v.scoresWork(t))
	names, at := positions(t.Candidates, key)
	tried := chart.Series{Label: v.name(cell.Optimizer), Unlisted: true, Shape: chart.Dots, Style: v.style(cell)}
	tried.Style.Thin = true
	stopped := chart.Series{Label: "stopped after fewer seeds", Shape: chart.Dots, Style: chart.Style{Color: chart.Grey, Marker: chart.Ring}}
	outpaced := chart.Series{Label: "stopped here, short of the target", Shape: chart.Dots, Style: chart.Style{Color: chart.Grey, Marker: chart.Triangle}}
	var places []float64
	for _, c := range slices.SortedStableFunc(slices.Values(t.Candidates), func(a, b results.Candidate) int { return cmp.Compare(at(a), at(b)) }) {
		e, series := analysis.Score(c.Final, t.Judged()), &tried
		if v.scoresWork(t) {
			e = analysis.Score(c.Work, results.Metric{Name: t.By})
		}
		if c.Outpaced > 0 {
			if series = &outpaced; v.scoresWork(t) {
				e.Median, e.Lo, e.Hi = c.Outpaced, c.Outpaced, c.Outpaced
			}
		} else if c.Stopped {
			series = &stopped
		}
		addPoint(series, at(c), e.Median, e.Lo, e.Hi)
		places = append(places, at(c))
	}
	p := chart.Panel{
		Title: tried.Label,
		X:     parameterAxis(key, places), Y: scoreAxis,
		Rules: []chart.Rule{{Label: "chosen", At: at(t.Candidates[t.Winner]), Vertical: names == nil}},
	}
	p.X.Log = p.X.Log || slices.Contains(t.Log, key)
	if slices.Contains(t.AtEdge, key) {
		p.X.Label += " (chosen at the edge)"
	}
	if names != nil {
		p.X, p.Y = scoreAxis, chart.Axis{Label: key, Categories: names}
	} else if alone && !raced(cell) {
		tried.Shape = chart.Linked
	}
	for _, series := range []chart.Series{outpaced, stopped, tried} {
		if names != nil {
			series.X, series.Y = series.Y, series.X
		}
		if len(series.X) > 0 {
			p.Series = append(p.Series, series)
		}
	}
	return p
}

// positions places candidates by a key's value or, if some value is no number, by its place among names.
func positions(candidates []results.Candidate, key string) (names []string, at func(results.Candidate) float64) {
	numeric, rows := true, map[string]int{}
	for _, c := range candidates {
		_, ok := number(c.Values[key])
		numeric = numeric && ok
		name := params.Show(c.Values[key])
		if _, seen := rows[name]; !seen {
			rows[name], names = len(names), append(names, name)
		}
	}
	if numeric {
		return nil, func(c results.Candidate) float64 { x, _ := number(c.Values[key]); return x }
	}
	return names, func(c results.Candidate) float64 { return float64(rows[params.Show(c.Values[key])]) }
}
