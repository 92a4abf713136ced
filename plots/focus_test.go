package plots

import (
	"fmt"
	"slices"
	"testing"

	"github.com/samber/lo"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/plot"

	"example.com/optbench/plots/chart"
	"example.com/optbench/results"
	"example.com/optbench/results/fixture"
)

// ending returns a problem's cells, whose metric goes from a start to each of the ends.
func ending(problem, metric string, start float64, ends ...float64) []*results.Cell {
	return lo.Map(ends, func(end float64, i int) *results.Cell {
		return fixture.With(fixture.Cell(problem, fmt.Sprint("o", i), 100), func(r *results.Record) {
			r.Trace[metric] = results.Column{start, (start + end) / 2, end}
			r.Traits.Metrics = []results.Metric{{Name: "bits_per_byte"}}
		})
	})
}

// heights draws a metric, and returns the share of the panel's height at which each value lies.
func heights(t *testing.T, cells []*results.Cell, table results.Figure, values ...float64) (shares []float64, svg string) {
	table.X = words{"iteration"}
	f := drawn(t, fixture.Study(cells...), table)
	f.Edit = func(plots []*plot.Plot) {
		shares = lo.Map(values, func(y float64, _ int) float64 { return plots[0].Y.Norm(y) })
	}
	text, _ := f.SVG()
	return shares, string(text)
}

func TestAxisShowsWhereCurvesDiffer(t *testing.T) {
	for _, c := range []struct {
		metric string
		start  float64
		ends   []float64
	}{
		{results.TestAccuracy, 0.1, []float64{0.851, 0.866}},
		{results.TestAccuracy, 0.1, []float64{0.851, 0.866, 0.1}},
		{results.TestAccuracy, 0.1, []float64{0.972, 0.978}},
		{"train_accuracy", 10, []float64{85.1, 86.6}},
		{"bits_per_byte", 8, []float64{2.3, 2.45}},
	} {
		at, svg := heights(t, ending("p", c.metric, c.start, c.ends...), results.Figure{Y: words{c.metric}}, c.ends[:2]...)
		if at[0] < 0 || at[1] > 1 || at[1]-at[0] < 0.11 {
			t.Errorf("%v lie at %.2f of the height", c.ends, at)
		}
		if len(c.ends) > 2 {
			says(t, svg, `data-series="off the scale"`)
		}
	}
}

func TestAxisKeepsSlowCurvesAndObeysTheTable(t *testing.T) {
	accuracy := words{results.TestAccuracy}
	for name, c := range map[string]struct {
		table results.Figure
		ends  []float64
		shown float64
	}{
		"a slow curve":   {results.Figure{Y: accuracy}, []float64{0.5, 0.85, 0.86}, 0.5},
		"half fail":      {results.Figure{Y: accuracy}, []float64{0.2, 0.86}, 0.1},
		"a linear scale": {results.Figure{Y: accuracy, YScale: "linear"}, []float64{0.85, 0.86}, 0.1},
	} {
		if at, _ := heights(t, ending("p", results.TestAccuracy, 0.1, c.ends...), c.table, c.shown); at[0] < 0 {
			t.Errorf("%s: %v is out of view", name, c.shown)
		}
	}
}

func TestPanelsOfOneMetricShareAKindOfScale(t *testing.T) {
	scales := func(metric string, start, p, q float64) []string {
		cells := slices.Concat(ending("p", metric, start, p), ending("q", metric, start, q))
		f := drawn(t, fixture.Study(cells...), results.Figure{Combine: true, X: words{"iteration"}, Y: words{metric}, Bare: true})
		return lo.Map(f.Panels, func(p chart.Panel, _ int) string { return fmt.Sprint(p.Y.Label, ": log ", p.Y.Log) })
	}
	same(t, scales(results.TestAccuracy, 0.1, 0.85, 0.98), slices.Repeat([]string{"test accuracy (error on a log scale): log false"}, 2))
	same(t, scales(results.TestAccuracy, 0.1, 1, 0.98), slices.Repeat([]string{"test accuracy: log false"}, 2))
	same(t, scales("bits_per_byte", 8, 0.01, 3), slices.Repeat([]string{"bits per byte: log true"}, 2))
	same(t, scales(results.Loss, 8, 0.01, -3), []string{"loss: log true", "loss (linear scale): log false"})
}

