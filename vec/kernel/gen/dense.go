package main

import (
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// The matrix routines work on a strip of columns that fits in registers. Strides are in bytes.

// byColumns masks the strip's last vector, and runs body for its number of vectors.
func (t target) byColumns(most int, body func(vectors int)) {
	last, done := argument("cols"), newLabel("done")
	t.maskStrip(last, func() {
		body(1)
		asm.JMP(done)
	})
	asm.SHRQ(log2(t.lanes()), last)
	switchOn(last, most, func(i int) {
		body(i + 1)
		asm.JMP(done)
	})
	place(done)
}

// loadRow reads a row of the strip into consecutive registers.
func (t target) loadRow(p reg.Register, first, vectors int) {
	for j := range vectors {
		t.load(Mem{Base: p, Disp: j * t.width}, t.vector(first+j), j == vectors-1)
	}
}

func (t target) storeRow(p reg.Register, first, vectors int) {
	for j := range vectors {
		t.storePart(t.vector(first+j), Mem{Base: p, Disp: j * t.width}, j == vectors-1)
	}
}

// storePart stores a vector of a strip. With AVX2 it masks the last one only if it must, since that takes
// AMD's cores some forty operations.
func (t target) storePart(v reg.Register, to Mem, last bool) {
	if !last || t.width != 32 {
		t.store(v, to, last)
		return
	}
	partial, done := newLabel("partial"), newLabel("stored")
	avo.TESTQ(U32(t.lanes()-1), address(asm.Param("cols")))
	asm.JNE(partial)
	t.store(v, to, false)
	asm.JMP(done)
	place(partial)
	t.store(v, to, true)
	place(done)
}

// advance adds an argument to a register.
func advance(r reg.Register, name string) { asm.ADDQ(address(asm.Param(name)), r) }

// dense emits c = base + a b, where a(i, k) lies at a + i·aStride + k·aStep, and depth > 0.
// Unless scales is nil it points to α and β, and c = α(base + a b) + βc; where β = 0, c is not read.
// Step k prefetches ahead + k·aheadStep, which need not exist.
func dense() {
	const parameters = "rows, cols, depth int, c *byte, cStride int, base *byte, baseStride int, " +
		"a *byte, aStride, aStep int, b *byte, bStride int, scales *byte, ahead uintptr, aheadStep int"
	routine("simdDense", parameters, "", func(t target) { t.tiles(denseTile.product) })
}

// tiles covers the strip with tiles. Each forms its sums in the given way. The widest has registers for
// six rows of sums and one of b.
func (t target) tiles(sums func(tile denseTile, height int)) {
	t.byColumns(t.registers()/7, func(vectors int) {
		rows := argument("rows")
		tile := denseTile{t, vectors, argument("c"), argument("base"), argument("a"),
			argument("aStride"), argument("aStep"), argument("bStride")}
		for _, height := range tile.heights() {
			again, next, least := newLabel("tile"), newLabel("next"), height
			if height == 12 { // it must not leave a few rows, which would take as long as 8
				least += 8
			}
			place(again)
			asm.CMPQ(rows, U8(least))
			asm.JLT(next)
			sums(tile, height)
			for i := range height {
				t.storeRow(tile.c, i*vectors, vectors)
				advance(tile.c, "cStride")
			}
			asm.SUBQ(U8(height), rows)
			asm.JMP(again)
			place(next)
		}
	})
}

type denseTile struct {
	target
	vectors                             int
	c, base, a, aStride, aStep, bStride reg.Register
}

// heights lists the tiles, tallest first. It takes 8 sums to hide the latency of a multiply-add.
func (t denseTile) heights() []int {
	switch {
	case t.vectors == 1:
		return []int{12, 8, 6, 4, 2, 1}
	case 9*t.vectors < t.registers():
		return []int{8, 6, 4, 3, 2, 1}
	}
	return []int{6, 4, 3, 2, 1}
}

// product forms the sums of some rows in registers.
func (t denseTile) product(height int) {
	t.prefetchResult(height)
	groups := t.begin(height)
	b, depth, step := argument("b"), argument("depth"), newLabel("step")
	if t.vectors == 1 { // loads are the limit already
		place(step)
	} else {
		ahead := argument("ahead")
		place(step)
		asm.PREFETCHT1(Mem{Base: ahead})
		advance(ahead, "aheadStep")
	}
	asm.PREFETCHT1(Mem{Base: groups[0], Disp: 128}) // for later tiles; the hardware cannot follow a transposed a
	t.step(height, groups, b)
	asm.DECQ(depth)
	asm.JNE(step)
	t.scale(height)
}

// reach is the number of rows that an address can reach from one pointer and a stride.
func reach() int {
	if asm.scalesIndex() {
		return 3
	}
	return 2
}

// begin loads the base, and moves base and a past the tile. It returns the address of the first row
// in each group of a's rows that one address can reach.
func (t denseTile) begin(height int) (groups []reg.Register) {
	for i := range height {
		t.loadRow(t.base, i*t.vectors, t.vectors)
		advance(t.base, "baseStride")
		if i%reach() == 0 {
			groups = append(groups, asm.GP64())
			asm.MOVQ(t.a, groups[i/reach()])
		}
		asm.ADDQ(t.aStride, t.a)
	}
	return groups
}

// step adds a column of a times a row of b, and moves on to the next of each.
func (t denseTile) step(height int, groups []reg.Register, b reg.Register) {
	rowOfB := height * t.vectors
	factor := t.vector(rowOfB + t.vectors)
	t.loadRow(b, rowOfB, t.vectors)
	for i := range height {
		element := Mem{Base: groups[i/reach()]}
		if i%reach() > 0 {
			element = element.Idx(t.aStride, uint8(i%reach()))
		}
		t.loadFactor(element, factor)
		for j := range t.vectors {
			t.multiplyAdd(t.vector(rowOfB+j), factor, t.vector(i*t.vectors+j))
		}
	}
	for _, group := range groups {
		asm.ADDQ(t.aStep, group)
	}
	asm.ADDQ(t.bStride, b)
}

// prefetchResult fetches the tile of c while its sums are formed, if its rows lie far apart.
func (t denseTile) prefetchResult(height int) {
	p, near := asm.GP64(), newLabel("near")
	asm.CMPQ(address(asm.Param("cStride")), U32(2048))
	asm.JLT(near)
	asm.MOVQ(t.c, p)
	for range height {
		for offset, bytes := 0, t.vectors*t.width; offset < bytes+64; offset += 64 { // a row may start within a line
			asm.PREFETCHT0(Mem{Base: p, Disp: min(offset, bytes-1)})
		}
		advance(p, "cStride")
	}
	place(near)
}

// scale turns the sums into α·sum + βc, if there are scales.
func (t denseTile) scale(height int) {
	sums := height * t.vectors
	factor, old := t.vector(sums), t.vector(sums+1)
	p, done := argument("scales"), newLabel("scaled")
	asm.TESTQ(p, p)
	asm.JEQ(done)
	t.loadFactor(Mem{Base: p}, factor)
	for i := range sums {
		t.multiply(t.vector(i), factor)
	}
	beta := Mem{Base: p, Disp: t.size}
	pick(t.target, asm.CMPL, asm.CMPQ)(beta, U8(0))
	asm.JEQ(done)
	t.loadFactor(beta, factor)
	asm.MOVQ(t.c, p)
	for i := range height {
		for j := range t.vectors {
			t.load(Mem{Base: p, Disp: j * t.width}, old, j == t.vectors-1)
			t.multiplyAdd(old, factor, t.vector(i*t.vectors+j))
		}
		advance(p, "cStride")
	}
	place(done)
}

// pack emits a copy of a strip, for rows > 0.
func pack() {
	routine("simdPack", "rows, cols int, to *byte, toStride int, from *byte, fromStride int", "", func(t target) {
		t.byColumns(t.sparseVectors(), func(vectors int) {
			rows, to, from, row := argument("rows"), argument("to"), argument("from"), newLabel("row")
			place(row)
			t.loadRow(from, 0, vectors)
			for j := range vectors {
				t.store(t.vector(j), Mem{Base: to, Disp: j * t.width}, j == vectors-1 && !t.masks())
			}
			advance(from, "fromStride")
			advance(to, "toStride")
			asm.DECQ(rows)
			asm.JNE(row)
		})
	})
}
