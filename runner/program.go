package runner

import (
	"fmt"

	"example.com/optbench/external"
	"example.com/optbench/results"
	"example.com/optbench/suites"
)

// programChecksum is empty unless the optimizer is an external program.
func programChecksum(optimizer results.Spec) (string, error) {
	if optimizer.Kind != external.Kind {
		return "", nil
	}
	return external.Checksum(optimizer.Text("program"))
}

// identifyPrograms puts each external program's checksum into the suite's trials, and so refuses a
// suite whose program is not given.
func identifyPrograms(suite *suites.Suite) (err error) {
	checksums := map[[2]string]string{}
	for _, cell := range suite.Cells {
		optimizer := cell.Trial.Optimizer
		key := [2]string{optimizer.Kind, optimizer.Text("program")}
		if checksums[key] == "" {
			if checksums[key], err = programChecksum(optimizer); err != nil {
				return fmt.Errorf("%s: %w", cell.Optimizer.Text, err)
			}
		}
		if cell.Trial.Program = checksums[key]; cell.Search != nil {
			cell.Search.Trial.Program = checksums[key]
		}
	}
	return nil
}