func TestBareAxisNamesItsTarget(t *testing.T) {
	f := drawn(t, race(), results.Figure{Kind: "target", Problems: []string{"q"}, Bare: true})
	same(t, []string{f.Note, f.Panels[1].X.Label, f.Panels[0].Y.Categories[1]}, []string{"", "time to loss ≤ 0.1", "fast (1/3 seeds met it)"})
	same(t, drawn(t, thirtySettings(), results.Figure{Kind: "sweep", X: words{"batch"}, Bare: true}).Panels[0].Y.Label, "iterations to loss ≤ 0.1")
}

func TestFirstCurvesAreSolidAndTenStayApart(t *testing.T) {
	var cells []*results.Cell
	for _, kind := range []string{"sgd", "muon", "adamw", "shampoo", "soap", "kfac", "adam", "lion", "prodigy", "lbfgs"} {
		cells = append(cells, fixture.With(fixture.Cell("p", kind, 100), func(r *results.Record) { r.Optimizer.Kind = kind }))
	}
	series := drawn(t, fixture.Study(cells...), results.Figure{}).Panels[0].Series
	same(t, lo.Map(series, func(s chart.Series, _ int) chart.Dash { return s.Style.Dash }), []chart.Dash{0, 0, 0, 0, 1, 2, 3, 4, 5, 6})
	same(t, len(lo.UniqBy(series, func(s chart.Series) string { return fmt.Sprint(s.Style.Color) })), 10)
	same(t, len(lo.UniqBy(series, func(s chart.Series) chart.Marker { return s.Style.Marker })), 10)
}

func TestAllKindsOfWorkShareAKindOfScale(t *testing.T) {
	// Its iterations are twenty times as many, and as fast.
	quick := fixture.With(fixture.Cell("p", "quick", 100), func(r *results.Record) {
		floats.Scale(20, r.Trace[results.Iteration])
		crossing := r.Reached[results.Loss]
		crossing.Iteration *= 20
		r.Reached[results.Loss] = crossing
	})
	for _, kind := range []string{"curves", "target"} {
		for scale, want := range map[string]bool{"auto": true, "linear": false} {
			f := drawn(t, fixture.Study(quick, fixture.Cell("p", "slow", 100)), results.Figure{Kind: kind, XScale: scale})
			same(t, []bool{f.Panels[0].X.Log, f.Panels[1].X.Log}, []bool{want, want})
		}
	}
}

func TestASubsetsAxisReachesTheTarget(t *testing.T) {
	cells := ending("p", results.SubsetPrefix+results.TestAccuracy, 0.1, 0.85, 0.86)
	for _, cell := range cells {
		fixture.With(cell, func(r *results.Record) { r.Subset, r.Target = 512, results.Target{TestAccuracy: new(0.6)} })
	}
	if at, _ := heights(t, cells, results.Figure{Y: words{results.SubsetPrefix + results.TestAccuracy}}, 0.6, 0.1); at[0] < 0 || at[1] >= 0 {
		t.Errorf("the target and the start lie at %.2f of the height", at)
	}
}

func TestASubsetSharesTheScaleOfItsMetric(t *testing.T) {
	f := Figure{Figure: chart.Figure{Panels: []chart.Panel{
		{Y: chart.Axis{Label: label(results.Loss), Log: true}}, {Y: chart.Axis{Label: label(results.SubsetPrefix + results.Loss)}},
	}}}
	shareScales(&f, results.Figure{})
	same(t, f.Panels[1].Y.Log, true)
}

// Solid lines differ in grey only by their markers.
func TestMarkersDifferWhereOptimizersMeetOnManyProblems(t *testing.T) {
	study, err := results.Load("../results/paper/rates")
	if err != nil {
		t.Fatal(err)
	}
	styles := assignStyles(study)
	for _, cells := range study.ByProblem() {
		markers := lo.Map(cells, func(c *results.Cell, _ int) chart.Marker { return styles[c.Optimizer.Text].Marker })
		same(t, markers, lo.Uniq(markers))
	}
	same(t, len(lo.UniqValues(styles)), len(styles))
}
