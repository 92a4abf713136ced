package main

import (
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// collect emits c = aᵀ b, or c += aᵀ b if add is 1, from the spans that deal filled. Each gives two
// rows of c, which share their loads of b. A spare span must follow them.
func collect() {
	const parameters = "rows, cols, add int, c *byte, cStride int, pairs, spans *byte, b *byte, bStride int"
	routine("simdCollect", parameters, "", func(t target) { t.byColumns(t.dealtVectors(), t.collectRows) })
}

func (t target) collectRows(vectors int) {
	rows, c, spans, b, stride := argument("rows"), argument("c"), argument("spans"), argument("b"), argument("bStride")
	at, ahead, second, p := t.newCursor(), t.newCursor(), asm.GP64(), asm.GP64()
	factors, part := 2*vectors, t.vector(2*vectors+2)
	row, fresh, pair, finished, next := newLabel("row"), newLabel("fresh"), newLabel("pair"), newLabel("finished"), newLabel("next")

	ahead.open(argument("pairs"), Mem{Base: spans})
	place(row)
	at.set(ahead)
	ahead.open(argument("pairs"), Mem{Base: spans, Disp: spanBytes})
	ahead.prefetch(asm.PREFETCHT0, 0, 3)
	asm.MOVQ(c, second)
	advance(second, "cStride")
	asm.CMPQ(rows, U8(1))
	asm.CMOVQEQ(c, second) // a lone last row is stored over its partner
	asm.CMPQ(address(asm.Param("add")), U8(0))
	asm.JEQ(fresh)
	at.jump(asm.JEQ, next)
	t.loadRow(c, 0, vectors)
	t.loadRow(second, vectors, vectors)
	asm.JMP(pair)
	place(fresh)
	for j := range 2 * vectors {
		t.zero(t.vector(j))
	}
	at.jump(asm.JEQ, finished)

	place(pair)
	at.index(p)
	asm.IMULQ(stride, p)
	asm.ADDQ(b, p)
	for i := range 2 {
		t.loadFactor(at.value(i), t.vector(factors+i))
	}
	for j := range vectors {
		t.load(Mem{Base: p, Disp: j * t.width}, part, j == vectors-1)
		for i := range 2 {
			t.multiplyAdd(part, t.vector(factors+i), t.vector(i*vectors+j))
		}
	}
	at.step()
	at.jump(asm.JNE, pair)
	place(finished)
	t.storeRow(second, vectors, vectors)
	t.storeRow(c, 0, vectors)

	place(next)
	asm.MOVQ(second, c)
	advance(c, "cStride")
	asm.ADDQ(U8(spanBytes), spans)
	asm.SUBQ(U8(2), rows)
	asm.JGT(row)
}

// scatter emits c += aᵀ b, adding each row of b to the rows of c, up to last, that its pairs name.
func scatter() {
	const parameters = "rows, cols int, c *byte, cStride, last int, pairs, spans *byte, b *byte, bStride int"
	routine("simdScatter", parameters, "", func(t target) { t.byColumns(t.sparseVectors(), t.scatterRows) })
}

func (t target) scatterRows(vectors int) {
	rows, c, stride, last := argument("rows"), argument("c"), argument("cStride"), argument("last")
	pairs, spans, b := argument("pairs"), argument("spans"), argument("b")
	at, k, p := t.newCursor(), asm.GP64(), asm.GP64()
	factor, sum := t.vector(vectors), func(j int) reg.Register { return t.vector(vectors + 1 + j) }
	row, pair, next := newLabel("row"), newLabel("pair"), newLabel("next")
	addRow := func(i int) {
		t.loadFactor(at.value(i), factor)
		for first := 0; first < vectors; {
			count := 1
			if first == vectors-2 && !t.masks() { // the last two overlap, so both are read before either is written
				count = 2
			}
			part := func(j int) Mem { return Mem{Base: p, Disp: (first + j) * t.width} }
			for j := range count {
				t.load(part(j), sum(j), first+j == vectors-1)
				t.multiplyAdd(t.vector(first+j), factor, sum(j))
			}
			for j := range count {
				t.storePart(sum(j), part(j), first+j == vectors-1)
			}
			first += count
		}
	}

	place(row)
	at.open(pairs, Mem{Base: spans})
	t.loadRow(b, 0, vectors)
	at.jump(asm.JEQ, next)
	place(pair)
	at.index(k)
	asm.MOVQ(k, p)
	asm.IMULQ(stride, p)
	asm.ADDQ(c, p)
	addRow(0)
	asm.CMPQ(k, last)
	asm.JEQ(next)
	asm.ADDQ(stride, p)
	addRow(1)
	at.step()
	at.jump(asm.JNE, pair)

	place(next)
	advance(b, "bStride")
	asm.ADDQ(U8(spanBytes), spans)
	asm.DECQ(rows)
	asm.JNE(row)
}
