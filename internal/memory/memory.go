// Package memory refuses an allocation that the process has no room for. Left to the runtime or the
// kernel, that would end the process with a stack dump, or without a word.
package memory

import (
	"fmt"
	"math"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"slices"
	"sync"
	"unsafe"
)

// Large is the size, in bytes, from which an allocation is checked. The check takes some microseconds.
const Large = 16 << 20

// A Shortage says how much memory some work needs, and what denies it.
type Shortage struct {
	Need  int // with what the process holds already
	Limit Limit
}

func (s *Shortage) Error() string {
	// Rounding apart keeps the two figures from looking equal.
	return fmt.Sprintf("it needs at least %.2f GB of memory, and %s is %.2f GB",
		math.Ceil(float64(s.Need)/1e7)/100, s.Limit.Name, math.Floor(float64(s.Limit.Bytes)/1e7)/100)
}

// huge is the size from which an allocation asks for huge pages, as NumPy's do.
const huge = 4 << 20

// allocating keeps two goroutines from counting on the same room.
var allocating sync.Mutex

// Make returns n zeros. If there is no room for them it panics with a [Shortage], which the runner
// turns into an error.
func Make[E any](n int) []E {
	bytes := n * int(unsafe.Sizeof(*new(E)))
	if bytes >= Large {
		allocating.Lock()
		defer allocating.Unlock()
		Need(bytes)
	}
	s := make([]E, n)
	if bytes >= huge {
		preferHugePages(unsafe.Slice((*byte)(unsafe.Pointer(&s[0])), bytes))
	}
	return s
}

// Warm has the system supply pages for so many bytes, and frees them for the next allocations.
func Warm(bytes int) {
	runtime.GC()
	room := Make[byte](bytes)
	for i := 0; i < bytes; i += os.Getpagesize() {
		room[i] = 1
	}
	runtime.GC()
}

// Grow is [slices.Grow], unless there is no room for the larger copy.
func Grow[E any](s []E, n int) ([]E, error) {
	if cap(s)-len(s) >= n {
		return s, nil
	}
	if err := Check(max(len(s)+n, cap(s)+cap(s)/4) * int(unsafe.Sizeof(*new(E)))); err != nil {
		return s, err
	}
	return slices.Grow(s, n), nil
}

// Need panics with a [Shortage] unless so many more bytes fit.
func Need(bytes int) {
	if err := Check(bytes); err != nil {
		panic(err)
	}
}

// Check returns a [Shortage] unless so many more bytes fit, in one piece or several.
func Check(bytes int) error {
	if bytes < Large || shortage(bytes) == nil {
		return nil
	}
	debug.FreeOSMemory() // garbage is no reason to refuse
	return shortage(bytes)
}

// headroom is kept for the allocations that are too small to check.
const headroom = 128 << 20

func shortage(bytes int) error {
	resident, mapped := limits()
	held, idle := heap()
	if need := held + bytes + headroom; need > resident.Bytes {
		return &Shortage{need, resident}
	}
	if mapped.Bytes == unlimited {
		return nil
	}
	// The heap never gives address space back. What it has freed may lie in pieces, so only half counts.
	if need := addressSpace() + bytes + headroom; need > mapped.Bytes && 2*bytes > idle {
		return &Shortage{need, mapped}
	}
	return nil
}

// heap returns the bytes that the runtime has in use, and those that it has freed.
func heap() (held, idle int) {
	samples := []metrics.Sample{
		{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/free:bytes"}, {Name: "/memory/classes/heap/released:bytes"},
	}
	metrics.Read(samples)
	idle = int(samples[1].Value.Uint64() + samples[2].Value.Uint64())
	return int(samples[0].Value.Uint64()) - idle, idle
}

// PaceCollector makes the collector run before garbage fills the process's memory. Left alone, it lets
// the heap grow to twice what is in use.
func PaceCollector() {
	if os.Getenv("GOMEMLIMIT") == "" {
		resident, mapped := limits()
		debug.SetMemoryLimit(int64(max(headroom, min(resident.Bytes, mapped.Bytes-addressSpace())-headroom)))
	}
}
