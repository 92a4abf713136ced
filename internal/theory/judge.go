package theory

import (
	"fmt"
	"math"

	"example.com/optbench/results"
)

func notApplicable(reason string) Row {
	return Row{Verdict: NotApplicable, Detail: reason, Ratio: math.NaN()}
}

// judge gives the verdict on the runs of one cell. If the theorem is required, it must apply to all.
func (t *Theorem) judge(runs []*run, required bool) Row {
	var covered []*run
	var claims [][]claim
	excuse := "no trial has finished"
	for _, r := range runs {
		made, reason := t.apply(r)
		if reason != "" {
			excuse = reason
			continue
		}
		covered, claims = append(covered, r), append(claims, made)
	}
	if len(covered) == 0 {
		return notApplicable(excuse)
	}

	var row Row
	if t.inMean {
		row = judgeExpectation(covered, claims)
	} else {
		row = t.judgePaths(covered, claims)
	}
	if left := len(runs) - len(covered); left > 0 && row.Verdict == Holds {
		row.Detail = fmt.Sprintf("for %d of %d seeds, %s", left, len(runs), excuse)
		if required {
			return notApplicable(row.Detail)
		}
		row.Detail = "not applicable " + row.Detail
	}
	return row
}

// apply returns the theorem's claims about a run, or the reason why it makes none.
func (t *Theorem) apply(r *run) ([]claim, string) {
	if reason := all(finished, method(t.methods), t.hypotheses, roomToGrow)(r); reason != "" {
		return nil, reason
	}
	claims := t.claims(r)
	if len(claims[0].points) == 0 && (t.lower || r.Status != results.Diverged) {
		return nil, "no recorded step can be tested"
	}
	return claims, ""
}

// judgePaths tests a bound that holds for every run.
func (t *Theorem) judgePaths(runs []*run, claims [][]claim) Row {
	var worst Row
	for i, r := range runs {
		row := t.judgePath(r, claims[i])
		if row.Verdict == Violated {
			return row
		}
		if i == 0 {
			worst = row
		} else if t.tighter(row.Ratio, worst.Ratio) {
			worst.Ratio = row.Ratio
		}
	}
	return worst
}

func (t *Theorem) judgePath(r *run, claims []claim) Row {
	row := Row{Verdict: Holds, Detail: claims[0].caveat, Ratio: math.NaN(), Rate: claims[0].rate.fit(claims[0].points), Curve: curveOf(claims[0])}
	row.Curve.Lower, row.Curve.Seed = t.lower, r.Seed
	for _, c := range claims {
		for _, p := range c.points {
			broken := t.broken(p)
			if broken {
				row.violate(r, p.k, c.describe(p))
			}
			// A point that only rounding lets pass says nothing about how tight the bound is.
			measurable := p.resolved() && !t.broken(point{p.k, p.observed, p.bound, 0}) || broken && p.bound > 0
			if ratio := p.observed / p.bound; measurable && t.tighter(ratio, row.Ratio) {
				row.Ratio = ratio
			}
		}
	}
	if r.Status == results.Diverged && !t.lower {
		row.violate(r, r.k.Last(), "the run diverged")
	}
	return row
}

// broken reports whether a point refutes the theorem. NaN breaks every upper bound, and no lower one.
func (t *Theorem) broken(p point) bool {
	if t.lower {
		return p.observed < p.bound*(1-tolerance)-p.slack
	}
	return !(p.observed <= p.limit())
}

func (t *Theorem) tighter(ratio, than float64) bool {
	if t.lower {
		return ratio < than || math.IsNaN(than)
	}
	return ratio > than || math.IsNaN(than)
}

// violate keeps the earliest violation.
func (row *Row) violate(r *run, k float64, what string) {
	if row.Verdict != Violated || int(k) < row.Iteration {
		row.Verdict, row.Iteration = Violated, int(k)
		row.Detail = fmt.Sprintf("first at iteration %d of seed %d: %s", row.Iteration, r.Seed, what)
	}
}

func (c claim) describe(p point) string {
	if math.IsNaN(p.observed + p.limit()) {
		return "the trace is not finite"
	}
	observed, bound := apart(p.observed, p.bound)
	return fmt.Sprintf("%s = %s against %s", c.quantity, observed, bound)
}

// apart writes two numbers with three digits, or as many as tell them apart.
func apart(x, y float64) (a, b string) {
	for digits := 3; ; digits++ {
		if a, b = fmt.Sprintf("%.*g", digits, x), fmt.Sprintf("%.*g", digits, y); a != b || near(x, y) || digits == 17 {
			return a, b
		}
	}
}

// curveOf leaves out what lies at the rounding floor, where neither side means anything.
func curveOf(c claim) Curve {
	curve := Curve{Quantity: c.quantity, Stepwise: c.stepwise}
	for _, p := range c.points {
		if math.Abs(p.observed) <= p.slack {
			curve.Floored = true
			continue
		}
		curve.Iteration = append(curve.Iteration, p.k)
		curve.Observed, curve.Bound = append(curve.Observed, p.observed), append(curve.Bound, p.bound)
	}
	return curve
}
