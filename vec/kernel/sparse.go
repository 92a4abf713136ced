package kernel

// A Pair holds the elements Index and Index+1 of a sparse row. Index is even.
//
// Nonzeros tend to lie side by side, above all in images. There pairs nearly halve the bookkeeping,
// and let two rows of a transposed product share their loads, which otherwise limit its speed.
type Pair[T Float] struct {
	Index  int32
	Values [2]T
}

// A Span locates a row's pairs.
type Span struct{ From, To uint32 }

// Sparse is a matrix of sparse rows. Copies with other Rows select rows without moving any pair.
// The assembly trusts that each span lies within Pairs, with indices that ascend below Cols.
type Sparse[T Float] struct {
	Pairs []Pair[T]
	Rows  []Span
	Cols  int
}

// Row returns the pairs of row i.
func (a Sparse[T]) Row(i int) []Pair[T] { return a.Pairs[a.Rows[i].From:a.Rows[i].To] }

// Slice returns the rows from ≤ i < to.
func (a Sparse[T]) Slice(from, to int) Sparse[T] { return Sparse[T]{a.Pairs, a.Rows[from:to], a.Cols} }

func (a Sparse[T]) countPairs() int {
	n := 0
	for _, span := range a.Rows {
		n += int(span.To - span.From)
	}
	return n
}

// repaysPacking reports whether a product reads the rows of its dense matrix often enough to copy them.
func (a Sparse[T]) repaysPacking() bool { return 2*a.countPairs() >= packUses*a.Cols }

// prefetch asks for the start of every row.
func (a Sparse[T]) prefetch() {
	simdPrefetch(variantFor[T](), len(a.Rows), start(a.Pairs), start(a.Rows))
}

// upTo returns the pair's values, without the one that lies beyond an odd number of columns.
func (p *Pair[T]) upTo(last int) []T { return p.Values[:min(2, last+1-int(p.Index))] }
