package kernel

import (
	"slices"
	"sort"
)

// An Entry is a nonzero of a sparse row.
type Entry[T Float] struct {
	Index int32
	Value T
}

// A Span locates a row's entries.
type Span struct{ From, To uint32 }

// Sparse is a matrix of sparse rows. Copies with other Rows select rows without moving entries.
// The assembly trusts that each span lies within Entries, with indices that ascend below Cols.
type Sparse[T Float] struct {
	Entries []Entry[T]
	Rows    []Span
	Cols    int
}

// NewSparse returns empty rows, and room for so many entries.
func NewSparse[T Float](rows, cols, nonzeros int) Sparse[T] {
	return Sparse[T]{make([]Entry[T], nonzeros), make([]Span, rows), cols}
}

// Row returns the entries of row i.
func (a Sparse[T]) Row(i int) []Entry[T] { return a.Entries[a.Rows[i].From:a.Rows[i].To] }

// Slice returns the rows from ≤ i < to.
func (a Sparse[T]) Slice(from, to int) Sparse[T] {
	return Sparse[T]{a.Entries, a.Rows[from:to], a.Cols}
}

func (a Sparse[T]) nonzeros() int {
	n := 0
	for _, span := range a.Rows {
		n += int(span.To - span.From)
	}
	return n
}

// SparseProduct sets c = base + a b. No dimension may be 0.
func (w *Workspace[T]) SparseProduct(c, base Matrix[T], a Sparse[T], b Matrix[T]) {
	checkResult(c, base, len(a.Rows), b.Cols)
	b.mustBe(a.Cols, c.Cols)
	if level != portable {
		simdPrefetch(variantFor[T](), len(a.Rows), start(a.Entries), start(a.Rows))
	}
	w.sparse(c, base, a, b)
}

func (w *Workspace[T]) sparse(c, base Matrix[T], a Sparse[T], b Matrix[T]) {
	width, nonzeros := stripWidth[T](c.Cols, sparseVectors), a.nonzeros()
	// Panels pay if their rows are used again, and if each visit to a row of c has work to do.
	panels := ceilDiv(b.Rows, panelRows[T](width))
	reused := nonzeros >= packUses*b.Rows && nonzeros >= 2*panels*c.Rows
	depth := b.Rows
	if reused {
		depth = ceilDiv(b.Rows, panels)
	}
	for j := 0; j < c.Cols; j += width {
		c, b := c.strip(j, width), b.strip(j, width)
		base := w.orZeros(base.strip(j, width), c)
		w.cursors = append(w.cursors[:0], a.Rows...)
		for k := 0; k < b.Rows; k += depth {
			panel := b.Slice(k, min(k+depth, b.Rows))
			if reused {
				panel = w.packed(panel)
			}
			sparseStrip(c, base, a.Entries, w.cursors, k, panel)
			base = c
		}
	}
}

// sparseStrip uses the entries that b, which starts at row first, has rows for, and moves the
// cursors past them.
func sparseStrip[T Float](c, base Matrix[T], entries []Entry[T], cursors []Span, first int, b Matrix[T]) {
	limit := first + b.Rows
	if level != portable {
		simdSparse(variantFor[T](), c.Rows, c.Cols, start(c.Data), c.strideBytes(), start(base.Data), base.strideBytes(),
			start(entries), start(cursors), first, limit, start(b.Data), b.strideBytes())
		return
	}
	for i := range cursors {
		row, cursor := c.Row(i), &cursors[i]
		copy(row, base.Row(i))
		for ; cursor.From < cursor.To && int(entries[cursor.From].Index) < limit; cursor.From++ {
			e := entries[cursor.From]
			addMultiple(row, e.Value, b.Row(int(e.Index)-first))
		}
	}
}

// SparseTransposedProduct sets the rows from ≤ k < to of c = aᵀ b, or adds to them, and leaves the
// others alone. No dimension may be 0.
func (w *Workspace[T]) SparseTransposedProduct(c Matrix[T], add bool, a Sparse[T], b Matrix[T], from, to int) {
	c.mustBe(a.Cols, b.Cols)
	b.mustBe(len(a.Rows), c.Cols)
	const mostRows = 128 // bounds the space for a's columns
	height := ceilDiv(b.Rows, ceilDiv(b.Rows, min(mostRows, panelRows[T](stripWidth[T](c.Cols, sparseVectors)))))
	mine := c.Slice(from, to)
	for i := 0; i < b.Rows; i += height {
		end := min(i+height, b.Rows)
		a, b := w.within(a.Slice(i, end), from, to), b.Slice(i, end)
		var base Matrix[T]
		if add {
			base = mine
		}
		if a.nonzeros() >= 2*mine.Rows {
			w.sparse(mine, base, w.transposed(a, from, to), b)
		} else { // most rows of c get one term or none
			if !add {
				mine.clear()
			}
			scatter(c, a, b)
		}
		add = true
	}
}

// within returns a without the entries outside the columns from ≤ k < to. It borrows the cursors.
func (w *Workspace[T]) within(a Sparse[T], from, to int) Sparse[T] {
	w.cursors = append(w.cursors[:0], a.Rows...)
	for i, span := range a.Rows {
		row := a.Row(i)
		position := func(k int) uint32 {
			return span.From + uint32(sort.Search(len(row), func(j int) bool { return int(row[j].Index) >= k }))
		}
		if from > 0 {
			w.cursors[i].From = position(from)
		}
		if to < a.Cols {
			w.cursors[i].To = position(to)
		}
	}
	return Sparse[T]{a.Entries, w.cursors, a.Cols}
}

// transposed returns the columns from ≤ k < to of a as rows. Each gets room for every row of a,
// which saves a pass to count them.
func (w *Workspace[T]) transposed(a Sparse[T], from, to int) Sparse[T] {
	room := len(a.Rows) | 1 // odd, to spread the columns over the cache's sets
	entries := slices.Grow(w.columns.Entries[:0], (to-from)*room)[:(to-from)*room]
	spans := slices.Grow(w.columns.Rows[:0], to-from)[:to-from]
	for k := range spans {
		spans[k] = Span{uint32(k * room), uint32(k * room)}
	}
	for i := range a.Rows {
		for _, e := range a.Row(i) {
			span := &spans[int(e.Index)-from]
			entries[span.To] = Entry[T]{int32(i), e.Value}
			span.To++
		}
	}
	w.columns = Sparse[T]{entries, spans, len(a.Rows)}
	return w.columns
}

// scatter sets c += aᵀ b.
func scatter[T Float](c Matrix[T], a Sparse[T], b Matrix[T]) {
	if level == portable {
		for i := range a.Rows {
			for _, e := range a.Row(i) {
				addMultiple(c.Row(int(e.Index)), e.Value, b.Row(i))
			}
		}
		return
	}
	width := stripWidth[T](c.Cols, sparseVectors)
	for j := 0; j < c.Cols; j += width {
		c, b := c.strip(j, width), b.strip(j, width)
		simdScatter(variantFor[T](), b.Rows, b.Cols, start(c.Data), c.strideBytes(),
			start(a.Entries), start(a.Rows), start(b.Data), b.strideBytes())
	}
}
