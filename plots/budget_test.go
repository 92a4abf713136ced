package plots

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/combin"

	"example.com/optbench/analysis"
	"example.com/optbench/plots/chart"
	"example.com/optbench/results"
	"example.com/optbench/results/fixture"
)

// bests lists the least cost of every way to draw n.
func bests(costs []float64, n int) (all []float64) {
	for _, draw := range combin.Combinations(len(costs), n) {
		best := math.Inf(1)
		for _, i := range draw {
			best = min(best, costs[i])
		}
		all = append(all, best)
	}
	return all
}

func enumerated(name string, costs []float64, n int) float64 {
	if name == "mean" {
		return stat.Mean(bests(costs, n), nil)
	}
	return analysis.Median(bests(costs, n))
}

func tunedCell(name string, t results.Tuning, candidates ...results.Candidate) *results.Cell {
	cell := fixture.Cell("p", name, 100)
	for i := range candidates {
		candidates[i].Values = results.Params{"lr": fmt.Append(nil, i+1)}
	}
	t.Candidates, cell.Tuning = candidates, &t
	return cell
}

var byPasses = results.Tuning{By: results.Passes, Metric: results.Loss}

// The race hides the true work of some settings. What the figure calls known must be the truth, and its
// bound must not pass the truth.
func TestBudgetAgreesWithEveryDrawOfTheTrueCosts(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	var known, bounded int
	for range 150 {
		var truth []float64
		var candidates []results.Candidate
		for range 1 + random.IntN(9) {
			work := []float64{math.Inf(1), 1 + 9*random.Float64(), float64(1 + random.IntN(9))}[random.IntN(3)]
			c := results.Candidate{Work: results.Column{work, 1e-3}} // a lucky second seed must not count
			if cutoff := 3 + 20*random.Float64()*random.Float64(); work > cutoff {
				c = results.Candidate{Work: results.Column{math.Inf(1)}, Outpaced: cutoff}
			}
			truth, candidates = append(truth, work), append(candidates, c)
		}
		cell := tunedCell("sgd", byPasses, candidates...)
		v := NewDrawer(fixture.Study(cell)).everything()
		for name, summarize := range statistics {
			line, bound := v.bestOf(cell, true, summarize)
			for i, n := range line.X {
				if want := enumerated(name, truth, int(n)); line.Y[i] != want && !(math.Abs(line.Y[i]-want) < 1e-12) {
					t.Fatalf("the %s best of %v of %v is %v, not %v", name, n, truth, want, line.Y[i])
				}
			}
			for i, n := range bound.X {
				if want := enumerated(name, truth, int(n)); bound.Y[i] > want+1e-12 {
					t.Fatalf("the %s best of %v of %v is %v, below its bound %v", name, n, truth, want, bound.Y[i])
				}
			}
			same(t, len(slices.Compact(slices.Sorted(slices.Values(slices.Concat(line.X, bound.X))))), len(truth))
			known, bounded = known+len(line.X), bounded+len(bound.X)
		}
	}
	if known < 100 || bounded < 100 {
		t.Errorf("only %d points were known, and %d bounded", known, bounded)
	}
}

func TestBudgetFigure(t *testing.T) {
	work := func(x float64) results.Candidate { return results.Candidate{Work: results.Column{x}} }
	outpaced := results.Candidate{Work: results.Column{math.NaN()}, Outpaced: 6}
	study := fixture.Study(tunedCell("sgd", byPasses, work(2), work(4), outpaced, outpaced), tunedCell("bad", byPasses, work(math.NaN()), work(math.NaN())))
	f := drawn(t, study, results.Figure{Kind: "budget"})
	line, bound := f.Panels[0].Series[0], f.Panels[0].Series[1]
	same(t, [][]float64{line.X, line.Y, bound.X, bound.Y}, [][]float64{{2, 3, 4}, {3, 2, 2}, {1, 2}, {5, 3}})
	says(t, f.Note, "lower bounds", "first tuning seed", "No setting has a result: bad.", "Target: loss ≤ 0.1.")
	same(t, drawn(t, study, results.Figure{Kind: "budget", Y: words{"mean"}, Bare: true}).Panels[0].Y.Label, "passes to loss ≤ 0.1, mean best of n")
	_, err := NewDrawer(study).Draw(results.Figure{Kind: "budget", Y: words{"meen"}})
	says(t, fmt.Sprint(err), `nearest is "mean"`)
}

