package report

import (
	"fmt"
	"strings"

	"example.com/optbench/results"
)

// list joins as many parts as a sentence can bear.
func list(parts []string, separator string) string {
	const most = 8
	if len(parts) <= most {
		return strings.Join(parts, separator)
	}
	return fmt.Sprintf("%s and %d more", strings.Join(parts[:most], separator), len(parts)-most)
}

func names(cells []*results.Cell) string {
	labels := make([]string, len(cells))
	for i, cell := range cells {
		labels[i] = cell.Optimizer.Text
	}
	return list(labels, ", ")
}
