package theory

import (
	"cmp"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"github.com/samber/lo"
	"golang.org/x/sync/errgroup"

	"example.com/optbench/internal/formula"
	"example.com/optbench/internal/params"
	"example.com/optbench/results"
)

// A Theorem bounds the progress of some methods.
type Theorem struct {
	Name      string // its code, for expect
	Title     string // a few words, for a legend
	Form      string // the bound alone, for a legend
	Statement string // in plain words

	// Claim is nil for a bundled theorem.
	Claim *results.Claim

	methods []results.Family
	// The hypotheses are tested first, then what the theorem assumes, and last what is provided.
	hypotheses, provided hypothesis
	// assume and bounds are written as in a [[claim]]. A theorem that no formula can state has tests instead.
	assume, bounds []string
	tests          func(*run) []inequality
	// inMean marks a bound on an expectation, which only several seeds together can refute.
	inMean bool
	// lower marks a bound from below. The bundled ones are tried only on the problems built for them.
	lower    bool
	strength float64 // see Stronger; 0 means 1

	// These hold assume and bounds once they are read.
	words      []string
	conditions []results.Condition
	stated     []formula.Comparison
	names      []string
}

var theorems = declare(slices.Concat(descentTheorems, stochasticTheorems, heavyBallTheorems, nesterovTheorems, lowerBounds, newtonTheorems, proximalTheorems))

// Theorems lists the bundled theorems.
func Theorems() []*Theorem { return lo.ToSlicePtr(theorems) }

// Names lists the codes of the bundled theorems.
func Names() []string { return lo.Map(Theorems(), func(t *Theorem, _ int) string { return t.Name }) }

// Lookup finds a bundled theorem by its code, in any letter case.
func Lookup(name string) (*Theorem, error) {
	if i := slices.IndexFunc(theorems, func(t Theorem) bool { return t.isNamed(name) }); i >= 0 {
		return &theorems[i], nil
	}
	return nil, params.Unknown("theorem", name, Names())
}

// CheckName refuses a name that neither a bundled theorem nor one of the claims has, in any letter case.
func CheckName(name string, claims ...results.Claim) error {
	named := func(c results.Claim) bool { return c.IsNamed(name) }
	if slices.ContainsFunc(claims, named) || slices.ContainsFunc(theorems, func(t Theorem) bool { return t.isNamed(name) }) {
		return nil
	}
	return params.Unknown("theorem", name, append(lo.Map(claims, func(c results.Claim, _ int) string { return c.Name }), Names()...))
}

func (t *Theorem) isNamed(name string) bool { return strings.EqualFold(t.Name, name) }

// InExpectation reports whether the bound is on a mean over seeds.
func (t *Theorem) InExpectation() bool { return t.inMean }

// Lower reports whether the bound is from below.
func (t *Theorem) Lower() bool { return t.lower }

func (t *Theorem) onChain() bool { return t.lower && t.Claim == nil }

// Covers reports whether the theorem is about an optimizer of this label and family.
func (t *Theorem) Covers(optimizer results.Label, family results.Family) bool {
	if t.Claim != nil {
		return t.Claim.Covers(optimizer)
	}
	return slices.Contains(t.methods, family)
}

// Stronger returns the theorem with its bounds multiplied by a factor, to try how tight they are.
func (t *Theorem) Stronger(factor float64) *Theorem {
	stronger := *t
	stronger.strength = factor * cmp.Or(t.strength, 1)
	return &stronger
}

// A Verdict is the outcome of one check.
type Verdict string

// A bound on an expectation Holds unless the seeds refute it with the stated [Confidence].
const (
	Holds         Verdict = "holds"
	Violated      Verdict = "violated"
	NotApplicable Verdict = "not applicable"
)

// A Row is the verdict of one theorem on one cell, over all its seeds.
type Row struct {
	Cell    *results.Cell
	Theorem *Theorem
	Verdict Verdict
	// Detail names the first violation or the hypothesis that fails. It may qualify a bound that holds.
	Detail string
	// Iteration is that of the first violation.
	Iteration int
	// Expected says that the suite wants the theorem to apply and hold.
	Expected bool
	// Ratio is observed/bound where it is greatest, or least for a lower bound. It is NaN if every
	// point lies at the rounding floor.
	Ratio float64
	Rate  Rate
	// Curve comes from the first seed that violates the bound, or else from the first seed. For a bound on
	// an expectation it is the mean over seeds. Rate is fitted to this curve.
	Curve Curve
}

