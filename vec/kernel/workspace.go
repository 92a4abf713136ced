package kernel

import (
	"runtime"
	"unsafe"

	"github.com/klauspost/cpuid/v2"
)

// A Workspace computes matrix products for one goroutine.
//
// Every product has the form c = base + a b. The base may be c itself, one row repeated with a
// stride of 0, or the zero Matrix, which stands for zeros. No other operand may overlap c.
//
// A product takes a strip of columns at a time, as wide as the registers allow, and within the
// strip a panel of b's rows at a time, as tall as the first-level cache allows. With a dealt [Batch], the
// panel is of the rows of c or b that belong to the samples. A narrow matrix is taken whole.
type Workspace[T Float] struct {
	panel   []T
	zeros   []T
	cursors []Span
	narrow  []T // a whole narrow matrix
}

const (
	sparseLines = 8 // in the widest strip of any level
	// packUses is how often a row of b must be read before an aligned copy pays.
	packUses = 6
)

// panelBytes leaves a little of the first-level cache to the operands that stream through it.
var panelBytes = firstLevelBytes() * 7 / 8

func firstLevelBytes() int {
	if runtime.GOARCH == "arm64" { // cpuid cannot tell on Linux; Neoverse cores have this much, and Apple's no less
		return 64 << 10
	}
	return min(max(cpuid.CPU.Cache.L1D, 32<<10), 64<<10)
}

// NewWorkspace returns a workspace, which grows to fit the first sparse products that it meets.
func NewWorkspace[T Float]() *Workspace[T] {
	return &Workspace[T]{panel: New[T](panelBytes / sizeOf[T]()), zeros: New[T](sparseLines * lineBytes / sizeOf[T]())}
}

// stripWidth splits cols into equal strips of at most so many vectors.
func stripWidth[T Float](cols, vectors int) int {
	return evenPart(ceilDiv(cols, lanes[T]()), vectors) * lanes[T]()
}

// evenPart is the size of the fewest equal parts of n that are no larger than most.
func evenPart(n, most int) int { return ceilDiv(n, ceilDiv(n, most)) }

// panelRows is the number of rows of a strip that the first-level cache holds.
func panelRows[T Float](width int) int { return panelBytes / (width * sizeOf[T]()) }

func checkResult[T Float](c, base Matrix[T], rows, cols int) {
	c.mustBe(rows, cols)
	if base.Data != nil {
		base.mustBe(rows, cols)
	}
}

// orZeros gives the zero Matrix the memory that a kernel can read for the strip c.
func (w *Workspace[T]) orZeros(base, c Matrix[T]) Matrix[T] {
	if base.Data == nil {
		return Matrix[T]{w.zeros, c.Rows, c.Cols, 0}
	}
	return base
}

// loadsWell reports whether the loads of a panel neither straddle cache lines nor crowd into a few sets.
func (b corner[T]) loadsWell(cols int) bool {
	stride := b.down * sizeOf[T]()
	aligned := (int(uintptr(unsafe.Pointer(b.first)))|stride)%vectorBytes() == 0
	spread := b.down == ceilDiv(cols, lanes[T]())*lanes[T]() || stride%(2*lineBytes) != 0
	return level == portable || aligned && spread
}

// packed returns a panel that loads well.
func (w *Workspace[T]) packed(b Matrix[T]) Matrix[T] {
	if b.corner().loadsWell(b.Cols) {
		return b
	}
	stride := pack(w.panel, b.corner(), b.Rows, b.Cols).down
	return Matrix[T]{w.panel[:b.Rows*stride], b.Rows, b.Cols, stride}
}

// pack copies a strip to the start of room, with each row filling whole vectors.
func pack[T Float](room []T, b corner[T], rows, cols int) corner[T] {
	stride, size := ceilDiv(cols, lanes[T]())*lanes[T](), sizeOf[T]()
	panel := corner[T]{&room[:rows*stride][0], stride, 1}
	switch {
	case !b.byRows():
		transpose(panel, b.transposed(), cols, rows)
	case level == portable:
		for i := range rows {
			copy(panel.row(i, cols), b.row(i, cols))
		}
	default:
		simdPack(variantFor[T](), rows, cols, panel.address(), stride*size, b.address(), b.down*size)
	}
	return panel
}
