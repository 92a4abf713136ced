//go:build unix

package kernel

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"reflect"
	"testing"
)

// digestFile holds what every level must give, so that a CPU with one level has something to agree with.
const digestFile = "testdata/digests.json"

var update = flag.Bool("update", false, "rewrite "+digestFile)

func TestLevelsAgree(t *testing.T) {
	t.Logf("this CPU runs %v", Levels())
	stored := map[string]string{}
	text, err := os.ReadFile(digestFile)
	if err == nil {
		err = json.Unmarshal(text, &stored)
	}
	if err != nil {
		t.Fatal(err)
	}
	if *update && len(Levels()) == 1 {
		t.Fatal("update the digests on a CPU that can run the assembly too")
	}
	t.Run("float32", func(t *testing.T) { testLevelsAgree[float32](t, stored) })
	t.Run("float64", func(t *testing.T) { testLevelsAgree[float64](t, stored) })
	if *update && !t.Failed() {
		text, _ = json.MarshalIndent(stored, "", "\t")
		if err := os.WriteFile(digestFile, append(text, '\n'), 0o666); err != nil {
			t.Fatal(err)
		}
	}
}

func testLevelsAgree[T Float](t *testing.T, stored map[string]string) {
	kernels := map[string]func(*arena) []T{
		"Product":                 productCase[T],
		"TransposedProduct":       transposedProductCase[T],
		"ProductByTransposed":     productByTransposedCase[T],
		"SparseProduct":           sparseProductCase[T],
		"SparseTransposedProduct": sparseTransposedProductCase[T],
		"Multiply":                multiplyCase[T],
		"Correlate":               correlateCase[T],
		"Gather":                  gatherCase[T],
		"Spread":                  spreadCase[T],
		"Transpose":               transposeCase[T],
	}
	for name, kernel := range elementwiseKernels[T]() {
		kernels[name] = func(a *arena) []T { return callElementwise[T](a, reflect.ValueOf(kernel)) }
	}
	for name, run := range kernels {
		t.Run(name, func(t *testing.T) {
			key, digest := fmt.Sprintf("%s %T", name, T(0)), sameAtEveryLevel(t, 150, run)
			if *update {
				stored[key] = digest
			} else if digest != stored[key] {
				t.Errorf("the results have the digest %s, not %q; for a new or changed kernel, run this test with -update", digest, stored[key])
			}
		})
	}
}

// Each width of a strip has code of its own, which random shapes may miss.
func TestEveryWidth(t *testing.T) {
	testEveryWidth[float32](t)
	testEveryWidth[float64](t)
}

func testEveryWidth[T Float](t *testing.T) {
	for cols := 1; cols <= sparseLines*lineBytes/sizeOf[T](); cols++ {
		for _, run := range []func(*arena) []T{productCase[T], sparseProductCase[T], sparseTransposedProductCase[T]} {
			sameAtEveryLevel(t, 6, func(a *arena) []T {
				a.Rand = rand.New(rand.NewPCG(a.Uint64(), uint64(cols)))
				a.sizes = []int{1 + a.IntN(27), 1 + a.IntN(12), cols}
				return run(a)
			})
		}
	}
}

// sameAtEveryLevel runs seeded cases, compares the bits of what they return, and returns their digest.
func sameAtEveryLevel[T Float](t *testing.T, cases uint64, run func(*arena) []T) string {
	digest := sha256.New()
	for seed := range cases {
		want := outputs(t, portable, seed, run)
		for _, other := range supported[:len(supported)-1] {
			for i, got := range outputs(t, other, seed, run) {
				if bitsOf(got) != bitsOf(want[i]) {
					t.Fatalf("case %d, element %d: %s gives %v, portable %v", seed, i, levelNames[other], got, want[i])
				}
			}
		}
		var bits []byte
		for _, x := range want {
			bits = binary.LittleEndian.AppendUint64(bits, bitsOf(x))
		}
		digest.Write(bits)
	}
	return fmt.Sprintf("%.8x", digest.Sum(nil))
}

