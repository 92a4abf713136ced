package main

import (
	"fmt"
	"log"

	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// neon is the vector unit of arm64. The XMM registers name its own.
//
// It has no masks. A masked vector moves lane by lane, or, at the end of a strip, whole and overlapping
// the one before. A product's columns are independent, so those in both get the same bits twice.
type neon struct {
	shape
	arm *arm64

	// Only one of these is set.
	laneBits   reg.Register // a bit for each lane within the mask
	lastVector reg.Register // the offset of a strip's last vector in a row
}

func (t *neon) masks() bool               { return false }
func (t *neon) registers() int            { return 30 }
func (t *neon) vector(i int) reg.Register { return xmm(i) }

// scratchVectors hold operands within the code for one operation.
var scratchVectors = []reg.Register{xmm(30), xmm(31)}

func number(v Op) int { return int(v.(reg.Physical).PhysicalIndex()) }

// These name a vector as Go's assembler does: as a number, as bytes, as lanes, and one lane of it.
func asFloat(v Op) string           { return fmt.Sprint("F", number(v)) }
func asBytes(v Op) string           { return fmt.Sprintf("V%d.B16", number(v)) }
func (t *neon) asLanes(v Op) string { return fmt.Sprintf("V%d.%s", number(v), pick(t, "S4", "D2")) }
func (t *neon) lane(v Op, i int) string {
	return fmt.Sprintf("V%d.%s[%d]", number(v), pick(t, "S", "D"), i)
}

func (t *neon) moveNumber() string { return pick(t, "FMOVS", "FMOVD") }

// emit prints an instruction that changes no general register.
func (t *neon) emit(format string, args ...any) { t.arm.print("\t"+format, args...) }

func (t *neon) compute(o opcode, out Op, args ...Op) {
	registers := []int{number(out)}
	for _, arg := range args {
		registers = append(registers, number(arg))
	}
	t.emit("%s", o.encode(t.shape, registers...))
}

func (t *neon) setMask(count reg.Register) {
	t.laneBits, t.lastVector = asm.GP64(), nil
	t.arm.emit("MOVD $-1, %v", t.laneBits)
	t.arm.emit("LSL %v, %v", count, t.laneBits)
	t.arm.emit("MVN %v, %v", t.laneBits, t.laneBits)
}

func (t *neon) maskStrip(cols reg.Register, narrow func()) {
	wide := newLabel("wide")
	asm.CMPQ(cols, U8(t.lanes()))
	asm.JGE(wide)
	t.setMask(cols)
	narrow()
	place(wide)
	t.laneBits, t.lastVector = nil, asm.GP64()
	t.arm.emit("LSL %v, %v, %v", log2(t.size), cols, t.lastVector)
	asm.SUBQ(U8(t.width), t.lastVector)
	asm.DECQ(cols)
}

// otherLanes runs body for the lanes within the mask, but for the first.
func (t *neon) otherLanes(body func(i int)) {
	done := newLabel("lanes")
	for i := 1; i < t.lanes(); i++ {
		t.arm.emit("TBZ $%d, %v, %v", i, t.laneBits, done)
		body(i)
	}
	place(done)
}

func (t *neon) load(from Mem, v reg.Register, masked bool) { t.move(v, from, masked, false) }
func (t *neon) store(v reg.Register, to Mem, masked bool)  { t.move(v, to, masked, true) }

func (t *neon) move(v reg.Register, m Mem, masked, store bool) {
	transfer := func(mnemonic, register string, m Mem) {
		form, args := t.arm.address(m, false)
		if store {
			t.emit(mnemonic+" "+register+", "+form, args...)
		} else {
			t.emit(mnemonic+" "+form+", "+register, args...)
		}
	}
	switch {
	case !masked:
		transfer("FMOVQ", asFloat(v), m)
	case t.lastVector != nil:
		t.emit("%v", indexedMove{store, number(v), t.arm.variable(m.Base), t.arm.variable(t.lastVector)})
	default:
		transfer(t.moveNumber(), asFloat(v), m) // a load clears the other lanes
		t.otherLanes(func(i int) {
			t.arm.sum(m.Offset(i*t.size), scratchAddress)
			if store {
				t.emit("VST1 %s, (%v)", t.lane(v, i), scratchAddress)
			} else {
				t.emit("VLD1 (%v), %s", scratchAddress, t.lane(v, i))
			}
		})
	}
}

// clearMasked sets the lanes outside the mask to 0.
func (t *neon) clearMasked(v reg.Register) {
	t.emit("VMOV %s, %s", asBytes(v), asBytes(scratchVectors[0]))
	t.emit("%s %s, %[2]s", t.moveNumber(), asFloat(v))
	t.otherLanes(func(i int) { t.emit("VMOV %s, %s", t.lane(scratchVectors[0], i), t.lane(v, i)) })
}

func (t *neon) zero(v reg.Register)        { t.emit("VMOVI $0, %s", asBytes(v)) }
func (t *neon) add(a, b, sum reg.Register) { t.compute(fadd, sum, a, b) }

// A factor fills one lane, since a broadcast would take the turn of a multiply-add.
func (t *neon) loadFactor(from Mem, factor reg.Register) {
	t.arm.load(t.moveNumber(), from, asFloat(factor))
}

func (t *neon) multiply(v, factor reg.Register) { t.compute(fmulByElement, v, v, factor) }

func (t *neon) multiplyAdd(v, factor, sum reg.Register) { t.compute(fmlaByElement, sum, v, factor) }

// addMultiples loads neighbours together, since a Neoverse N1 decodes only four instructions in a cycle.
func (t *neon) addMultiples(vectors []Mem, factor reg.Register) {
	for i := 0; i < len(vectors); {
		loaded := scratchVectors[:1]
		if i+1 < len(vectors) && vectors[i+1] == vectors[i].Offset(t.width) {
			loaded = scratchVectors
			form, args := t.arm.address(vectors[i], false)
			t.emit("FLDPQ "+form+", (%s, %s)", append(args, asFloat(loaded[0]), asFloat(loaded[1]))...)
		} else {
			t.load(vectors[i], loaded[0], false)
		}
		for _, v := range loaded {
			t.multiplyAdd(v, factor, t.vector(i))
			i++
		}
	}
}

func (t *neon) loadScalar(from Mem, i int) {
	v := t.vector(i)
	t.arm.load("FMOVD", from, asFloat(v))
	if t.single() {
		t.emit("FCVTDS %s, %[1]s", asFloat(v))
	}
	t.emit("VDUP %s, %s", t.lane(v, 0), t.asLanes(v))
}

func (t *neon) operation(v *value, args []reg.Register, out reg.Register) {
	choose := func(lesser, greater, yes, no reg.Register) {
		t.compute(fcmgt, out, greater, lesser)
		t.emit("VBSL %s, %s, %s", asBytes(no), asBytes(yes), asBytes(out))
	}
	mantissaBits := pick(t, 23, 52)
	switch v.op {
	case "constant":
		if bits := t.bits(v.constant); bits == 0 {
			t.zero(out)
		} else {
			t.emit("VMOVQ $%#x, $%#[1]x, V%d", pick(t, bits<<32|bits, bits), number(out))
		}
	case "abs":
		t.compute(fabs, out, args[0])
	case "sqrt":
		t.compute(fsqrt, out, args[0])
	case "toExponent":
		t.emit("VSHL $%d, %s, %s", mantissaBits, t.asLanes(args[0]), t.asLanes(out))
	case "fromExponent":
		t.emit("VUSHR $%d, %s, %s", mantissaBits, t.asLanes(args[0]), t.asLanes(out))
		t.emit("VORR %s, %s, %[2]s", asBytes(args[1]), asBytes(out))
	case "choose":
		choose(args[0], args[1], args[2], args[3])
	case "min": // FMIN and FMAX treat NaN and the sign of zero otherwise
		choose(args[0], args[1], args[0], args[1])
	case "max":
		choose(args[1], args[0], args[0], args[1])
	default:
		o, ok := map[string]opcode{"+": fadd, "-": fsub, "*": fmul, "/": fdiv}[v.op]
		if !ok {
			log.Fatalf("formulas.txt: unknown operation %s", v.op)
		}
		t.compute(o, out, args[0], args[1])
	}
}

func (t *neon) total(n int, result Mem) {
	sum, upper := t.vector(n), t.vector(n+1)
	for half := t.lanes() / 2; half > 0; half /= 2 {
		t.emit("VEXT $%d, %s, %[2]s, %s", half*t.size, asBytes(sum), asBytes(upper))
		t.add(sum, upper, sum)
	}
	if t.single() {
		t.emit("FCVTSD %s, %[1]s", asFloat(sum))
	}
	t.arm.store("FMOVD", asFloat(sum), result)
}

func (t *neon) blendFirst(n int, from, to reg.Register) {
	for i := range n {
		t.emit("VMOV %s, %s", t.lane(from, i), t.lane(to, i))
	}
}

func (t *neon) interleave(half int, a, b, to Op) {
	t.emit("VZIP%d %s, %s, %s", half+1, t.asLanes(b), t.asLanes(a), t.asLanes(to))
}
