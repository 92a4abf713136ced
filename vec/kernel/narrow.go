package kernel

// With a narrow dense matrix, dealing costs as much as a product. So the sparse rows are taken as they are,
// and the whole dense matrix is copied to rows that fill whole vectors.
const (
	// narrowBytes is the widest such row, as in the generator.
	narrowBytes = 128
	// A transposed product stores its sums for each pair, and gains only up to so many columns.
	narrowTransposed = 16
	// A band of rows goes abreast, and fetches for the rows that lie bandAhead further on.
	bandRows, bandAhead = 4, 8
)

// isNarrow reports whether a product with so many columns is best done here.
func (a Sparse[T]) isNarrow(cols int, transposed bool) bool {
	return distributes() && cols*sizeOf[T]() <= narrowBytes && (!transposed || cols <= narrowTransposed) && a.repaysPacking()
}

// room returns scratch space for so many rows, each with the whole vectors that cols need.
func (w *Workspace[T]) room(rows, cols int) Matrix[T] {
	stride := ceilDiv(cols, lanes[T]()) * lanes[T]()
	if len(w.narrow) < rows*stride {
		w.narrow = New[T](rows * stride)
	}
	return Matrix[T]{w.narrow, rows, stride, stride}
}

// abreast sets c = base + a b with several rows of c in registers, since the sums of one would wait for each other.
func (w *Workspace[T]) abreast(c, base Matrix[T], a Sparse[T], b Matrix[T]) {
	if room := w.room(b.Rows, b.Cols); b.Cols != room.Cols || b.Stride != room.Stride || !b.corner().loadsWell(b.Cols) {
		pack(room.Data, b.corner(), b.Rows, b.Cols)
		b = room.Columns(0, b.Cols)
	}
	var spare [bandAhead]Span
	w.cursors = append(append(w.cursors[:0], a.Rows...), spare[:]...)
	base, banded := w.orZeros(base, c), c.Rows/bandRows*bandRows
	if banded > 0 {
		simdAbreast(variantFor[T](), banded, c.Cols, start(c.Data), c.strideBytes(), start(base.Data), base.strideBytes(),
			start(a.Pairs), start(w.cursors), start(b.Data))
		sparseStrip(c.Slice(0, banded), c, a.Pairs, w.cursors, 0, b) // the rest of each row
	}
	if banded < c.Rows {
		sparseStrip(c.Slice(banded, c.Rows), base.Slice(banded, c.Rows), a.Pairs, w.cursors[banded:], 0, b)
	}
}

// scatterAside sets the rows from ≤ k < to of c = aᵀ b, or adds to them. In c itself, each load would wait
// for the store to the row before, whose vector overlaps it.
func (w *Workspace[T]) scatterAside(c Matrix[T], add bool, a Sparse[T], b Matrix[T], from, to int) {
	room := w.room(c.Rows+b.Rows, c.Cols)
	sums, terms := room.Slice(0, c.Rows), room.Slice(c.Rows, room.Rows)
	c, mine := c.Slice(from, to), sums.Slice(from, to)
	if pack(terms.Data, b.corner(), b.Rows, b.Cols); add {
		pack(mine.Data, c.corner(), c.Rows, c.Cols)
	} else {
		mine.clear()
	}
	scatter(sums, w.within(a, from, to), terms)
	unpack(c, mine)
}

// unpack copies packed rows into c. Where those of c touch, whole vectors may spill into the ones to come.
func unpack[T Float](c, packed Matrix[T]) {
	spilling := 0
	if c.Stride == c.Cols {
		spilling = max(0, c.Rows+1-ceilDiv(packed.Cols, c.Cols))
	}
	if spilling > 0 {
		simdPack(variantFor[T](), spilling, packed.Cols, start(c.Data), c.strideBytes(), start(packed.Data), packed.strideBytes())
	}
	for i := spilling; i < c.Rows; i++ {
		copy(c.Row(i), packed.Row(i))
	}
}