// bitsOf is the same for every NaN, whose sign and payload may differ.
func bitsOf[T Float](x T) uint64 {
	if math.IsNaN(float64(x)) {
		return math.MaxUint64
	}
	return math.Float64bits(float64(x))
}

// callElementwise returns all of a kernel's vectors after a call, and its result.
func callElementwise[T Float](a *arena, kernel reflect.Value) []T {
	awkward := []float64{0, math.Copysign(0, -1), 1e-42, -1e-31, 1e-300, 5e-324, 88.5, -100, 709.5, -730, 1e30, -1e300,
		math.Inf(1), math.Inf(-1), math.NaN()}
	n, wild := a.IntN(1+a.IntN(300)), a.IntN(3) == 0
	var args []reflect.Value
	var vectors [][]T
	for parameter := range kernel.Type().Ins() {
		x := numbers[T](a, n+1)
		for i := range x {
			if wild && a.IntN(4) == 0 {
				x[i] = T(awkward[a.IntN(len(awkward))])
			}
		}
		if parameter.Kind() != reflect.Slice {
			args = append(args, reflect.ValueOf(float64(x[0])/3))
			continue
		}
		vectors = append(vectors, x) // with its spare element, which must not change
		args = append(args, reflect.ValueOf(x[a.IntN(2):][:n]))
	}
	var all []T
	for _, result := range kernel.Call(args) {
		all = append(all, T(result.Float()))
	}
	for _, x := range vectors {
		all = append(all, x...)
	}
	return all
}

func (a *arena) size() (n int) {
	if len(a.sizes) == 0 {
		return 1 + a.IntN([]int{4, 20, 70, 280}[a.IntN(4)])
	}
	n, a.sizes = a.sizes[0], a.sizes[1:]
	return n
}

func randomMatrix[T Float](a *arena, rows, cols int) Matrix[T] {
	stride := cols + a.IntN(2)*a.IntN(20)
	return Matrix[T]{numbers[T](a, (rows-1)*stride+cols), rows, cols, stride}
}

func randomBase[T Float](a *arena, c Matrix[T]) Matrix[T] {
	return []Matrix[T]{{}, c, {numbers[T](a, c.Cols), c.Rows, c.Cols, 0}}[a.IntN(3)]
}

// randomSparse also returns the same matrix in dense form.
func randomSparse[T Float](a *arena, rows, cols int) (Sparse[T], Matrix[T]) {
	density, dense, spans := a.Float64()*a.Float64(), NewMatrix[T](rows, cols), guarded[Span](a, rows)
	var pairs []Pair[T]
	for _, i := range a.Perm(rows) {
		spans[i].From = uint32(len(pairs))
		for k := 0; k < cols; k += 2 {
			if a.Float64() < density {
				pair := Pair[T]{int32(k), [2]T{T(a.number()), T(a.number())}}
				copy(dense.Row(i)[k:], pair.Values[:])
				pairs = append(pairs, pair)
			}
		}
		spans[i].To = uint32(len(pairs))
	}
	return Sparse[T]{append(guarded[Pair[T]](a, len(pairs))[:0], pairs...), spans, cols}, dense
}

// batchOf readies a batch for any width, and leaves a third undealt. It draws nothing, so that it changes no case.
func batchOf[T Float](rows Sparse[T]) *Batch[T] {
	a := new(Batch[T])
	if a.Set(rows, 1+len(rows.Pairs)%200, true); len(rows.Pairs)%3 == 0 {
		a.groups = nil
	}
	return a
}

// usedWorkspace holds what earlier products may have left.
func usedWorkspace[T Float]() *Workspace[T] {
	w := NewWorkspace[T]()
	w.narrow = New[T](len(w.panel))
	for i := range w.panel {
		w.panel[i], w.narrow[i] = T(math.NaN()), T(math.NaN())
	}
	return w
}

