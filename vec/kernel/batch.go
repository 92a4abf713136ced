package kernel

import "slices"

// A Batch is a few sparse rows, as an operand of products.
//
// If most columns are in use, and the products are not narrow, it also holds them by columns.
// A product can then keep two rows of the larger dense matrix in registers, and passes over that matrix once.
type Batch[T Float] struct {
	rows   Sparse[T]
	groups []group[T] // none if the rows are not dealt
}

// A group is the rows from ≤ i < to of a batch. It has a list for each two columns, in which a pair's index is its row.
type group[T Float] struct {
	from, to int
	pairs    []Pair[T]
	lists    []Span
}

const (
	// leastVectors in a strip give a dealt product enough chains to keep the multipliers busy.
	leastVectors = 4
	// dealAhead is the number of rows by which dealing fetches ahead, as in the generator.
	dealAhead = 4
)

// Set gives the batch these rows, and keeps no hold on rows.Rows. It readies them for products with so many
// columns, and for transposed ones if asked. Other products give the same results, but may be slow.
func (a *Batch[T]) Set(rows Sparse[T], cols int, transposed bool) {
	var spare [dealAhead]Span
	rows.Rows = append(append(a.rows.Rows[:0], rows.Rows...), spare[:]...)[:len(rows.Rows)]
	if a.rows, a.groups = rows, a.groups[:0]; a.Rows() == 0 || level == portable {
		return
	}
	if rows.prefetch(); (transposed || distributes()) && !rows.isNarrow(cols, transposed) {
		a.deal(ceilDiv(cols, lanes[T]()))
	}
}

// deal sorts the rows by columns, if they have as many pairs as lists. A row of the result fills so many vectors.
func (a *Batch[T]) deal(vectors int) {
	if vectors > widths[level].dealt { // then tall groups pay, since each passes over the whole dense matrix
		vectors = leastVectors
	}
	const mostRows = 128 // bounds the space for the lists
	height := evenPart(a.Rows(), min(mostRows, panelRows[T](vectors*lanes[T]())))
	if groups := ceilDiv(a.Rows(), height); a.rows.countPairs() >= groups*ceilDiv(a.rows.Cols, 2) {
		a.groups = slices.Grow(a.groups[:0], groups)[:groups]
	}
	for i := range a.groups {
		a.groups[i].deal(a.rows, i*height, min((i+1)*height, a.Rows()))
	}
}

// Rows is the number of rows.
func (a *Batch[T]) Rows() int { return len(a.rows.Rows) }

// deal gives every list room for all rows, which saves a pass to count them.
func (g *group[T]) deal(a Sparse[T], from, to int) {
	count, room := ceilDiv(a.Cols, 2), (to-from)|1 // odd, to spread the lists over the cache's sets
	pairs := slices.Grow(g.pairs[:0], count*room)[:count*room]
	lists := slices.Grow(g.lists[:0], count+1)[:count+1] // the assembly reads one ahead
	for k := range lists {
		lists[k] = Span{uint32(k * room), uint32(k * room)}
	}
	simdDeal(variantFor[T](), to-from, start(a.Pairs), start(a.Rows[from:]), start(pairs), start(lists))
	*g = group[T]{from, to, pairs, lists}
}

// stripWidth is that at which the group's rows of a dense matrix stay in the first-level cache.
func (g *group[T]) stripWidth(cols int) int {
	return stripWidth[T](cols, min(widths[level].dealt, panelRows[T](lanes[T]())/(g.to-g.from)))
}
