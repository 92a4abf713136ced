package stopwatch

import "runtime"

// Allocations counts the heap objects that the whole process allocates during some work.
func Allocations(work func()) int {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	work()
	runtime.ReadMemStats(&after)
	return int(after.Mallocs - before.Mallocs)
}
