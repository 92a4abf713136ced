package refute

import (
	"math"
	"strings"
	"testing"

	"example.com/optbench/analysis/theory"
)

func TestNoCellOfTheCSVIsAFormula(t *testing.T) {
	f := Finding{Theorem: &theory.Theorem{Name: "=mine"}, Verdict: Refuted, Ratio: math.Inf(1), Iteration: 3}
	f.Method.Label.Text = "+momentum"
	var out strings.Builder
	if err := WriteCSV(&out, []Finding{f}); err != nil || !strings.HasSuffix(out.String(), "\n'=mine,'+momentum,Inf,3\n") {
		t.Errorf("%q, %v", out.String(), err)
	}
}
