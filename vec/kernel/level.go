package kernel

import (
	"fmt"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sys/cpu"
)

// The generator numbers its variants in this order too.
const (
	avx512 = iota
	avx2
	neon
	portable
)

var (
	levelNames = []string{avx512: "avx512", avx2: "avx2", neon: "neon", portable: "portable"}
	supported  = supportedLevels()
	level      = supported[0]
)

// widths holds each level's bytes in a vector, and the most vectors in a strip of each product, as in the generator.
var widths = [...]struct{ vector, dense, sparse, dealt int }{
	avx512:   {64, 4, 8, 8},
	avx2:     {32, 2, 8, 6},
	neon:     {16, 4, 16, 13},
	portable: {64, 4, 8, 8},
}

func vectorBytes() int   { return widths[level].vector }
func tileVectors() int   { return widths[level].dense }
func sparseVectors() int { return widths[level].sparse }

// distributes reports whether a product with dealt rows beats one row by row. On Neoverse cores it does
// not, since each store takes the turn of a multiply-add.
func distributes() bool { return level == avx512 || level == avx2 }

func lanes[T Float]() int { return vectorBytes() / sizeOf[T]() }

func supportedLevels() []int {
	switch x86 := cpu.X86; {
	case runtime.GOARCH == "arm64": // Go requires NEON there
		return []int{neon, portable}
	case runtime.GOARCH != "amd64" || !x86.HasAVX2 || !x86.HasFMA || !x86.HasBMI2:
		return []int{portable}
	case x86.HasAVX512F && x86.HasAVX512DQ && x86.HasAVX512VL:
		return []int{avx512, avx2, portable}
	}
	return []int{avx2, portable}
}

// Levels lists the levels that this CPU can run, fastest first.
func Levels() (names []string) {
	for _, l := range supported {
		names = append(names, levelNames[l])
	}
	return names
}

// Level names the level in use.
func Level() string { return levelNames[level] }

// Use selects a level. No kernel may be running.
func Use(name string) error {
	chosen := slices.Index(levelNames, name)
	if chosen < 0 {
		return fmt.Errorf("unknown kernel level %q: the levels are %s", name, strings.Join(levelNames, ", "))
	}
	if !slices.Contains(supported, chosen) {
		return fmt.Errorf("this CPU cannot run kernel level %s: it has %s", name, strings.Join(Levels(), ", "))
	}
	level = chosen
	return nil
}
