package kernel

// SparseTransposedProduct sets the rows from ≤ k < to of c = aᵀ b, or adds to them, and leaves the
// others alone. The range may not split a pair, and no dimension may be 0. Goroutines may share a.
func (w *Workspace[T]) SparseTransposedProduct(c Matrix[T], add bool, a *Batch[T], b Matrix[T], from, to int) {
	c.mustBe(a.rows.Cols, b.Cols)
	b.mustBe(a.Rows(), c.Cols)
	switch {
	case len(a.groups) > 0:
		for i := range a.groups {
			w.collect(c.Slice(from, to), add || i > 0, &a.groups[i], b, from)
		}
	case a.rows.isNarrow(c.Cols, true):
		w.scatterAside(c, add, a.rows, b, from, to)
	default: // most rows of c get one term or none
		if !add {
			c.Slice(from, to).clear()
		}
		scatter(c, w.within(a.rows, from, to), b)
	}
}

// collect sets c = aᵀ b, or adds to it, for a group of a's rows and its columns from first on.
func (w *Workspace[T]) collect(c Matrix[T], add bool, a *group[T], b Matrix[T], first int) {
	width, adding := a.stripWidth(c.Cols), 0
	if add {
		adding = 1
	}
	for j := 0; j < c.Cols; j += width {
		c, b := c.strip(j, width), w.packed(b.Slice(a.from, a.to).strip(j, width))
		simdCollect(variantFor[T](), c.Rows, c.Cols, adding, start(c.Data), c.strideBytes(),
			start(a.pairs), start(a.lists[first/2:]), start(b.Data), b.strideBytes())
	}
}

// within returns a without the pairs outside the columns from ≤ k < to. It borrows the cursors.
func (w *Workspace[T]) within(a Sparse[T], from, to int) Sparse[T] {
	if to-from == a.Cols {
		return a
	}
	if level != portable {
		a.prefetch() // another core may have read them last
	}
	w.cursors = append(w.cursors[:0], a.Rows...)
	for i := range a.Rows {
		// Scanning beats bisection here: it is predictable, and fetches pairs that are needed next.
		row, span := a.Row(i), &w.cursors[i]
		first, end := 0, len(row)
		if to < a.Cols {
			for end = 0; end < len(row) && int(row[end].Index) < to; {
				end++
			}
		}
		if from > 0 {
			for first = end; first > 0 && int(row[first-1].Index) >= from; {
				first--
			}
		}
		*span = Span{span.From + uint32(first), span.From + uint32(end)}
	}
	return Sparse[T]{a.Pairs, w.cursors, a.Cols}
}

// scatter sets c += aᵀ b.
func scatter[T Float](c Matrix[T], a Sparse[T], b Matrix[T]) {
	if level == portable {
		for i := range a.Rows {
			for _, pair := range a.Row(i) {
				for half, v := range pair.upTo(c.Rows - 1) {
					addMultiple(c.Row(int(pair.Index)+half), v, b.Row(i))
				}
			}
		}
		return
	}
	width := stripWidth[T](c.Cols, sparseVectors())
	for j := 0; j < c.Cols; j += width {
		c, b := c.strip(j, width), b.strip(j, width)
		simdScatter(variantFor[T](), b.Rows, b.Cols, start(c.Data), c.strideBytes(), c.Rows-1,
			start(a.Pairs), start(a.Rows), start(b.Data), b.strideBytes())
	}
}
