//go:build unix

package kernel

import (
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"
)

// An arena hands out random operands that touch a page which faults, before or after them.
// Arenas with the same seed give the same operands.
type arena struct {
	*rand.Rand
	t       *testing.T
	regions [][]byte
}

// guarded returns n zeros. Some lie at an odd offset from the guard page.
func guarded[E any](a *arena, n int) []E {
	page, size := os.Getpagesize(), int(unsafe.Sizeof(*new(E)))
	room := (ceilDiv(n*size, page) + 1) * page
	region, err := unix.Mmap(-1, 0, room+2*page, unix.PROT_NONE, unix.MAP_ANON|unix.MAP_PRIVATE)
	if err == nil {
		err = unix.Mprotect(region[page:page+room], unix.PROT_READ|unix.PROT_WRITE)
	}
	if err != nil {
		a.t.Fatal(err)
	}
	a.regions = append(a.regions, region)
	offset := []int{0, room - n*size, a.IntN(16) * size}[a.IntN(3)]
	return unsafe.Slice((*E)(unsafe.Pointer(&region[page+offset])), n)
}

func normals[T Float](a *arena, n int) []T {
	x := guarded[T](a, n)
	for i := range x {
		x[i] = T(a.NormFloat64())
	}
	return x
}

// sameAtEveryLevel runs many seeded cases, and compares the bits of what they return.
func sameAtEveryLevel[T Float](t *testing.T, cases int, run func(*arena) []T) {
	t.Helper()
	defer func(before int) { level = before }(level)
	for seed := range uint64(cases) {
		var want []T
		for level = portable; level >= bestLevel(); level-- {
			a := &arena{Rand: rand.New(rand.NewPCG(seed, 0)), t: t}
			got := slices.Clone(run(a))
			for _, region := range a.regions {
				if err := unix.Munmap(region); err != nil {
					t.Fatal(err)
				}
			}
			if level == portable {
				want = got
			}
			for i := range want {
				if g, w := float64(got[i]), float64(want[i]); math.Float64bits(g) != math.Float64bits(w) && (!math.IsNaN(g) || !math.IsNaN(w)) {
					t.Fatalf("case %d, element %d: %s gives %v, portable %v", seed, i, Level(), g, w)
				}
			}
		}
	}
}
