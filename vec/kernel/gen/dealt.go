package main

import (
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const (
	// dealAhead rows take as long to deal as a row takes to come from memory.
	dealAhead = 4
	// dealAtOnce pairs read the ends of their lists before any is stored. A core may hold each load back behind
	// the stores before it, which would make one pair at a time three times slower.
	dealAtOnce = 3
)

// dealtVectors is the width of a strip that leaves registers for two rows, two factors and a part.
func (t target) dealtVectors() int { return min(t.sparseVectors(), (t.registers()-3)/2) }

// deal emits a transposition: it appends each pair, with its row as the index, to the list of its
// two columns. dealAhead spare spans must follow the rows.
func deal() {
	routine("simdDeal", "rows int, pairs, spans, dealt, lists *byte", "", func(t target) {
		spans := argument("spans")
		dealt, lists := argument("dealt"), argument("lists")
		at, ahead, i := t.newCursor(), t.newCursor(), asm.GP64()
		move := func(count int) {
			var ends []Mem
			var slots []reg.GPVirtual
			for n := range count {
				column, slot := asm.GP64(), asm.GP64()
				asm.MOVL(Mem{Base: at.pair, Disp: n * 3 * t.size}, column.As32())
				ends, slots = append(ends, Mem{Base: lists, Index: column, Scale: spanBytes / 2, Disp: 4}), append(slots, slot)
				asm.MOVL(ends[n], slot.As32())
			}
			for n, slot := range slots {
				to := asm.GP64()
				t.locate(to, dealt, slot)
				asm.INCQ(slot)
				asm.MOVL(slot.As32(), ends[n])
				asm.MOVL(i.As32(), Mem{Base: to})
				for word := range t.size / 4 {
					asm.MOVQ(at.value(3*n+word), slot)
					asm.MOVQ(slot, Mem{Base: to, Disp: t.size + 8*word})
				}
			}
			asm.ADDQ(U8(count*3*t.size), at.pair)
		}
		row, turn, rest, next := newLabel("row"), newLabel("turn"), newLabel("rest"), newLabel("next")
		asm.XORQ(i, i)

		place(row)
		at.open(argument("pairs"), Mem{Base: spans, Index: i, Scale: spanBytes})
		ahead.open(argument("pairs"), Mem{Base: spans, Index: i, Scale: spanBytes, Disp: dealAhead * spanBytes})
		asm.SUBQ(at.pair, ahead.pair)
		left := at.end
		asm.SUBQ(at.position, left)
		asm.SUBQ(U8(dealAtOnce), left)
		asm.JLT(rest)
		place(turn)
		asm.PREFETCHT1(Mem{Base: at.pair, Index: ahead.pair, Scale: 1})
		move(dealAtOnce)
		asm.SUBQ(U8(dealAtOnce), left)
		asm.JGE(turn)
		place(rest)
		for n := range dealAtOnce - 1 {
			asm.CMPQ(left, I8(n-dealAtOnce))
			asm.JEQ(next)
			move(1)
		}

		place(next)
		asm.INCQ(i)
		asm.CMPQ(i, address(asm.Param("rows")))
		asm.JNE(row)
	})
}

// distribute emits c = base + a b from the lists that deal filled, where b has depth rows. Each list adds two
// rows of b to the rows of sums that it names. Those fill whole vectors. A spare list must follow.
func distribute() {
	const parameters = "rows, cols, depth int, c *byte, cStride int, base *byte, baseStride int, " +
		"pairs, lists *byte, b *byte, bStride int, sums *byte"
	routine("simdDistribute", parameters, "", func(t target) {
		if t.masks() { // NEON goes row by row
			t.byColumns(t.dealtVectors(), t.distributeRows)
		}
	})
}

func (t target) distributeRows(vectors int) {
	sums := argument("sums")
	eachRow := func(matrix string, body func(row reg.Register, sum func(j int) Mem)) {
		rows, row, p, again := argument("rows"), argument(matrix), argument("sums"), newLabel("row")
		place(again)
		body(row, func(j int) Mem { return Mem{Base: p, Disp: j * t.width} })
		advance(row, matrix+"Stride")
		asm.ADDQ(U32(vectors*t.width), p)
		asm.DECQ(rows)
		asm.JNE(again)
	}
	eachRow("base", func(row reg.Register, sum func(int) Mem) {
		t.loadRow(row, 0, vectors)
		for j := range vectors {
			t.store(t.vector(j), sum(j), false)
		}
	})

	depth, lists, b, stride := argument("depth"), argument("lists"), argument("b"), argument("bStride")
	at, ahead, p := t.newCursor(), t.newCursor(), asm.GP64()
	factors, part := 2*vectors, t.vector(2*vectors+2)
	addList := func(halves int, next LabelRef) {
		pair := newLabel("pair")
		at.jump(asm.JEQ, next)
		asm.MOVQ(b, p)
		for i := range halves {
			t.loadRow(p, i*vectors, vectors)
			asm.ADDQ(stride, p)
		}
		place(pair)
		at.index(p)
		asm.IMUL3Q(U32(vectors*t.width), p, p)
		asm.ADDQ(sums, p)
		for i := range halves {
			t.loadFactor(at.value(i), t.vector(factors+i))
		}
		for j := range vectors {
			t.load(Mem{Base: p, Disp: j * t.width}, part, false)
			for i := range halves {
				t.multiplyAdd(t.vector(i*vectors+j), t.vector(factors+i), part)
			}
			t.store(part, Mem{Base: p, Disp: j * t.width}, false)
		}
		at.step()
		at.jump(asm.JNE, pair)
	}
	list, next, last, done := newLabel("list"), newLabel("next"), newLabel("last"), newLabel("done")

	ahead.open(argument("pairs"), Mem{Base: lists})
	place(list)
	at.set(ahead)
	asm.SUBQ(U8(2), depth)
	asm.JLT(last)
	asm.ADDQ(U8(spanBytes), lists)
	ahead.open(argument("pairs"), Mem{Base: lists})
	ahead.prefetch(asm.PREFETCHT0, 0, 3)
	t.prefetchRows(b, stride, vectors)
	addList(2, next)
	place(next)
	asm.LEAQ(Mem{Base: b, Index: stride, Scale: 2}, b)
	asm.JMP(list)
	place(last) // of an odd number of columns; the spare list is empty
	addList(1, done)
	place(done)

	eachRow("c", func(row reg.Register, sum func(int) Mem) {
		for j := range vectors {
			t.load(sum(j), t.vector(j), false)
		}
		t.storeRow(row, 0, vectors)
	})
}

// prefetchRows asks for the strip's two rows that belong to the fourth list from here.
func (t target) prefetchRows(row, stride reg.Register, vectors int) {
	p := asm.GP64()
	asm.LEAQ(Mem{Base: row, Index: stride, Scale: 8}, p)
	for range 2 {
		for offset := 0; offset < vectors*t.width; offset += 64 {
			asm.PREFETCHT1(Mem{Base: p, Disp: offset})
		}
		asm.ADDQ(stride, p)
	}
}