// checked runs a product into c, and compares it with its definition.
func checked[T Float](a *arena, c, base Matrix[T], depth int, term func(i, j, k int) T, run func(*Workspace[T])) []T {
	i, j := a.IntN(c.Rows), a.IntN(c.Cols)
	var want float64
	if base.Data != nil {
		want = float64(base.Row(i)[j])
	}
	for k := range depth {
		want += float64(term(i, j, k))
	}
	run(usedWorkspace[T]())
	if got := float64(c.Row(i)[j]); !(math.Abs(got-want) < 1e-4) {
		a.t.Fatalf("%s: element (%d, %d) of %d × %d is %v, want %v", Level(), i, j, c.Rows, c.Cols, got, want)
	}
	return c.Data
}

func productCase[T Float](r *arena) []T {
	rows, depth, cols := r.size(), r.size(), r.size()
	c, a, b := randomMatrix[T](r, rows, cols), randomMatrix[T](r, rows, depth), randomMatrix[T](r, depth, cols)
	base := randomBase(r, c)
	return checked(r, c, base, depth, func(i, j, k int) T { return a.Row(i)[k] * b.Row(k)[j] },
		func(w *Workspace[T]) { w.Product(c, base, a, b) })
}

func transposedProductCase[T Float](r *arena) []T {
	rows, depth, cols := r.size(), r.size(), r.size()
	c, a, b := randomMatrix[T](r, rows, cols), randomMatrix[T](r, depth, rows), randomMatrix[T](r, depth, cols)
	base := randomBase(r, c)
	return checked(r, c, base, depth, func(i, j, k int) T { return a.Row(k)[i] * b.Row(k)[j] },
		func(w *Workspace[T]) { w.TransposedProduct(c, base, a, b) })
}

func productByTransposedCase[T Float](r *arena) []T {
	rows, depth, cols := r.size(), r.size(), r.size()
	c, a, b := randomMatrix[T](r, rows, cols), randomMatrix[T](r, rows, depth), randomMatrix[T](r, cols, depth)
	base := randomBase(r, c)
	return checked(r, c, base, depth, func(i, j, k int) T { return a.Row(i)[k] * b.Row(j)[k] },
		func(w *Workspace[T]) { w.ProductByTransposed(c, base, a, b) })
}

func sparseProductCase[T Float](r *arena) []T {
	rows, depth, cols := r.size(), r.size(), r.size()
	c, b := randomMatrix[T](r, rows, cols), randomMatrix[T](r, depth, cols)
	a, dense := randomSparse[T](r, rows, depth)
	base := randomBase(r, c)
	return checked(r, c, base, depth, func(i, j, k int) T { return dense.Row(i)[k] * b.Row(k)[j] },
		func(w *Workspace[T]) { w.SparseProduct(c, base, batchOf(a), b) })
}

func sparseTransposedProductCase[T Float](r *arena) []T {
	rows, depth, cols := r.size(), r.size(), r.size()
	c, b := randomMatrix[T](r, rows, cols), randomMatrix[T](r, depth, cols)
	a, dense := randomSparse[T](r, depth, rows)
	add, split := r.IntN(2) == 0, min(rows, 2+r.IntN(rows)&^1)
	var base Matrix[T]
	if add {
		base = c
	}
	return checked(r, c, base, depth, func(i, j, k int) T { return dense.Row(k)[i] * b.Row(k)[j] },
		func(w *Workspace[T]) {
			w.SparseTransposedProduct(c, add, batchOf(a), b, 0, split)
			if split < rows {
				w.SparseTransposedProduct(c, add, batchOf(a), b, split, rows)
			}
		})
}

func transposeCase[T Float](r *arena) []T {
	rows, cols := r.size(), r.size()
	t, m := randomMatrix[T](r, cols, rows), randomMatrix[T](r, rows, cols)
	return checked(r, t, Matrix[T]{}, 1, func(i, j, _ int) T { return m.Row(j)[i] }, func(*Workspace[T]) { Transpose(t, m) })
}
