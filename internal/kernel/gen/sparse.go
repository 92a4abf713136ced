package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// sparseVectors is the width of a sparse strip: enough chains to keep two multipliers busy.
const sparseVectors = 8

// An entry is a 32-bit index and a value, each in the space of one element.
// A span is two 32-bit positions in the entries.
const spanBytes = 8

// entryAt is the address of an entry whose position is held as by loadSpan.
func entryAt(entries, position reg.Register) Mem {
	return Mem{Base: entries, Index: position, Scale: 8}
}

// loadSpan reads the ends of a span, in units of 8 bytes.
func (t target) loadSpan(span Mem) (from, to reg.GPVirtual) {
	from, to = GP64(), GP64()
	MOVL(span, from.As32())
	MOVL(span.Offset(4), to.As32())
	if t.size == 8 {
		ADDQ(from, from)
		ADDQ(to, to)
	}
	return from, to
}

// sparse emits c = base + a b over the entries of each span whose index is below limit, and moves
// the span past them. Row 0 of b belongs to the index first. There is at least one row.
func sparse() {
	const parameters = "rows, cols int, c *byte, cStride int, base *byte, baseStride int, " +
		"entries, spans *byte, first, limit int, b *byte, bStride int"
	routine("simdSparse", parameters, "", func(t target) {
		t.byColumns(sparseVectors, t.sparseRows)
	})
}

func (t target) sparseRows(vectors int) {
	rows, c, base := argument("rows"), argument("c"), argument("base")
	entries, spans, limit := argument("entries"), argument("spans"), argument("limit")
	b, stride, skipped := argument("b"), argument("bStride"), argument("first")
	IMULQ(stride, skipped)
	SUBQ(skipped, b)
	factor, last := t.vector(vectors), t.vector(vectors+1)
	row, work, entry, paused, finished, next := newLabel("row"), newLabel("work"), newLabel("entry"),
		newLabel("paused"), newLabel("finished"), newLabel("next")

	place(row)
	position, end := t.loadSpan(Mem{Base: spans})
	at := entryAt(entries, position)
	CMPQ(position, end)
	JNE(work)
	CMPQ(base, c)
	JEQ(next)
	place(work)
	t.loadRow(base, 0, vectors)
	CMPQ(position, end)
	JEQ(finished)

	place(entry)
	p := GP64()
	MOVL(at, p.As32())
	CMPQ(p, limit)
	JGE(paused)
	IMULQ(stride, p)
	ADDQ(b, p)
	t.broadcast(at.Offset(t.size), factor)
	for j := range vectors - 1 {
		t.multiplyAdd(Mem{Base: p, Disp: j * t.width}, factor, t.vector(j))
	}
	t.load(Mem{Base: p, Disp: (vectors - 1) * t.width}, last, true)
	t.multiplyAdd(last, factor, t.vector(vectors-1))
	ADDQ(U8(t.size/4), position)
	CMPQ(position, end)
	JNE(entry)
	JMP(finished)

	place(paused) // the next call goes on from here
	for line := 1; line <= t.size; line++ {
		PREFETCHT1(at.Offset(64 * line))
	}
	place(finished)
	t.storeRow(c, 0, vectors)
	if t.size == 8 {
		SHRQ(U8(1), position)
	}
	MOVL(position.As32(), Mem{Base: spans})

	place(next)
	advance(c, "cStride")
	advance(base, "baseStride")
	ADDQ(U8(spanBytes), spans)
	DECQ(rows)
	JNE(row)
}

// scatter emits c += aᵀ b, adding each row of b to the rows of c that its entries name.
// There is at least one row.
func scatter() {
	const parameters = "rows, cols int, c *byte, cStride int, entries, spans *byte, b *byte, bStride int"
	routine("simdScatter", parameters, "", func(t target) {
		t.byColumns(sparseVectors, t.scatterRows)
	})
}

func (t target) scatterRows(vectors int) {
	rows, c, stride := argument("rows"), argument("c"), argument("cStride")
	entries, spans, b := argument("entries"), argument("spans"), argument("b")
	factor, sum := t.vector(vectors), t.vector(vectors+1)
	row, entry, next := newLabel("row"), newLabel("entry"), newLabel("next")

	place(row)
	position, end := t.loadSpan(Mem{Base: spans})
	at := entryAt(entries, position)
	t.loadRow(b, 0, vectors)
	place(entry)
	CMPQ(position, end)
	JEQ(next)
	p := GP64()
	MOVL(at, p.As32())
	IMULQ(stride, p)
	ADDQ(c, p)
	t.broadcast(at.Offset(t.size), factor)
	for j := range vectors {
		part := Mem{Base: p, Disp: j * t.width}
		t.load(part, sum, j == vectors-1)
		t.multiplyAdd(t.vector(j), factor, sum)
		t.store(sum, part, j == vectors-1)
	}
	ADDQ(U8(t.size/4), position)
	JMP(entry)

	place(next)
	advance(b, "bStride")
	ADDQ(U8(spanBytes), spans)
	DECQ(rows)
	JNE(row)
}

// prefetch emits a request for the first lines of each span, of which there is at least one.
func prefetch() {
	routine("simdPrefetch", "rows int, entries, spans *byte", "", func(t target) {
		rows, entries, spans, row := argument("rows"), argument("entries"), argument("spans"), newLabel("row")
		place(row)
		position, _ := t.loadSpan(Mem{Base: spans})
		for line := range 3 {
			PREFETCHT1(entryAt(entries, position).Offset(64 * line))
		}
		ADDQ(U8(spanBytes), spans)
		DECQ(rows)
		JNE(row)
	})
}
