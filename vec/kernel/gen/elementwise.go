package main

import (
	"log"
	"slices"
	"strings"

	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// sumBytes is the size of the partial sums at every level, which fixes the order of additions.
const sumBytes = 256

// bytesPerSum is one vector of AVX-512 where a formula has several sums, so that all fit into the registers.
func (f formula) bytesPerSum() int {
	if len(f.summands) > 1 {
		return 64
	}
	return sumBytes
}

// prefetchBytes ahead, a hint makes vectors that outgrow the second-level cache 5 to 15% faster on x86.
const prefetchBytes = 1024

// prefetches is false for a formula that reads so many vectors that the hints would slow it down.
func (f formula) prefetches() bool {
	const most = 5
	return len(slices.DeleteFunc(f.steps(), func(v *value) bool { return v.op != "vector" })) <= most
}

// elementwise emits the assembly of one formula, given at both precisions.
func elementwise(single, double formula) {
	parameters := []string{"n int"}
	for _, p := range single.parameters {
		if p.vector {
			parameters = append(parameters, p.name+"Data *byte")
		} else {
			parameters = append(parameters, p.name+" float64")
		}
	}
	routine("simd"+single.name, strings.Join(parameters, ", "), single.resultType(), func(t target) {
		l := loop{target: t, formula: pick(t, single, double)}
		l.emit()
	})
}

// A loop applies a formula to whole vectors, then to masked ones.
type loop struct {
	target
	formula
	index     reg.Register // nil if the pointers move instead
	pointers  map[string]reg.Register
	scalars   map[string]reg.Register
	constants map[float64]reg.Register
	reserved  int // vector registers that hold partial sums, scalars and constants
}

func (l *loop) emit() {
	unroll := l.unroll()
	for ; l.reserved < len(l.summands)*unroll; l.reserved++ {
		l.zero(l.vector(l.reserved))
	}
	l.loadArguments()
	abreast := l.abreast()
	l.loadConstants(max(10, l.need(abreast)))
	left := argument("n")
	if asm.scalesIndex() {
		l.index = asm.GP64()
		asm.XORQ(l.index, l.index)
	}

	if abreast > 1 {
		l.whole(abreast, left, func() { l.body(l.turn(abreast), 0, false, nil) })
	}
	l.whole(unroll, left, func() {
		for i := range unroll {
			l.apply(i, false)
		}
	})
	done := newLabel("done")
	if l.masks() {
		l.maskedTail(unroll, left, done)
	} else {
		l.plainTail(unroll, left, done)
	}
	place(done)
	for k := range slices.Backward(l.summands) { // since a fold overwrites the register after its first
		l.fold(k, unroll)
	}
}

// whole repeats a body of so many vectors while they are left. The flags then tell whether any element is.
func (l *loop) whole(vectors int, left reg.Register, body func()) {
	again, tail, block := newLabel("whole"), newLabel("tail"), U8(vectors*l.lanes())
	asm.SUBQ(block, left)
	asm.JLT(tail)
	place(again)
	body()
	l.advance(block)
	asm.SUBQ(block, left)
	asm.JGE(again)
	place(tail)
	asm.ADDQ(block, left)
}

// abreast is the number of vectors that a formula takes at once. Those with an exponential gain up to 40%.
func (l *loop) abreast() int {
	const long, most = 20, 4 // operations that wait for each other; vectors
	vectors := 1
	for l.summands == nil && l.depth() > long && vectors < most && l.reserved+l.need(2*vectors) <= l.registers() {
		vectors *= 2
	}
	return vectors
}

// unroll is the number of vectors in one turn of the loop.
func (l *loop) unroll() int {
	const short = 16 // steps, beside which counting the turns takes time
	switch {
	case l.summands != nil:
		return l.bytesPerSum() / l.width
	case l.width == 16 && len(l.steps()) <= short:
		return 4
	}
	return 1
}

// advance moves on by so many elements.
func (l *loop) advance(elements U8) {
	if l.index != nil {
		asm.ADDQ(elements, l.index)
		return
	}
	for _, name := range l.vectors() {
		asm.ADDQ(U32(int(elements)*l.size), l.pointers[name])
	}
}

// maskedTail takes the elements that are left in masked vectors. The flags tell whether there are any.
func (l *loop) maskedTail(unroll int, left reg.Register, done LabelRef) {
	for i := range unroll {
		asm.JEQ(done)
		count := asm.GP64()
		asm.MOVQ(U32(l.lanes()), count)
		asm.CMPQ(left, count)
		asm.CMOVQLT(left, count)
		l.setMask(count)
		l.apply(i, true)
		asm.SUBQ(count, left)
	}
}

// plainTail masks only the last vector, for a unit on which that is slow.
func (l *loop) plainTail(unroll int, left reg.Register, done LabelRef) {
	partial, count := newLabel("partial"), asm.GP64()
	for i := range unroll - 1 {
		asm.CMPQ(left, U8((i+1)*l.lanes()))
		asm.JLT(partial)
		l.apply(i, false)
	}
	place(partial)
	asm.MOVQ(left, count)
	asm.ANDQ(U8(l.lanes()-1), count)
	asm.TESTQ(count, count)
	asm.JEQ(done)
	asm.SUBQ(count, left)
	for _, name := range l.vectors() {
		asm.LEAQ(l.element(l.pointers[name], left), l.pointers[name])
	}
	l.setMask(count)
	if l.summands != nil {
		asm.SHRQ(log2(l.lanes()), left)
	}
	l.body(l.turn(1), 0, true, func(k int, term reg.Register) {
		added := newLabel("added")
		l.vectorUnit.(*neon).clearMasked(term)
		switchOn(left, unroll, func(i int) {
			l.add(l.partialSums(k, i), term, l.partialSums(k, i))
			asm.JMP(added)
		})
		place(added)
	})
}

// partialSums is the i-th vector of those of the k-th sum.
func (l *loop) partialSums(k, i int) reg.Register { return l.vector(k*l.unroll() + i) }

// apply computes the i-th vector, and adds its terms to the i-th partial sums.
func (l *loop) apply(i int, masked bool) {
	l.body(l.turn(1), i, masked, func(k int, term reg.Register) {
		if sum := l.partialSums(k, i); masked {
			l.vectorUnit.(avx).addMasked(term, sum)
		} else {
			l.add(sum, term, sum)
		}
	})
}

func (l *loop) loadArguments() {
	l.pointers, l.scalars = map[string]reg.Register{}, map[string]reg.Register{}
	for _, p := range l.parameters {
		if p.vector {
			l.pointers[p.name] = argument(p.name + "Data")
			continue
		}
		l.loadScalar(address(asm.Param(p.name)), l.reserved)
		l.scalars[p.name] = l.vector(l.reserved)
		l.reserved++
	}
}

// loadConstants keeps as many constants in registers as leaves room to compute.
func (l *loop) loadConstants(room int) {
	l.constants = map[float64]reg.Register{}
	for _, v := range l.steps() {
		if v.op == "constant" && l.constants[v.constant] == nil && l.reserved+room < l.registers() {
			l.constants[v.constant] = l.vector(l.reserved)
			l.operation(v, nil, l.constants[v.constant])
			l.reserved++
		}
	}
}

// resident returns the register that holds v throughout the loop, or nil.
func (l *loop) resident(v *value) reg.Register {
	switch v.op {
	case "scalar":
		return l.scalars[v.name]
	case "constant":
		return l.constants[v.constant]
	}
	return nil
}

func (l *loop) isResident(v *value) bool { return l.resident(v) != nil }

// need is the number of registers in which a turn computes.
func (l *loop) need(vectors int) int {
	_, count := l.turn(vectors).allocate(l.isResident)
	return count
}

// body computes a turn from the i-th vector past the loop's position. It gives the term of each sum to add.
func (l *loop) body(t turn, i int, masked bool, add func(k int, term reg.Register)) {
	at := func(name string, v *value) Mem {
		return l.element(l.pointers[name], l.index).Offset((i + v.ahead) * l.width)
	}
	registers, count := t.allocate(l.isResident)
	if l.reserved+count > l.registers() {
		log.Fatalf("%s needs more than %d registers", l.name, l.registers())
	}
	held := map[*value]reg.Register{}
	for _, v := range t.steps {
		if held[v] = l.resident(v); held[v] != nil {
			continue
		}
		var args []reg.Register
		for _, arg := range v.args {
			args = append(args, held[arg])
		}
		if held[v] = l.vector(l.reserved + registers[v]); v.op == "vector" {
			l.read(at(v.name, v), held[v], masked)
		} else {
			l.operation(v, args, held[v])
		}
		if k := slices.Index(l.summands, v); k >= 0 {
			add(k, held[v])
		}
	}
	for _, s := range t.stores {
		l.store(held[s.value], at(s.name, s.value), masked)
	}
}

func (l *loop) read(from Mem, v reg.Register, masked bool) {
	if l.load(from, v, masked); !masked && l.width > 16 && from.Disp%64 == 0 && l.prefetches() {
		asm.PREFETCHT0(from.Offset(prefetchBytes))
	}
}

// fold adds the upper half of the k-th sum's partial sums to the lower until one is left, and returns it.
func (t target) fold(k, vectors int) {
	first := k * vectors
	for half := vectors / 2; half > 0; half /= 2 {
		for i := first; i < first+half; i++ {
			t.add(t.vector(i), t.vector(i+half), t.vector(i))
		}
	}
	t.total(first, address(asm.ReturnIndex(k)))
}
