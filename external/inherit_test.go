package external_test

import (
	"encoding/json"
	"testing"

	"example.com/optbench/suites"
)

func TestAnInheritedFloatReachesAProgramAsAFloat(t *testing.T) {
	cells := must(suites.Parse("t.toml", []byte(`budget.iterations = 1
problem = [{kind = "quadratic"}]
optimizer = [
  {kind = "sgd", tune = {lr = [1.0], batch = [8], warmup = [5]}},
  {kind = "external", program = "mine", tuned_from = "sgd"},
  {kind = "adam", tuned_from = "sgd"},
]`))).Cells
	for i, want := range []string{`{"batch":8,"lr":1.0,"warmup":5}`, `{"batch":8,"lr":1,"warmup":5}`} {
		cell := cells[1+i]
		if got, _ := json.Marshal(cell.Inherited(cells[0].Search.Candidates[0])); string(got) != want {
			t.Errorf("%s inherits %s, want %s", cell.Optimizer.Text, got, want)
		}
	}
}
