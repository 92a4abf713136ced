package plots

import (
	"bytes"
	"slices"

	"example.com/optbench/results"
)

// crowd is the most curves that one panel shows, and facetSize the most where there are several panels.
const (
	crowd     = 10
	facetSize = looks
)

// facets splits too many cells into runs that each get a panel. A grid's settings stay together, and a
// large grid is cut where its outer key changes.
func facets(cells []*results.Cell) [][]*results.Cell {
	if len(cells) <= crowd {
		return [][]*results.Cell{cells}
	}
	var groups [][]*results.Cell
	for len(cells) > 0 {
		family := leading(cells, func(c *results.Cell) bool { return c.Optimizer.Name == cells[0].Optimizer.Name })
		for part := range slices.Chunk(family, partSize(family)) {
			if last := len(groups) - 1; last >= 0 && len(groups[last])+len(part) <= facetSize {
				groups[last] = slices.Concat(groups[last], part)
			} else {
				groups = append(groups, part)
			}
		}
		cells = cells[len(family):]
	}
	return groups
}

func leading(cells []*results.Cell, test func(*results.Cell) bool) []*results.Cell {
	n := 0
	for n < len(cells) && test(cells[n]) {
		n++
	}
	return cells[:n]
}

func partSize(family []*results.Cell) int {
	if len(family) <= facetSize {
		return len(family)
	}
	changes := func(c *results.Cell, key string) bool {
		return !bytes.Equal(c.Optimizer.Grid[key], family[0].Optimizer.Grid[key])
	}
	inner := len(leading(family, func(c *results.Cell) bool {
		for key := range c.Optimizer.Grid {
			if changes(c, key) && !changes(family[1], key) {
				return false
			}
		}
		return true
	}))
	parts := (inner + facetSize - 1) / facetSize
	return (inner + parts - 1) / parts
}
