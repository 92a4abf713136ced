package main

import (
	"bytes"
	"fmt"
	"log"
	"math"

	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/pass"
	"github.com/mmcloughlin/avo/printer"
	"github.com/mmcloughlin/avo/reg"
)

// avo collects the assembly for x86.
var avo = build.NewContext()

// x86 is the machine that avo is made for.
type x86 struct{ *build.Context }

func (x86) targets() (first int, targets []target) {
	for _, s := range []shape{{64, 4}, {64, 8}, {32, 4}, {32, 8}} {
		targets = append(targets, target{s, avx{s}})
	}
	return 0, targets
}

func (x86) begin(name, signature string) {
	avo.Function(name)
	avo.Attributes(attr.NOSPLIT)
	avo.SignatureExpr("func" + signature)
}

func (x86) leave() {
	avo.VZEROUPPER()
	avo.RET()
}

func (x86) source() []byte {
	var text []byte
	file, err := avo.Result()
	if err == nil {
		err = pass.Compile.Execute(file)
	}
	if err == nil {
		text, err = printer.NewGoAsm(printer.Config{}).Print(file)
	}
	if err != nil {
		log.Fatal(err)
	}
	_, text, _ = bytes.Cut(text, []byte("\n\n")) // avo's own header
	return text
}

func (x86) scalesIndex() bool { return true }
func (x86) looksAhead() bool  { return false }

// avx is the vector unit of AVX-512 or of AVX2.
type avx struct{ shape }

func (t avx) avx512() bool { return t.width == 64 }
func (t avx) masks() bool  { return true }

// AVX2 keeps one register for a mask.
func (t avx) registers() int {
	if t.avx512() {
		return 32
	}
	return 15
}

func (t avx) vector(i int) reg.Register {
	if t.avx512() {
		return reg.Vector.Lookup(reg.Index(i), reg.S512)
	}
	return ymm(i)
}

func ymm(i int) reg.Register { return reg.Vector.Lookup(reg.Index(i), reg.S256) }
func xmm(i int) reg.Register { return reg.Vector.Lookup(reg.Index(i), reg.S128) }

func (t avx) zero(v reg.Register)                      { avo.VXORPS(v, v, v) }
func (t avx) broadcast(from, v Op)                     { pick(t, avo.VBROADCASTSS, avo.VBROADCASTSD)(from, v) }
func (t avx) add(a, b, sum reg.Register)               { pick(t, avo.VADDPS, avo.VADDPD)(b, a, sum) }
func (t avx) loadFactor(from Mem, factor reg.Register) { t.broadcast(from, factor) }
func (t avx) multiply(v, factor reg.Register)          { pick(t, avo.VMULPS, avo.VMULPD)(factor, v, v) }

func (t avx) multiplyAdd(v, factor, sum reg.Register) { t.fuse(v, factor, sum) }
func (t avx) fuse(ops ...Op)                          { pick(t, avo.VFMADD231PS, avo.VFMADD231PD)(ops...) }

func (t avx) addMultiples(vectors []Mem, factor reg.Register) {
	for i, v := range vectors {
		t.fuse(v, factor, t.vector(i))
	}
}

func (t avx) loadScalar(from Mem, i int) {
	x := xmm(i)
	avo.VMOVSD(from, x)
	if t.size == 4 {
		avo.VCVTSD2SS(x, x, x)
	}
	t.broadcast(x, t.vector(i))
}

var (
	mask512 = reg.K1
	mask256 = reg.Y15
)

func (t avx) maskStrip(cols reg.Register, _ func()) {
	count := avo.GP64()
	avo.DECQ(cols)
	avo.MOVQ(cols, count)
	avo.ANDQ(U8(t.lanes()-1), count)
	avo.INCQ(count)
	t.setMask(count)
}

func (t avx) setMask(count reg.Register) {
	r := avo.GP64()
	if t.avx512() {
		avo.MOVQ(I32(-1), r)
		avo.BZHIQ(count, r, r)
		avo.KMOVW(r.As32(), mask512)
		return
	}
	back := avo.GP64()
	avo.MOVQ(count, back)
	avo.NEGQ(back)
	avo.LEAQ(table("mask", -1, -1, -1, -1, 0, 0, 0, 0), r)
	avo.VMOVUPS(t.element(r, back).Offset(32), mask256)
}

func (t avx) load(from Mem, v reg.Register, masked bool) {
	switch {
	case !masked:
		avo.VMOVUPS(from, v)
	case t.avx512():
		pick(t, avo.VMOVUPS_Z, avo.VMOVUPD_Z)(from, mask512, v)
	default:
		avo.VMASKMOVPS(from, mask256, v)
	}
}

func (t avx) store(v reg.Register, to Mem, masked bool) {
	switch {
	case !masked:
		avo.VMOVUPS(v, to)
	case t.avx512():
		pick(t, avo.VMOVUPS, avo.VMOVUPD)(v, mask512, to)
	default:
		avo.VMASKMOVPS(v, mask256, to)
	}
}

