package main

import (
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const (
	// narrowBytes is the widest row of b for which a product goes abreast.
	narrowBytes = 128
	// bandAhead is the number of rows by which it fetches ahead.
	bandAhead = 8
)

// abreast emits the start of c = base + a b. It takes a band of rows, a pair of each in turn, until the
// shortest has one pair left, and moves their spans on. The rows of b fill whole vectors. The number of
// rows is a multiple of 4, and bandAhead spare spans must follow them.
func abreast() {
	const parameters = "rows, cols int, c *byte, cStride int, base *byte, baseStride int, pairs, spans, b *byte"
	routine("simdAbreast", parameters, "", func(t target) {
		if t.masks() { // NEON goes row by row
			t.byColumns(narrowBytes/t.width, t.abreastRows)
		}
	})
}

func (t target) abreastRows(vectors int) {
	height := 4
	if vectors*t.width > narrowBytes/2 {
		height = 2
	}
	spans, b := argument("spans"), argument("b")
	common, offset, p := asm.GP64(), asm.GP64(), asm.GP64()
	eachRow := func(matrix string, move func(row reg.Register, first, vectors int)) {
		row := argument(matrix)
		for i := range height {
			move(row, i*vectors, vectors)
			advance(row, matrix+"Stride")
		}
		asm.MOVQ(row, address(asm.Param(matrix)))
	}
	band, turn, finished := newLabel("band"), newLabel("turn"), newLabel("finished")

	place(band)
	eachRow("base", t.loadRow)
	asm.MOVQ(I32(1<<31-1), common)
	var pairs []reg.Register
	for i := range height {
		at := t.newCursor()
		at.open(argument("pairs"), Mem{Base: spans, Disp: i * spanBytes})
		asm.SUBQ(at.position, at.end)
		asm.CMPQ(at.end, common)
		asm.CMOVQLT(at.end, common)
		pairs = append(pairs, at.pair)
	}
	asm.DECQ(common)
	avo.JLE(finished)
	for i := range height {
		avo.ADDL(common.As32(), Mem{Base: spans, Disp: i * spanBytes})
	}
	asm.XORQ(offset, offset)

	place(turn)
	t.prefetchBand(spans, common, offset, height)
	factor, part := t.vector(height*vectors), t.vector(height*vectors+1)
	for i, pair := range pairs {
		at := Mem{Base: pair, Index: offset, Scale: 1}
		asm.MOVL(at, p.As32())
		asm.IMUL3Q(U32(vectors*t.width), p, p)
		asm.ADDQ(b, p)
		for half := range 2 {
			t.loadFactor(at.Offset((1+half)*t.size), factor)
			for j := range vectors {
				t.load(Mem{Base: p, Disp: (half*vectors + j) * t.width}, part, false)
				t.multiplyAdd(part, factor, t.vector(i*vectors+j))
			}
		}
	}
	asm.ADDQ(U8(3*t.size), offset)
	asm.DECQ(common)
	asm.JNE(turn)

	place(finished)
	eachRow("c", t.storeRow)
	asm.ADDQ(U8(height*spanBytes), spans)
	asm.SUBQ(U8(height), address(asm.Param("rows")))
	asm.JNE(band)
}

// prefetchBand asks for one line of a later band, from each of its rows in turn. It advances a quarter
// faster than the offset, since most rows are longer than the shortest.
func (t target) prefetchBand(spans, turn, offset reg.Register, height int) {
	p, row := asm.GP64(), asm.GP64()
	asm.MOVQ(turn, p)
	asm.ANDQ(U8(height-1), p)
	asm.MOVL(Mem{Base: spans, Index: p, Scale: spanBytes, Disp: bandAhead * spanBytes}, p.As32())
	t.locate(row, argument("pairs"), p)
	asm.LEAQ(Mem{Base: offset, Index: offset, Scale: 4}, p)
	asm.SHRQ(U8(2), p)
	asm.PREFETCHT1(Mem{Base: row, Index: p, Scale: 1})
}
