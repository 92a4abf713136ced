package plots

import (
	"bytes"
	"slices"

	"github.com/samber/lo"

	"example.com/optbench/results"
)

// The most curves in a panel that stands alone, and in each of several.
const (
	mostInOnePanel = paletteSize
	mostInAFacet   = 8
)

// facets splits cells that are too many for one panel into groups. A grid's settings stay together, and a
// large grid is cut where its outer key changes.
func facets(cells []*results.Cell) [][]*results.Cell {
	if len(cells) <= mostInOnePanel {
		return [][]*results.Cell{cells}
	}
	var groups [][]*results.Cell
	for len(cells) > 0 {
		family := lo.TakeWhile(cells, func(c *results.Cell) bool { return c.Optimizer.Name == cells[0].Optimizer.Name })
		for part := range slices.Chunk(family, partSize(family)) {
			if last := len(groups) - 1; last >= 0 && len(groups[last])+len(part) <= mostInAFacet {
				groups[last] = slices.Concat(groups[last], part)
			} else {
				groups = append(groups, part)
			}
		}
		cells = cells[len(family):]
	}
	return groups
}

// partSize returns how many of a grid's settings share a panel: the values of its inner key, or an even
// share of them if they are too many.
func partSize(family []*results.Cell) int {
	if len(family) <= mostInAFacet {
		return len(family)
	}
	changes := func(c *results.Cell, key string) bool {
		return !bytes.Equal(c.Optimizer.Grid[key], family[0].Optimizer.Grid[key])
	}
	inner := len(lo.TakeWhile(family, func(c *results.Cell) bool {
		for key := range c.Optimizer.Grid {
			if changes(c, key) && !changes(family[1], key) {
				return false
			}
		}
		return true
	}))
	parts := (inner + mostInAFacet - 1) / mostInAFacet
	return (inner + parts - 1) / parts
}