// constant is the address of c, rounded to the target's precision.
func (t avx) constant(c float64) Mem {
	return bitPattern(t.bits(c))
}

func bitPattern(bits uint64) Mem { return table(fmt.Sprintf("bits%x", bits), int64(bits)) }

var tables = map[string]Mem{}

// table is the address of read-only words, which are emitted on first use.
func table(name string, words ...int64) Mem {
	if _, ok := tables[name]; !ok {
		tables[name] = avo.StaticGlobal(name)
		avo.DataAttributes(attr.RODATA | attr.NOPTR)
		for i, word := range words {
			avo.AddDatum(8*i, U64(word))
		}
	}
	return tables[name]
}

func (t avx) operation(v *value, args []reg.Register, out reg.Register) {
	const lessThan = U8(0x11)
	arithmetic := map[string]func(...Op){
		"+": pick(t, avo.VADDPS, avo.VADDPD), "-": pick(t, avo.VSUBPS, avo.VSUBPD),
		"*": pick(t, avo.VMULPS, avo.VMULPD), "/": pick(t, avo.VDIVPS, avo.VDIVPD),
		"min": pick(t, avo.VMINPS, avo.VMINPD), "max": pick(t, avo.VMAXPS, avo.VMAXPD),
	}
	switch v.op {
	case "constant":
		if v.constant == 0 {
			t.zero(out)
		} else {
			t.broadcast(t.constant(v.constant), out)
		}
	case "abs":
		t.broadcast(bitPattern(pick[uint64](t, math.MaxInt32, math.MaxInt64)), out)
		avo.VANDPS(args[0], out, out)
	case "sqrt":
		pick(t, avo.VSQRTPS, avo.VSQRTPD)(args[0], out)
	case "toExponent":
		pick(t, avo.VPSLLD, avo.VPSLLQ)(pick[U8](t, 23, 52), args[0], out)
	case "fromExponent":
		pick(t, avo.VPSRLD, avo.VPSRLQ)(pick[U8](t, 23, 52), args[0], out)
		avo.VORPS(args[1], out, out)
	case "choose":
		if t.avx512() {
			pick(t, avo.VCMPPS, avo.VCMPPD)(lessThan, args[1], args[0], reg.K2)
			pick(t, avo.VBLENDMPS, avo.VBLENDMPD)(args[2], args[3], reg.K2, out)
		} else {
			pick(t, avo.VCMPPS, avo.VCMPPD)(lessThan, args[1], args[0], out)
			avo.VBLENDVPS(out, args[2], args[3], out)
		}
	default:
		instruction, ok := arithmetic[v.op]
		if !ok {
			log.Fatalf("formulas.txt: unknown operation %s", v.op)
		}
		instruction(args[1], args[0], out)
	}
}

func (t avx) addMasked(term, sum reg.Register) {
	if t.avx512() {
		pick(t, avo.VADDPS, avo.VADDPD)(term, sum, mask512, sum)
		return
	}
	avo.VANDPS(mask256, term, term)
	t.add(sum, term, sum)
}

func (t avx) total(n int, result Mem) {
	if t.avx512() {
		avo.VEXTRACTF64X4(U8(1), t.vector(n), ymm(n+1))
		t.add(ymm(n), ymm(n+1), ymm(n))
	}
	sum, upper := xmm(n), xmm(n+1)
	avo.VEXTRACTF128(U8(1), ymm(n), upper)
	t.add(sum, upper, sum)
	avo.VUNPCKHPD(sum, sum, upper)
	t.add(sum, upper, sum)
	if t.size == 4 {
		avo.VMOVSHDUP(sum, upper)
		avo.VADDSS(upper, sum, sum)
		avo.VCVTSS2SD(sum, sum, sum)
	}
	avo.VMOVSD(sum, result)
}

func (t avx) blendFirst(n int, from, to reg.Register) {
	if !t.avx512() {
		pick(t, avo.VBLENDPS, avo.VBLENDPD)(U8(1<<n-1), from, to, to)
		return
	}
	bits := avo.GP32()
	avo.MOVL(U32(1<<n-1), bits)
	avo.KMOVW(bits, reg.K2)
	pick(t, avo.VMOVAPS, avo.VMOVAPD)(from, reg.K2, to)
}

func (t avx) interleave(half int, a, b, to Op) {
	[]func(...Op){pick(t, avo.VUNPCKLPS, avo.VUNPCKLPD), pick(t, avo.VUNPCKHPS, avo.VUNPCKHPD)}[half](b, a, to)
}

// alternate takes the even or the odd blocks of 16 bytes, from a and then from b.
func (t avx) alternate(odd int, a, b, to Op) {
	if t.avx512() {
		avo.VSHUFF32X4([]U8{0x88, 0xdd}[odd], b, a, to)
	} else {
		avo.VPERM2F128([]U8{0x20, 0x31}[odd], b, a, to)
	}
}
