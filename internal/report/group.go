package report

import (
	"fmt"
	"strings"

	"example.com/optbench/results"
)

// groupBy gathers the items that share a key, in the order of their first appearance.
func groupBy[T any, K comparable](items []T, key func(T) K) [][]T {
	var groups [][]T
	index := map[K]int{}
	for _, item := range items {
		k := key(item)
		if _, ok := index[k]; !ok {
			index[k], groups = len(groups), append(groups, nil)
		}
		groups[index[k]] = append(groups[index[k]], item)
	}
	return groups
}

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