// A Curve holds a quantity and its bound at the recorded iterations, down to the rounding floor.
type Curve struct {
	Quantity                   string
	Iteration, Observed, Bound results.Column
	// Stepwise marks a bound that depends on the previous iterate, and so cannot be drawn in advance.
	Stepwise bool
	Floored  bool // some points lay at the rounding floor
	Lower    bool
	Mean     bool
	Seed     int // unless it is a Mean
}

// Failed reports a violation, or an expected theorem that did not apply to a finished cell.
func (r Row) Failed() bool {
	return r.Verdict == Violated || r.Unmet() && len(r.Cell.Records) == len(r.Cell.Trials)
}

// Unmet reports whether an expected theorem did not apply. Unlike [Row.Failed], it counts unfinished
// cells too.
func (r Row) Unmet() bool { return r.Expected && r.Verdict == NotApplicable }

// A Report holds the verdicts on a study, by cell and then by theorem.
type Report struct {
	Study *results.Study
	Rows  []Row
}

// Failed reports whether any row failed.
func (r Report) Failed() bool { return slices.ContainsFunc(r.Rows, Row.Failed) }

// ByCell groups the rows.
func (r Report) ByCell() map[*results.Cell][]Row {
	rows := map[*results.Cell][]Row{}
	for _, row := range r.Rows {
		rows[row.Cell] = append(rows[row.Cell], row)
	}
	return rows
}

// Check checks every cell, on all cores.
func Check(study *results.Study) Report {
	checker, rows := NewChecker(study), make([][]Row, len(study.Cells))
	var workers errgroup.Group
	workers.SetLimit(runtime.GOMAXPROCS(0))
	for i, cell := range study.Cells {
		workers.Go(func() error { rows[i] = checker.Check(cell); return nil })
	}
	_ = workers.Wait() // no check fails
	return Report{study, slices.Concat(rows...)}
}

// A Checker holds the bundled theorems and the claims of a study.
type Checker struct {
	theorems []*Theorem
	claims   []results.Claim
}

// NewChecker reads a study's claims. One that this build cannot read applies nowhere, and says why.
func NewChecker(study *results.Study) Checker {
	c := Checker{Theorems(), study.Claims}
	for _, claim := range study.Claims {
		theorem, err := FromClaim(claim)
		if err != nil {
			name := fmt.Sprintf("%.80q", claim.Name)
			theorem = &Theorem{Name: name[1 : len(name)-1], Claim: &claim, hypotheses: func(*run) string { return "the claim cannot be read: " + err.Error() }}
		}
		c.theorems = append(c.theorems, theorem)
	}
	return c
}

// Check tries the theorems about a cell's optimizer, and those that the suite expects.
func (c Checker) Check(cell *results.Cell) (rows []Row) {
	var runs []*run
	for _, theorem := range c.theorems {
		expected := slices.ContainsFunc(cell.Expect, theorem.isNamed)
		if !expected && !theorem.concerns(cell) {
			continue
		}
		for _, record := range cell.Records[len(runs):] {
			r := newRun(record)
			r.span = cell.Span
			runs = append(runs, r)
		}
		row := theorem.judge(runs, expected)
		row.Cell, row.Theorem, row.Expected = cell, theorem, expected
		rows = append(rows, row)
	}
	for _, name := range cell.Expect {
		if CheckName(name, c.claims...) != nil { // a suite run from Go may hold a misspelt name, which must not pass
			rows = append(rows, Row{Cell: cell, Theorem: &Theorem{Name: name}, Expected: true, Verdict: NotApplicable, Detail: "there is no such theorem"})
		}
	}
	return rows
}

func (t *Theorem) concerns(cell *results.Cell) bool {
	return slices.ContainsFunc(cell.Records, func(record *results.Record) bool {
		if t.onChain() {
			return record.Facts.Chain
		}
		return t.Covers(cell.Optimizer, record.Traits.Family)
	})
}
