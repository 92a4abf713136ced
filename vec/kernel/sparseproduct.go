package kernel

// SparseProduct sets c = base + a b. No dimension may be 0.
func (w *Workspace[T]) SparseProduct(c, base Matrix[T], a *Batch[T], b Matrix[T]) {
	checkResult(c, base, a.Rows(), b.Cols)
	b.mustBe(a.rows.Cols, c.Cols)
	switch {
	case len(a.groups) > 0 && distributes():
		for i := range a.groups {
			w.distribute(c, base, &a.groups[i], b)
		}
	case a.rows.isNarrow(c.Cols, false):
		w.abreast(c, base, a.rows, b)
	default:
		w.rowByRow(c, base, a.rows, b)
	}
}

// distribute sets a group's rows of c = base + a b. Their sums stay in the panel, while b passes by once.
func (w *Workspace[T]) distribute(c, base Matrix[T], a *group[T], b Matrix[T]) {
	width := a.stripWidth(c.Cols)
	for j := 0; j < c.Cols; j += width {
		c, b := c.strip(j, width), b.strip(j, width)
		base := w.orZeros(base.strip(j, width), c).Slice(a.from, a.to)
		c = c.Slice(a.from, a.to)
		simdDistribute(variantFor[T](), c.Rows, c.Cols, b.Rows, start(c.Data), c.strideBytes(), start(base.Data), base.strideBytes(),
			start(a.pairs), start(a.lists), start(b.Data), b.strideBytes(), start(w.panel))
	}
}

// rowByRow sets c = base + a b with one row of c in registers at a time.
func (w *Workspace[T]) rowByRow(c, base Matrix[T], a Sparse[T], b Matrix[T]) {
	width := stripWidth[T](c.Cols, sparseVectors())
	// Panels pay if their rows are used again, and if each visit to a row of c has work to do.
	panels := ceilDiv(b.Rows, panelRows[T](width)&^1)
	reused := a.repaysPacking() && a.countPairs() >= panels*c.Rows
	depth := b.Rows
	if reused {
		depth = 2 * ceilDiv(b.Rows, 2*panels)
	}
	for j := 0; j < c.Cols; j += width {
		c, b := c.strip(j, width), b.strip(j, width)
		base := w.orZeros(base.strip(j, width), c)
		w.cursors = append(append(w.cursors[:0], a.Rows...), Span{}) // the assembly reads one ahead
		for k := 0; k < b.Rows; k += depth {
			panel := b.Slice(k, min(k+depth, b.Rows))
			if reused {
				panel = w.packed(panel)
			}
			sparseStrip(c, base, a.Pairs, w.cursors, k, panel)
			base = c
		}
	}
}

// sparseStrip uses the pairs that b, which starts at row first, has rows for, and moves the cursors
// past them.
func sparseStrip[T Float](c, base Matrix[T], pairs []Pair[T], cursors []Span, first int, b Matrix[T]) {
	last := first + b.Rows - 1
	if level != portable {
		simdSparse(variantFor[T](), c.Rows, c.Cols, start(c.Data), c.strideBytes(), start(base.Data), base.strideBytes(),
			start(pairs), start(cursors), first, last, start(b.Data), b.strideBytes())
		return
	}
	for i := range c.Rows {
		row, cursor := c.Row(i), &cursors[i]
		copy(row, base.Row(i))
		for ; cursor.From < cursor.To && int(pairs[cursor.From].Index) <= last; cursor.From++ {
			pair := &pairs[cursor.From]
			for half, v := range pair.upTo(last) {
				addMultiple(row, v, b.Row(int(pair.Index)+half-first))
			}
		}
	}
}
