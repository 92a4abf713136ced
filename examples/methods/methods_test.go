package methods

import (
	"testing"

	"example.com/optbench/conformance"
)

func TestLion(t *testing.T)  { conformance.Optimizer(t, "lion", "lr = 0.003") }
func TestBooth(t *testing.T) { conformance.Problem(t, "booth", "") }
