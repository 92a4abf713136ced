package main

import (
	"math"
	"math/bits"

	"github.com/mmcloughlin/avo/gotypes"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// asm is the machine for which the routines are being emitted.
var asm machine

// A machine emits what is not vector arithmetic. Its instructions have the names and operands that they
// have on x86, so avo implements them as it is. Shared code may test the flags only after a comparison,
// TESTQ, SUBQ or DECQ, and only as those of signed numbers.
type machine interface {
	// targets are in the order of the kernel package's variants, from the given one on.
	targets() (first int, targets []target)
	begin(name, signature string)
	leave()
	source() []byte
	// scalesIndex reports whether a scaled index in an address is free.
	scalesIndex() bool
	// looksAhead reports whether a loop should find the next turn's operands, since the core cannot see that far.
	looksAhead() bool

	Param(name string) gotypes.Component
	ReturnIndex(i int) gotypes.Component
	GP64() reg.GPVirtual
	Label(name string)
	Commentf(format string, args ...any)

	MOVQ(from, to Op)
	MOVL(from, to Op)
	LEAQ(address, to Op)
	CMOVQEQ(from, to Op)
	CMOVQLT(from, to Op)
	ADDQ(x, to Op)
	SUBQ(x, from Op)
	INCQ(x Op)
	DECQ(x Op)
	IMULQ(ops ...Op)
	IMUL3Q(factor, x, to Op)
	ANDQ(x, to Op)
	XORQ(x, to Op)
	SHRQ(ops ...Op)
	CMPQ(a, b Op)
	CMPL(a, b Op)
	TESTQ(a, b Op)
	JMP(to Op)
	JEQ(to Op)
	JNE(to Op)
	JLT(to Op)
	JGT(to Op)
	JGE(to Op)
	PREFETCHT0(address Op)
	PREFETCHT1(address Op)
}

// A vectorUnit emits vector arithmetic of one shape.
type vectorUnit interface {
	// registers is the number of vectors that a kernel may use.
	registers() int
	vector(i int) reg.Register

	// masks reports whether the unit has masked loads and stores of its own.
	masks() bool
	// setMask makes masked loads and stores touch the first count lanes; 0 < count ≤ lanes.
	setMask(count reg.Register)
	// maskStrip makes them reach the last vector in a row of so many columns, and takes 1 from cols.
	// A unit without masks lets that vector overlap the one before, and runs narrow if a row is too
	// short for that. narrow must end in a jump.
	maskStrip(cols reg.Register, narrow func())
	// load reads a vector. Lanes outside the mask become 0, and their memory is not touched.
	load(from Mem, v reg.Register, masked bool)
	store(v reg.Register, to Mem, masked bool)

	zero(v reg.Register)
	add(a, b, sum reg.Register)
	// loadFactor reads one number, in the form that the next three take.
	loadFactor(from Mem, factor reg.Register)
	multiply(v, factor reg.Register)
	multiplyAdd(v, factor, sum reg.Register)
	// addMultiples adds factor times each vector in memory to one register, from vector 0 on.
	addMultiples(vectors []Mem, factor reg.Register)

	// loadScalar rounds a float64 into every lane of vector i.
	loadScalar(from Mem, i int)
	// operation computes v into out. Of the arguments, only those of a condition may be out.
	operation(v *value, args []reg.Register, out reg.Register)
	// total folds the lanes of vector n into a float64, and spoils vector n+1.
	total(n int, result Mem)

	// blendFirst copies the first n lanes of one vector to another.
	blendFirst(n int, from, to reg.Register)
	// interleave takes elements from a and b in turn, from one half of each 16 bytes.
	interleave(half int, a, b, to Op)
}

// A target is what one body of a routine is emitted for.
type target struct {
	shape
	vectorUnit
}

// A shape is a vector width and an element size, both in bytes.
type shape struct{ width, size int }

func (s shape) lanes() int   { return s.width / s.size }
func (s shape) single() bool { return s.size == 4 }

func (s shape) element(p, i reg.Register) Mem { return Mem{Base: p, Index: i, Scale: uint8(s.size)} }

// bits are those of c, rounded to the precision.
func (s shape) bits(c float64) uint64 {
	return pick(s, uint64(math.Float32bits(float32(c))), math.Float64bits(c))
}

// pick chooses by precision.
func pick[V any](s interface{ single() bool }, single, double V) V {
	if s.single() {
		return single
	}
	return double
}

func log2(n int) U8 { return U8(bits.TrailingZeros(uint(n))) }