func TestBudgetOfAnAccuracyRises(t *testing.T) {
	final := func(x float64) results.Candidate { return results.Candidate{Final: results.Column{x}} }
	cell := tunedCell("sgd", results.Tuning{Metric: results.TestAccuracy}, final(0.5), final(math.NaN()), final(0.75))
	p := drawn(t, fixture.Study(cell), results.Figure{Kind: "budget", Y: words{"mean"}}).Panels[0]
	same(t, fmt.Sprintf("%s %.4f", p.Y.Label, p.Series[0].Y), "final validation accuracy, mean best of n [-Inf 0.6667 0.7500]")
}

func TestLargeBudgetKeepsItsMisses(t *testing.T) {
	costs := slices.Concat(slices.Repeat([]float64{1}, 50_000), slices.Repeat([]float64{math.Inf(1)}, 50_000))
	same(t, []float64{expectedBest(costs, 50_000), medianBest(costs, 1), medianBest(costs, 2)}, []float64{math.Inf(1), math.Inf(1), 1})
	if n := len(budgets(len(costs))); n > 400 {
		t.Errorf("%d points", n)
	}
}

func TestScaling(t *testing.T) {
	at := func(name string, batch int, steps float64) *results.Cell {
		cell := fixture.With(fixture.Cell("p", "", steps), func(r *results.Record) {
			if r.Facts.Samples = 1000; name == "pb" {
				r.Trace[batchColumn] = results.Column{0, 8, 64}
			}
		})
		cell.Optimizer = gridLabel(name, "batch", fmt.Sprint(batch))
		return cell
	}
	study := fixture.Study(at("sgd", 4000, 90), at("sgd", 10, fixture.Miss), at("sgd", 20, 800), at("sgd", 40, 500), at("pb", 8, 50), at("pb", 16, 40))
	f := drawn(t, study, results.Figure{Kind: "scaling"})
	p := f.Panels[0]
	same(t, len(p.Series), 2)
	perfect, sgd := p.Series[0], p.Series[1]
	same(t, [][]float64{sgd.X, sgd.Y}, [][]float64{{10, 20, 40, 1000}, {math.Inf(1), 800, 500, 90}})
	same(t, [][]float64{perfect.X, perfect.Y}, [][]float64{{20, 40, 1000}, {800, 400, 16}})
	same(t, p.X.Log && p.Y.Log && sgd.Style.Dash == chart.Solid, true)
	says(t, f.Note, "Not tuned for each batch size: sgd.", "Left out, as the batch grows: pb.")
	says(t, fmt.Sprint(fileNames(t, study)), "scaling-p")
	_, err := NewDrawer(race()).Draw(results.Figure{Kind: "scaling"})
	says(t, fmt.Sprint(err), "grid.batch")
}

func TestBudgetBySecondsKnowsItsBest(t *testing.T) {
	best := results.Candidate{Work: results.Column{2}}
	outpaced := results.Candidate{Work: results.Column{math.NaN()}, Outpaced: 1.9}
	study := fixture.Study(tunedCell("sgd", results.Tuning{By: results.Seconds, Metric: results.Loss}, best, outpaced, outpaced))
	line := drawn(t, study, results.Figure{Kind: "budget"}).Panels[0].Series[0]
	same(t, [][]float64{line.X, line.Y}, [][]float64{{2, 3}, {2, 2}})
}
