package methods

import (
	"testing"

	"example.com/optbench/conformance"
)

// A batch's gradient never shows that the whole objective is at rest.
func TestOnline(t *testing.T) {
	conformance.Optimizer(t, "online", "batch = 100", conformance.AtMinimizer)
}
